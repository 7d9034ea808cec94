"""JSON that jobs derive from a repository, by name."""

from datetime import datetime
from typing import Any

from sqlalchemy import Connection, delete, select

from tracebridge.store.database import upsert
from tracebridge.store.tables import artifacts


def get(connection: Connection, repository_id: int, name: str) -> Any:
    """The value, or None."""
    return connection.scalar(select(artifacts.c.value).filter_by(repository_id=repository_id, name=name))


def updated_at(connection: Connection, repository_id: int, name: str) -> datetime | None:
    """Cheap, so that a reader can keep a large value until this changes."""
    time: datetime | None = connection.scalar(
        select(artifacts.c.updated_at).filter_by(repository_id=repository_id, name=name)
    )
    return time


def times(connection: Connection, name: str) -> dict[int, datetime]:
    """When each repository's was last written."""
    chosen = select(artifacts.c.repository_id, artifacts.c.updated_at).filter_by(name=name)
    return {row[0]: row[1] for row in connection.execute(chosen)}


def put(connection: Connection, repository_id: int, name: str, value: Any, now: datetime) -> None:
    upsert(
        connection,
        artifacts,
        [{"repository_id": repository_id, "name": name, "value": value, "updated_at": now}],
    )


def remove(connection: Connection, repository_id: int, name: str) -> None:
    connection.execute(delete(artifacts).filter_by(repository_id=repository_id, name=name))
