"""The latest audit as it stands now, kept in memory until a decision or a title changes."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache

from bot.dashboard.access import Visit
from tracebridge.audit.report import Report
from tracebridge.audit.sections import Section, matrix_section, sections
from tracebridge.store import audits
from tracebridge.store.database import Database
from tracebridge.store.decisions import Decision

CACHED_REPORTS = 2


@dataclass(frozen=True)
class Audit:
    report: Report
    made_at: datetime

    @cached_property
    def sections(self) -> dict[str, Section]:
        return {section.key: section for section in _sections(self.report)}

    @cached_property
    def contents(self) -> list[tuple[Section, int]]:
        """Each section without its rows, which are slow to make, and how many it has."""
        report = self.report
        sizes = {
            "unlinked": report.coverage.unlinked,
            "closed": len(report.closed_without_change),
            "fixed": len(report.open_but_fixed),
            "broken": len(report.broken_references),
            "matrix": sum(len(unit.issues) + len(unit.confirmed) for unit in report.units),
        }
        return [(section, sizes[section.key]) for section in _sections(Report(scope=report.scope))]


@dataclass(frozen=True)
class _Version:
    """All that a report depends on, apart from the decisions."""

    database: Database
    repository_id: int
    made_at: datetime
    name: str
    url: str
    titles: audits.Titles


def latest_audit(visit: Visit) -> Audit | None:
    repository = visit.repository
    with visit.database.read() as connection:
        if (made_at := audits.made_at(connection, repository.id)) is None:
            return None
        titles = audits.titles(connection, repository.id)
        decided = tuple(audits.own_decisions(connection, repository.id))
    version = _Version(visit.database, repository.id, made_at, repository.full_name, visit.github_url, titles)
    return _decided(version, decided)


@lru_cache(CACHED_REPORTS)
def _decided(version: _Version, decided: tuple[Decision, ...]) -> Audit:
    report = _undecided(version)
    with version.database.read() as connection:
        return Audit(audits.with_decisions(connection, report, decided, version.made_at), version.made_at)


@lru_cache(CACHED_REPORTS)
def _undecided(version: _Version) -> Report:
    with version.database.read() as connection:
        report = audits.with_titles(audits.load(connection, version.repository_id), version.titles)
    return report.model_copy(update={"repository": version.name, "url": version.url})


def _sections(report: Report) -> list[Section]:
    return [*sections(report), matrix_section(report)]
