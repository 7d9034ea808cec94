"""A repository's latest audit. It is stored without decisions and titles, which are read as they are now."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, select

from tracebridge.audit.findings import conclude
from tracebridge.audit.report import Report, Review, Unit
from tracebridge.store import artifacts, changes, decisions, proposals
from tracebridge.store.decisions import EVERY_ISSUE, Decision
from tracebridge.store.tables import issues

_REPORT, _TOTALS, _PROGRESS = "audit", "audit totals", "audit progress"
# `current` works these out again.
_DERIVED = ("changes", "closed_without_change", "open_but_fixed", "broken_references", "coverage_over_time")


class Stage(NamedTuple):
    name: str = "Starting"
    done: int = 0
    total: int | None = None


def stored_form(report: Report) -> dict[str, object]:
    """Slow for a large report, so make it before the transaction."""
    untitled = tuple(issue.model_copy(update={"title": ""}) for issue in report.issues)
    bare = report.model_copy(update={"issues": untitled})
    return bare.model_dump(mode="json", exclude=set(_DERIVED), exclude_defaults=True)


def save(connection: Connection, repository_id: int, stored: Mapping[str, object], at: datetime) -> None:
    artifacts.put(connection, repository_id, _REPORT, stored, at)
    artifacts.put(connection, repository_id, _TOTALS, stored.get("coverage", {}), at)
    artifacts.remove(connection, repository_id, _PROGRESS)


def made_at(connection: Connection, repository_id: int) -> datetime | None:
    return artifacts.updated_at(connection, repository_id, _TOTALS)


def load(connection: Connection, repository_id: int) -> Report:
    """As it was stored. Show only what `current` makes of it."""
    return Report.model_validate(artifacts.get(connection, repository_id, _REPORT) or {})


def coverage(connection: Connection, repository_id: int) -> tuple[int, int]:
    """How many changes have a written or confirmed link, and how many need one. It loads no report."""
    totals = artifacts.get(connection, repository_id, _TOTALS)
    return totals.get("linked", 0) + proposals.settled(connection, repository_id), totals.get("total", 0)


def save_progress(connection: Connection, repository_id: int, stage: Stage, now: datetime) -> None:
    artifacts.put(connection, repository_id, _PROGRESS, list(stage), now)


def progress(connection: Connection, repository_id: int) -> Stage:
    return Stage(*artifacts.get(connection, repository_id, _PROGRESS) or ())


def reviews(connection: Connection, repository_id: int) -> list[Review]:
    return list(_reviews(_own_decisions(connection, repository_id), ()))


def current(connection: Connection, repository_id: int, stored: Report, at: datetime) -> Report:
    """The report made at that time, under today's decisions and without the issues deleted since."""
    listed = select(issues.c.number, issues.c.title).filter_by(repository_id=repository_id, deleted=False)
    titles = {row.number: row.title for row in connection.execute(listed)}
    gone = {issue.number for issue in stored.issues} - titles.keys()
    rows = tuple(
        issue.model_copy(update={"title": titles[issue.number]})
        for issue in stored.issues
        if issue.number not in gone
    )
    known = {issue.number for issue in rows}
    decided = _own_decisions(connection, repository_id)
    # These went with an edit of the description, so the change's written links are no longer the audit's.
    edited = {one.change_id for one in decided if one.source != "review" and one.decided_at > at}
    rewritten = changes.by_id(connection, repository_id, edited)
    units = tuple(_without(_relinked(unit, rewritten.get(unit.id), known), gone) for unit in stored.units)
    report = stored.model_copy(update={"issues": rows, "units": units})
    return conclude(report, (review for review in _reviews(decided, units) if review.issue in known))


def _own_decisions(connection: Connection, repository_id: int) -> list[Decision]:
    """An audit covers no other repository's issues."""
    every = decisions.load(connection, repository_id)
    return [decision for decision in every if decision.issue_repository_id == repository_id]


def _reviews(decided: Sequence[Decision], units: Sequence[Unit]) -> Iterator[Review]:
    """A link accepted on GitHub is in the description: it is written, and never counts as confirmed."""
    judged = defaultdict(set)
    for one in decided:
        judged[one.change_id].add(one.issue)
    dismissed = {
        unit.id: {*(candidate.issue for candidate in unit.candidates), *unit.named_by} - judged[unit.id]
        for unit in units
        if EVERY_ISSUE in judged.get(unit.id, ())
    }
    for one in decided:
        if one.source == "review" or not one.accepted:
            for number in dismissed.get(one.change_id, ()) if one.issue == EVERY_ISSUE else (one.issue,):
                yield Review(
                    change=one.change_id,
                    issue=number,
                    verdict="confirmed" if one.accepted else "rejected",
                    by=one.actor,
                    at=one.decided_at,
                )


def _relinked(unit: Unit, row: changes.ChangeRow | None, known: set[int]) -> Unit:
    if row is None:
        return unit
    closes = known.intersection(row.closes)
    linked = closes | known.intersection(row.mentions)
    unit = _without(unit, linked) if linked else unit
    return unit.model_copy(update={"issues": tuple(sorted(linked)), "closes": tuple(sorted(closes))})


def _without(unit: Unit, numbers: Collection[int]) -> Unit:
    if not numbers:
        return unit
    kept: dict[str, tuple[object, ...]] = {
        name: tuple(number for number in getattr(unit, name) if number not in numbers)
        for name in ("issues", "closes", "named_by")
    }
    kept["candidates"] = tuple(each for each in unit.candidates if each.issue not in numbers)
    changed = {name: value for name, value in kept.items() if len(value) < len(getattr(unit, name))}
    return unit.model_copy(update=changed) if changed else unit
