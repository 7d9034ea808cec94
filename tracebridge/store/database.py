"""Opening and migrating the database: SQLite in the data folder, or PostgreSQL."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import (
    URL,
    Column,
    ColumnElement,
    Connection,
    Table,
    bindparam,
    create_engine,
    event,
    make_url,
    text,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, OperationalError

from tracebridge.errors import TracebridgeError
from tracebridge.settings import Settings

FILE_NAME = "tracebridge.db"
MIGRATIONS = Path(__file__).parent / "migrations"
_MIGRATION_LOCK = 0x7472616365
_MOST_PARAMETERS = 10_000
# Without the last two, a failover that drops packets leaves pooled connections hanging.
_POSTGRES_TIMEOUTS = {"connect_timeout": 5, "tcp_user_timeout": 10_000, "keepalives_idle": 10}


class Database:
    """Connects on first use. Make one for each process, after any fork."""

    def __init__(self, settings: Settings) -> None:
        self.url = database_url(settings)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.engine = create_engine(
            self.url,
            # An error's message would otherwise carry issue text into the logs.
            hide_parameters=True,
            pool_pre_ping=not self.is_sqlite,
            connect_args={"timeout": 30} if self.is_sqlite else _POSTGRES_TIMEOUTS,
        )
        if self.is_sqlite:
            event.listen(self.engine, "connect", _prepare_sqlite)

    def __str__(self) -> str:
        """Where it is, without a password, which may also stand in the query."""
        return str(self.url.difference_update_query(["password", "sslpassword"]))

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self.engine.connect() as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction. Keep it short, and call nothing outside within it."""
        with self.engine.begin() as connection:
            if self.is_sqlite:
                # Taken at the start, the lock is waited for; taken after a read, it fails at once.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def migrate(self) -> None:
        """Bring the tables up to date. Of processes that start together one does it, and the rest wait."""
        from alembic import command
        from alembic.config import Config
        from alembic.util import CommandError

        try:
            with self.write() as connection:
                if not self.is_sqlite:
                    connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _MIGRATION_LOCK})
                config = Config(attributes={"connection": connection})
                config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
                command.upgrade(config, "head")
        except OperationalError as error:
            raise TracebridgeError(f"Cannot open the database at {self}: {error.orig}") from None
        except CommandError:
            raise TracebridgeError("A newer tracebridge wrote this database: upgrade this one.") from None

    def erase_deleted(self) -> None:
        """Flush SQLite's log, in which deleted text would linger."""
        if self.is_sqlite:
            with self.read() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self.engine.dispose()


def database_url(settings: Settings) -> URL:
    if not settings.database_url:
        return URL.create("sqlite", database=str(settings.folder() / FILE_NAME))
    try:
        url = make_url(settings.database_url)
    except (ArgumentError, ValueError):
        url = URL.create("unknown")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite":
        raise TracebridgeError("TRACEBRIDGE_DATABASE_URL must start with postgresql:// or sqlite:///")
    return url


def among(column: Column[Any], values: Collection[Any]) -> ColumnElement[bool]:
    """IN, for numbers or ids of our own making. Both databases cap a statement's parameters."""
    inline = len(values) > _MOST_PARAMETERS
    return column.in_(bindparam(None, list(values), column.type, expanding=True, literal_execute=inline))


def insert(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that can say what happens on a conflict."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def upsert(
    connection: Connection, table: Table, rows: list[dict[str, Any]], keep: tuple[str, ...] = ()
) -> None:
    """Insert rows, or overwrite the given columns of those that exist, except the ones to `keep`."""
    if not rows:
        return
    statement = insert(connection, table)
    keys = table.primary_key.columns.keys()
    updates = {name: statement.excluded[name] for name in rows[0] if name not in (*keys, *keep)}
    if updates:
        connection.execute(statement.on_conflict_do_update(index_elements=keys, set_=updates), rows)
    else:
        connection.execute(statement.on_conflict_do_nothing(), rows)


def _prepare_sqlite(connection: Any, _record: Any) -> None:
    # Transactions are begun by `Database.write` alone.
    connection.isolation_level = None
    # FULL: a delivery that was acknowledged also survives a power cut.
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
