"""Markdown in which people's text stays text, also when it is pasted into GitHub."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from tracebridge.output.page import Cell
from tracebridge.output.terminal import cell_items, one_line

_SYNTAX = re.compile(r"[\\`*_\[\]<>&|~$]|^[-+=#]")
# GitHub makes mentions, references, links and emoji after rendering, so only a break in the word stops them.
_LIVE = re.compile(
    r"[@#](?=\w)|gh-(?=\d)|:(?=//|[\w+-]{1,40}:)|www(?=\.)|/(?:issues|pull)(?=/\d)", re.IGNORECASE
)


def escape(text: str) -> str:
    """One line that shows the text as it is, pings nobody and leaves no backlink."""
    return _LIVE.sub(r"\g<0>&#8203;", _SYNTAX.sub(r"\\\g<0>", one_line(text)))


def quiet_url(url: str) -> str:
    """An address that leaves no backlink on the issue, or "" on a GitHub that has none."""
    path = url.removeprefix("https://github.com/")
    return f"https://redirect.github.com/{quote(path)}" if path != url else ""


def markdown_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [columns, ["---"] * len(columns), *([_cell(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(cell: object) -> str:
    return "<br>".join(
        _item(item if isinstance(item, Cell) else Cell(str(item))) for item in cell_items(cell)
    )


def _item(cell: Cell) -> str:
    text = f"[{escape(cell.text)}]({url})" if (url := quiet_url(cell.url)) else escape(cell.text)
    return f"{text} ({escape(cell.note)})" if cell.note else text
