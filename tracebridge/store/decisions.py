"""What people said about a change and an issue, with who and when."""

from dataclasses import asdict, dataclass, fields
from datetime import datetime
from typing import Literal

from sqlalchemy import Connection, delete, select

from tracebridge.store import changes
from tracebridge.store.database import upsert
from tracebridge.store.tables import decisions

# In place of an issue's number: the person wants no suggestion at all.
EVERY_ISSUE = 0

# A comment command, a check-run button, a link typed or removed by hand, or the dashboard's review.
Source = Literal["command", "button", "typed", "removed", "review"]


@dataclass(frozen=True, slots=True)
class Decision:
    change_id: str
    issue_repository_id: int
    issue: int
    accepted: bool
    source: Source
    actor: str
    decided_at: datetime


def record(connection: Connection, repository_id: int, decision: Decision) -> None:
    """It replaces an earlier one on the same change and issue."""
    changes.change(connection, repository_id, decision.change_id)
    upsert(connection, decisions, [{"repository_id": repository_id, **asdict(decision)}])


def undo(connection: Connection, repository_id: int, decision: Decision) -> None:
    changes.change(connection, repository_id, decision.change_id)
    same = (
        decisions.c[name] == getattr(decision, name) for name in ("change_id", "issue_repository_id", "issue")
    )
    connection.execute(delete(decisions).where(decisions.c.repository_id == repository_id, *same))


def load(connection: Connection, repository_id: int, change_id: str | None = None) -> list[Decision]:
    """Those on one change, or on all, oldest first."""
    chosen = select(*(decisions.c[field.name] for field in fields(Decision)))
    chosen = chosen.where(decisions.c.repository_id == repository_id).order_by(decisions.c.decided_at)
    if change_id is not None:
        chosen = chosen.where(decisions.c.change_id == change_id)
    return [Decision(*row) for row in connection.execute(chosen)]


def expire(connection: Connection, now: datetime) -> None:
    connection.execute(delete(decisions).where(decisions.c.expires_at <= now))
