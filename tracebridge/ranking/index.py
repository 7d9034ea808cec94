"""A repository's issues and changes, and their terms as they stood at any moment.

Text is read on first need, and only that of the open issues and of a bounded number of recent issues and
changes. So closed history costs next to nothing, and putting an issue in is no more than storing it.
"""

import math
import sys
from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from scipy.sparse import csr_array

from tracebridge.ranking.history import History
from tracebridge.ranking.stack import Stack
from tracebridge.ranking.terms import Bags, DocumentCounts, Floats, Vocabulary
from tracebridge.ranking.timeline import Numbers, Timeline, comments_until, seconds
from tracebridge.records import Change, Issue

# Enough to tell a repository's everyday words and templates from its rare ones, however few issues are open.
RECENT_ISSUES = 200
RECENT_CHANGES = 200
# An issue's latest comments and links are read.
MAX_COMMENTS = 30
MAX_LINKS = 10
# Terms of texts that are no longer read are swept out once they outnumber the rest, and this.
SWEEP_FROM_TERMS = 40_000


@dataclass(slots=True, eq=False)
class Entry:
    """An issue as it stood from `since` up to `until`, when it got its next comment or link."""

    issue: Issue
    links: list[Change]
    bags: Bags
    opened: float
    since: float
    until: float


@dataclass(frozen=True, slots=True)
class Snapshot:
    """The candidates at one moment, with a row in `matrix` for each field of each. The next one voids it."""

    numbers: Numbers
    entries: list[Entry]
    matrix: csr_array
    # Per term, how many of the `issues` and of the `changes` that make the statistics hold it.
    in_issues: Floats
    in_changes: Floats
    issues: int
    changes: list[Change]
    change_bags: list[Bags]


class Index(ABC):
    """With `hindsight`, issues are read with the comments and links that they got later, too."""

    def __init__(self, *, hindsight: bool = False) -> None:
        self.hindsight = hindsight
        self.timeline = Timeline()
        self.history = History()
        self.vocabulary = Vocabulary()
        self._sweep_at = SWEEP_FROM_TERMS
        self._entries: dict[int, Entry] = {}
        self._change_bags: dict[str, Bags] = {}
        self._issue_counts = DocumentCounts()
        self._change_counts = DocumentCounts()
        self._stack = Stack()

    @abstractmethod
    def issue_fields(self, issue: Issue, links: list[Change]) -> Sequence[Iterable[Hashable]]:
        """The terms of each of the issue's fields."""

    @abstractmethod
    def earlier_change_fields(self, change: Change) -> Sequence[Iterable[Hashable]]:
        """The terms that an earlier change adds to the statistics."""

    def put_issue(self, issue: Issue) -> None:
        self.timeline.put(issue)
        self._entries.pop(issue.number, None)

    def remove_issue(self, number: int) -> None:
        self.timeline.remove(number)
        self._entries.pop(number, None)

    def put_change(self, change: Change) -> None:
        for number in (*self.history.issues_of(change.id), *change.issues):
            self._entries.pop(number, None)
        self.history.put(change)
        self._change_bags.pop(change.id, None)

    def estimated_bytes(self) -> int:
        """A rough figure, which takes no longer to work out for a long history."""
        records = len(self.timeline.issues) + len(self.history.changes) + 2 * len(self._entries)
        characters = self.timeline.characters + self.history.characters
        return int(700 * records + 2 * characters + 170 * len(self.vocabulary) + 24 * self._stack.size)

    def snapshot(
        self, change: Change, at: datetime | None, also_open: Collection[int], exclude: Collection[int]
    ) -> Snapshot | None:
        """What `change` is scored against at that time, or None if no issue was open."""
        numbers = self.timeline.candidates(at, also_open, exclude)
        if not len(numbers):
            return None
        wanted = {*numbers.tolist(), *self.timeline.newest(at, RECENT_ISSUES).tolist()}
        self._read_issues(wanted, None if self.hindsight else at, change.id)
        # A pull request that is looked at again keeps the company that it had when it was opened.
        before = min(seconds(at, math.inf), seconds(change.created_at, math.inf))
        changes = self.history.latest(before, RECENT_CHANGES, change.id)
        self._read_changes(changes)
        issue_bags, change_bags = (
            [entry.bags for entry in self._entries.values()],
            [*self._change_bags.values()],
        )
        if len(self.vocabulary) > self._sweep_at:
            self._sweep(issue_bags + change_bags)
        terms = len(self.vocabulary)
        entries = list(map(self._entries.__getitem__, numbers.tolist()))
        matrix = self._stack.move_to([entry.bags for entry in entries], terms)
        in_issues = self._issue_counts.move_to(set(issue_bags), terms)
        in_changes = self._change_counts.move_to(set(change_bags), terms)
        return Snapshot(
            numbers, entries, matrix, in_issues, in_changes, len(issue_bags), changes, change_bags
        )

    def _read_issues(self, numbers: set[int], at: datetime | None, but: str) -> None:
        now = seconds(at, sys.float_info.max)
        current = numbers.difference(self.history.issues_of(but))
        kept = {n: e for n, e in self._entries.items() if e.since <= now < e.until and n in current}
        for number in numbers - kept.keys():
            kept[number] = self._entry(self.timeline.issues[number], at, but)
        self._entries = kept

    def _entry(self, issue: Issue, at: datetime | None, but: str) -> Entry:
        now = seconds(at, sys.float_info.max)
        times = [seconds(comment.created_at, -math.inf) for comment in issue.comments]
        times += self.history.link_times(issue.number)
        since = max((time for time in times if time <= now), default=-math.inf)
        until = min((time for time in times if time > now), default=math.inf)
        if issue.number in self.history.issues_of(but):
            until = -math.inf  # read without the change's own link, so of no use for any other change
        if issue.comments:
            comments = sorted(comments_until(issue, at), key=lambda c: seconds(c.created_at, -math.inf))
            issue = replace(issue, comments=tuple(comments[-MAX_COMMENTS:]))
        links = self.history.linked(issue.number, now, MAX_LINKS, but)
        bags = Bags(self.issue_fields(issue, links), self.vocabulary)
        return Entry(issue, links, bags, seconds(issue.created_at), since, until)

    def _read_changes(self, changes: list[Change]) -> None:
        known = self._change_bags
        self._change_bags = {
            change.id: known.get(change.id) or Bags(self.earlier_change_fields(change), self.vocabulary)
            for change in changes
        }

    def _sweep(self, in_use: list[Bags]) -> None:
        """Keep the vocabulary, and with it the cost of an answer, from growing with history."""
        self.vocabulary.keep_only(in_use)
        self._sweep_at = max(SWEEP_FROM_TERMS, 2 * len(self.vocabulary))
        self._issue_counts, self._change_counts, self._stack = DocumentCounts(), DocumentCounts(), Stack()
