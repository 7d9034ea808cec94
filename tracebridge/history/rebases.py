"""Which commits a rebased pull request brought. GitHub names only the last; git has the originals."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from tracebridge.history.commits import read_commits
from tracebridge.history.git import git
from tracebridge.history.grouping import names_its_pull
from tracebridge.history.records import Tracker
from tracebridge.history.remote import Remote
from tracebridge.output.progress import Progress, no_progress

Titles = Mapping[int, tuple[str, ...]]


def rebased_titles(
    remote: Remote,
    mirror: Path,
    tracker: Tracker,
    known: Collection[int] = (),
    progress: Progress = no_progress,
) -> Titles:
    """The commit titles of the pull requests, other than `known` ones, that may have been rebased."""
    merged = {pull.merge_commit: number for number, pull in tracker.pulls.items() if number not in known}
    landed = merged.keys() & git(mirror, "rev-list", "--branches", "--no-merges").split()
    commits = read_commits(mirror, landed, walk=False)
    wanted = [merged[sha] for sha, commit in commits.items() if not names_its_pull(commit, merged[sha])]
    if not wanted:
        return {}
    progress("Fetching rebased pull requests", 0, None)
    offered = remote.refs(mirror, "refs/pull/*/head")
    refs = {number: ref for number in wanted if (ref := f"refs/pull/{number}/head") in offered}
    if refs:
        remote.fetch(mirror, [f"+{ref}:{ref}" for ref in refs.values()])
    heads = git(mirror, "cat-file", "--batch-check=%(objectname)", stdin="\n".join(refs.values())).split()
    # Not without all branches: a merged one that was never deleted holds these very commits.
    own = read_commits(mirror, heads, without=landed)
    titles: dict[int, tuple[str, ...]] = dict.fromkeys(wanted, ())
    for number, sha in zip(refs, heads, strict=True):
        branch = []
        while sha in own:
            branch.append(own[sha])
            sha = next(iter(own[sha].parents), "")
        titles[number] = tuple(commit.title for commit in reversed(branch) if not commit.is_merge)
    return titles


def with_titles(tracker: Tracker, titles: Titles) -> Tracker:
    pulls = {
        number: replace(pull, commit_titles=titles.get(number, ())) for number, pull in tracker.pulls.items()
    }
    return replace(tracker, pulls=pulls)
