import pytest

from tests.app.shop import open_shop


@pytest.fixture
def shop(app, github):
    """A synced repository with a few open issues."""
    repo = open_shop(github)
    app.install(repo)
    return repo
