from datetime import UTC, datetime

import pytest

from tests.app.shop import FIX, FIX_BODY, FIX_FILES, ISSUE, comment_of, open_fix, open_shop
from tracebridge.github.sticky import MARKER


def test_a_confident_suggestion_is_a_check_and_a_comment(app, github, shop):
    pull = open_fix(shop)
    app.settle()
    assert (pull.check.status, pull.check.conclusion) == ("completed", "neutral")
    assert pull.check.title == "Likely issue: #1"
    assert ISSUE[0] in pull.check.summary
    assert f"`#1` {ISSUE[0]}" in comment_of(pull)
    assert (github.backlinks, github.pings, pull.body) == ([], [], FIX_BODY)


def test_an_unrelated_change_gets_a_check_and_no_comment(app, shop):
    pull = shop.open_pull("Bump the linter", "", files={"tox.ini": "flake8==7"}, by="dave")
    app.settle()
    assert pull.check.conclusion == "neutral"
    assert "Likely" not in pull.check.title
    assert comment_of(pull) is None


def test_no_open_issue_is_no_likely_issue(app, github):
    repo = github.create_repository("acme/new")
    app.install(repo)
    pull = open_fix(repo)
    app.settle()
    assert pull.check.title == "No likely issue"


def test_closed_issues_and_pull_requests_are_no_candidates(app, shop):
    shop.issues[1].close()
    app.github.clock.advance(seconds=5)
    twin, pull = open_fix(shop, message="Another try"), open_fix(shop)
    app.settle()
    assert "`#1`" not in pull.check.summary
    assert f"#{twin.number}" not in pull.check.summary
    assert comment_of(pull) is None


@pytest.mark.parametrize(
    ("options", "line"),
    [
        ({"body": "Fixes #2"}, "Closes `#2`"),
        ({"body": "见 ＃２ 的讨论"}, "Mentions `#2`"),
        ({"message": "Tidy up\n\nCloses GH-2"}, "Closes `#2`"),
    ],
)
def test_an_existing_link_needs_no_suggestion(app, shop, options, line):
    pull = open_fix(shop, **options)
    app.settle()
    assert (pull.check.conclusion, pull.check.title) == ("success", "Linked to #2")
    assert line in pull.check.summary
    assert comment_of(pull) is None


def test_a_sidebar_link_counts(app, shop):
    pull = open_fix(shop)
    pull.link(shop.issues[2])
    app.settle()
    assert pull.check.title == "Linked to #2"


def test_a_template_a_pull_request_and_a_number_that_is_nothing_are_no_links(app, shop):
    other = shop.open_pull("Earlier work", "", files={"a.txt": "a"})
    pull = open_fix(shop, f"<!-- Fixes #2 -->\n{FIX_BODY} Backport of #{other.number}, see #999.")
    app.settle()
    assert pull.check.conclusion == "neutral"


def test_a_link_to_an_issue_whose_event_is_late(app, github, shop):
    with github.hooks.dropped():
        issue = shop.open_issue("Brand new")
    pull = open_fix(shop, f"Fixes #{issue.number}")
    app.settle()
    assert pull.check.title == f"Linked to #{issue.number}"


def test_the_comment_is_edited_in_place_and_removed_once_linked(app, github, shop):
    pull = open_fix(shop)
    app.settle()
    (comment,) = pull.bot_comments
    pull.push("Apply the coupon once", {"shop/checkout.py": FIX_FILES["shop/checkout.py"] + "# once\n"})
    shop.issues[1].edit(title=ISSUE[0] + " again")
    app.settle()
    assert pull.bot_comments == [comment]
    assert "total again" in comment.body
    pull.edit(body="Fixes #1")
    app.settle()
    assert comment_of(pull) is None
    assert pull.check.conclusion == "success"


def test_an_ordinary_event_costs_six_requests_and_a_repeat_writes_nothing(app, github, shop):
    pull = open_fix(shop, fork=True)
    github.requests.clear()
    app.settle()
    assert comment_of(pull)
    assert len(github.requests) <= 6
    github.requests.clear()
    pull.to_draft()
    pull.ready()
    app.settle()
    assert github.requests
    assert github.writes == []


def test_a_new_issue_gives_open_pull_requests_another_look(app, github):
    repo = open_shop(github)
    repo.issues[1].delete()
    app.install(repo)
    pull = open_fix(repo)
    app.settle()
    assert comment_of(pull) is None
    issue = repo.open_issue(*ISSUE, by="bob")
    app.settle()
    assert f"`#{issue.number}`" in comment_of(pull)


def test_closing_the_issue_withdraws_the_suggestion_and_reopening_restores_it(app, github, shop):
    pull = open_fix(shop)
    app.settle()
    shop.issues[1].close()
    github.clock.advance(seconds=5)
    app.settle()
    assert comment_of(pull) is None
    shop.issues[1].reopen()
    app.settle()
    assert "`#1`" in comment_of(pull)


def test_a_deleted_issue_leaves_the_comment_and_the_check(app, shop):
    pull = open_fix(shop)
    app.settle()
    shop.issues[1].delete()
    app.settle()
    assert comment_of(pull) is None
    assert ISSUE[0] not in pull.check.summary


def test_a_closed_pull_request_gets_no_new_comment(app, shop):
    pull = open_fix(shop)
    pull.merge(method="squash")
    app.settle()
    assert pull.check.title == "Likely issue: #1"
    assert comment_of(pull) is None


def test_a_fork_that_was_deleted_and_a_null_body_and_user(app, shop):
    shop.open_issue("Left by a deleted account", None, by=None)
    pull = open_fix(shop, None, fork=True)
    pull.delete_fork()
    app.settle()
    assert "#1" in pull.check.title


def test_a_pasted_marker_is_not_our_comment(app, shop):
    pull = open_fix(shop)
    theirs = pull.comment(f"{MARKER} mine", by="mallory")
    app.settle()
    assert theirs.body == f"{MARKER} mine"
    assert "`#1`" in comment_of(pull)


def test_a_comment_that_someone_deleted_is_made_again_when_it_changes(app, shop):
    pull = open_fix(shop)
    app.settle()
    pull.bot_comments[0].delete()
    shop.issues[1].edit(title=ISSUE[0] + " again")
    app.settle()
    assert "total again" in comment_of(pull)


def test_titles_stay_text(app, github, shop):
    hostile = (
        "@alice #2 GH-3 acme/shop#4 <img src=x> [a](b) | `x` \0 \ud800 "
        + shop.github.web_url
        + "/acme/shop/issues/5"
    )
    shop.issues[1].edit(title=f"{ISSUE[0]} {hostile}")
    pull = open_fix(shop)
    app.settle()
    for text in (comment_of(pull), pull.check.summary):
        assert r"\<img src=x\> \[a\](b) \| \`x\`" in text
    assert (github.backlinks, github.pings) == ([], [])


def test_noise_does_not_drown_the_rest_and_a_cut_is_said(app, github, shop):
    github.limits.pull_files = 3
    noise = {f"vendor/{n}.js": "dark mode settings page bright night\n" * 200 for n in range(4)}
    pull = open_fix(shop, files={**FIX_FILES, **noise})
    app.settle()
    assert pull.check.title == "Likely issue: #1"
    assert "Read 3 of the 5 changed files" in pull.check.summary


def test_a_diff_that_github_cannot_give_still_gets_a_check(app, github, shop):
    github.faults.add("GET .*/files", 422, times=None)
    pull = open_fix(shop)
    app.settle()
    assert "Read 0 of the 1 changed files" in pull.check.summary


def test_the_present_is_githubs(app, github):
    github.clock.set(datetime(2019, 5, 1, tzinfo=UTC))
    repo = open_shop(github)
    app.install(repo)
    pull = repo.open_pull(FIX, FIX_BODY, files=FIX_FILES, by="bob")
    # In this very second, so that it still counts as open by GitHub's clock and not by ours.
    repo.issues[1].close()
    app.settle()
    assert pull.check.title == "Likely issue: #1"


def test_enterprise_server(make_app, enterprise):
    app = make_app(enterprise)
    repo = open_shop(enterprise)
    app.install(repo)
    pull = open_fix(repo, f"Fixes {enterprise.web_url}/acme/shop/issues/2")
    pull.link(repo.issues[3])
    app.settle()
    assert pull.check.title == "Linked to #2, #3"
