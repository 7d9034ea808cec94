import random

import pytest

from tests.app.shop import FIX, FIX_FILES, ISSUE, comment_of, open_fix, open_shop
from tracebridge.store import changes, issues


def history(app, repo):
    return {
        one.id: (one.issues, [file.path for file in one.files]) for one in app.read(changes.history, repo.id)
    }


def with_a_past(github):
    github.clock.advance(days=-1)
    repo = open_shop(github)
    for number in range(7):
        github.clock.advance(seconds=10)
        repo.issues[2].comment(f"Comment {number}", by="dave")
    repo.issues[2].comment("This is stale", by="stale[bot]")
    for act in (repo.issues[3].close, repo.issues[3].reopen):
        github.clock.advance(seconds=10)
        act()
    repo.open_pull("Darken", "See #2", files={"dark.css": "a"}).merge(method="squash")
    sidebar = repo.open_pull("Export", "", files={"export.py": "b"})
    sidebar.link(repo.issues[3])
    sidebar.comment("Looks good")
    commit = repo.push("Hash long passwords, see #4", {"login.py": "c"})
    return repo, commit


def assert_whole(app, repo, commit):
    stored = {issue.number: issue for issue in app.read(issues.load, repo.id)}
    assert sorted(stored) == [1, 2, 3, 4, 5]
    assert [comment.body for comment in stored[2].comments] == [f"Comment {number}" for number in range(7)]
    assert len(stored[3].closed_spells) == 1
    assert {key: value for key, value in history(app, repo).items() if value[0]} == {
        "pull-6": ((2,), ["dark.css"]),
        "pull-7": ((3,), ["export.py"]),
        commit.sha: ((4,), ["login.py"]),
    }


def test_the_first_sync_reads_every_page_and_writes_nothing(app, github):
    github.limits.page_size = 2
    repo, commit = with_a_past(github)
    app.install(repo)
    assert_whole(app, repo, commit)
    assert github.writes == []


def test_it_goes_on_when_github_refuses_to_page_deeper(app, github):
    github.limits.page_size, github.limits.deep_paging = 3, 6
    repo, commit = with_a_past(github)
    app.install(repo)
    assert_whole(app, repo, commit)


@pytest.mark.parametrize("fault", [500, "rate-limit"])
def test_it_resumes_and_then_answers_the_pull_request_that_waited(app, github, fault):
    github.limits.page_size = 2
    repo, commit = with_a_past(github)
    github.faults.add("GET .*/issues/comments", fault, skip=2)
    github.install(repo)
    pull = open_fix(repo)
    app.run()
    assert pull.check is None
    github.requests.clear()
    app.restart()
    app.wait(3700)
    assert_whole(app, repo, commit)
    assert "`#1`" in comment_of(pull)
    assert not [request for request in github.requests if request.path.endswith("/issues")]


def test_one_failing_repository_holds_up_no_other(app, github):
    broken, sound = open_shop(github, "acme/broken"), open_shop(github)
    github.faults.add(f"GET /repositories/{broken.id}/issues", 500, times=None)
    github.install(broken, sound)
    pull = open_fix(sound)
    app.run()
    assert comment_of(pull)
    assert ["500" in task.error for task in app.tasks() if task.error] == [True]


def test_an_empty_repository(app, github):
    repo = github.create_repository("acme/empty", files={})
    app.install(repo)
    assert app.repository(repo).synced_at


def test_a_sync_leaves_quota_for_live_events(app, github, shop):
    big = open_shop(github, "acme/big")
    for number in range(60):
        big.open_issue(f"Issue {number}")
    github.limits.page_size = 1
    github.limit_rate(requests=50, seconds=600)
    github.install(big)
    app.settle()
    assert app.repository(big).synced_at is None
    pull = open_fix(shop, fork=True)
    app.settle()
    assert comment_of(pull)


@pytest.mark.parametrize("seconds_apart", [0, 2])
@pytest.mark.parametrize("seed", range(2))
def test_issue_events_in_any_order_and_twice(app, github, shop, seed, seconds_apart):
    github.hooks.hold()
    issue, gone = shop.open_issue("First title"), shop.open_issue("Secret")
    kept, removed = issue.comment("Draft"), issue.comment("Oops")
    steps = [issue.close, issue.reopen, lambda: issue.edit(title="Last title"), lambda: kept.edit("Final")]
    for step in [*steps, removed.delete, lambda: gone.comment("More"), gone.delete]:
        github.clock.advance(seconds=seconds_apart)
        step()
    github.hooks.held *= 2
    random.Random(seed).shuffle(github.hooks.held)
    github.hooks.release()
    app.settle()
    (stored,) = app.read(issues.load, shop.id, [issue.number, gone.number])
    assert (stored.title, stored.closed_at) == ("Last title", None)
    assert [comment.body for comment in stored.comments] == ["Final"]


@pytest.mark.parametrize(("seconds_apart", "order"), [(0, (2, 1, 0)), (2, (0, 2, 1))])
def test_a_comment_edited_there_and_back(app, github, shop, seconds_apart, order):
    github.hooks.hold()
    github.clock.advance(seconds=0)
    comment = shop.issues[1].comment("Same" if seconds_apart else "First")
    for text in ("Between", "Same"):
        github.clock.advance(seconds=seconds_apart)
        comment.edit(text)
    github.hooks.held[:] = [github.hooks.held[place] for place in order]
    github.hooks.release()
    app.settle()
    assert app.read(issues.load, shop.id, [1])[0].comments[0].body == "Same"


def test_a_transferred_issue_moves(app, github, shop):
    other = github.create_repository("acme/other")
    app.install(other)
    shop.issues[1].transfer(other)
    app.settle()
    assert 1 not in app.read(issues.numbers, shop.id)
    assert [issue.title for issue in app.read(issues.load, other.id)] == [ISSUE[0]]


def test_the_periodic_sync_finds_what_was_never_sent(app, github, shop):
    with github.hooks.dropped(logged=False):
        github.clock.advance(hours=1)
        shop.issues[2].delete()
        shop.issues[3].edit(title="Retitled")
        commit = shop.push(FIX, FIX_FILES, by="bob")
        pull = open_fix(shop, files={"shop/checkout.py": "apply_coupon(discount)"})
    app.wait(8 * 24 * 3600)
    app.catch_up()
    assert app.read(issues.titles, shop.id, [2, 3]) == {3: "Retitled"}
    assert "#1" in pull.check.title
    assert len(shop.checks_on(commit)) == 1
