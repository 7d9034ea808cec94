"""Bringing a cached listing up to date, one saved page at a time."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import count, islice
from typing import Generic, TypeVar

from tracebridge.errors import TracebridgeError
from tracebridge.github.client import Page
from tracebridge.github.errors import RateLimited, Unavailable, Unprocessable
from tracebridge.history.cache import Position, Shelf
from tracebridge.output.progress import Progress

T = TypeVar("T")
R = TypeVar("R")

ATTEMPTS = 4
# GitHub does not say whether `since` includes its own second.
_OVERLAP = timedelta(seconds=1)


class Postponed(TracebridgeError):
    """The rate limit ends too late to wait for. What was read is saved."""


@dataclass(frozen=True)
class Patience:
    """Makes requests, waiting out short rate limits and passing faults."""

    progress: Progress
    max_wait_seconds: float
    retry_seconds: float = 1

    def __call__(self, request: Callable[[], R]) -> R:
        failures = 0
        while True:
            try:
                return request()
            except RateLimited as limit:
                self._wait_until(limit.retry_at)
            except Unavailable:
                failures += 1
                if failures == ATTEMPTS:
                    raise
                time.sleep(self.retry_seconds * 2 ** (failures - 1))

    def _wait_until(self, moment: float) -> None:
        seconds = moment - time.time()
        clock = f"{datetime.fromtimestamp(moment, UTC):%H:%M} UTC"
        if seconds > self.max_wait_seconds:
            raise Postponed(f"GitHub's rate limit is used up until {clock}. What was read is saved.")
        self.progress(f"Waiting for GitHub's rate limit, until {clock}", 0, None)
        time.sleep(max(seconds, 0) + 0.1)


@dataclass(frozen=True)
class Listing(Generic[T]):
    stage: str
    shelf: Shelf[T]
    # The key to keep an item under, or None for one that is of no use.
    key: Callable[[T], object]
    changed_at: Callable[[T], datetime]
    ask: Patience

    def read_oldest_first(
        self, read: Callable[[str | None, datetime | None], Page[T]], now: datetime
    ) -> None:
        """Each page starts anew from the latest time seen.

        So an item that is edited meanwhile shifts no other out of sight, and paging never gets too deep.
        """
        position, done = self.shelf.position, 0
        position = replace(position, begun=position.begun or now)
        while True:
            self.ask.progress(self.stage, done, None)
            page = self.ask(partial(read, position.cursor, position.mark and position.mark - _OVERLAP))
            latest = max(map(self.changed_at, page.items), default=None)
            if latest and (not position.mark or latest > position.mark):
                position = replace(position, mark=latest, cursor=None)
            else:
                position = replace(position, cursor=page.next)
            self._save(page, position)
            done += len(page.items)
            if not page.next:
                return

    def read_newest_first(self, read: Callable[[str | None], Page[T]], max_pages: int | None = None) -> None:
        """Down to where the last reading began."""
        if self.shelf.position.cursor:
            # Finish the interrupted reading, then see what is new since it began.
            self._descend(read, max_pages)
        self._descend(read, max_pages)

    def _descend(self, read: Callable[[str | None], Page[T]], max_pages: int | None) -> None:
        position, done = self.shelf.position, 0
        for _ in islice(count(), max_pages):
            self.ask.progress(self.stage, done, None)
            try:
                page = self.ask(partial(read, position.cursor))
            except Unprocessable:
                break  # GitHub pages no deeper
            times = [self.changed_at(item) for item in page.items]
            newest = max(filter(None, [position.newest, position.mark, *times]), default=None)
            if not page.next or (position.mark and min(times, default=position.mark) < position.mark):
                self._save(page, Position(mark=newest, cut=position.cut))
                return
            position = replace(position, cursor=page.next, newest=newest)
            self._save(page, position)
            done += len(page.items)
        self.shelf.save({}, Position(mark=position.newest or position.mark, cut=True))

    def _save(self, page: Page[T], position: Position) -> None:
        self.shelf.save({str(key): item for item in page.items if (key := self.key(item))}, position)
