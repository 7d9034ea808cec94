import pytest

from tests.testlinks.trees import JAVA, PYTHON, SHOPS, best, links_of, sources
from tracebridge.testlinks.evaluation import evaluate
from tracebridge.testlinks.linking import Method, find_links
from tracebridge.testlinks.selection import untested

every_language = pytest.mark.parametrize("shop", SHOPS.values(), ids=SHOPS)
JUNIT = "package shop;\nimport org.junit.Test;\n"
MAIN, TEST = "src/main/java/shop/", "src/test/java/shop/"


@every_language
@pytest.mark.parametrize("hide_names", [False, True])
def test_each_test_finds_its_class_by_what_it_calls(shop, hide_names):
    tops = [links[0] for links in links_of(shop, hide_names=hide_names).values()]
    assert [link.code.name.lower() for link in tops] == ["cart", "tax"]
    assert all(link.used and link.confident for link in tops)


@every_language
@pytest.mark.parametrize("hide_names", [False, True])
def test_each_test_function_finds_the_function_that_it_asserts_on(shop, hide_names):
    tops = [links[0] for links in links_of(shop, level="function", hide_names=hide_names).values()]
    assert [link.code.name.lower() for link in tops] == ["total", "vat"]
    assert all({"calls it", "called last before an assertion"} <= set(link.reasons) for link in tops)


@every_language
def test_the_mailer_alone_is_untested(shop):
    code = untested(find_links(sources(shop), Method()), "class")
    assert {scope.name.lower(): reached for scope, reached in code.items()} == {"mailer": False}


def test_a_private_function_is_known_to_be_reached():
    code = untested(find_links(sources(PYTHON), Method(level="function")), "function")
    reached = {scope.name: reached for scope, reached in code.items()}
    assert reached == {"_net": True, "empty_out": False, "send_receipt": False}


def test_a_test_that_calls_nothing_has_candidates_but_no_confidence():
    [link, *_] = links_of(PYTHON | {"tests/test_x.py": "def test_x():\n    assert 1\n"})["test_x"]
    assert not link.confident


def test_a_comment_in_chinese_counts_as_text():
    files = {
        "app/a.py": "# 计算购物车的折扣\ndef f(): pass\n",
        "app/b.py": "# 发送电子邮件通知\ndef g(): pass\ndef h(): pass\n",
        "tests/test_1.py": "# 检查购物车折扣\ndef test_1(): pass\n",
        "tests/test_2.py": "# 邮件通知应该发送\ndef test_2(): pass\n",
    }
    assert best(files) == {"test_1": "a", "test_2": "b"}


def test_a_class_with_only_inherited_tests_is_a_test():
    files = JAVA | {
        TEST + "Base.java": JUNIT + "abstract class Base { @Test void works() { make(); } }",
        TEST + "Posted.java": JUNIT + "class Posted extends Base { Object make() { return new Mailer(); } }",
    }
    assert best(files)["Posted"] == "Mailer"


def test_a_call_through_an_interface_links_to_the_method_that_runs():
    files = {
        MAIN + "Rate.java": "package shop; interface Rate { int of(int net); }",
        MAIN + "Flat.java": "package shop; class Flat implements Rate { public int of(int n) { return 1; } }",
        TEST + "FlatTest.java": JUNIT + "class FlatTest { Rate r = make(); @Test void one() { r.of(1); } }",
    }
    assert links_of(files, level="function")["one"][0].code.path == MAIN + "Flat.java"


def test_production_code_that_is_named_like_a_test_is_code():
    files = {
        MAIN + "TTest.java": "package shop; class TTest { public void testMeans() { } }",
        TEST + "TTestTest.java": JUNIT + "class TTestTest { @Test void t() { new TTest().testMeans(); } }",
    }
    assert best(files) == best(files, hide_names=True) == {"TTestTest": "TTest"}


def test_of_two_namesakes_the_imported_one_wins():
    files = {
        "a/utils.py": "def f(): pass\n",
        "b/utils.py": "def f(): pass\n",
        "tests/test_utils.py": "from b.utils import f\ndef test_f():\n    assert f()\n",
    }
    links = links_of(files)["test_utils"]
    assert [link.code.path for link in links if link.confident] == ["b/utils.py"]


def test_a_library_is_not_taken_for_the_module_of_the_same_name():
    files = {
        "app/__init__.py": "",
        "app/json.py": "def loads(text): pass\n",
        "tests/test_x.py": "import json\ndef test_x():\n    assert json.loads('1')\n",
    }
    assert not any(link.used or link.confident for link in links_of(files)["test_x"])


def test_a_test_links_only_to_its_own_language():
    for test, links in find_links(sources(PYTHON | JAVA), Method()).links.items():
        assert {link.code.file.language for link in links} == {test.file.language}


def test_an_unanswered_test_counts_against_the_method():
    files = sources(PYTHON | {"tests/test_other.py": "def test_x(): pass\n"})
    named, blind = (evaluate(find_links(files, Method("naming", hide_names=hide))) for hide in (False, True))
    assert (named.tests, named.judged, named.top_1) == (3, 2, 1)
    assert (blind.judged, blind.top_5, blind.confident_precision) == (2, 0, None)


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("shop/tax.py", "round(", "int("),
        ("shop/tax.py", "def vat", "def rate(): pass\ndef vat"),
        ("shop/__init__.py", ".cart import Cart", ".mailer import send_receipt as Cart"),
        ("tests/conftest.py", "return", "shop.mailer.send_receipt()\n            return"),
        ("tests/test_cart.py", "cart.add", "cart.empty_out"),
    ],
)
def test_after_an_edit_the_cache_gives_what_a_fresh_run_gives(tmp_path, path, old, new):
    def described(files, cache):
        links = find_links(sources(files), Method(), cache).links
        return [(repr(test), repr(link)) for test in links for link in links[test]]

    edited = PYTHON | {path: PYTHON[path].replace(old, new)}
    assert edited != PYTHON
    assert described(PYTHON, tmp_path) == described(PYTHON, tmp_path) == described(PYTHON, None)
    assert described(edited, tmp_path) == described(edited, None)
