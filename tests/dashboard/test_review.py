from datetime import UTC, datetime

import pytest
from sqlalchemy import delete

from tests.app.shop import FIX, ISSUE, comment_of, configure, open_fix
from tests.dashboard.visitors import ON_BOTH_DATABASES, SHOP, owed, pair, run_audit
from tracebridge.store import changes, decisions, tables

REVIEW = f"{SHOP}/review"


def queue_of(person):
    """Every pair that is offered, in order."""
    offered = (person.offered(f"{REVIEW}?at={place}") for place in range(10))
    return list(dict.fromkeys((each["change"], int(each["issue"])) for each in offered if each))


def test_the_likeliest_pair_stands_side_by_side_with_its_shared_words_marked(audited, alice):
    assert alice.offered() == pair(audited, "pull-6", 1)
    assert all(text in alice.read(REVIEW) for text in (FIX, *ISSUE, "shop/checkout.py"))
    change, issue = alice.get(REVIEW).text.split('aria-label="The issue"')
    assert "<mark>applying</mark> the <mark>coupon</mark>" in change
    assert "<mark>Coupon</mark> <mark>discount</mark> is <mark>applied</mark>" in issue
    assert "<mark>wrong" not in issue


@pytest.mark.parametrize(**ON_BOTH_DATABASES)
def test_a_confirmation_shows_everywhere_at_once_and_undo_takes_it_all_back(github, audited, alice, visitor):
    before, queue = alice.report(), queue_of(alice)
    assert "25.0% 1 of 4 audited changes" in alice.read("/")
    github.requests.clear()
    alice.decide("confirm", pair(audited, "pull-6", 1))
    assert github.writes == []
    rita = visitor("rita")
    unit = rita.unit("pull-6")
    assert (unit["status"], unit["issues"]) == ("confirmed", [])
    assert 1 not in [candidate["issue"] for candidate in unit["candidates"]]
    (row,) = [row for row in rita.matrix() if (row["Change"], row["Issue"]) == ("pull-6", "1")]
    assert (row["Link"], row["Reviewed by"]) == ("confirmed in review", "alice")
    assert abs(datetime.now(UTC) - datetime.fromisoformat(row["Reviewed at"])).total_seconds() < 600
    for path in ("audit/export/html", "audit/export/markdown", "audit/findings/matrix"):
        assert "by alice on" in rita.read(f"{SHOP}/{path}")
    assert "Confirmed in review alice in review" in rita.read(f"{SHOP}/decisions")
    assert "50.0% 2 of 4 audited changes" in rita.read("/")
    assert "Link coverage: 50.0%" in rita.read(SHOP)
    assert queue_of(alice) == [entry for entry in queue if entry[0] != "pull-6"]

    assert alice.undo(pair(audited, "pull-6", 1)).location == f"{REVIEW}?at=0"
    assert (alice.report(), queue_of(alice)) == (before, queue)


def test_a_rejection_leaves_the_change_unlinked_and_the_pair_out_of_the_queue(audited, alice):
    alice.decide("reject", pair(audited, "pull-6", 1))
    unit = alice.unit("pull-6")
    assert (unit["status"], [review["verdict"] for review in unit["reviews"]]) == ("unlinked", ["rejected"])
    assert ("pull-6", 1) not in queue_of(alice)


@pytest.mark.parametrize("verdict", ["confirm", "reject"])
def test_a_decision_outlasts_the_next_audit_and_can_still_be_undone(app, audited, alice, verdict):
    alice.decide(verdict, pair(audited, "pull-6", 1))
    run_audit(app, audited)
    assert alice.unit("pull-6")["reviews"][0]["by"] == "alice"
    assert ("pull-6", 1) not in queue_of(alice)
    alice.undo(pair(audited, "pull-6", 1))
    assert alice.offered() == pair(audited, "pull-6", 1)


@pytest.mark.parametrize(**ON_BOTH_DATABASES)
def test_decisions_teach_the_ranker_also_on_a_commit_older_than_the_sync_keeps(app, audited, alice):
    sha = audited.branches["main"].sha
    with app.database.write() as connection:
        connection.execute(delete(tables.changes).filter_by(id=sha))
    revision = app.repository(audited).revision
    alice.decide("confirm", pair(audited, sha, 4))
    alice.decide("reject", pair(audited, "pull-6", 1))
    news = {one.title: (one.issues, one.rejected) for one in app.read(changes.history, audited.id, revision)}
    assert news == {"Accept a long password at login": ((4,), ()), FIX: ((), (1,))}
    assert [task.kind for task in owed(app)] == ["learn"]


def test_the_second_of_two_reviewers_is_told_and_overwrites_nothing(app, audited, alice, visitor):
    bob, same = visitor("bob"), pair(audited, "pull-6", 1)
    for _ in range(2):
        alice.decide("confirm", same)
    assert "nothing was changed" not in alice.read(REVIEW)
    assert "alice has accepted that pair already" in bob.read(bob.decide("reject", same).location)
    assert [(one.actor, one.accepted) for one in app.read(decisions.load, audited.id)] == [("alice", True)]


@pytest.mark.parametrize(**ON_BOTH_DATABASES)
def test_only_a_proposed_pair_can_be_decided(app, audited, alice):
    for change, issue in [("pull-7", 1), ("pull-6", 0), ("pull-6", 10**30), ("pull-6", "x"), ("\0'", 1)]:
        assert "no longer proposed" in alice.read(
            alice.decide("confirm", pair(audited, change, issue)).location
        )
    assert alice.decide("perhaps", pair(audited, "pull-6", 1)).status_code == 400
    assert app.read(decisions.load, audited.id) == []


def test_skipping_past_the_end_leads_back_to_the_start(audited, alice):
    assert "still undecided" in alice.read(f"{REVIEW}?at=999")
    while offered := alice.offered():
        alice.decide("reject", offered)
    assert "Nothing left to review" in alice.read(REVIEW)


def test_a_link_made_on_github_after_the_audit_is_written_and_not_confirmed(app, audited, alice):
    audited.pulls[6].comment("/tracebridge link 1", by="bob")
    app.settle()
    unit = alice.unit("pull-6")
    assert (unit["status"], unit["issues"], unit["reviews"]) == ("linked", [1], [])
    assert "pull-6" not in dict(queue_of(alice))
    assert "2 of 4 audited changes" in alice.read("/")
    assert "no decision from a review" in alice.read(alice.undo(pair(audited, "pull-6", 1)).location)
    assert "Linked by people bob by command" in alice.read(f"{SHOP}/decisions")


def test_a_link_removed_on_github_after_the_audit_no_longer_counts(app, audited, alice):
    audited.pulls[7].edit(body="Just a theme", by="bob")
    app.settle()
    unit = alice.unit("pull-7")
    assert (unit["status"], unit["closes"], unit["reviews"][0]["by"]) == ("unlinked", [], "bob")


def test_a_new_title_shows_without_another_audit(app, audited, alice):
    assert ISSUE[0] in alice.read(f"{SHOP}/audit/findings/closed")
    audited.issues[1].edit(title="Coupons count double")
    app.settle()
    assert "#1 Coupons count double" in alice.read(f"{SHOP}/audit/findings/closed")


def test_a_dismissal_on_github_sticks_in_the_audit(app, audited, alice):
    audited.pulls[6].comment("/tracebridge dismiss", by="bob")
    app.settle()
    assert "pull-6" not in dict(queue_of(alice))
    unit = alice.unit("pull-6")
    assert unit["candidates"] == []
    assert {(review["verdict"], review["by"]) for review in unit["reviews"]} == {("rejected", "bob")}


@pytest.mark.parametrize(**ON_BOTH_DATABASES)
def test_an_issue_moved_to_another_repository_leaves_every_page_and_export(app, github, audited, alice):
    alice.decide("confirm", pair(audited, "pull-6", 1))
    pages = ["decisions", "review", "audit/findings/matrix"]
    pages += [f"audit/export/{form}" for form in ("html", "csv", "json", "markdown")]
    assert all(ISSUE[0] in alice.read(f"{SHOP}/{page}") for page in pages)
    vault = github.create_repository("acme/vault", private=True)
    audited.issues[1].transfer(vault)
    audited.issues[2].delete()
    app.settle()
    assert [page for page in pages if ISSUE[0] in alice.read(f"{SHOP}/{page}")] == []
    assert alice.report()["coverage"]["percent"] == 0


def test_rejecting_an_open_pull_requests_suggestion_withdraws_the_comment(app, github, shop, alice):
    configure(app, shop, "confidence: 0.2")
    issue = shop.open_issue(*ISSUE, by="bob")
    pull = open_fix(shop, files={"shop/checkout.py": "coupon discount"})
    app.settle()
    suggested = comment_of(pull)
    offered = alice.offered(f"{SHOP}/suggestions")
    assert offered == pair(shop, f"pull-{pull.number}", issue.number)
    alice.decide("reject", offered)
    app.settle()
    assert ISSUE[0] not in (comment_of(pull) or "")
    alice.undo(offered)
    app.settle()
    assert comment_of(pull) == suggested
