import pytest

from tests.app.shop import FIX_BODY, FIX_FILES, comment_of, open_fix
from tracebridge.store import changes, decisions


@pytest.fixture
def pull(app, shop):
    opened = open_fix(shop)
    app.settle()
    assert comment_of(opened)
    return opened


def decided(app, repo):
    return [(one.issue, one.accepted, one.source, one.actor) for one in app.read(decisions.load, repo.id)]


def learned(app, repo, pull):
    (change,) = (one for one in app.read(changes.history, repo.id) if one.id == f"pull-{pull.number}")
    return change.issues, change.rejected


def push_again(app, pull):
    pull.push("Apply the coupon once", {"shop/checkout.py": FIX_FILES["shop/checkout.py"] + "# once\n"})
    app.settle()


def test_a_suggestion_is_no_truth(app, shop, pull):
    assert learned(app, shop, pull) == ((), ())


@pytest.mark.parametrize(("command", "line"), [("link 1", "Related to #1"), ("CLOSE #1", "Closes #1")])
def test_a_command_adds_one_line_to_the_fresh_description(app, shop, pull, command, line):
    pull.comment(f"Thanks!\n/tracebridge {command}", by="bob")
    pull.edit(body="Edited meanwhile.  \r\n- [ ] task")
    app.settle()
    assert pull.body == f"Edited meanwhile.  \r\n- [ ] task\r\n\r\n{line}"
    assert (pull.check.title, comment_of(pull)) == ("Linked to #1", None)
    assert decided(app, shop) == [(1, True, "command", "bob")]
    assert learned(app, shop, pull) == ((1,), ())
    assert not shop.issues[1].closed_at


def test_buttons_work_on_a_fork(app, shop):
    pull = open_fix(shop, fork=True)
    app.settle()
    assert [action["label"] for action in pull.check.actions] == ["Link #1", "Close on merge", "Dismiss #1"]
    for _ in range(2):
        pull.check.click(pull.check.actions[1]["identifier"], by="alice")
    app.settle()
    assert pull.body == f"{FIX_BODY}\n\nCloses #1"
    assert pull.check.actions == []


@pytest.mark.parametrize(("permission", "obeyed"), [("none", False), ("triage", False), ("maintain", True)])
def test_only_the_author_or_a_writer_is_obeyed(app, shop, pull, permission, obeyed):
    shop.grant("dave", permission)
    pull.comment("/tracebridge link 1", by="dave")
    pull.check.click("c:1", by="dave")
    app.settle()
    assert pull.body == FIX_BODY + obeyed * "\n\nRelated to #1\n\nCloses #1"


@pytest.mark.parametrize("command", ["dismiss", "dismiss 1"])
def test_a_dismissal_sticks_across_pushes_and_rechecks(app, github, shop, pull, command):
    pull.comment(f"/tracebridge {command}", by="bob")
    app.settle()
    push_again(app, pull)
    pull.comment("/tracebridge recheck", by="bob")
    app.settle()
    assert comment_of(pull) is None
    assert "#1" not in pull.check.title + pull.check.summary
    assert learned(app, shop, pull) == ((), (1,))


def test_a_typed_link_accepts_and_a_removed_link_sticks(app, shop, pull):
    pull.edit(body=f"{FIX_BODY} Fixes #1", by="bob")
    app.settle()
    assert decided(app, shop) == [(1, True, "typed", "bob")]
    pull.edit(body=FIX_BODY, by="alice")
    app.settle()
    push_again(app, pull)
    assert comment_of(pull) is None
    assert decided(app, shop) == [(1, False, "removed", "alice")]
    assert learned(app, shop, pull) == ((), (1,))


def test_a_link_that_ends_with_its_issue_is_no_rejection(app, shop):
    pull = open_fix(shop, "Fixes #2")
    app.settle()
    shop.issues[2].delete()
    push_again(app, pull)
    assert decided(app, shop) == []


def test_recheck_finds_a_sidebar_link(app, shop, pull):
    pull.link(shop.issues[1])
    pull.comment("/tracebridge recheck", by="bob")
    app.settle()
    assert (pull.check.title, comment_of(pull)) == ("Linked to #1", None)


def test_rerun_finds_a_sidebar_link(app, shop, pull):
    pull.link(shop.issues[1])
    pull.check.rerun(by="alice")
    app.settle()
    assert pull.check.title == "Linked to #1"


@pytest.mark.parametrize(
    ("command", "said"),
    [("link 999", "is not an issue"), ("link 6", "is not an issue"), ("lnik 1", "not understood")],
)
def test_a_command_that_cannot_be_done_is_explained(app, pull, command, said):
    pull.comment(f"/tracebridge {command}", by="bob")
    app.settle()
    assert said in pull.check.summary
    assert pull.body == FIX_BODY
    push_again(app, pull)
    assert said not in pull.check.summary


def test_a_full_description_is_left_alone(app, pull):
    pull.edit(body="x" * 65_530)
    pull.comment("/tracebridge link 1", by="bob")
    app.settle()
    assert "no room" in pull.check.summary
    assert len(pull.body) == 65_530
