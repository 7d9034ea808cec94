"""What is known of a repository's past, wherever it was read from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from tracebridge.records import Change, Issue
from tracebridge.references import Links, Reference, links_among

Apart = Literal["merge", "bot", "revert"]


@dataclass(frozen=True, slots=True)
class Pull:
    number: int
    title: str = ""
    body: str = ""
    author: str = ""
    created_at: datetime | None = None
    merged_at: datetime | None = None
    # The merge, the squash, or the last rebased commit.
    merge_commit: str = ""
    branch: str = ""
    # The first lines of its commits, by which they are recognised after a rebase.
    commit_titles: tuple[str, ...] = ()
    by_bot: bool = False


@dataclass(frozen=True, slots=True)
class Tracker:
    """Issues and pull requests, by number."""

    issues: Mapping[int, Issue] = field(default_factory=dict)
    pulls: Mapping[int, Pull] = field(default_factory=dict)
    # The issues that GitHub says a pull request closes, by its number. Sidebar links are only here.
    closing: Mapping[int, frozenset[int]] = field(default_factory=dict)
    # Issues that an export calls closed without saying when.
    closed_undated: frozenset[int] = frozenset()
    # True where GitHub itself listed everything. Only then is an unknown number a broken reference.
    complete: bool = False

    def is_closed(self, number: int) -> bool:
        return self.issues[number].closed_at is not None or number in self.closed_undated


@dataclass(frozen=True, slots=True)
class Part:
    """One commit of a pull request, or a commit by itself."""

    sha: str
    title: str
    author: str
    committed_at: datetime
    is_merge: bool = False


@dataclass(frozen=True, slots=True)
class Work:
    """The unit that is linked to an issue: a pull request where one is known, else a commit."""

    # With its text as written. Its `issues` and `rejected` are not read.
    change: Change
    landed_at: datetime
    # All that people wrote in it. A sidebar link is a reference that closes.
    references: tuple[Reference, ...] = ()
    pull: int | None = None
    parts: tuple[Part, ...] = ()
    # Why it needs no issue, if it needs none.
    apart: Apart | None = None
    reverted: bool = False
    # Work outside the range is not reported, but its links count and the ranker learns from it.
    examined: bool = True

    def links(self, tracker: Tracker) -> Links:
        return links_among(self.references, tracker.issues.__contains__)

    def unknown(self, tracker: Tracker) -> Links:
        """The numbers that it refers to and that are neither a known issue nor a known pull request."""
        return links_among(
            self.references, lambda number: not (number in tracker.issues or number in tracker.pulls)
        )


@dataclass(frozen=True, slots=True)
class History:
    tracker: Tracker
    work: tuple[Work, ...] = ()
    # "owner/name" and its address, where known.
    repository: str = ""
    url: str = ""
    # The revisions as they were asked for, and the commit that they end at.
    revisions: str = ""
    tip: str = ""
    # The period examined. Closed issues are reported if they were closed in it.
    since: datetime | None = None
    until: datetime | None = None
    shallow: bool = False
    # The project's own terms, from its configuration file.
    glossary: Mapping[str, str] = field(default_factory=dict)
    # Sentences on what the source could not give.
    gaps: tuple[str, ...] = ()
