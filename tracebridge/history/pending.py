"""The change that `suggest` is asked about: what is staged, one commit, or a branch."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from tracebridge.errors import TracebridgeError
from tracebridge.history.clone import configuration
from tracebridge.history.commits import read_commits, resolve_range
from tracebridge.history.git import find_commit, git, resolve
from tracebridge.history.grouping import author_login
from tracebridge.history.patches import commit_files, diff_files
from tracebridge.records import Change

_MAIN_BRANCHES = ("upstream/HEAD", "origin/HEAD", "origin/main", "origin/master", "main", "master")


def staged_change(folder: Path, message: str = "", *, amend: bool = False) -> Change:
    settings = configuration(folder)
    base = find_commit(folder, "HEAD^") if amend else None
    title, _, body = message.strip().partition("\n")
    return Change(
        "staged",
        "commit",
        title,
        body.strip(),
        settings.get("github.user")
        or author_login(settings.get("user.name", ""), settings.get("user.email", "")),
        datetime.now(UTC),
        diff_files(folder, "--cached", *filter(None, [base])),
        branch=git(folder, "branch", "--show-current"),
    )


def named_change(folder: Path, revision: str) -> Change:
    """A range, or a branch that is ahead of the main one, is taken as a pull request opened now."""
    if ".." in revision:
        bounds = resolve_range(folder, revision)
        assert bounds.base and bounds.tip
        return _branch(folder, revision.rpartition("..")[2], bounds.base, bounds.tip)
    tip = resolve(folder, revision)
    if revision != "HEAD" and any(
        find_commit(folder, f"refs/{kind}/{revision}") for kind in ("heads", "remotes")
    ):
        base = next(filter(None, (find_commit(folder, name) for name in _MAIN_BRANCHES)), None)
        if base and read_commits(folder, [tip], [base]):
            return _branch(folder, revision, base, tip)
    return _commit(folder, tip)


def _commit(folder: Path, sha: str) -> Change:
    commit = read_commits(folder, [sha], walk=False)[sha]
    files = (
        diff_files(folder, commit.parents[0], sha)
        if commit.is_merge
        else dict(commit_files(folder, [sha]))[sha]
    )
    author = author_login(commit.name, commit.email)
    return Change(sha, "commit", commit.title, commit.body, author, commit.committed_at, files)


def _branch(folder: Path, name: str, base: str, tip: str) -> Change:
    commits = [commit for commit in read_commits(folder, [tip], [base]).values() if not commit.is_merge]
    if not commits:
        raise TracebridgeError("That range holds no commit of its own.")
    return replace(
        _commit(folder, commits[0].sha),
        id=tip,
        kind="pull",
        created_at=datetime.now(UTC),
        files=diff_files(folder, f"{base}...{tip}"),
        branch=name,
        commit_messages=tuple(commit.message for commit in commits),
    )
