"""Files worked out once from public dictionaries and models, so that later starts are instant.

They hold no repository's text, so every data folder of a user shares them.
"""

import atexit
import hashlib
import os
import shutil
import sqlite3
import tempfile
import threading
from collections.abc import Callable, Collection, Iterable
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path


def derived(name: str, sources: Iterable[Path], build: Callable[[Path], None]) -> Path:
    """The file or folder that `build` writes, built again only when one of its sources has changed."""
    stamps = [(source.name, source.stat().st_size, _head(source)) for source in sources]
    path = _folder() / f"{hashlib.sha256(repr(stamps).encode()).hexdigest()[:16]}-{name}"
    if not path.exists():
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            draft = Path(scratch, name)
            build(draft)
            # Another process may have been first, and a folder cannot be replaced.
            if not path.exists():
                draft.replace(path)
    return path


class Table:
    """Values by word, in a file that opens at once however large it is."""

    def __init__(self, path: Path) -> None:
        uri = f"{path.absolute().as_uri()}?immutable=1"
        self._connection = sqlite3.connect(uri, uri=True, check_same_thread=False)
        self._lock = threading.Lock()

    @staticmethod
    def write(path: Path, rows: Iterable[tuple[str, Any]]) -> None:
        """Of two rows for one word, the first stays."""
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.execute("CREATE TABLE entries (word TEXT PRIMARY KEY, value) WITHOUT ROWID")
            connection.executemany("INSERT OR IGNORE INTO entries VALUES (?, ?)", rows)

    def get(self, words: Collection[str]) -> dict[str, Any]:
        query = f"SELECT word, value FROM entries WHERE word IN ({','.join('?' * len(words))})"
        with self._lock:
            return dict(self._connection.execute(query, tuple(words)))


def _head(source: Path) -> str:
    # Content rather than dates, which differ between installations of the same thing.
    with source.open("rb") as file:
        return hashlib.sha256(file.read(1 << 18)).hexdigest()


@cache
def _folder() -> Path:
    try:
        folder = user_cache_path("tracebridge")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    except OSError:
        pass
    # A container may have no writable home; each process then derives its own.
    folder = Path(tempfile.mkdtemp(prefix="tracebridge-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
