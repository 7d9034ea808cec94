"""A repository's changes, by time and by the issues that people linked them to."""

import math
from bisect import bisect_left, insort
from dataclasses import replace

from tracebridge.diffs import readable_files
from tracebridge.ranking.timeline import seconds
from tracebridge.records import Change, ChangedFile


class History:
    """Only changes strictly earlier than the moment asked about count, so ties never depend on order."""

    def __init__(self) -> None:
        self.changes: dict[str, Change] = {}
        self.characters = 0
        self._order: list[tuple[float, str]] = []
        self._links: dict[int, list[tuple[float, str]]] = {}

    def put(self, change: Change) -> None:
        if old := self.changes.get(change.id):
            self.characters -= _characters(old)
            for entries in self._lists(old):
                del entries[bisect_left(entries, _key(old))]
        # Keep no more than the App knows after a restart, or a replay would answer differently.
        paths = readable_files(ChangedFile(file.path) for file in change.files) if change.issues else ()
        if change.files or change.translation or change.commit_messages:
            change = replace(change, files=paths, translation="", commit_messages=())
        self.changes[change.id] = change
        self.characters += _characters(change)
        for entries in self._lists(change):
            insort(entries, _key(change))

    def latest(self, before: float, count: int, but: str) -> list[Change]:
        """The last `count` changes before that time, oldest first, except the one with the id `but`."""
        return self._last(self._order, before, count, but)

    def linked(self, issue: int, before: float, count: int, but: str) -> list[Change]:
        """The same among the changes linked to the issue."""
        return self._last(self._links.get(issue, []), before, count, but)

    def link_times(self, issue: int) -> list[float]:
        """The first moment at which each of the issue's links counts."""
        return [math.nextafter(time, math.inf) for time, _ in self._links.get(issue, [])]

    def issues_of(self, change_id: str) -> tuple[int, ...]:
        return self.changes[change_id].issues if change_id in self.changes else ()

    def _last(self, entries: list[tuple[float, str]], before: float, count: int, but: str) -> list[Change]:
        end = bisect_left(entries, (before, ""))
        return [self.changes[name] for _, name in entries[max(0, end - count - 1) : end] if name != but][
            -count:
        ]

    def _lists(self, change: Change) -> list[list[tuple[float, str]]]:
        return [self._order, *(self._links.setdefault(number, []) for number in set(change.issues))]


def _characters(change: Change) -> int:
    return len(change.title) + len(change.body) + sum(len(file.path) + 50 for file in change.files)


def _key(change: Change) -> tuple[float, str]:
    return seconds(change.created_at, -math.inf), change.id
