"""Queries for the operator: the schema's version, totals, and copying everything."""

from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import Connection, Text, column, delete, func, inspect, select, text, update
from sqlalchemy.exc import DBAPIError

from tracebridge.errors import TracebridgeError
from tracebridge.settings import Settings
from tracebridge.store.database import MIGRATIONS, Database
from tracebridge.store.tables import (
    artifacts,
    decisions,
    installations,
    metadata,
    publications,
    repositories,
    tasks,
)

ROWS_A_COPY = 200


@contextmanager
def opened_database(settings: Settings) -> Iterator[Database]:
    """For a command that runs beside a server: its failures become messages."""
    with closing(Database(settings)) as database:
        try:
            yield database
        except DBAPIError as error:
            cause = str(error.orig).partition("\n")[0]
            raise TracebridgeError(f"The database at {database} failed: {cause}") from None


def check_schema(database: Database) -> None:
    """Raise unless the tables are those of this version. Changes nothing."""
    from alembic.script import ScriptDirectory

    known = [script.revision for script in ScriptDirectory(str(MIGRATIONS)).walk_revisions()]
    found = _revision(database)
    if found is None:
        raise TracebridgeError(
            f"{database} has no tables yet. `tracebridge serve` creates them; if it is running, "
            "give this command the same TRACEBRIDGE_ settings."
        )
    if found not in known:
        raise TracebridgeError("A newer tracebridge wrote this database: upgrade this one.")
    if found != known[0]:
        raise TracebridgeError("An older tracebridge wrote this database. Starting this one upgrades it.")


def repository_counts(connection: Connection) -> dict[str, int]:
    every, synced = connection.execute(select(func.count(), func.count(repositories.c.synced_at))).one()
    return {"synced": synced, "syncing": every - synced}


def drop_parked(connection: Connection, keys: Collection[str] | None = None) -> list[str]:
    """Give up these parked tasks, or all, and return their keys."""
    chosen = delete(tasks).filter_by(state="parked")
    if keys is not None:
        chosen = chosen.where(tasks.c.key.in_(list(keys)))
    return list(connection.scalars(chosen.returning(tasks.c.key)))


def holds_data(connection: Connection) -> bool:
    return any(connection.execute(select(table).limit(1)).first() for table in (installations, decisions))


@contextmanager
def snapshot(database: Database) -> Iterator[Connection]:
    """Sees one moment throughout, and holds up no writer."""
    with database.read() as connection:
        if database.is_sqlite:
            connection.exec_driver_sql("BEGIN")
        else:
            connection.execution_options(isolation_level="REPEATABLE READ")
        yield connection


def copy_tables(source: Connection, target: Connection) -> None:
    """Replace all rows of the target. The two may be different kinds of database."""
    for table in reversed(metadata.sorted_tables):
        target.execute(delete(table))
    for table in metadata.sorted_tables:
        found = source.execute(select(table).execution_options(yield_per=ROWS_A_COPY))
        for rows in found.mappings().partitions():
            target.execute(table.insert(), [dict(row) for row in rows])


def doubt_publications(connection: Connection) -> None:
    """GitHub has moved on since a backup: make workers look there before they post or skip anything."""
    connection.execute(update(publications).values(github_id=None, digest=""))


def forget_artifacts(connection: Connection, name: str) -> None:
    connection.execute(delete(artifacts).filter_by(name=name))


def _revision(database: Database) -> str | None:
    # Connecting would create the file, perhaps as another user than the server's.
    if database.is_sqlite and not Path(database.url.database or "").is_file():
        return None
    with database.read() as connection:
        if not inspect(connection).has_table("alembic_version"):
            return None
        return connection.scalar(select(column("version_num", Text)).select_from(text("alembic_version")))
