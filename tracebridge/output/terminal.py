"""Text for a terminal."""

import io
import re
import shutil
from collections.abc import Iterable, Sequence

# Control characters, lone surrogates, and the marks that reorder what follows them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def one_line(text: str) -> str:
    """The text on one line, with nothing that a terminal would act on."""
    return _UNPRINTABLE.sub("\ufffd", " ".join(text.split()))


def text_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A table as wide as the terminal. A cell that is a list or tuple takes one line for each item."""
    # Here, as most users of this module want `one_line` alone, and quickly.
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in columns:
        table.add_column(column, overflow="fold")
    for row in rows:
        table.add_row(*(Text("\n".join(one_line(str(item)) for item in cell_items(cell))) for cell in row))
    written = io.StringIO()
    Console(file=written, width=shutil.get_terminal_size((120, 0)).columns, color_system=None).print(table)
    return "\n".join(line.rstrip() for line in written.getvalue().splitlines())


def cell_items(cell: object) -> Sequence[object]:
    if cell is None:
        return ()
    return cell if isinstance(cell, list | tuple) else (cell,)
