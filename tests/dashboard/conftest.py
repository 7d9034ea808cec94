from datetime import timedelta

import pytest

from bot.web import create_app
from tests.app.shop import open_fix, open_shop
from tests.dashboard.visitors import Visitor, run_audit


@pytest.fixture
def database_url(request):
    """SQLite, unless a test asks for both."""
    return request.getfixturevalue("postgres_url") if getattr(request, "param", "") == "postgresql" else None


@pytest.fixture
def web(app, github):
    """The web application, on the workers' clock."""
    made = create_app(app.settings)
    made.testing = True
    made.extensions["dispatcher"].clock = app.now
    github.app.callback_urls.append("http://localhost/auth/callback")
    yield made
    made.extensions["dispatcher"].database.close()


@pytest.fixture
def visitor(web):
    def signed_in(login):
        person = Visitor(web)
        person.sign_in(login)
        return person

    return signed_in


@pytest.fixture
def alice(shop, visitor):
    return visitor("alice")


@pytest.fixture
def shop(app, github):
    """Private and synced. alice and bob may write, rita may read.

    Pull request 6 fixed issue 1 and a commit fixed issue 4, both without a link. 7 says that it closes 2.
    """
    github.clock.set(github.clock.now() - timedelta(days=30))
    repo = open_shop(github, private=True)
    repo.grant("bob", "write")
    repo.grant("rita", "read")
    github.clock.advance(hours=1)
    open_fix(repo).merge("squash")
    repo.issues[1].close()
    github.clock.advance(days=1)
    repo.open_pull("Add a dark theme", "Closes #2", {"shop/theme.css": "dark"}, by="bob").merge("squash")
    github.clock.advance(days=1)
    repo.push("Accept a long password at login", {"shop/login.py": "hasher = Hasher(long=True)"}, by="carol")
    github.clock.set(None)
    app.install(repo)
    return repo


@pytest.fixture
def audited(app, shop):
    run_audit(app, shop)
    return shop
