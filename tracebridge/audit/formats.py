"""The report as a terminal table, JSON, CSV, Markdown or one HTML file."""

import shutil
import textwrap
from collections.abc import Callable, Iterator, Sequence

from tracebridge.audit import wording
from tracebridge.audit.charts import STATUSES, coverage_chart
from tracebridge.audit.matrix import COLUMNS, matrix_rows
from tracebridge.audit.report import Report
from tracebridge.audit.sections import Section, coverage_section, matrix_section, sections
from tracebridge.output.markdown import escape, markdown_table
from tracebridge.output.page import Cell, render_page
from tracebridge.output.spreadsheet import csv_text
from tracebridge.output.terminal import cell_items, one_line, text_table

# Of each list of findings, a terminal shows the first so many.
TERMINAL_ROWS = 15


def render(report: Report, form: str) -> str:
    return _RENDERERS[form](report)


def _terminal(report: Report) -> Iterator[str]:
    yield one_line(wording.title(report))
    yield from map(_paragraph, _summary(report))
    if (coverage := coverage_section(report)).rows:
        yield f"{coverage.title}\n{text_table(coverage.columns, coverage.rows)}"
    for section in sections(report):
        yield _heading(section) + (f"\n{_paragraph(section.intro)}" if section.rows else "")
        if section.rows:
            yield "\n".join(line for row in section.rows[:TERMINAL_ROWS] for line in _outline(row))
        if (more := len(section.rows) - TERMINAL_ROWS) > 0:
            yield f"  ... and {more:,} more. For all of them: --output audit.html"
    yield "\n".join(["What was covered", *(_paragraph(line, "- ") for line in wording.scope(report))])


def _outline(row: Sequence[object]) -> Iterator[str]:
    """A finding, with its partners below it: side by side, titles and reasons would be too narrow to read."""
    subject, *details, partners = row
    yield _paragraph(" ".join([str(subject), *(text for text in details if isinstance(text, str))]), "  ")
    for partner in cell_items(partners):
        assert isinstance(partner, Cell)
        yield _paragraph(partner.text, "    -> ")
        if partner.note:
            yield _paragraph(partner.note, " " * 7)


def _paragraph(text: str, indent: str = "") -> str:
    width = min(shutil.get_terminal_size((120, 0)).columns, 120)
    return textwrap.fill(one_line(text), width, initial_indent=indent, subsequent_indent=" " * len(indent))


def _markdown(report: Report) -> Iterator[str]:
    yield f"# {escape(wording.title(report))}"
    yield from map(escape, _summary(report))
    yield "## What was covered"
    yield "\n".join(f"- {escape(line)}" for line in wording.scope(report))
    for section in (coverage_section(report), *sections(report), matrix_section(report)):
        yield f"## {section.title if section.key == 'coverage' else _heading(section)}"
        if section.rows:
            yield from filter(None, [section.intro, markdown_table(section.columns, section.rows)])


def _html(report: Report) -> str:
    periods = report.coverage_over_time
    return render_page(
        __package__,
        "report.html",
        title=wording.title(report),
        report=report,
        wording=wording,
        legend={status: name for status, name in STATUSES.items() if getattr(report.coverage, status)},
        charts={"Coverage": coverage_chart(periods), "Changes": coverage_chart(periods, shares=False)},
        coverage=coverage_section(report),
        findings=sections(report),
        matrix=matrix_section(report),
    )


def _summary(report: Report) -> list[str]:
    return [wording.headline(report), wording.backtest(report), wording.languages(report)]


def _heading(section: Section) -> str:
    return f"{section.title}: {len(section.rows):,}" if section.rows else f"{section.title}: none"


_RENDERERS: dict[str, Callable[[Report], str]] = {
    "table": lambda report: "\n\n".join(_terminal(report)),
    "json": lambda report: report.model_dump_json(indent=1),
    "csv": lambda report: csv_text(COLUMNS, matrix_rows(report)),
    "markdown": lambda report: "\n\n".join(_markdown(report)),
    "html": _html,
}
