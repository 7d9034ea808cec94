"""The App's cache of translations, kept apart by repository so that a removal takes them along."""

from collections.abc import Collection, Mapping
from datetime import date

from sqlalchemy import Connection, func, select, update

from tracebridge.github.items import storable
from tracebridge.store import tables
from tracebridge.store.database import Database, among, upsert
from tracebridge.store.tables import translation_usage


def count(connection: Connection, repository_id: int) -> int:
    chosen = select(func.count()).where(tables.translations.c.repository_id == repository_id)
    return connection.execute(chosen).scalar_one()


class StoredTranslations:
    def __init__(self, database: Database, repository_id: int) -> None:
        self._database = database
        self._repository_id = repository_id

    def get(self, keys: Collection[str]) -> Mapping[str, str]:
        own = select(tables.translations.c.key, tables.translations.c.text).filter_by(
            repository_id=self._repository_id
        )
        with self._database.read() as connection:
            rows = connection.execute(own.where(among(tables.translations.c.key, keys)))
            return {row.key: row.text for row in rows}

    def put(self, translations: Mapping[str, str]) -> None:
        rows = [
            {"repository_id": self._repository_id, "key": key, "text": storable(text)}
            for key, text in translations.items()
        ]
        with self._database.write() as connection:
            upsert(connection, tables.translations, rows)

    def spend(self, day: date, characters: int, limit: int) -> bool:
        """Add to the day's total over all repositories, unless that would pass the limit."""
        total = translation_usage.c.characters + characters
        statement = update(translation_usage).filter_by(day=day).values(characters=total)
        with self._database.write() as connection:
            upsert(connection, translation_usage, [{"day": day, "characters": 0}], keep=("characters",))
            return (
                connection.execute(statement.where(total <= limit) if characters > 0 else statement).rowcount
                > 0
            )
