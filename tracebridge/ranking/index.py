"""A repository's issues and changes, and their terms as they stood at any moment.

Text is read on first need, and only that of the open issues and of a bounded number of recent issues and
changes. So closed history costs next to nothing, and putting an issue in is no more than storing it.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from scipy.sparse import csr_array

from tracebridge.ranking.history import History
from tracebridge.ranking.terms import Bags, DocumentCounts, Floats, Vocabulary, stack
from tracebridge.ranking.timeline import Numbers, Timeline, comments_until, seconds
from tracebridge.records import Change, Issue

# Enough to tell a repository's everyday words and templates from its rare ones, however few issues are open.
RECENT_ISSUES = 200
RECENT_CHANGES = 200
# A title or body is read up to here; GitHub allows 65,536 characters, mostly used for logs.
MAX_TEXT_CHARACTERS = 20_000


@dataclass(slots=True, eq=False)
class Entry:
    """An issue as it stood from `since` up to `until`, when it got its next comment."""

    issue: Issue
    bags: Bags
    since: float
    until: float


@dataclass(frozen=True, slots=True)
class Snapshot:
    """The candidates at one moment. While they stay the same, `entries` and `matrix` are the same objects."""

    numbers: Numbers
    entries: list[Entry]
    matrix: csr_array
    # Per term, how many of the `issues` and of the `changes` that make the statistics hold it.
    in_issues: Floats
    in_changes: Floats
    issues: int
    changes: list[Change]


class Index(ABC):
    def __init__(self) -> None:
        self.timeline = Timeline()
        self.history = History()
        self.vocabulary = Vocabulary()
        self._entries: dict[int, Entry] = {}
        self._change_bags: dict[str, Bags] = {}
        self._issue_counts = DocumentCounts()
        self._change_counts = DocumentCounts()
        self._candidates: list[Entry] = []
        self._matrix = csr_array((0, 0))

    @abstractmethod
    def issue_fields(self, issue: Issue) -> Sequence[Iterable[str]]:
        """The terms of each of the issue's fields."""

    @abstractmethod
    def earlier_change_fields(self, change: Change) -> Sequence[Iterable[str]]:
        """The terms that an earlier change adds to the statistics."""

    def put_issue(self, issue: Issue) -> None:
        self.timeline.put(issue)
        self._entries.pop(issue.number, None)

    def remove_issue(self, number: int) -> None:
        self.timeline.remove(number)
        self._entries.pop(number, None)

    def put_change(self, change: Change) -> None:
        self.history.put(change)
        self._change_bags.pop(change.id, None)

    def snapshot(
        self, change: Change, at: datetime | None, also_open: Collection[int], exclude: Collection[int]
    ) -> Snapshot | None:
        """What `change` is scored against at that time, or None if no issue was open."""
        numbers = self.timeline.candidates(at, also_open, exclude)
        if not len(numbers):
            return None
        self._read_issues({*numbers.tolist(), *self.timeline.newest(at, RECENT_ISSUES).tolist()}, at)
        changes = self.history.latest(seconds(at, math.inf), RECENT_CHANGES, change.id)
        self._read_changes(changes)
        terms = len(self.vocabulary)
        entries = list(map(self._entries.__getitem__, numbers.tolist()))
        if entries != self._candidates:
            self._candidates, self._matrix = entries, stack([entry.bags for entry in entries], terms)
        elif self._matrix.shape[1] != terms:
            self._matrix.resize(self._matrix.shape[0], terms)
        return Snapshot(
            numbers,
            self._candidates,
            self._matrix,
            self._issue_counts.move_to({entry.bags for entry in self._entries.values()}, terms),
            self._change_counts.move_to(set(self._change_bags.values()), terms),
            len(self._entries),
            changes,
        )

    def _read_issues(self, numbers: set[int], at: datetime | None) -> None:
        now = seconds(at, math.inf)
        kept = {
            number: entry
            for number, entry in self._entries.items()
            if number in numbers and entry.since <= now and (now < entry.until or entry.until == math.inf)
        }
        self._entries = kept | {number: self._entry(number, at) for number in numbers - kept.keys()}

    def _entry(self, number: int, at: datetime | None) -> Entry:
        issue, now = self.timeline.issues[number], seconds(at, math.inf)
        times = [seconds(comment.created_at, -math.inf) for comment in issue.comments]
        since = max((time for time in times if time <= now), default=-math.inf)
        until = min((time for time in times if time > now), default=math.inf)
        if until < math.inf:
            issue = replace(issue, comments=comments_until(issue, at))
        return Entry(issue, Bags(self.issue_fields(issue), self.vocabulary), since, until)

    def _read_changes(self, changes: list[Change]) -> None:
        known = self._change_bags
        self._change_bags = {
            change.id: known.get(change.id) or Bags(self.earlier_change_fields(change), self.vocabulary)
            for change in changes
        }
