import pytest

from tests.history.repos import at
from tracebridge.history.reader import Span, read_history
from tracebridge.history.records import Pull, Tracker
from tracebridge.records import ChangedFile, Issue

ISSUES = {number: Issue(number, f"Issue {number}", created_at=at(0)) for number in (1, 2, 3)}


def read(clone, *pulls, span=None, complete=False, closing=None):
    tracker = Tracker(ISSUES, {pull.number: pull for pull in pulls}, closing or {}, complete=complete)
    return read_history(clone.path, tracker, repository="acme/widgets", span=span)


def units(history):
    return {work.change.id: [part.sha for part in work.parts] for work in history.work if work.examined}


def links(history):
    return {work.change.id: work.links(history.tracker).issues for work in history.work}


@pytest.mark.parametrize(
    "message",
    [
        "Merge pull request #12 from dana/feature\n\nAdd export\n\nFixes #1",
        "Merge #12: Add export\n\nFixes #1",
        "Merge acme/widgets#12: Add export\n\nFixes #1",
        "Auto merge of #12 - dana:feature, r=lee\n\nAdd export\n\nFixes #1",
        "Add export (#12)\n\nFixes #1",
    ],
)
def test_a_merge_gathers_its_commits(clone, message):
    first = clone.commit("First")
    clone.branch("feature")
    own = [clone.commit("One", {"a.py": "a\n"}), clone.commit("Two, see #2", {"a.py": "b\n", "c.py": "c\n"})]
    merge = clone.merge("feature", message)
    history = read(clone)
    assert units(history) == {first: [first], "pull-12": [*own, merge]}
    pull = history.work[-1]
    assert (pull.change.title, pull.landed_at) == ("Add export", at(clone.day))
    assert (pull.links(history.tracker).closes, pull.links(history.tracker).mentions) == ({1}, {2})
    assert not pull.unknown(history.tracker)
    assert [(file.path, file.text) for file in pull.change.files] == [("a.py", "a\na\nb"), ("c.py", "c")]


def test_a_squash_names_its_pull_request_unless_the_number_is_an_issue(clone):
    clone.commit("Add export (#12)")
    mention = clone.commit("Add import (#1)")
    backport = clone.commit("Follow up on #12")
    history = read(clone)
    assert links(history) == {"pull-12": (), mention: (1,), backport: ()}
    assert not any(work.unknown(history.tracker) for work in history.work)


def test_where_github_listed_everything_an_unknown_squash_number_is_broken(clone):
    sha = clone.commit("Add export (#12)")
    history = read(clone, complete=True)
    assert (history.work[0].change.id, history.work[0].unknown(history.tracker).issues) == (sha, (12,))


def test_a_merge_from_another_project_links_nothing(clone):
    clone.commit("First")
    clone.branch("feature")
    clone.commit("One")
    clone.merge("feature", "Merge pull request #2 from someone/feature")
    history = read(clone)
    assert set(links(history).values()) == {()}
    assert history.work[-1].apart == "merge"


def test_a_release_claims_no_commit_of_a_feature(clone):
    first = clone.commit("First")
    clone.branch("develop")
    loose = clone.commit("Bump (#99)")
    squash = clone.commit("Add import (#11)", GIT_COMMITTER_EMAIL="noreply@github.com")
    clone.branch("feature")
    own = clone.commit("Add export")
    inner = clone.merge("feature", "Merge pull request #12 from acme/feature", into="develop")
    outer = clone.merge("develop", "Merge pull request #13 from acme/develop")
    expected = {first: [first], "pull-11": [squash], "pull-12": [own, inner], "pull-13": [loose, outer]}
    assert units(read(clone)) == expected


def test_a_branch_that_merged_main_claims_none_of_it(clone):
    clone.commit("First")
    clone.branch("feature")
    own = clone.commit("Own")
    clone.git("checkout", "main")
    direct = clone.commit("Direct")
    update = clone.merge("main", "Merge branch 'main' into feature", into="feature")
    merge = clone.merge("feature", "Merge pull request #12 from acme/feature")
    found = units(read(clone))
    assert (found["pull-12"], found[direct]) == ([own, update, merge], [direct])


def test_rebased_commits_inherit_from_the_description_and_the_sidebar(clone):
    before = clone.commit("Two")
    own = [clone.commit("One"), clone.commit("Two")]
    pull = Pull(12, "Export", "Fixes #1", "dana-gh", at(5), at(13), own[-1], commit_titles=("One", "Two"))
    history = read(clone, pull, closing={12: frozenset({3})})
    assert units(history) == {before: [before], "pull-12": own}
    assert links(history)["pull-12"] == (1, 3)
    # The pull request shows whose address that is.
    assert history.work[0].change.author == "dana-gh"


def test_bots_and_reverts_are_apart(clone):
    fix = clone.commit("Fix #1")
    clone.commit("Bump a", GIT_AUTHOR_NAME="dependabot[bot]")
    clone.commit("Talbot's change", GIT_AUTHOR_NAME="Talbot")
    undo = clone.commit(f'Revert "Fix #1"\n\nThis reverts commit {fix}.')
    work = read(clone).work
    assert ([each.apart for each in work], work[0].reverted) == ([None, "bot", None, "revert"], True)
    clone.commit(f"Reapply\n\nThis reverts commit {undo}.")
    assert not read(clone).work[0].reverted


def test_github_may_know_a_bot_that_git_does_not(clone):
    clone.commit("Add export (#12)")
    [work] = read(clone, Pull(12, "Add export", author="Copilot", by_bot=True)).work
    assert (work.apart, work.change.created_at) == ("bot", at(clone.day))


def test_a_range_and_a_period_narrow_what_is_examined(clone):
    shas = [clone.commit(f"Commit {day}", day=day) for day in (11, 12, 13, 14)]
    clone.git("tag", "-a", "-m", "Old", "v1.0", shas[0])
    clone.git("tag", "v1.1", shas[2])
    history = read(clone, span=Span("v1.0..v1.1"))
    assert (list(units(history)), history.since, history.until) == (shas[1:3], at(11), at(13))
    assert list(units(read(clone, span=Span("v1.1..")))) == shas[3:]
    assert list(units(read(clone, span=Span(since=at(12), until=at(13))))) == shas[1:3]


def test_a_shallow_clone_is_noticed_and_its_edge_has_no_diff(clone, tmp_path):
    for name in "abc":
        clone.commit(f"Add {name}", {name: name})
    clone.git("clone", "--depth=2", f"file://{clone.path}", tmp_path / "shallow")
    history = read_history(tmp_path / "shallow", Tracker(ISSUES))
    assert history.shallow and "git fetch --unshallow" in history.gaps[0]
    assert [[file.path for file in work.change.files] for work in history.work] == [[], ["c"]]
    assert not read_history(tmp_path / "shallow", Tracker(ISSUES), span=Span("HEAD~1..")).shallow


def test_a_partial_clone_gives_paths_and_fetches_nothing(clone, tmp_path):
    clone.commit("Add", {"a b.py": "one"})
    clone.commit("Edit", {"a b.py": "two"})
    clone.git("config", "uploadpack.allowFilter", "true")
    clone.git("clone", "--filter=blob:none", f"file://{clone.path}", tmp_path / "partial")
    history = read_history(tmp_path / "partial", Tracker(ISSUES))
    assert [work.change.files for work in history.work] == [(ChangedFile("a b.py"),)] * 2
    assert "only paths were read" in history.gaps[0]


def test_the_repositorys_glossary_is_read_and_a_bad_file_is_named(clone):
    clone.commit("Configure", {".github/tracebridge.yml": "glossary:\n  飞桨: paddle\n"})
    assert read(clone).glossary == {"飞桨": "paddle"}
    clone.commit("Break", {".github/tracebridge.yml": "glosary: {}\n"})
    assert "tracebridge.yml, line 1" in read(clone).gaps[0]
