"""Links, untested code and scores as a table, JSON, CSV or a page."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from tracebridge.testlinks.evaluation import Scores
from tracebridge.testlinks.links import Links
from tracebridge.testlinks.project import Scope

NOTICE = "These are likely links, read from the source. They are not coverage: nothing was built or run."
# More rows than this are printed as plain lines, which is far quicker than laying out a table.
MOST_TABLE_ROWS = 300


def links_report(links: Links, form: str, top: int) -> str:
    kept = {test: found[: top or None] for test, found in links.items()}
    if form == "json":
        return _json(
            [
                {
                    "test": _named(test),
                    "confident": bool(found) and found[0].confident,
                    "candidates": [
                        {**_named(link.code), "score": round(link.score, 6), "reasons": link.reasons}
                        for link in found
                    ],
                }
                for test, found in kept.items()
            ]
        )
    if form == "table":
        return _listing(kept)
    columns = ("Test", "Test path", "Rank", "Code", "Code path", "Score", "Confident", "Reasons")
    rows: list[Sequence[object]] = []
    for test, found in kept.items():
        rows += [
            (
                test.name,
                test.path,
                rank,
                link.code.name,
                link.code.path,
                round(link.score, 3),
                _yes(link.confident),
                "; ".join(link.reasons),
            )
            for rank, link in enumerate(found, 1)
        ] or [(test.name, test.path, None, None, None, None, "no", None)]
    return _tabular(form, "Tests and the code that they test", NOTICE, columns, rows)


def untested_report(code: Mapping[Scope, bool], form: str) -> str:
    if form == "json":
        return _json([{**_named(scope), "reached_indirectly": reached} for scope, reached in code.items()])
    rows = [
        (scope.name, scope.path, scope.definition.first_line, _yes(reached))
        for scope, reached in code.items()
    ]
    return _tabular(
        form, "Code to which no test links", NOTICE, ("Code", "Path", "Line", "Reached indirectly"), rows
    )


def scores_report(scores: Scores, form: str) -> str:
    if form == "json":
        return _json(asdict(scores))
    shares = (scores.top_1, scores.top_2, scores.top_5, scores.confident, scores.confident_precision)
    row = (scores.tests, scores.judged, *("-" if share is None else f"{share:.3f}" for share in shares))
    columns = ("Tests", "Judged", "Top-1", "Top-2", "Top-5", "Confident", "Precision when confident")
    note = "Shares are of the tests that the naming convention can judge."
    return _tabular(form, "Links beside the naming convention", note, columns, [row])


def _listing(links: Links) -> str:
    from tracebridge.output.terminal import one_line

    lines = []
    for test, found in links.items():
        unsure = "" if found and found[0].confident else "  [unsure]"
        lines.append(one_line(f"{test.name} ({test.path})") + unsure)
        for place, link in enumerate(found):
            # Beside a confident link, candidates with next to no chance are only clutter.
            if place == 0 or unsure or link.score >= 0.05:
                code = one_line(f"{link.code.name} ({link.code.path}): {'; '.join(link.reasons)}")
                lines.append(f"  {link.score:.2f}  {code}")
    return "\n".join([*lines, "", NOTICE] if lines else [NOTICE])


def _tabular(
    form: str, title: str, note: str, columns: Sequence[str], rows: Sequence[Sequence[object]]
) -> str:
    if form == "csv":
        from tracebridge.output.spreadsheet import csv_text

        return csv_text(columns, rows)
    if form == "html":
        from tracebridge.output.page import table_page

        return table_page(title, note, columns, rows)
    from tracebridge.output.terminal import one_line, text_table

    if len(rows) <= MOST_TABLE_ROWS:
        return f"{text_table(columns, rows)}\n\n{note}"
    lines = ("\t".join(one_line(str(cell)) for cell in row) for row in (columns, *rows))
    return "\n".join([*lines, "", note])


def _json(value: object) -> str:
    # One row a line: readable, and written by the fast encoder, which cannot indent.
    if isinstance(value, list) and value:
        return "[\n" + ",\n".join(map(json.dumps, value)) + "\n]"
    return json.dumps(value)


def _named(scope: Scope) -> dict[str, str]:
    return {"name": scope.name, "path": scope.path}


def _yes(holds: bool) -> str:
    return "yes" if holds else "no"
