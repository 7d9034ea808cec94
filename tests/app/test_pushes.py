from tests.app.shop import FIX, FIX_BODY, FIX_FILES, open_fix
from workers import push

MESSAGE = f"{FIX}\n\n{FIX_BODY}"


def chain(repo, count, parent=None):
    commits = [parent or repo.branches["main"]]
    for number in range(count):
        commits.append(repo.commit(f"Step {number}", {f"step{number}.txt": "x"}, parent=commits[-1]))
    return commits[1:]


def test_a_commit_gets_a_check_of_its_own(app, shop):
    commit = shop.push(MESSAGE, FIX_FILES, by="bob")
    linked = shop.push("Darken the page, see #2", {"a.css": "a"})
    app.settle()
    (check,) = shop.checks_on(commit)
    assert (check.title, check.conclusion, check.actions) == ("Likely issue: #1", "neutral", [])
    assert [check.title for check in shop.checks_on(linked)] == ["Linked to #2"]


def test_a_commit_in_an_open_pull_request_is_answered_there(app, shop):
    pull = open_fix(shop)
    app.settle()
    first = pull.head
    inner, head = chain(shop, 2, first)
    shop.move(pull.branch, head)
    app.settle()
    assert shop.checks_on(inner) == []
    assert [check.external_id for check in shop.check_runs] == [f"pull-{pull.number}"] * 2


def test_a_pull_request_takes_over_the_check_of_its_head(app, shop):
    shop.push(MESSAGE, FIX_FILES, branch="fix", by="bob")
    app.settle()
    pull = shop.open_pull(FIX, "Fixes #1", branch="fix", by="bob")
    app.settle()
    assert shop.check_runs == [pull.check]
    assert pull.check.title == "Linked to #1"


def test_tags_deletions_and_merges_cause_no_noise(app, shop):
    pulls = [open_fix(shop, files={f"{way}.py": way}) for way in ("merge", "squash", "rebase")]
    app.settle()
    before = list(shop.check_runs)
    for pull, way in zip(pulls, ("merge", "squash", "rebase"), strict=True):
        pull.merge(method=way)
        shop.delete_branch(pull.branch)
    shop.tag("v1.0")
    app.settle()
    assert shop.check_runs == before


def test_a_force_push_answers_only_what_is_new(app, shop):
    base = shop.branches["main"]
    shop.push(MESSAGE, FIX_FILES, branch="work", by="bob")
    app.settle()
    new = shop.commit("Prepare the ground", {"b.txt": "b"}, parent=base, by="bob")
    rebased = shop.commit(MESSAGE, FIX_FILES, parent=new, by="bob")
    shop.move("work", rebased)
    app.settle()
    assert (len(shop.checks_on(new)), len(shop.checks_on(rebased))) == (1, 0)


def test_an_issue_that_the_push_closed_still_counts(app, github, shop):
    work = shop.commit(MESSAGE, FIX_FILES, parent=shop.branches["main"], by="bob")
    shop.move("main", shop.commit("Note it in the changelog. Fixes #1", {"NEWS": "x"}, parent=work))
    github.clock.advance(seconds=30)
    app.settle()
    assert shop.issues[1].closed_at
    assert shop.checks_on(work)[0].title == "Likely issue: #1"


def test_commits_past_the_payloads_limit(app, github, shop):
    github.limits.push_commits = 20
    commits = chain(shop, 23)
    shop.move("main", commits[-1])
    app.settle()
    assert [len(shop.checks_on(commit)) for commit in commits] == [1] * 23


def test_a_huge_push_is_bounded_says_so_and_holds_up_nobody(app, shop, monkeypatch):
    monkeypatch.setattr(push, "MAX_COMMITS", 8)
    commits = [shop.branches["main"]]
    for number in range(2000):
        commits.append(shop.commit(f"Step {number}", {"step.txt": str(number)}, parent=commits[-1]))
    shop.move("main", commits[-1])
    pull = open_fix(shop, fork=True)
    app.run(["live"])
    assert shop.check_runs == [pull.check]
    app.settle()
    assert len(shop.check_runs) == 1 + 8
    assert "newest 8 commits were checked, and the 1,992 before" in shop.checks_on(commits[-1])[0].summary


def test_a_bots_commit_gets_nothing(app, shop):
    shop.push(MESSAGE, FIX_FILES, by="dependabot[bot]")
    app.settle()
    assert shop.check_runs == []


def test_rerunning_a_commits_check_updates_it(app, github, shop):
    commit = shop.push(MESSAGE, FIX_FILES, by="bob")
    app.settle()
    shop.issues[1].delete()
    shop.checks_on(commit)[0].rerun(by="alice")
    app.settle()
    (check,) = shop.checks_on(commit)
    assert "#1" not in check.title
