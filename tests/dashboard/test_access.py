import re
import subprocess
import sys
from datetime import timedelta

import pytest

from bot.dashboard.access import trusted_for
from tests.app.shop import FIX, ISSUE, configure, open_fix, open_shop
from tests.dashboard.visitors import ON_BOTH_DATABASES, SHOP, Visitor, owed, pair, words
from tracebridge.github.person import Access
from tracebridge.store import decisions


def addresses(web, method, name="shop"):
    """From the application's own table, so that a new route is tested too."""
    values = {"owner": "acme", "name": name, "key": "unlinked", "form": "csv"}
    found = [
        re.sub(r"<(\w+)>", lambda part: values[part[1]], rule.rule)
        for rule in web.url_map.iter_rules()
        if rule.rule.startswith("/r/") and method in rule.methods
    ]
    assert len(found) >= 3
    return found


def test_a_reader_gets_every_page_and_a_stranger_what_an_unknown_repository_gives(web, audited, visitor):
    rita, stranger, nobody = visitor("rita"), visitor("sam"), Visitor(web)
    for real, unknown in zip(addresses(web, "GET"), addresses(web, "GET", "nothing"), strict=True):
        assert rita.get(real).status_code == 200
        answers = stranger.get(real), stranger.get(unknown)
        assert [answer.status_code for answer in answers] == [404, 404]
        assert answers[0].data == answers[1].data
        assert nobody.get(real).location.replace("shop", "nothing") == nobody.get(unknown).location
    assert "shop" not in stranger.read("/")
    assert "No repository of yours" in stranger.read("/?q=acme")


def test_every_write_needs_write_access_and_a_csrf_token(app, web, audited, visitor):
    alice, rita, stranger = visitor("alice"), visitor("rita"), visitor("sam")
    fields = {"verdict": "confirm", **pair(audited, "pull-6", 1)}
    for path in addresses(web, "POST"):
        assert rita.post(path, **fields).status_code == 403
        assert stranger.post(path, **fields).status_code == 404
        assert alice.client.post(path, data=fields).status_code == 400
    assert alice.client.post("/auth/leave").status_code == 400
    assert app.read(decisions.load, audited.id) == []
    assert owed(app) == []
    assert rita.offered() is None
    assert "Run again" not in rita.read(SHOP)


def test_being_public_does_not_open_a_repositorys_dashboard(app, github, visitor):
    app.install(github.create_repository("acme/open"))
    assert visitor("alice").get("/r/acme/open").status_code == 200
    assert visitor("sam").get("/r/acme/open").status_code == 404


def test_one_repository_of_an_installation_does_not_open_its_others(app, github, shop, visitor):
    app.install(github.create_repository("acme/vault", private=True))
    assert "acme/vault" in visitor("alice").read("/")
    rita = visitor("rita")
    assert "vault" not in rita.read("/")
    assert rita.get("/r/acme/vault").status_code == 404


def test_changed_access_takes_effect_within_a_minute_and_costs_no_request_before(app, github, shop, visitor):
    bob = visitor("bob")
    shop.grant("bob", "read")
    github.requests.clear()
    bob.read(SHOP)
    assert github.requests == []
    app.wait(61)
    assert bob.post(f"{SHOP}/audit").status_code == 403
    shop.grant("bob", "none")
    app.wait(61)
    assert bob.get(SHOP).status_code == 404


def test_access_is_trusted_longer_only_for_those_with_very_many_repositories():
    minutes = [trusted_for(Access(frozenset(range(n)), frozenset())) for n in (0, 500, 2500, 50_000)]
    assert minutes == [timedelta(minutes=n) for n in (1, 1, 5, 10)]


@pytest.mark.parametrize("fault", [502, "rate-limit"])
def test_nothing_is_shown_while_github_cannot_confirm_access(app, github, audited, alice, fault):
    app.wait(61)
    github.faults.add("GET /user/installations/.*", fault)
    answer = alice.get(f"{SHOP}/review")
    assert answer.status_code == 502
    assert FIX not in words(answer)
    assert FIX in alice.read(f"{SHOP}/review")


def test_listings_are_read_to_their_end_and_a_refusing_installation_hides_no_other(app, github, visitor):
    github.limits.page_size = 2
    installed = [
        app.install(*(github.create_repository(f"{owner}/r{n}") for n in range(3))) for owner in "abc"
    ]
    github.faults.add(f"GET /user/installations/{installed[0].id}/repositories", 403)
    assert re.findall(r"[abc]/r\d", visitor("alice").read("/")) == [
        f"{o}/r{n}" for o in "bc" for n in range(3)
    ]


def test_access_follows_the_repository_and_not_its_name(app, github, audited, visitor):
    rita = visitor("rita")
    audited.rename("store")
    app.settle()
    app.install(github.create_repository("acme/shop", private=True))
    assert rita.get(SHOP).status_code == 404
    assert rita.get("/r/ACME/Store/audit/export/json").json["repository"] == "acme/store"


def test_a_removed_repository_is_gone_at_once(app, audited, alice):
    assert alice.report()
    audited.installation.uninstall()
    app.settle()
    assert alice.get(f"{SHOP}/audit/export/json").status_code == 404


@pytest.mark.parametrize(**ON_BOTH_DATABASES)
def test_another_repositorys_issues_show_only_to_its_readers(app, github, visitor):
    tracker, code = (
        open_shop(github, "acme/tracker", private=True),
        github.create_repository("acme/shop", private=True),
    )
    code.grant("bob", "write")
    app.install(tracker, code)
    configure(app, tracker, "share_issues_with: acme/shop")
    configure(app, code, "issue_repositories: acme/tracker\nconfidence: 0.05")
    pull = open_fix(code)
    app.settle()
    alice, bob, theirs = visitor("alice"), visitor("bob"), pair(tracker, f"pull-{pull.number}", 1)
    assert bob.decide("confirm", theirs).status_code == 404
    alice.decide("confirm", theirs)
    assert bob.undo(theirs).status_code == 404
    for page in ("suggestions", "decisions"):
        assert f"acme/tracker#1 {ISSUE[0]}" in alice.read(f"{SHOP}/{page}")
        assert not re.search(f"tracker|{ISSUE[0]}|1 Confirmed", bob.read(f"{SHOP}/{page}"))


def test_pages_are_not_cached_and_load_nothing_from_elsewhere(web, audited, alice):
    for path in ["/", *addresses(web, "GET")]:
        answer = alice.get(path)
        assert "no-store" in answer.headers["Cache-Control"]
        assert "unsafe" not in answer.headers["Content-Security-Policy"]
        assert not re.search(r'(?:src|<link[^>]*href)="(?!/static/)', answer.text)


def test_the_web_process_serves_every_page_and_export_without_a_numerical_library(app, web, github, audited):
    paths = [
        "/",
        *addresses(web, "GET"),
        *(f"{SHOP}/audit/export/{form}" for form in ("html", "json", "markdown")),
    ]
    script = f"""
import sys
from bot.web import create_app
from tests.dashboard.visitors import owed, Visitor
from tracebridge.settings import Settings
alice = Visitor(create_app(Settings()))
alice.sign_in("alice")
assert {{alice.get(path).status_code for path in {paths}}} == {{200}}
print(sorted({{"numpy", "scipy", "sklearn", "gensim", "rjieba"}} & set(sys.modules)))
"""
    own = {
        "TRACEBRIDGE_DATA_DIR": str(app.settings.data_dir),
        "TRACEBRIDGE_REDIS_URL": app.settings.redis_url,
    }
    done = subprocess.run(
        [sys.executable, "-c", script], env=github.environment() | own, capture_output=True, text=True
    )
    assert done.stdout == "[]\n", done.stderr
