"""The audit: starting it, its progress, its findings and its exports."""

from typing import Any

from flask import Response, abort, redirect, render_template
from flask.typing import ResponseReturnValue

from bot.dashboard import inputs
from bot.dashboard.access import Visit
from bot.dashboard.paging import page_of
from bot.dashboard.reports import latest_audit
from tracebridge.audit import wording
from tracebridge.audit.charts import STATUSES, coverage_chart
from tracebridge.audit.formats import render
from tracebridge.audit.sections import coverage_section
from tracebridge.output.page import Cell
from tracebridge.output.terminal import cell_items
from tracebridge.store import audits, proposals, tasks
from workers import catalog

# The name, file extension and media type of each format.
EXPORTS = {
    "html": ("HTML", "html", "text/html"),
    "csv": ("CSV", "csv", "text/csv"),
    "markdown": ("Markdown", "md", "text/markdown"),
    "json": ("JSON", "json", "application/json"),
}


def audit(visit: Visit) -> ResponseReturnValue:
    # First, so that an audit which ends in between shows as running, and the page reloads.
    run = _run(visit)
    latest = latest_audit(visit)
    if latest is None:
        return render_template("audit_none.html", visit=visit, **run)
    with visit.database.read() as connection:
        to_review = proposals.waiting(connection, visit.repository.id)
    report = latest.report
    return render_template(
        "audit.html",
        visit=visit,
        audit=latest,
        wording=wording,
        chart=coverage_chart(report.coverage_over_time),
        legend={status: name for status, name in STATUSES.items() if getattr(report.coverage, status)},
        periods=coverage_section(report),
        cells=_cells,
        exports=EXPORTS,
        to_review=to_review,
        **run,
    )


def start_audit(visit: Visit) -> ResponseReturnValue:
    task = _run(visit)["task"]
    # Asking again would have a running audit run twice.
    if task is None or task.state != "running":
        visit.site.dispatcher.request(catalog.audit(visit.repository))
    return redirect(visit.url("audit"), 303)


def progress(visit: Visit) -> ResponseReturnValue:
    return render_template("audit_run.html", visit=visit, **_run(visit))


def findings(visit: Visit, key: str) -> ResponseReturnValue:
    latest = latest_audit(visit)
    if latest is None or key not in latest.sections:
        abort(404)
    section, query = latest.sections[key], inputs.text("q")
    rows = section.rows
    if words := query.casefold().split():
        texts = ((row, _text(row)) for row in rows)
        rows = [row for row, text in texts if all(word in text for word in words)]
    return render_template(
        "findings.html",
        visit=visit,
        audit=latest,
        section=section,
        query=query,
        page=page_of(rows),
        cells=_cells,
    )


def export(visit: Visit, form: str) -> ResponseReturnValue:
    if form not in EXPORTS or (latest := latest_audit(visit)) is None:
        abort(404)
    _, extension, media_type = EXPORTS[form]
    name = f"{visit.repository.full_name.replace('/', '-')}-audit-{wording.day(latest.made_at)}.{extension}"
    response = Response(render(latest.report, form), mimetype=media_type)
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response


def _run(visit: Visit) -> dict[str, Any]:
    """The audit that is waiting, running or has failed, if there is one."""
    with visit.database.read() as connection:
        return {
            "task": tasks.get(connection, catalog.audit(visit.repository).key),
            "stage": audits.progress(connection, visit.repository.id),
        }


def _cells(value: object) -> list[Cell]:
    return [item if isinstance(item, Cell) else Cell(str(item)) for item in cell_items(value)]


def _text(row: Any) -> str:
    return " ".join(str(item) for value in row for item in cell_items(value)).casefold()
