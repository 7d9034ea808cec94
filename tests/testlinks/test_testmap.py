import difflib
import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.testlinks.repositories import commit
from tests.testlinks.trees import PYTHON, SHOPS, sources, write
from tracebridge.testlinks.mapping import build_map, map_directory, map_revision
from tracebridge.testlinks.patches import touched_lines
from tracebridge.testlinks.testmap import ChangeTests, Code, CoveringTest, TestMap, tests_for_change

FILES = {path: data.decode() for path, data in sources(PYTHON).items()}
CART = "shop/cart.py"


def patch(old, new, context=3):
    return "\n".join(
        list(difflib.unified_diff(old.splitlines(), new.splitlines(), n=context, lineterm=""))[2:]
    )


def edit(path, old, new):
    assert old in FILES[path]
    return {path: patch(FILES[path], FILES[path].replace(old, new))}


@pytest.fixture(scope="module")
def ask():
    stored = TestMap.from_json(json.loads(json.dumps(build_map(sources(PYTHON)).to_json())))
    return lambda patches: tests_for_change(stored, patches)


def test_a_changed_function_gets_its_test_functions(ask):
    covering = CoveringTest("tests/test_cart.py", "test_cart", ("test_total",), (Code(CART, "total"),))
    assert ask(edit(CART, "net + vat(net)", "net")) == ChangeTests((covering,))


def test_a_helper_of_tested_code_is_covered(ask):
    covering = CoveringTest("tests/test_cart.py", "test_cart", (), (Code(CART, "_net"),))
    assert ask(edit(CART, "sum(self.prices)", "0")) == ChangeTests((covering,))


def test_a_function_that_no_test_reaches_is_named_though_its_file_has_tests(ask):
    grown = {CART: patch(FILES[CART], FILES[CART] + "        log()\n")}
    assert ask(grown) == ChangeTests(untested=(Code(CART, "empty_out"),))


def test_a_new_function_has_no_test_unless_something_may_call_it(ask):
    def grown(lines):
        return {CART: patch(FILES[CART], f"{FILES[CART]}\n{lines}\n        log()\n")}

    new = grown("    def split(self):")
    assert ask(new) == ChangeTests(untested=(Code(CART, "split"),))
    assert ask(new | edit("shop/tax.py", "round", "split")).untested == ()
    assert ask(grown("    @on_event\n    def split(self):")) == ChangeTests()
    found = ask(new | edit("tests/test_cart.py", "cart.add", "cart.split"))
    assert ([test.covers for test in found.tests], found.untested) == ([(Code(CART, "split"),)], ())


@pytest.mark.parametrize(
    ("shop", "path", "line"),
    [
        ("java", "src/main/java/shop/Cart.java", "  public List<Cart> split(int parts) {"),
        ("go", "cart.go", "func (c *Cart) split(parts int) {"),
        ("javascript", "lib/tax.js", "async function split(parts) {"),
        ("typescript", "src/tax.ts", "export const split = (parts: number) => {"),
    ],
)
def test_a_new_function_is_seen_in_every_language(shop, path, line):
    found = tests_for_change(build_map(sources(SHOPS[shop])), {path: f"@@ -99,0 +100 @@\n+{line}"})
    assert found.untested == (Code(path, "split"),)


def test_a_patch_against_another_version_of_the_file_names_no_function(ask):
    older = "# A\n" * 6 + FILES[CART]
    found = ask({CART: patch(older, older.replace("net + vat(net)", "net"))})
    assert found == ask({CART: ""})
    assert (len(found.tests), found.untested) == (1, ())


def test_paths_alone_give_whole_files(ask):
    found = ask(dict.fromkeys([CART, "shop/mailer.py", "README.md", "gone.py", "tests/test_tax.py"], ""))
    assert [(test.name, test.covers) for test in found.tests] == [("test_cart", (Code(CART),))]
    assert found.untested == (Code("shop/mailer.py"),)


def test_a_test_that_comes_with_the_change_counts(ask):
    code = {"shop/refund.py": patch("", "def refund():\n    pay()\n")}
    assert ask(code).untested == (Code("shop/refund.py"),)
    found = ask(code | {"tests/test_back.py": patch("", "from shop import refund\n")})
    assert ([test.path for test in found.tests], found.untested) == (["tests/test_back.py"], ())


@pytest.mark.parametrize(
    "patches",
    [
        {"shop/mailer.py": patch(FILES["shop/mailer.py"], "")},
        {"examples/demo.py": patch("", "run()\n")},
        {"shop/names.py": patch("", "NAME = 1\n")},
        {"static/page.js": patch("", "run()\n")},
        {"vendor/lib.py": patch("", "run()\n")},
    ],
    ids=["deleted", "example", "constants", "a language without tests", "vendored"],
)
def test_nobody_is_told_to_test(ask, patches):
    assert ask(patches) == ChangeTests()


def test_what_a_framework_calls_is_not_called_untested():
    files = {
        "web.py": "app = App()\n\n@app.route('/')\ndef home():\n    return page()\n\ndef page(): pass\n",
        "test_site.py": "from web import app\ndef test_home():\n    assert app.client().get('/')\n",
    }
    assert all(function.reached for function in build_map(sources(files)).files["web.py"].functions)


def test_a_revision_maps_like_its_checkout_and_keeps_no_source(tmp_path):
    sha = commit(write(tmp_path, PYTHON))
    mapped = map_revision(tmp_path)
    assert (mapped.revision, mapped.files) == (sha, map_directory(tmp_path).files)
    assert "prices" not in json.dumps(mapped.to_json())


@given(st.sets(st.integers(1, 30), min_size=1), st.integers(0, 3))
def test_a_patch_touches_the_lines_that_differ(changed, context):
    old = "".join(f"line {number}\n" for number in range(1, 31))
    new = "".join(f"{'new' if number in changed else 'line'} {number}\n" for number in range(1, 31))
    hunks = patch(old, new, context)
    assert touched_lines(hunks) == touched_lines(hunks, applied=True) == sorted(changed)


def test_asking_the_map_loads_no_parser():
    script = "import sys, tracebridge.testlinks.testmap; assert 'tree_sitter' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
