"""CSV that Excel opens correctly, with no cell run as a formula."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Sequence

from tracebridge.output.terminal import cell_items, one_line

# Excel's limit is 32,767 UTF-16 units, past which it spills a cell into the next row.
MAX_CELL_CHARACTERS = 16_000


def csv_text(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """The file's text, to be saved as UTF-8. A list or tuple becomes one cell with a line for each item."""
    written = io.StringIO()
    # Without the byte-order mark, Excel reads the file in the computer's legacy encoding.
    written.write("\ufeff")
    writer = csv.writer(written, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(columns)
    writer.writerows([_cell(cell) for cell in row] for row in rows)
    return written.getvalue()


def _cell(cell: object) -> object:
    if isinstance(cell, int | float):
        return cell
    text = "\n".join(_inert(one_line(str(item))) for item in cell_items(cell))
    return text if len(text) <= MAX_CELL_CHARACTERS else text[:MAX_CELL_CHARACTERS] + "…"


def _inert(text: str) -> str:
    # Where the list separator is a semicolon, Excel starts a new cell at each one, quoted or not.
    return ";".join(f"'{part}" if _starts_formula(part) else part for part in text.split(";"))


def _starts_formula(text: str) -> bool:
    # East Asian editions also start a formula at a full-width sign.
    return unicodedata.normalize("NFKC", text.lstrip('" ')[:1]) in ("=", "+", "-", "@")
