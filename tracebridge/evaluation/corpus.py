"""The corpus format: a folder with issues.jsonl and changes.jsonl, one record a line."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, is_dataclass
from datetime import UTC, datetime
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from tracebridge.errors import TracebridgeError
from tracebridge.output.destination import draft_for
from tracebridge.records import Change, Issue

ISSUES_FILE = "issues.jsonl"
CHANGES_FILE = "changes.jsonl"
MAX_ISSUE_NUMBER = 2**63 - 1

_ISSUE = TypeAdapter(Issue)
_CHANGE = TypeAdapter(Change)
# Written even when empty, because other readers of the format rely on them.
_ALWAYS_WRITTEN = frozenset({"title", "body", "closed_at", "comments", "files", "text", "issues"})

Record = TypeVar("Record", Issue, Change)


@dataclass(frozen=True, slots=True)
class Corpus:
    issues: list[Issue]
    changes: list[Change]


def read_corpus(folder: Path) -> Corpus:
    if not folder.is_dir():
        raise TracebridgeError(f"{folder} is not a corpus: a folder with {ISSUES_FILE} and {CHANGES_FILE}")
    changes = _read(folder / CHANGES_FILE, change_from_row, "id")
    return Corpus(read_issues(folder / ISSUES_FILE), in_time_order(changes))


def read_issues(path: Path) -> list[Issue]:
    return _read(path, issue_from_row, "number")


def write_corpus(folder: Path, issues: Iterable[Issue], changes: Iterable[Change]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_rows(folder / ISSUES_FILE, map(to_row, sorted(issues, key=attrgetter("number"))))
    write_rows(folder / CHANGES_FILE, map(to_row, in_time_order(changes)))


def write_rows(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    # A lone surrogate becomes \udXXX, which is also JSON's escape for it.
    with (
        draft_for(path) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file,
    ):
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def in_time_order(changes: Iterable[Change]) -> list[Change]:
    """Oldest first. Changes without a time come last, in the order given."""
    return sorted(changes, key=lambda change: change.created_at or datetime.max.replace(tzinfo=UTC))


def issue_from_row(row: dict[str, Any]) -> Issue:
    values = {"title": "", **_prepared(row)}
    if isinstance(spells := values.get("closed_spells"), list):
        values["closed_spells"] = [
            [_time(time, "closed_spells") for time in spell] if isinstance(spell, list) else spell
            for spell in spells
        ]
    issue = _ISSUE.validate_python(values)
    if not 0 <= issue.number <= MAX_ISSUE_NUMBER:
        raise ValueError(f"number: {issue.number} cannot be the number of an issue")
    return issue


def change_from_row(row: dict[str, Any]) -> Change:
    return _CHANGE.validate_python({"title": "", **_prepared(row)})


def to_row(record: Any) -> dict[str, Any]:
    """An issue or a change, ready for JSON."""
    values = ((field.name, getattr(record, field.name)) for field in fields(record))
    return {name: _plain(value) for name, value in values if value or value == 0 or name in _ALWAYS_WRITTEN}


def _plain(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat().replace("+00:00", "Z")
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return to_row(value) if is_dataclass(value) else value


def _prepared(row: dict[str, Any]) -> dict[str, Any]:
    """The row with its times parsed, and without nulls, which mean the same as absence."""
    values = {name: value for name, value in row.items() if value is not None}
    for name in values.keys() & {"created_at", "closed_at"}:
        values[name] = _time(values[name], name)
    for name, required in (("comments", {"body": ""}), ("files", {})):
        if isinstance(items := values.get(name), list):
            values[name] = [required | _prepared(item) if isinstance(item, dict) else item for item in items]
    return values


def _time(text: Any, name: str) -> datetime | None:
    if text == "":
        return None
    try:
        time = datetime.fromisoformat(text.strip().upper())
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (AttributeError, ValueError, OverflowError):
        raise ValueError(f"{name}: {text!r:.60} is not an ISO 8601 time like 2024-05-31T09:30:00Z") from None


def _read(path: Path, parse: Callable[[dict[str, Any]], Record], key: str) -> list[Record]:
    if not path.is_file():
        raise TracebridgeError(f"{path} is missing")
    records: dict[object, Record] = {}
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if not (text := line.decode("utf-8-sig").strip()):
                    continue
                if not isinstance(row := json.loads(text), dict):
                    raise ValueError("each line must be one JSON object")
                record = parse(row)
                if records.setdefault(getattr(record, key), record) is not record:
                    raise ValueError(f"{key} {getattr(record, key)!r:.60} is there twice")
            except (ValueError, RecursionError) as error:
                raise TracebridgeError(f"{path}, line {number}: {_cause(error)}") from None
    return list(records.values())


def _cause(error: Exception) -> str:
    match error:
        case ValidationError():
            first = error.errors()[0]
            return f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        case json.JSONDecodeError():
            return f"each line must be one JSON object ({error.msg}, column {error.colno})"
        case UnicodeDecodeError():
            return "the file must be saved as UTF-8"
        case RecursionError():
            return "the JSON is nested too deeply"
    return str(error)
