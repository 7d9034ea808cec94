import re

import pytest

from tests.app.shop import ISSUE, configure, open_fix, open_shop
from tests.dashboard.visitors import ON_BOTH_DATABASES, SHOP, pair
from workers import catalog


@pytest.mark.parametrize(**ON_BOTH_DATABASES)
def test_each_suggestion_shows_how_it_fared(app, github, visitor):
    repo = open_shop(github)
    twelfth = repo.open_issue("Translate the footer", number=12)
    app.install(repo)
    configure(app, repo, "confidence: 0.2")
    pulls = [open_fix(repo, files={"shop/checkout.py": f"coupon {n}"}) for n in range(6)]
    app.settle()
    alice = visitor("alice")
    typed, confirmed, dismissed, other, _, closed = pulls
    typed.edit(body="Fixes #1", by="bob")
    alice.decide("confirm", pair(repo, f"pull-{confirmed.number}", 1))
    dismissed.comment("/tracebridge dismiss", by="bob")
    other.edit(body=f"Fixes #{twelfth.number}", by="bob")
    closed.close()
    app.settle()
    assert "2 of 4 that got an answer were right (50.0%)" in alice.read(f"{SHOP}/suggestions")
    outcomes = ["written", "confirmed", "rejected", "other", "waiting", "unanswered"]
    for outcome, pull in zip(outcomes, pulls, strict=True):
        page = alice.read(f"{SHOP}/suggestions?outcome={outcome}")
        assert (outcome, re.findall(r"PR (\d+):", page)) == (outcome, [str(pull.number)])
        assert f"#1 {ISSUE[0]}" in page
    assert "bob by command" in alice.read(f"{SHOP}/suggestions?outcome=rejected")


def test_a_similarity_is_not_shown_as_a_probability(app, shop, alice):
    configure(app, shop, "method: vsm\nconfidence: 0.01")
    shop.open_issue(*ISSUE)
    open_fix(shop, files={"shop/checkout.py": "coupon"})
    app.settle()
    assert re.search(rf"{ISSUE[0]} [01]\.\d\d Waiting", alice.read(f"{SHOP}/suggestions"))


@pytest.mark.parametrize(**ON_BOTH_DATABASES)
def test_repositories_are_paged_and_found_by_name(app, github, visitor):
    app.held |= {"sync"}
    app.install(*(github.create_repository(f"acme/Part_{n:02}", files={}) for n in range(27)))
    alice = visitor("alice")
    assert re.findall(r"Part_(\d+)", alice.read("/?page=2")) == ["25", "26"]
    assert re.findall(r"acme/Part_(\d+)", alice.read("/?q=part_1%00"))[::9] == ["10", "19"]
    assert "No repository of yours" in alice.read("/?q=%25&page=99999999999999999999")


def test_the_list_tells_the_state_of_each_sync(app, github, visitor):
    repo = open_shop(github)
    github.faults.add("GET .*/issues$", 502)
    github.install(repo)
    app.held |= {"sync"}
    app.run()
    alice = visitor("alice")
    assert "First sync under way" in alice.read("/")
    app.held -= {"sync"}
    app.services.dispatcher.request(catalog.sync(app.repository(repo)))
    app.run()
    assert "Sync is retrying" in alice.read("/")
    app.wait(20)
    assert "In sync" in alice.read("/")
    configure(app, repo, "mode: loud")
    assert "Error in tracebridge.yml" in alice.read("/")
    github.faults.add("GET .*/issues$", 403, times=None)
    app.services.dispatcher.request(catalog.sync(app.repository(repo)))
    app.run()
    app.wait(20)
    assert "Sync failed" in alice.read("/")
