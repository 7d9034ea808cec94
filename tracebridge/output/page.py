"""One self-contained HTML file: its style and script are inside, and it loads nothing."""

import base64
import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from tracebridge.output.terminal import cell_items, one_line


@dataclass(frozen=True, slots=True)
class Cell:
    """A cell, or one line of a cell, that is more than plain text."""

    text: str
    url: str = ""
    # Smaller text below.
    note: str = ""
    # What the column sorts by, where that is not the text.
    order: float | None = None

    def __str__(self) -> str:
        return f"{self.text} ({self.note})" if self.note else self.text


def render_page(package: str, template: str, **context: object) -> str:
    """Render one of the package's templates, which may extend page.html and import table.html."""
    script = (files(__package__) / "templates" / "table.js").read_text(encoding="utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return _environment(package).get_template(template).render(script=script, script_hash=digest, **context)


def table_page(title: str, intro: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A page with one table that sorts and filters. A cell is a value, a Cell, or a list of them."""
    return render_page(
        __package__, "table_page.html", title=title, intro=intro, columns=columns, rows=list(rows)
    )


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader(__package__)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(cells=_cells, one_line=one_line)
    return environment


def _cells(value: object) -> list[Cell]:
    return [
        item
        if isinstance(item, Cell)
        else Cell(str(item), order=item if isinstance(item, int | float) else None)
        for item in cell_items(value)
    ]
