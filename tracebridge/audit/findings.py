"""What follows from a report's units and issues: coverage and the lists of gaps. Pure, and quick."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime

from tracebridge.audit.report import (
    Coverage,
    IssueFinding,
    IssueRow,
    Lead,
    Report,
    Review,
    Scope,
    Status,
    Unit,
    UnknownReference,
)
from tracebridge.output.figures import WORTH_SHOWING

MAX_LEADS = 3
MAX_PERIODS = 36


def conclude(report: Report, reviews: Iterable[Review] = ()) -> Report:
    """The report with its findings worked out under these reviews, which replace any earlier ones."""
    by_change: dict[str, dict[int, Review]] = defaultdict(dict)
    for review in sorted(reviews, key=lambda review: review.at):
        by_change[review.change][review.issue] = review
    units = tuple(
        _with_status(_reviewed(unit, by_change.get(unit.id, {})), report.scope) for unit in report.units
    )
    leads = _leads(units)
    linked = {number for unit in units for number in (*unit.issues, *unit.confirmed)}
    unknown = tuple(
        UnknownReference(change=unit.id, number=number) for unit in units for number in unit.unknown
    )
    closed = [
        IssueFinding(issue=issue.number, changes=tuple(leads[issue.number][:MAX_LEADS]))
        for issue in report.issues
        if issue.number not in linked and _needs_change(issue, report.scope)
    ]
    return report.model_copy(
        update={
            "units": units,
            "coverage": _coverage("all", units),
            "coverage_over_time": _over_time(units),
            "closed_without_change": _likeliest_first(closed),
            "open_but_fixed": _likeliest_first(_open_but_fixed(report.issues, units, leads)),
            "broken_references" if report.scope.complete_tracker else "not_in_export": unknown,
        }
    )


def unlinked(report: Report) -> list[Unit]:
    """The units that have no link, with the likeliest proposals first: the order in which to review."""
    units = [unit for unit in report.units if unit.status in ("unlinked", "unverified")]
    return sorted(units, key=lambda unit: -max([WORTH_SHOWING, *(c.score for c in unit.candidates)]))


def _reviewed(unit: Unit, reviews: dict[int, Review]) -> Unit:
    if not reviews and not unit.reviews:
        return unit
    proposed = [*unit.candidates, *(review.candidate for review in unit.reviews if review.candidate)]
    candidates = {
        candidate.issue: candidate for candidate in sorted(proposed, key=lambda c: (-c.score, -c.issue))
    }
    decided = [
        review.model_copy(update={"candidate": candidates.pop(number, None)})
        for number, review in sorted(reviews.items())
    ]
    return unit.model_copy(update={"candidates": tuple(candidates.values()), "reviews": tuple(decided)})


def _with_status(unit: Unit, scope: Scope) -> Unit:
    if unit.status in ("merge", "bot", "revert"):
        return unit
    status: Status = "unlinked"
    if unit.issues:
        status = "linked"
    elif unit.confirmed:
        status = "confirmed"
    elif unit.unknown and not scope.complete_tracker:
        status = "unverified"
    return unit if status == unit.status else unit.model_copy(update={"status": status})


def _coverage(period: str, units: Iterable[Unit]) -> Coverage:
    counts = Counter[str](unit.status for unit in units)
    covered = counts["linked"] + counts["confirmed"]
    total = covered + counts["unverified"] + counts["unlinked"]
    return Coverage(period=period, total=total, percent=100 * covered / total if total else None, **counts)


def _over_time(units: Sequence[Unit]) -> tuple[Coverage, ...]:
    """By month, quarter or year: the finest that a chart has room for."""
    if not units:
        return ()
    months = [12 * unit.date.year + unit.date.month - 1 for unit in units]
    span = max(months) - min(months) + 1
    step = next((step for step in (1, 3) if span <= step * MAX_PERIODS), 12)
    periods = defaultdict(list)
    for month, unit in zip(months, units, strict=True):
        periods[month // step].append(unit)
    # Quiet periods are shown, unless a wrong date in a commit would make decades of them.
    every = range(min(periods), max(periods) + 1)
    shown = every if len(every) <= MAX_PERIODS + 1 else sorted(periods)
    return tuple(_coverage(_period_name(index * step, step), periods[index]) for index in shown)


def _period_name(first_month: int, step: int) -> str:
    year, month = divmod(first_month, 12)
    return {1: f"{year}-{month + 1:02}", 3: f"{year}-Q{month // 3 + 1}", 12: str(year)}[step]


def _needs_change(issue: IssueRow, scope: Scope) -> bool:
    # Issues closed before GitHub recorded reasons, and most exports, give none.
    completed = issue.state == "closed" and issue.state_reason in ("", "completed")
    return completed and not issue.linked_elsewhere and in_period(issue.closed_at, scope)


def in_period(time: datetime | None, scope: Scope) -> bool:
    if time is None:
        return not (scope.since or scope.until)
    return (scope.since or time) <= time <= (scope.until or time)


def _leads(units: Sequence[Unit]) -> dict[int, list[Lead]]:
    """For each issue, the changes that may have resolved it, the surest first."""
    leads = defaultdict(list)
    for unit in units:
        if unit.reverted or unit.status == "revert":
            continue
        found = {
            c.issue: Lead(change=unit.id, basis="suggested", score=c.score, reasons=c.reasons)
            for c in unit.candidates
            if c.score >= WORTH_SHOWING or c.issue in unit.named_by
        }
        for number in set(unit.named_by) - {review.issue for review in unit.reviews}:
            ranked = found.get(number, Lead(change=unit.id, basis="named"))
            found[number] = ranked.model_copy(update={"basis": "named"})
        found |= {number: Lead(change=unit.id, basis="confirmed") for number in unit.confirmed}
        found |= {number: Lead(change=unit.id, basis="written") for number in unit.closes}
        for number, lead in found.items():
            leads[number].append(lead)
    for each in leads.values():
        each.sort(key=_doubt)
    return leads


def _open_but_fixed(
    issues: Iterable[IssueRow], units: Sequence[Unit], leads: dict[int, list[Lead]]
) -> Iterable[IssueFinding]:
    confident = {(unit.id, c.issue) for unit in units for c in unit.candidates if c.suggested}
    for issue in issues:
        # Whoever reopened an issue has said that it is not fixed.
        if issue.state == "open" and issue.state_reason != "reopened":
            sure = [
                lead
                for lead in leads[issue.number]
                if lead.basis in ("written", "confirmed") or (lead.change, issue.number) in confident
            ]
            if sure:
                yield IssueFinding(issue=issue.number, changes=tuple(sure[:MAX_LEADS]))


def _likeliest_first(findings: Iterable[IssueFinding]) -> tuple[IssueFinding, ...]:
    return tuple(sorted(findings, key=lambda f: (not f.changes, [*map(_doubt, f.changes[:1])], -f.issue)))


def _doubt(lead: Lead) -> tuple[bool, float]:
    if lead.basis in ("written", "confirmed"):
        return False, lead.basis == "confirmed"
    # People name a change in an issue for many reasons, so that ranks like an even chance.
    return True, -(lead.score or 0) - (0.5 if lead.basis == "named" else 0)
