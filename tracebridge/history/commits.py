"""Commits and revision ranges of a local repository."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import zip_longest
from pathlib import Path

from tracebridge.history.git import GitError, find_commit, git, resolve
from tracebridge.references import MAX_CHARACTERS

_FIELDS = ("%H", "%P", "%aN", "%aE", "%cE", "%ct", "%B")
_LAST_SECOND = int(datetime(9000, 1, 1, tzinfo=UTC).timestamp())


@dataclass(frozen=True, slots=True)
class Commit:
    sha: str
    parents: tuple[str, ...]
    name: str
    email: str
    committer_email: str
    committed_at: datetime
    message: str

    @property
    def title(self) -> str:
        return self.message.partition("\n")[0].strip()

    @property
    def body(self) -> str:
        return self.message.partition("\n")[2].strip()

    @property
    def is_merge(self) -> bool:
        return len(self.parents) > 1


@dataclass(frozen=True, slots=True)
class Range:
    """What `tip` reaches and `base` does not. An empty repository has no tip."""

    tip: str | None
    base: str | None = None
    # Whether it runs to the present, as opposed to a named revision.
    open_ended: bool = True


def resolve_range(folder: Path, revisions: str | None) -> Range:
    """Read `A..B`, `A..`, or one revision for all that leads to it."""
    if not revisions:
        return Range(find_commit(folder, "HEAD"))
    if "..." in revisions:
        raise GitError(f"Write the range {revisions!r} with two dots: OLD..NEW.")
    base, dots, tip = revisions.rpartition("..")
    end = resolve(folder, tip or "HEAD")
    return Range(end, resolve(folder, base or "HEAD") if dots else None, tip in ("", "HEAD"))


def read_commits(
    folder: Path, tips: Iterable[str], without: Iterable[str] = (), *, walk: bool = True
) -> dict[str, Commit]:
    """The commits that the SHAs in `tips` reach and those in `without` do not, parents first.

    Without `walk`, only the tips themselves.
    """
    wanted = [f"{sha}\n" for sha in tips]
    if not wanted:
        return {}
    output = git(
        folder,
        *("log", "--stdin", "-z", "--reverse", "--date-order", "--encoding=UTF-8"),
        f"--format={'%x00'.join(_FIELDS)}",
        "--do-walk" if walk else "--no-walk",
        stdin="".join([*wanted, *(f"^{sha}\n" for sha in without)]),
    )
    records = zip_longest(*[iter(output.split("\0")[:-1])] * len(_FIELDS), fillvalue="")
    return {
        sha: Commit(
            sha, tuple(parents.split()), name, email, committer, _time(seconds), text.strip()[:MAX_CHARACTERS]
        )
        for sha, parents, name, email, committer, seconds, text in records
    }


def shallow_edge(folder: Path) -> frozenset[str]:
    """The commits at which a shallow clone is cut off. Their diffs would show the whole tree as new."""
    path = folder / git(folder, "rev-parse", "--git-path", "shallow")
    return frozenset(path.read_text().split()) if path.exists() else frozenset()


def _time(seconds: str) -> datetime:
    # Old imports hold commits with no date, or with one that no calendar has.
    return datetime.fromtimestamp(min(int(seconds), _LAST_SECOND) if seconds.isdecimal() else 0, UTC)
