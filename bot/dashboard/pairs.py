"""The titles and addresses of the changes and issues on one page of a list."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row

from bot.dashboard.access import Visit
from tracebridge.output.page import Cell
from tracebridge.store import changes, issues, repositories
from tracebridge.store.decisions import EVERY_ISSUE


@dataclass(frozen=True)
class Pair:
    # A decision or a suggestion.
    row: Row[Any]
    change: Cell
    issue: Cell


def describe(connection: Connection, visit: Visit, rows: Sequence[Row[Any]]) -> list[Pair]:
    """The rows must be of issues that the person may read."""
    stored = changes.by_id(connection, visit.repository.id, {row.change_id for row in rows})
    wanted = defaultdict(set)
    for row in rows:
        wanted[row.issue_repository_id].add(row.issue)
    named = {home: _issues(connection, visit, home, numbers) for home, numbers in wanted.items()}
    return [
        Pair(
            row,
            change_cell(visit, row.change_id, stored[row.change_id].title if row.change_id in stored else ""),
            named[row.issue_repository_id][row.issue],
        )
        for row in rows
    ]


def change_cell(visit: Visit, change_id: str, title: str = "") -> Cell:
    number = change_id.removeprefix("pull-")
    is_pull = number != change_id
    label, path = (f"PR {number}", f"pull/{number}") if is_pull else (change_id[:10], f"commit/{change_id}")
    return Cell(f"{label}: {title}" if title else label, f"{visit.github_url}/{path}")


def _issues(connection: Connection, visit: Visit, home: int, numbers: set[int]) -> dict[int, Cell]:
    cells = {number: Cell("A deleted issue") for number in numbers} | {EVERY_ISSUE: Cell("Any issue")}
    if repository := repositories.get(connection, home):
        prefix = "" if home == visit.repository.id else repository.full_name
        for number, title in issues.titles(connection, home, numbers).items():
            url = f"{visit.site.settings.web_url}/{repository.full_name}/issues/{number}"
            cells[number] = Cell(f"{prefix}#{number} {title}", url)
    return cells
