"""The candidates that we gave for each change. They are a record, never a truth to learn from."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, select, update

from tracebridge.store.database import upsert
from tracebridge.store.tables import changes, suggestions
from tracebridge.verdict import Suggestion

# (repository id, number)
PullKey = tuple[int, int]


def of_change(connection: Connection, repository_id: int, change_id: str) -> list[Row[Any]]:
    """Best first."""
    chosen = select(suggestions).where(
        suggestions.c.repository_id == repository_id, suggestions.c.change_id == change_id
    )
    return list(connection.execute(chosen.order_by(suggestions.c.score.desc())))


def record(
    connection: Connection, repository_id: int, change_id: str, latest: Sequence[Suggestion], now: datetime
) -> None:
    earlier = of_change(connection, repository_id, change_id)
    confident = {(row.issue_repository_id, row.issue) for row in earlier if row.confident}
    same_change = (suggestions.c.repository_id == repository_id) & (suggestions.c.change_id == change_id)
    connection.execute(update(suggestions).where(same_change).values(current=False))
    rows = [
        {
            "repository_id": repository_id,
            "change_id": change_id,
            "issue_repository_id": one.issue.repository_id,
            "issue": one.issue.number,
            "score": one.score,
            "current": True,
            "confident": one.confident or one.issue.key in confident,
            "made_at": now,
        }
        for one in latest
    ]
    upsert(connection, suggestions, rows, keep=("made_at",))


def pulls_listing(connection: Connection, repository_id: int, numbers: Collection[int]) -> list[PullKey]:
    """The open pull requests, in any repository, that now list one of these issues."""
    of_these = (suggestions.c.issue_repository_id == repository_id) & suggestions.c.issue.in_(list(numbers))
    return _open_pulls(connection, of_these)


def pulls_listing_across(connection: Connection, repository_id: int) -> list[PullKey]:
    """The open pull requests that now list an issue across this repository's border, either way."""
    issue_here = suggestions.c.issue_repository_id == repository_id
    pull_here = suggestions.c.repository_id == repository_id
    return _open_pulls(connection, (issue_here & ~pull_here) | (pull_here & ~issue_here))


def _open_pulls(connection: Connection, condition: ColumnElement[bool]) -> list[PullKey]:
    joined = (changes.c.repository_id == suggestions.c.repository_id) & (
        changes.c.id == suggestions.c.change_id
    )
    chosen = select(changes.c.repository_id, changes.c.number).join(suggestions, joined).distinct()
    rows = connection.execute(chosen.where(condition, suggestions.c.current, changes.c.is_open))
    return sorted((row[0], row[1]) for row in rows)
