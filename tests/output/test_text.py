import csv
import html
import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tracebridge.output.markdown import markdown_table
from tracebridge.output.page import Cell, table_page
from tracebridge.output.spreadsheet import csv_text
from tracebridge.output.terminal import one_line, text_table
from tracebridge.references import find_references

PIECES = [
    *"=+-@＝\"';,\t\r\n\\|`*_<>[]()!&#~$: a1中\x1b\0",
    "GH-1",
    "https://github.com/a/b/issues/1",
    "&amp;",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@given(TEXTS, st.sampled_from(",;"))
def test_no_cell_starts_a_formula_whichever_separator_excel_expects(text, separator):
    rows = csv.reader(
        io.StringIO(csv_text(["a", "b"], [[text, [text, text]]]), newline=""), delimiter=separator
    )
    assert not any(cell.lstrip().startswith(("=", "+", "-", "@", "＝")) for row in rows for cell in row)


def test_numbers_stay_numbers():
    assert csv_text(["n"], [[-1], [0.5], [None]]) == '\ufeff"n"\r\n-1\r\n0.5\r\n""\r\n'


@given(TEXTS)
def test_markdown_shows_the_text_as_it_is(text):
    written = markdown_table(["a"], [[text]])
    [cell] = re.findall("<td>(.*)</td>", MarkdownIt("commonmark").enable("table").render(written))
    assert "<" not in cell and html.unescape(cell).replace("\u200b", "") == one_line(text)
    assert not find_references(written) and not re.search(r"@\w", html.unescape(cell))


def test_a_terminal_table_reads_no_markup():
    assert "[red]a[/] \ufffd[2J :smile:" in text_table(["a"], [["[red]a[/]\n\x1b[2J :smile:"]])


@pytest.mark.parametrize("cell", ["<script>x</script>", Cell("a", url="javascript:x", note="<script>")])
def test_a_page_runs_nothing_of_a_cell(cell):
    page = table_page("<script>", "<script>", ["<script>"], [[cell]])
    assert page.count("<script>") == 1 and "javascript:" not in page
