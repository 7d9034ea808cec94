"""Rows of a spreadsheet saved as text."""

import csv
import io
from collections.abc import Iterator
from itertools import islice

from tracebridge.errors import TracebridgeError
from tracebridge.history.exports.fields import FULL_COMMAND, Row, locate, missing

MAX_ROWS_ABOVE_HEADER = 50
_SEPARATORS = ",;\t|"


def table_rows(text: str, name: str) -> Iterator[Row]:
    # The default of 128 kB is less than a pasted log.
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    separator, above, header = _header(text, name)
    columns = locate(header)
    for line, cells in islice(_records(text, separator, name), above + 1, None):
        values = {field: cells[at].strip() for field, at in columns.items() if at < len(cells)}
        row = Row(f"{name}, line {line}", values)
        if any(cell.strip() for cell in cells[len(header) :]):
            raise row.error(f"more cells than the header has. Is a {separator!r} in the text not quoted?")
        # Exports that were joined repeat their header.
        if any(cell.strip() for cell in cells) and cells != header:
            yield row


def _records(text: str, separator: str, name: str) -> Iterator[tuple[int, list[str]]]:
    """Each record with the line that it starts on."""
    # Strict, because otherwise a stray quote silently takes the following rows into one cell.
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        problem = 'a quoted cell does not end where it should. Inside one, write " as "".'
        raise TracebridgeError(f"{name}, line {line}: {problem}") from None


def _header(text: str, name: str) -> tuple[str, int, list[str]]:
    """The separator, the number of rows above the header, and the header: the row that names most fields."""
    rows = []
    for separator in _SEPARATORS:
        reader = csv.reader(
            io.StringIO(text[:100_000], newline=""), delimiter=separator, skipinitialspace=True
        )
        rows += [(separator, *row) for row in enumerate(islice(reader, MAX_ROWS_ABOVE_HEADER + 1))]
    best = max(rows, key=lambda row: (-len(missing(locate(row[2]))), len(locate(row[2]))))
    if lacking := missing(locate(best[2])):
        found = ", ".join(repr(cell[:30]) for cell in best[2][:12])
        raise TracebridgeError(
            f"{name} has no column for the {' or the '.join(lacking)} (its header seems to be {found}). "
            f"Name the columns number, title and created_at, or export with: {FULL_COMMAND}"
        )
    return best
