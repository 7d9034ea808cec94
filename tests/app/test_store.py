from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from tracebridge.errors import TracebridgeError
from tracebridge.github.items import Installation, Repository
from tracebridge.settings import Settings
from tracebridge.store import repositories
from tracebridge.store.database import Database
from tracebridge.store.tables import metadata
from tracebridge.store.translations import StoredTranslations


def test_the_migrations_build_exactly_the_tables(database):
    with database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_newer_database_is_refused(database):
    with database.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(TracebridgeError, match="newer"):
        database.migrate()


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("mysql://a", "must start with"),
        ("postgres://me:hunter2@/a?host=/absent&password=hunter2", "Cannot open"),
    ],
)
def test_a_bad_url_is_named_without_its_password(url, cause):
    with pytest.raises(TracebridgeError, match=cause) as caught:
        Database(Settings(database_url=url)).migrate()
    assert "hunter2" not in str(caught.value)


def test_translations_are_kept_by_repository_and_share_one_budget(database):
    with database.write() as connection:
        repositories.save_installation(connection, Installation(1, "acme", False, {}))
        for number in (1, 2):
            repositories.save(connection, 1, Repository(number, f"acme/{number}", False), datetime.now(UTC))
    one, two = StoredTranslations(database, 1), StoredTranslations(database, 2)
    one.put({"k": "a\0b"})
    assert (one.get(["k", "other"]), two.get(["k"])) == ({"k": "a\ufffdb"}, {})
    day = date(2027, 1, 1)
    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(lambda cache: cache.spend(day, 10, 50), [one, two] * 5)) == 5
    assert one.spend(day, -10, 0) and two.spend(day, 10, 50)
