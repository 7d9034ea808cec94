"""One page of a long list."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from flask import request
from sqlalchemy import Connection, Select

from bot.dashboard import inputs
from tracebridge.store import listings

PAGE_SIZE = 25


@dataclass(frozen=True)
class Page:
    rows: Sequence[Any]
    # Rows on the earlier pages.
    start: int
    total: int

    @property
    def end(self) -> int:
        return self.start + len(self.rows)

    def url(self, step: int) -> str:
        return "?" + urlencode(request.args.to_dict() | {"page": self.start // PAGE_SIZE + 1 + step})


def page_of(rows: Sequence[Any]) -> Page:
    start = _start(len(rows))
    return Page(rows[start : start + PAGE_SIZE], start, len(rows))


def query_page(connection: Connection, listing: Select[Any]) -> Page:
    total = listings.size(connection, listing)
    start = _start(total)
    return Page(connection.execute(listing.offset(start).limit(PAGE_SIZE)).all(), start, total)


def _start(total: int) -> int:
    """A page past the end is the last one: the list may have shrunk since the link was made."""
    return max(min(inputs.number("page", 1) - 1, (total - 1) // PAGE_SIZE), 0) * PAGE_SIZE
