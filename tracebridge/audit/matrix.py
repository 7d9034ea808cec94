"""The traceability matrix: a row for each pair of issue and change, and for each that has no partner."""

from collections.abc import Iterator

from tracebridge.audit.findings import in_period
from tracebridge.audit.report import IssueRow, Report, Unit
from tracebridge.audit.sections import change_url, issue_url, reasons, shown_candidates
from tracebridge.audit.wording import day

COLUMNS = (
    *("Issue", "Issue title", "Issue state", "Link", "Change", "Change title", "Author", "Date", "Status"),
    *("Code", "Likely tests", "Probability", "Reasons", "Reviewed by", "Reviewed at"),
    *("Commits", "Issue URL", "Change URL"),
)

Values = dict[str, object]


def matrix_rows(report: Report) -> Iterator[list[object]]:
    issues = {issue.number: issue for issue in report.issues}
    linked = {number for unit in report.units for number in (*unit.issues, *unit.confirmed)}
    for unit in report.units:
        change = _change(report, unit)
        for number, link in _pairs(unit, report):
            issue = _issue(report, issues[number]) if number in issues else {"Issue": number}
            yield _row(change | issue | link)
    for row in report.issues:
        # Of an issue that was not closed in the period, a change outside it may be unknown.
        if row.number not in linked and in_period(row.closed_at, report.scope):
            why = "change not examined" if row.linked_elsewhere else "no change"
            yield _row(_issue(report, row) | {"Link": why})


def _pairs(unit: Unit, report: Report) -> Iterator[tuple[int | None, Values]]:
    for number in unit.issues:
        yield number, {"Link": "written: closes" if number in unit.closes else "written: mentions"}
    for review in unit.reviews:
        decided = {"Reviewed by": review.by, "Reviewed at": review.at.isoformat(timespec="seconds")}
        yield review.issue, {"Link": f"{review.verdict} in review", **decided}
    if not unit.issues and not unit.confirmed:
        yield None, {"Link": "no issue" if unit.status in ("unlinked", "unverified") else "none needed"}
    for number in unit.unknown:
        yield number, {"Link": "broken reference" if report.scope.complete_tracker else "not in this export"}
    for candidate in shown_candidates(unit):
        link = "suggested: confident" if candidate.suggested else "suggested: possible"
        yield (
            candidate.issue,
            {"Link": link, "Probability": candidate.score, "Reasons": reasons(unit, candidate)},
        )


def _change(report: Report, unit: Unit) -> Values:
    return {
        "Change": unit.id,
        "Change title": unit.title,
        "Author": unit.author,
        "Date": day(unit.date),
        "Status": unit.status,
        "Code": unit.paths,
        "Likely tests": unit.tests,
        "Commits": [commit.id for commit in unit.commits],
        "Change URL": change_url(report, unit),
    }


def _issue(report: Report, issue: IssueRow) -> Values:
    return {
        "Issue": issue.number,
        "Issue title": issue.title,
        "Issue state": f"{issue.state}: {issue.state_reason}" if issue.state_reason else issue.state,
        "Issue URL": issue_url(report, issue.number),
    }


def _row(values: Values) -> list[object]:
    return [values.get(column) for column in COLUMNS]
