"""The report's sentences, as plain text, for every format."""

from collections.abc import Iterator
from datetime import datetime

from tracebridge.audit.report import Report
from tracebridge.text.shares import LANGUAGE_NAMES

# With fewer known links than this, one more hit or miss moves the backtest by five points.
FEW_LINKS = 20


def title(report: Report) -> str:
    return f"Traceability audit of {report.repository}" if report.repository else "Traceability audit"


def headline(report: Report) -> str:
    coverage = report.coverage
    if coverage.percent is None:
        return "No change that needs an issue was examined."
    linked = coverage.linked + coverage.confirmed
    text = (
        f"Linked to an issue: {linked:,} of {count(coverage.total, 'change')} ({percent(coverage.percent)})"
    )
    if coverage.confirmed:
        text += f", {coverage.linked:,} as people wrote them and {coverage.confirmed:,} confirmed in review"
    text += f". Not linked: {coverage.total - linked:,}"
    if coverage.unverified:
        text += f", including {coverage.unverified:,} with a number that is not in this export"
    return f"{text}."


def backtest(report: Report) -> str:
    test = report.backtest
    if not test.links:
        return "There is no known link to test the ranker on, so its probabilities are unchecked here."
    text = "On this repository's own known links, hidden, "
    if test.precision is None:
        text += "it was never confident enough to suggest one."
    else:
        text += f"it found {test.found:.0%} at {test.precision:.0%} precision."
    text += (
        f" The right issue came first for {test.first:.0%} of the {test.links:,} tried. "
        f"With the right issue taken away, it suggested another for {test.false_alarm:.0%}."
    )
    return text if test.links >= FEW_LINKS else f"{text} So few links give only a rough idea."


def languages(report: Report) -> str:
    parts = []
    for what, shares in report.languages.items():
        named = [
            f"{share:.0%} {LANGUAGE_NAMES.get(code, code)}"
            for code, share in shares.items()
            if share >= 0.005
        ]
        parts.append(f"{what.capitalize()}: {', '.join(named) or 'under 1% foreign'}.")
    return f"Share of terms that are not English. {' '.join(parts)}"


def scope(report: Report) -> Iterator[str]:
    """What was and was not covered."""
    covered, coverage = report.scope, report.coverage
    commits = sum(len(unit.commits) for unit in report.units)
    pulls = sum(unit.pull is not None for unit in report.units)
    where = f", from {covered.revisions}" if covered.revisions else ""
    where += f", up to {covered.tip[:10]}" if covered.tip else ""
    yield (
        f"Examined: {count(pulls, 'pull request')} and {count(len(report.units) - pulls, 'other commit')}"
        + (f", {count(commits, 'commit')} in all{where}." if commits else ".")
    )
    if covered.since or covered.until:
        period = [
            f"{word} {day(time)}"
            for word, time in (("from", covered.since), ("until", covered.until))
            if time
        ]
        yield f"Period: {' '.join(period)}. Issues closed outside it are not reported."
    yield (
        f"Counted apart, as they need no issue: {count(coverage.merge, 'merge')}, "
        f"{count(coverage.bot, 'change')} by bots and {count(coverage.revert, 'revert')}."
    )
    if covered.not_examined:
        yield f"Not examined: {count(covered.not_examined, 'change')} outside the range or on another branch."
    closed = sum(issue.state == "closed" for issue in report.issues)
    source = "GitHub" if covered.complete_tracker else "an export, which may be partial"
    yield f"Issues: {len(report.issues) - closed:,} open and {closed:,} closed, from {source}."
    if not covered.complete_tracker and pulls:
        yield (
            "Links made in a pull request's sidebar are seen only where the export lists them."
            if covered.pulls_known
            else "The export holds no pull requests, so links only in their descriptions were not seen."
        )
    yield "Not covered: pull requests that were not merged, and links to other repositories or trackers."
    yield from covered.gaps


def percent(value: float | None) -> str:
    # Rounded down, so that a gate at 80 never fails a report that says 80.0%.
    return "" if value is None else f"{int(value * 10 + 1e-9) / 10:.1f}%"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def day(time: datetime | None) -> str:
    return time.date().isoformat() if time else ""
