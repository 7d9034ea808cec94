"""A repository's latest audit. It is stored without decisions and titles, which are read as they are now."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from tracebridge.audit.findings import conclude
from tracebridge.audit.report import Report, Review, Unit
from tracebridge.store import artifacts, changes, decisions, proposals
from tracebridge.store.decisions import EVERY_ISSUE, Decision
from tracebridge.store.tables import issues

_REPORT, _TOTALS, _PROGRESS = "audit", "audit totals", "audit progress"
# `with_decisions` works these out again.
_DERIVED = ("changes", "closed_without_change", "open_but_fixed", "broken_references", "coverage_over_time")


# Pairs of an issue's number and its title.
Titles = tuple[tuple[Any, ...], ...]


class Stage(NamedTuple):
    name: str = "Starting"
    done: int = 0
    total: int | None = None


def stored_form(report: Report) -> dict[str, Any]:
    """Slow for a large report, so make it before the transaction."""
    untitled = tuple(issue.model_copy(update={"title": ""}) for issue in report.issues)
    bare = report.model_copy(update={"issues": untitled})
    return bare.model_dump(mode="json", exclude=set(_DERIVED), exclude_defaults=True)


def save(connection: Connection, repository_id: int, stored: Mapping[str, Any], at: datetime) -> None:
    artifacts.put(connection, repository_id, _REPORT, stored, at)
    highest = max((issue["number"] for issue in stored.get("issues", ())), default=0)
    artifacts.put(
        connection, repository_id, _TOTALS, {**stored.get("coverage", {}), "highest issue": highest}, at
    )
    artifacts.remove(connection, repository_id, _PROGRESS)


def made_at(connection: Connection, repository_id: int) -> datetime | None:
    return artifacts.updated_at(connection, repository_id, _TOTALS)


def load(connection: Connection, repository_id: int) -> Report:
    """As it was stored. It needs `with_titles`, then `with_decisions`."""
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
    return list(_reviews(own_decisions(connection, repository_id), ()))


def titles(connection: Connection, repository_id: int) -> Titles:
    """Of the issues that the audit knew and that still exist."""
    highest = artifacts.get(connection, repository_id, _TOTALS)["highest issue"]
    listed = select(issues.c.number, issues.c.title).filter_by(repository_id=repository_id, deleted=False)
    return tuple(map(tuple, connection.execute(listed.where(issues.c.number <= highest).order_by("number"))))


def with_titles(stored: Report, titles: Titles) -> Report:
    """An issue that has none was deleted or moved since the audit, and is taken out."""
    named: dict[int, str] = dict(titles)
    gone = {issue.number for issue in stored.issues} - named.keys()
    kept = (issue for issue in stored.issues if issue.number not in gone)
    rows = tuple(issue.model_copy(update={"title": named[issue.number]}) for issue in kept)
    return stored.model_copy(update={"issues": rows, "units": tuple(_without(u, gone) for u in stored.units)})


def with_decisions(
    connection: Connection, report: Report, decided: Sequence[Decision], at: datetime
) -> Report:
    """The findings of the audit that was made at that time, under these decisions."""
    known = {issue.number for issue in report.issues}
    units = {unit.id: unit for unit in report.units}
    for one in decided:
        if one.change_id in units and one.issue in known:
            units[one.change_id] = _relinked(connection, units[one.change_id], one, at)
    report = report.model_copy(update={"units": tuple(units.values())})
    return conclude(report, (review for review in _reviews(decided, report.units) if review.issue in known))


def own_decisions(connection: Connection, repository_id: int) -> list[Decision]:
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


def _relinked(connection: Connection, unit: Unit, decision: Decision, audited_at: datetime) -> Unit:
    """With the link that the decision wrote into its description, or took out, if the audit missed that."""
    number = decision.issue
    # GitHub's times are whole seconds.
    if decision.source == "removed" and decision.decided_at >= audited_at.replace(microsecond=0):
        return _without(unit, {number}) if number in unit.issues else unit
    if decision.source == "review" or not decision.accepted or number in unit.issues:
        return unit
    row = changes.get(connection, decision.issue_repository_id, unit.id)
    closes = {*unit.closes, number} if row and number in row.closes else unit.closes
    written = {"issues": tuple(sorted({*unit.issues, number})), "closes": tuple(sorted(closes))}
    return _without(unit, {number}).model_copy(update=written)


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
