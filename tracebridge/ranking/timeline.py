"""The time heuristic: a change can belong only to an issue that was open when it was made."""

import math
from collections.abc import Collection
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from tracebridge.records import Comment, Issue

Numbers = NDArray[np.int64]

_SLOT = np.dtype([("number", "i8"), ("opened", "f8"), ("closed", "f8"), ("reopened", "?")], align=True)


def seconds(time: datetime | None, unknown: float = math.nan) -> float:
    return time.timestamp() if time else unknown


def is_open(issue: Issue, at: datetime | None) -> bool:
    """The moments of opening, closing and reopening all count as open. An unknown time rules nothing out."""
    if at is None:
        return True
    if (issue.created_at and at < issue.created_at) or (issue.closed_at and at > issue.closed_at):
        return False
    return not any(closed < at < reopened for closed, reopened in issue.closed_spells)


def comments_until(issue: Issue, at: datetime | None) -> tuple[Comment, ...]:
    if at is None:
        return issue.comments
    return tuple(c for c in issue.comments if c.created_at is None or c.created_at <= at)


def _characters(issue: Issue | None) -> int:
    if issue is None:
        return 0
    comments = sum(len(comment.body) + 100 for comment in issue.comments)
    return len(issue.title) + len(issue.body) + len(issue.translation) + comments


class Timeline:
    """A repository's issues, with their times in an array so that closed ones cost next to nothing."""

    def __init__(self) -> None:
        self.issues: dict[int, Issue] = {}
        self.characters = 0
        self._places: dict[int, int] = {}
        self._slots = np.zeros(64, _SLOT)

    def put(self, issue: Issue) -> None:
        place = self._places.setdefault(issue.number, len(self._places))
        if place == len(self._slots):
            self._slots = np.resize(self._slots, 2 * place)
        opened, closed = seconds(issue.created_at, -math.inf), seconds(issue.closed_at, math.inf)
        self._slots[place] = (issue.number, opened, closed, bool(issue.closed_spells))
        self.characters += _characters(issue) - _characters(self.issues.get(issue.number))
        self.issues[issue.number] = issue

    def remove(self, number: int) -> None:
        if number not in self.issues:
            return
        self.characters -= _characters(self.issues.pop(number))
        place = self._places.pop(number)
        last = self._slots[len(self._places)]
        if last["number"] != number:
            self._slots[place] = last
            self._places[int(last["number"])] = place

    def candidates(
        self, at: datetime | None, also_open: Collection[int] = (), exclude: Collection[int] = ()
    ) -> Numbers:
        """The numbers of the issues open at `at`, ascending."""
        slots = self._slots[: len(self._places)]
        chosen = (slots["opened"] <= seconds(at, math.inf)) & (slots["closed"] >= seconds(at, -math.inf))
        for place in np.flatnonzero(chosen & slots["reopened"]):
            chosen[place] = is_open(self.issues[int(slots["number"][place])], at)
        for numbers, verdict in ((also_open, True), (exclude, False)):
            for number in self._places.keys() & numbers:
                chosen[self._places[number]] = verdict
        return np.sort(slots["number"][chosen])

    def newest(self, at: datetime | None, count: int) -> Numbers:
        """The highest numbers among the issues, open or closed, that existed at `at`, ascending."""
        slots = self._slots[: len(self._places)]
        return np.sort(slots["number"][slots["opened"] <= seconds(at, math.inf)])[-count:]
