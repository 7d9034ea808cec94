"""Installations and repositories."""

from dataclasses import asdict
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, delete, func, select, update

from tracebridge.github.items import Installation, Repository
from tracebridge.store.database import upsert
from tracebridge.store.tables import decisions, installations, repositories, suggestions, tasks

DECISIONS_KEPT = timedelta(days=30)

# A row of `repositories`, with its installation's `suspended` and `paused_until`.
RepositoryRow = Row[Any]


def get(connection: Connection, repository_id: int) -> RepositoryRow | None:
    return next(iter(_where(connection, repositories.c.id == repository_id)), None)


def named(connection: Connection, installation_id: int, full_name: str) -> RepositoryRow | None:
    same_name = func.lower(repositories.c.full_name) == full_name.lower()
    return next(iter(_where(connection, repositories.c.installation_id == installation_id, same_name)), None)


def of_installation(connection: Connection, installation_id: int) -> list[RepositoryRow]:
    return _where(connection, repositories.c.installation_id == installation_id)


def every(connection: Connection) -> list[RepositoryRow]:
    return _where(connection)


def save(connection: Connection, installation_id: int, repository: Repository, now: datetime) -> None:
    row = {**asdict(repository), "installation_id": installation_id, "added_at": now}
    upsert(connection, repositories, [row], keep=("added_at",))
    waiting = (decisions.c.repository_id == repository.id) & decisions.c.expires_at.is_not(None)
    connection.execute(update(decisions).where(waiting).values(expires_at=None))


def change(connection: Connection, repository_id: int, **values: Any) -> None:
    connection.execute(update(repositories).where(repositories.c.id == repository_id).values(**values))


def next_revision(connection: Connection, repository_id: int) -> int:
    """Also locks the row until the transaction ends, so revisions become visible in order."""
    raised = update(repositories).where(repositories.c.id == repository_id)
    statement = raised.values(revision=repositories.c.revision + 1).returning(repositories.c.revision)
    return int(connection.execute(statement).scalar_one())


def remove(connection: Connection, repository_id: int, now: datetime) -> None:
    """Delete all its text. People's decisions stay for a while, in case it is installed again."""
    # Tasks first: a worker locks its task and then the repository, and the other order would deadlock.
    connection.execute(delete(tasks).where(tasks.c.repository_id == repository_id))
    connection.execute(delete(repositories).where(repositories.c.id == repository_id))
    connection.execute(delete(suggestions).where(suggestions.c.issue_repository_id == repository_id))
    kept = (decisions.c.repository_id == repository_id) & decisions.c.expires_at.is_(None)
    connection.execute(update(decisions).where(kept).values(expires_at=now + DECISIONS_KEPT))


def installation(connection: Connection, installation_id: int) -> Row[Any] | None:
    return connection.execute(select(installations).where(installations.c.id == installation_id)).first()


def installation_ids(connection: Connection) -> list[int]:
    return list(connection.scalars(select(installations.c.id)))


def save_installation(connection: Connection, found: Installation) -> None:
    upsert(
        connection, installations, [{"id": found.id, "account": found.account, "suspended": found.suspended}]
    )


def change_installation(connection: Connection, installation_id: int, **values: Any) -> None:
    connection.execute(update(installations).where(installations.c.id == installation_id).values(**values))


def remove_installation(connection: Connection, installation_id: int) -> None:
    """Call it once its repositories are removed."""
    connection.execute(delete(installations).where(installations.c.id == installation_id))
    connection.execute(delete(tasks).where(tasks.c.installation_id == installation_id))


def _where(connection: Connection, *conditions: ColumnElement[bool]) -> list[RepositoryRow]:
    columns = select(repositories, installations.c.suspended, installations.c.paused_until)
    return list(connection.execute(columns.join(installations).where(*conditions).order_by("full_name")))
