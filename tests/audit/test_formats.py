"""Reviews, and people's text in each format. These start from a report, with no ranker."""

import csv
import io
import re
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from tests.history.repos import at
from tracebridge.audit.findings import conclude, unlinked
from tracebridge.audit.formats import render
from tracebridge.audit.report import Candidate, IssueRow, Report, Review, Unit
from tracebridge.references import find_references

HOSTILE = '=cmd|"/c calc"!A1 <img src=x onerror=alert(1)> [x](http://e.example) @all #1 \x1b[2J\u202e\n# 中文'


def report_of(text="Export", days=(1, 2)):
    candidates = (
        Candidate(issue=1, score=0.9, suggested=True, reasons=(text,)),
        Candidate(issue=2, score=0.06),
    )
    shared = {
        "kind": "pull",
        "title": text,
        "author": text,
        "status": "unlinked",
        "paths": (text,),
        "tests": (text,),
    }
    units = [Unit(id="pull-5", pull=5, date=at(days[0]), candidates=candidates, **shared)]
    units += [
        Unit(id=f"pull-{6 + n}", pull=6 + n, date=at(day), issues=(3,), **shared)
        for n, day in enumerate(days[1:])
    ]
    issues = [IssueRow(number=n, title=text, state="closed", closed_at=at(3)) for n in (1, 2, 3)]
    return conclude(Report(url="https://github.com/acme/widgets", units=units, issues=issues))


def review(verdict, day=9, by="lee"):
    return Review(change="pull-5", issue=1, verdict=verdict, by=by, at=at(day))


def matrix(report):
    return list(csv.DictReader(io.StringIO(render(report, "csv").removeprefix("\ufeff"))))


def test_a_confirmed_link_counts_and_is_never_called_written():
    report = conclude(report_of(), [review("confirmed")])
    assert (report.coverage.linked, report.coverage.confirmed, report.coverage.percent) == (1, 1, 100)
    assert (report.changes[0].issues, report.changes[0].confirmed) == ((), (1,))
    assert [found.issue for found in report.closed_without_change] == [2]
    assert not unlinked(report)
    assert [(row["Issue"], row["Link"], row["Reviewed by"]) for row in matrix(report)] == [
        ("1", "confirmed in review", "lee"),
        ("2", "suggested: possible", ""),
        ("3", "written: mentions", ""),
        ("2", "no change", ""),
    ]


def test_the_latest_decision_holds_and_undoing_it_restores_the_proposal():
    plain = report_of()
    rejected = conclude(plain, [review("rejected", day=10), review("confirmed", day=9)])
    assert [candidate.issue for candidate in rejected.units[0].candidates] == [2]
    assert {found.issue: len(found.changes) for found in rejected.closed_without_change} == {1: 0, 2: 1}
    assert conclude(Report.model_validate_json(rejected.model_dump_json())) == plain


@pytest.mark.parametrize(
    ("days", "periods"),
    [((1, 70), ["2024-01", "2024-02", "2024-03"]), ((-19_000, 1), ["1971", "2024"])],
)
def test_periods_fit_the_history(days, periods):
    assert [coverage.period for coverage in report_of(days=days).coverage_over_time] == periods


@pytest.fixture
def hostile():
    return conclude(
        report_of(HOSTILE), [review("confirmed", by=HOSTILE).model_copy(update={"change": "pull-6"})]
    )


def test_no_cell_is_a_formula_and_excel_sees_utf8(hostile):
    assert render(hostile, "csv").startswith("\ufeff")
    cells = [cell for row in matrix(hostile) for cell in row.values()]
    assert any("中文" in cell for cell in cells)
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)


def test_the_terminal_gets_no_control_character(hostile):
    text = render(hostile, "table")
    assert "[x]" in text and not re.search("[\x00-\x09\x0b-\x1f\u202e]", text)


def test_markdown_makes_no_markup_ping_or_backlink(hostile):
    text = render(hostile, "markdown")
    page = MarkdownIt("commonmark").enable("table").render(text)
    assert "&lt;img src=x" in page and "<img" not in page and "@all" not in page
    assert {url.split("/")[2] for url in re.findall('href="([^"]*)', page)} == {"redirect.github.com"}
    assert find_references(text, "acme/widgets") == []


def test_rendering_imports_no_numerical_library():
    check = "import sys, tracebridge.audit.formats; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
