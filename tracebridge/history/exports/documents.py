"""Rows of JSON: an array, several arrays in a row, JSON Lines, or one object."""

import json
import re
from collections.abc import Iterator
from typing import Any

from tracebridge.errors import TracebridgeError
from tracebridge.history.exports.fields import FULL_COMMAND, Row, locate

# What searches, GraphQL and backups put around their issues.
_WRAPPERS = ("issues", "pulls", "pullRequests", "items", "nodes", "edges", "node", "data", "repository")
_START = re.compile(r"\S")


def json_rows(text: str, name: str) -> Iterator[Row]:
    try:
        records = [record for document in _documents(text) for record in _records(document)]
    except json.JSONDecodeError as error:
        # Without --json, gh prints a table.
        advice = "" if error.pos else f" Export with: {FULL_COMMAND}"
        raise TracebridgeError(
            f"{name}, line {error.lineno}: not valid JSON ({error.msg}).{advice}"
        ) from None
    except (RecursionError, ValueError):
        raise TracebridgeError(
            f"{name} is nested too deeply, or holds too long a number, to be an export."
        ) from None
    for count, record in enumerate(records, 1):
        place = f"{name}, item {count}" if len(records) > 1 else name
        if not isinstance(record, dict):
            raise TracebridgeError(f"{place}: expected an issue, as a JSON object.")
        if "message" in record and "documentation_url" in record:
            raise TracebridgeError(f"{place}: this is an error from GitHub: {str(record['message'])[:200]!r}")
        values = list(record.values())
        # In GitHub's JSON, `id` is not the number that people write.
        yield Row(place, {field: values[at] for field, at in locate(record).items() if field != "id"})


def _documents(text: str) -> Iterator[Any]:
    decoder, end = json.JSONDecoder(strict=False), 0
    while start := _START.search(text, end):
        document, end = decoder.raw_decode(text, start.start())
        yield document


def _records(value: Any) -> Iterator[Any]:
    if isinstance(value, list):
        for item in value:
            yield from _records(item)
    elif not isinstance(value, dict) or "title" in value:
        yield value
    elif kind := next((key for key in ("issue", "pull") if isinstance(value.get(key), dict)), None):
        # A backup keeps the timeline beside the issue.
        yield {**value, **value[kind], "type": kind}
    elif inner := [value[key] for key in _WRAPPERS if isinstance(value.get(key), list | dict)]:
        yield from _records(inner)
    else:
        yield value
