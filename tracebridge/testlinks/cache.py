"""Facts kept by the content of their file, so that a second run parses only what has changed."""

import hashlib
import json
import logging
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

from tracebridge.output.progress import Progress, no_progress
from tracebridge.testlinks.facts import Facts
from tracebridge.testlinks.languages import language_of
from tracebridge.testlinks.parsing import read_facts

# The oldest entries go once there are more than this many.
MAX_CACHED_FILES = 100_000
_READERS = ("testlinks/languages/*.py", "testlinks/*.py", "testlinks/*.json", "text/*.py")

logger = logging.getLogger(__name__)


def load_facts(
    sources: Mapping[str, bytes], folder: Path | None = None, progress: Progress = no_progress
) -> dict[str, Facts]:
    """Each file's facts. Without a folder, nothing is kept."""
    keys = {path: _key(path, data) for path, data in sources.items()} if folder else {}
    stored = read_values(folder, keys.values()) if folder else {}
    found = {path: Facts.from_json(stored[key]) for path, key in keys.items() if key in stored}
    missing = [path for path in sources if path not in found]
    found.update(_parsed(sources, missing, progress))
    if folder and missing:
        write_values(folder, {keys[path]: found[path].to_json() for path in missing})
    return {path: found[path] for path in sources}


def _parsed(
    sources: Mapping[str, bytes], paths: list[str], progress: Progress
) -> Iterator[tuple[str, Facts]]:
    for done, path in enumerate(paths):
        progress("Reading source", done, len(paths))
        language = language_of(path)
        assert language
        yield path, read_facts(sources[path], language)


def _key(path: str, data: bytes) -> str:
    return f"{hashlib.sha256(data).hexdigest()}.{path.rpartition('.')[2]}"


@cache
def code_version() -> str:
    """Changes with the code that makes the values, so that none is ever stale after an upgrade."""
    package = Path(__file__).parents[1]
    contents = sorted(module.read_bytes() for pattern in _READERS for module in package.glob(pattern))
    return hashlib.sha256(b"".join(contents)).hexdigest()[:16]


def _connect(folder: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(folder / "test-facts.sqlite")
    connection.execute("CREATE TABLE IF NOT EXISTS facts (key TEXT PRIMARY KEY, value TEXT)")
    return connection


def read_values(folder: Path, keys: Iterable[str]) -> dict[str, Any]:
    query = "SELECT key, facts.value FROM facts WHERE key IN (SELECT value FROM json_each(?))"
    try:
        with closing(_connect(folder)) as connection:
            rows = connection.execute(query, [json.dumps([code_version() + key for key in keys])])
            return {key.removeprefix(code_version()): json.loads(value) for key, value in rows}
    except sqlite3.Error as error:
        logger.warning("The cache in %s cannot be read: %s", folder, error)
        return {}


def write_values(folder: Path, values: Mapping[str, Any]) -> None:
    rows = ((code_version() + key, json.dumps(value, separators=(",", ":"))) for key, value in values.items())
    try:
        with closing(_connect(folder)) as connection, connection:
            connection.execute(
                "DELETE FROM facts WHERE key < :version OR key > :version || '~'", {"version": code_version()}
            )
            connection.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?)", rows)
            oldest = "DELETE FROM facts WHERE rowid <= (SELECT max(rowid) FROM facts) - ?"
            connection.execute(oldest, [MAX_CACHED_FILES])
    except sqlite3.Error as error:
        logger.warning("The cache in %s cannot be written: %s", folder, error)
