"""What was read from GitHub so far, saved page by page so that an interrupted reading goes on."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import TypeAdapter

from tracebridge.errors import TracebridgeError

T = TypeVar("T")


@dataclass(frozen=True)
class Position:
    """How far a listing was read."""

    # Everything that changed up to here is held.
    mark: datetime | None = None
    # The page to go on with, and the newest time seen since the first page.
    cursor: str | None = None
    newest: datetime | None = None
    # When it was last read from its beginning.
    begun: datetime | None = None
    # Whether GitHub refused to list all of it.
    cut: bool = False


_POSITION = TypeAdapter(Position)


class Shelf(Generic[T]):
    """The items of one listing by their key, and its position."""

    def __init__(self, database: sqlite3.Connection, name: str, kind: type[T]) -> None:
        self._database, self._name, self._adapter = database, name, TypeAdapter(kind)

    @property
    def position(self) -> Position:
        row = self._database.execute("SELECT value FROM positions WHERE name = ?", [self._name]).fetchone()
        return _POSITION.validate_json(row[0]) if row else Position()

    def save(self, items: Mapping[str, T], position: Position | None = None) -> None:
        """Both or neither."""
        rows = [(self._name, key, self._adapter.dump_json(item)) for key, item in items.items()]
        with self._database:
            self._database.executemany("REPLACE INTO items VALUES (?, ?, ?)", rows)
            if position:
                self._database.execute(
                    "REPLACE INTO positions VALUES (?, ?)", [self._name, _POSITION.dump_json(position)]
                )

    def clear(self) -> None:
        with self._database:
            self._database.execute("DELETE FROM items WHERE name = ?", [self._name])
            self._database.execute("DELETE FROM positions WHERE name = ?", [self._name])

    def items(self) -> dict[str, T]:
        rows = self._database.execute(
            "SELECT key, value FROM items WHERE name = ? ORDER BY key", [self._name]
        )
        return {key: self._adapter.validate_json(value) for key, value in rows}


@contextmanager
def open_cache(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path)) as database:
            database.executescript(
                "CREATE TABLE IF NOT EXISTS items (name, key, value, PRIMARY KEY (name, key));"
                "CREATE TABLE IF NOT EXISTS positions (name PRIMARY KEY, value);"
            )
            yield database
    except sqlite3.DatabaseError as error:
        raise TracebridgeError(f"Cannot use the cache {path} ({error}). It is safe to delete.") from None
