import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.testlinks.trees import SHOPS, sources
from tracebridge.testlinks.facts import Facts
from tracebridge.testlinks.languages import language_of
from tracebridge.testlinks.linking import Method, find_links
from tracebridge.testlinks.mapping import build_map
from tracebridge.testlinks.parsing import read_facts

FILES = [(name, path) for name, shop in SHOPS.items() for path in shop]
SCRAPS = [
    b"",
    b"(",
    b")",
    b"{",
    b"}",
    b".",
    b'"',
    b"\n",
    b" ",
    b",",
    b"=",
    b"\xff",
    b"\0",
    "名".encode(),
    b"!",
]


def facts_of(path, text):
    return read_facts(text.encode(), language_of(path))


def test_locals_are_replaced_and_assertions_marked():
    facts = facts_of("a.py", "def test_a():\n    c = Cart(1)\n    c.add(2, 3)\n    assert c.total() == 5\n")
    assert facts.definitions[1].uses == "Cart(1) Cart(1).add(2) Cart(1).total(0) !1"


def test_a_broken_line_is_named_and_the_rest_is_read():
    facts = facts_of("A.java", "class A {\n  void f() {}\n  int int int (\n  ;\n  void g() {}\n}")
    assert facts.error_line == 3
    assert {"f", "g"} <= {item.name for item in facts.definitions}


@pytest.mark.parametrize("shop", SHOPS.values(), ids=SHOPS)
def test_a_byte_order_mark_and_windows_line_ends_change_nothing(shop):
    windows = {path: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n") for path, data in sources(shop).items()}
    assert build_map(windows) == build_map(sources(shop))


@given(
    st.sampled_from(FILES),
    st.lists(st.tuples(st.integers(0, 400), st.integers(0, 9), st.sampled_from(SCRAPS))),
)
def test_damaged_source_never_stops_a_run(file, edits):
    files, path = sources(SHOPS[file[0]]), file[1]
    for start, length, scrap in edits:
        start %= len(files[path]) + 1
        files[path] = files[path][:start] + scrap + files[path][start + length :]
    stored = json.dumps(read_facts(files[path], language_of(path)).to_json())
    assert json.dumps(Facts.from_json(json.loads(stored)).to_json()) == stored
    assert build_map(files).tests
    assert find_links(files, Method(level="function", hide_names=True)).links


@pytest.mark.parametrize(
    "code",
    [
        "x = " + "f(\n" * 2000 + ")" * 2000,
        "x = y" + ".f()\\\n" * 2000,
        "".join(f"def f{n}():\n    return f{n + 1}()\n" for n in range(2000)),
        "".join(f"class f{n}(f{n + 1}): pass\n" for n in range(2000)),
        "class f0(g): pass\nclass g(f0): pass\n",
        "from a import f0\nfrom a import *\ng = h\nh = g\n",
    ],
    ids=["nested", "chained", "calls", "bases", "circle of bases", "circle of names"],
)
def test_depth_and_circles_end(code):
    files = {"a.py": code, "test_a.py": "from a import *\ndef test_a():\n    assert f0().x(g.y)\n"}
    assert build_map(sources(files)).tests == [("test_a.py", "test_a")]


def test_a_declaration_of_thousands_of_variables_is_read():
    facts = facts_of("A.java", "class A { B " + "".join(f"a{n},\n" for n in range(3000)) + "z; void f() {} }")
    assert facts.definitions[-1].name == "f"
