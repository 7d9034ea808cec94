"""Where translations are kept, so that no sentence is paid for twice, and the day's spending."""

import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import date
from pathlib import Path
from typing import Protocol


class TranslationCache(Protocol):
    def get(self, keys: Collection[str]) -> Mapping[str, str]:
        """The translations that are held. A key is 32 hexadecimal digits, made from the sentence."""

    def put(self, translations: Mapping[str, str]) -> None:
        """Keep these, in place of any with the same key."""

    def spend(self, day: date, characters: int, limit: int) -> bool:
        """Add to the day's total in one step, unless that would pass the limit. A refund is negative."""


class FileCache:
    """The command line's cache: one SQLite file, which several processes may share."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with self._transaction() as file:
            file.execute("CREATE TABLE IF NOT EXISTS translations (key TEXT PRIMARY KEY, english TEXT)")
            file.execute("CREATE TABLE IF NOT EXISTS spending (day TEXT PRIMARY KEY, characters INTEGER)")

    def get(self, keys: Collection[str]) -> Mapping[str, str]:
        with self._transaction() as file:
            query = "SELECT key, english FROM translations WHERE key = ?"
            return dict(row for key in keys for row in file.execute(query, [key]))

    def put(self, translations: Mapping[str, str]) -> None:
        with self._transaction() as file:
            file.executemany("INSERT OR REPLACE INTO translations VALUES (?, ?)", translations.items())

    def spend(self, day: date, characters: int, limit: int) -> bool:
        with self._transaction() as file:
            file.execute("INSERT OR IGNORE INTO spending VALUES (?, 0)", [day.isoformat()])
            changed = file.execute(
                "UPDATE spending SET characters = characters + :more"
                " WHERE day = :day AND (:more <= 0 OR characters + :more <= :limit)",
                {"day": day.isoformat(), "more": characters, "limit": limit},
            )
            return changed.rowcount == 1

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._path, timeout=30)) as connection, connection:
            yield connection
