"""The latest audit as it stands now, kept in memory until the repository's revision moves on."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache

from bot.dashboard.access import Visit
from tracebridge.audit.report import Report
from tracebridge.audit.sections import Section, matrix_section, sections
from tracebridge.store import audits
from tracebridge.store.database import Database

CACHED_REPORTS = 3


@dataclass(frozen=True)
class Audit:
    report: Report
    made_at: datetime

    @cached_property
    def sections(self) -> dict[str, Section]:
        return {section.key: section for section in (*sections(self.report), matrix_section(self.report))}


def latest_audit(visit: Visit) -> Audit | None:
    repository = visit.repository
    with visit.database.read() as connection:
        made_at = audits.made_at(connection, repository.id)
    if made_at is None:
        return None
    # Every decision, undo and edit of an issue raises the revision.
    names = repository.full_name, visit.github_url
    return _current(visit.database, repository.id, made_at, repository.revision, *names)


@lru_cache(CACHED_REPORTS)
def _current(
    database: Database, repository_id: int, made_at: datetime, revision: int, name: str, url: str
) -> Audit:
    stored = _stored(database, repository_id, made_at)
    with database.read() as connection:
        report = audits.current(connection, repository_id, stored, made_at)
    return Audit(report.model_copy(update={"repository": name, "url": url}), made_at)


@lru_cache(CACHED_REPORTS)
def _stored(database: Database, repository_id: int, made_at: datetime) -> Report:
    with database.read() as connection:
        return audits.load(connection, repository_id)
