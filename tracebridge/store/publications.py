"""Our check runs and comments on GitHub, so that an answer costs no look-up and an unchanged one no write."""

from typing import Any

from sqlalchemy import Connection, Row, delete, select, update

from tracebridge.store.database import upsert
from tracebridge.store.tables import publications

# The place of a pull request's comment. That of a check run is its commit's SHA.
COMMENT = "comment"


def get(connection: Connection, repository_id: int, place: str, change_id: str) -> Row[Any] | None:
    return connection.execute(select(publications).filter_by(**_key(repository_id, place, change_id))).first()


def changes_checked(connection: Connection, repository_id: int, sha: str) -> list[str]:
    """The changes that have, or are about to get, a check run on this commit."""
    chosen = select(publications.c.change_id).filter_by(repository_id=repository_id, place=sha)
    return list(connection.scalars(chosen))


def save(
    connection: Connection,
    repository_id: int,
    place: str,
    change_id: str,
    github_id: int | None,
    digest: str = "",
) -> None:
    row = {**_key(repository_id, place, change_id), "github_id": github_id, "digest": digest}
    upsert(connection, publications, [row])


def expect_none(connection: Connection, repository_id: int, sha: str, change_id: str) -> None:
    """Note that a head is new, so that nobody need look for its check run. What we know already stays."""
    row = {**_key(repository_id, sha, change_id), "github_id": 0}
    upsert(connection, publications, [row], keep=("github_id",))


def remove(connection: Connection, repository_id: int, place: str, change_id: str) -> None:
    connection.execute(delete(publications).filter_by(**_key(repository_id, place, change_id)))


def doubt(connection: Connection, repository_id: int, place: str, change_id: str) -> None:
    """Have the next answer look at GitHub, and write even if it is unchanged."""
    chosen = update(publications).filter_by(**_key(repository_id, place, change_id))
    connection.execute(chosen.values(github_id=None, digest=""))


def _key(repository_id: int, place: str, change_id: str) -> dict[str, Any]:
    return {"repository_id": repository_id, "place": place, "change_id": change_id}
