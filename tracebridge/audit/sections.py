"""The report's tables, as cells that the terminal, Markdown and HTML each write in their own way."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tracebridge.audit.findings import unlinked
from tracebridge.audit.report import Candidate, IssueFinding, Lead, Report, Unit, UnknownReference
from tracebridge.audit.wording import day, percent
from tracebridge.output.figures import WORTH_SHOWING, probability
from tracebridge.output.page import Cell

MAX_PATHS_SHOWN = 5

_NAMED = "named in the issue's discussion"
_BASES = {"written": "says that it closes the issue", "confirmed": "confirmed in review", "named": _NAMED}


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    intro: str
    columns: tuple[str, ...]
    # A cell is a value, a Cell, or a list of them.
    rows: Sequence[Sequence[object]]


def sections(report: Report) -> list[Section]:
    """The findings. A section may have no rows."""
    cells = _Cells(report)
    return [
        Section(
            "unlinked",
            "Changes with no issue",
            "The likely issues are the ranker's proposals, made with hindsight. None counts as a link.",
            ("Change", "Date", "Probability", "Likely issues"),
            [cells.unlinked_row(unit) for unit in unlinked(report)],
        ),
        Section(
            "closed",
            "Closed issues with no change",
            "Closed as completed, or with no reason given, and no change is linked to them.",
            ("Issue", "Closed", "Probability", "Changes that likely closed it"),
            [
                [cells.issue(found.issue), day(cells.issues[found.issue].closed_at), *cells.leads(found)]
                for found in report.closed_without_change
            ],
        ),
        Section(
            "fixed",
            "Open issues that seem fixed",
            "A merged change says that it closes them, was confirmed in review, or is a confident proposal.",
            ("Issue", "Probability", "Changes"),
            [[cells.issue(found.issue), *cells.leads(found)] for found in report.open_but_fixed],
        ),
        Section(
            "broken",
            "References to issues that do not exist",
            "GitHub has no such issue or pull request. It is mistyped, deleted, moved, or a discussion.",
            ("Number", "Change"),
            cells.references(report.broken_references),
        )
        if report.scope.complete_tracker
        else Section(
            "absent",
            "References not in this export",
            "The export has no such number. It may be a pull request, or an issue that was left out.",
            ("Number", "Change"),
            cells.references(report.not_in_export),
        ),
    ]


def coverage_section(report: Report) -> Section:
    rows = [
        [
            c.period,
            Cell(percent(c.percent), order=c.percent or 0),
            c.linked,
            c.confirmed,
            c.unverified,
            c.unlinked,
        ]
        for c in report.coverage_over_time
    ]
    columns = ("Period", "Coverage", "Written links", "Confirmed", "Not in export", "No link")
    return Section("coverage", "Link coverage over time", "", columns, rows)


def matrix_section(report: Report) -> Section:
    cells = _Cells(report)
    rows = [
        [cells.issue(number), cells.change(unit), how, _first(unit.paths), _first(unit.tests)]
        for unit in report.units
        for number, how in _links(unit)
        if number in cells.issues
    ]
    intro = "Links that people wrote or confirmed. The tests are likely links in today's code, not coverage."
    return Section("matrix", "Traceability matrix", intro, ("Issue", "Change", "Link", "Code", "Tests"), rows)


def change_url(report: Report, unit: Unit) -> str:
    return report.url and f"{report.url}/{f'pull/{unit.pull}' if unit.pull else f'commit/{unit.id}'}"


def issue_url(report: Report, number: int) -> str:
    return report.url and f"{report.url}/issues/{number}"


def shown_candidates(unit: Unit) -> list[Candidate]:
    return [c for c in unit.candidates if c.score >= WORTH_SHOWING or c.issue in unit.named_by]


def reasons(unit: Unit, candidate: Candidate) -> list[str]:
    return [_NAMED] * (candidate.issue in unit.named_by) + list(candidate.reasons)


def _links(unit: Unit) -> Iterable[tuple[int, object]]:
    for number in unit.issues:
        yield number, Cell("written", note="closes" if number in unit.closes else "mentions")
    for review in unit.reviews:
        if review.verdict == "confirmed":
            yield review.issue, Cell("confirmed", note=f"by {review.by} on {day(review.at)}")


def _first(paths: Sequence[str]) -> list[str]:
    more = len(paths) - MAX_PATHS_SHOWN
    return [*paths[:MAX_PATHS_SHOWN], *([f"and {more:,} more"] if more > 0 else [])]


def _chance(score: float | None) -> Cell:
    return Cell("" if score is None else probability(score), order=score or 0)


class _Cells:
    def __init__(self, report: Report) -> None:
        self.report = report
        self.issues = {issue.number: issue for issue in report.issues}
        self.units = {unit.id: unit for unit in report.units}

    def issue(self, number: int, note: str = "") -> Cell:
        return Cell(f"#{number} {self.issues[number].title}", issue_url(self.report, number), note, number)

    def change(self, unit: Unit, note: str = "") -> Cell:
        return Cell(f"{unit.label}: {unit.title}", change_url(self.report, unit), note)

    def unlinked_row(self, unit: Unit) -> list[object]:
        shown = shown_candidates(unit)
        likely = [self.issue(c.issue, "; ".join([probability(c.score), *reasons(unit, c)])) for c in shown]
        taken = {candidate.issue for candidate in shown} | {review.issue for review in unit.reviews}
        likely += [self.issue(number, _NAMED) for number in unit.named_by if number not in taken]
        notes = [unit.author, "reverted" * unit.reverted]
        if unit.status == "unverified":
            notes.append(
                f"refers to {', '.join(f'#{number}' for number in unit.unknown)}, not in this export"
            )
        change = self.change(unit, "; ".join(filter(None, notes)))
        return [change, day(unit.date), _chance(shown[0].score if shown else None), likely]

    def leads(self, finding: IssueFinding) -> list[object]:
        first = finding.changes[0].score if finding.changes else None
        return [
            _chance(first),
            [self.change(self.units[lead.change], _why(lead)) for lead in finding.changes],
        ]

    def references(self, references: Iterable[UnknownReference]) -> list[list[object]]:
        return [
            [Cell(f"#{ref.number}", order=ref.number), self.change(self.units[ref.change])]
            for ref in references
        ]


def _why(lead: Lead) -> str:
    parts = ("" if lead.score is None else probability(lead.score), _BASES.get(lead.basis, ""), *lead.reasons)
    return "; ".join(filter(None, parts))
