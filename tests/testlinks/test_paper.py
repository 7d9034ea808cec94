import pytest

from tests.testlinks.trees import JAVA, PYTHON, SHOPS, best, links_of, sources
from tracebridge.testlinks.cache import load_facts
from tracebridge.testlinks.linking import Method, find_links
from tracebridge.testlinks.paper.representations import api_documentation, documents
from tracebridge.testlinks.project import Project

CODE = b"""class A {
  /** Counts the <b>running</b> total. Then more. */
  int getItems() { return sum(2, "x"); }
}"""
FILE = Project(load_facts({"A.java": CODE})).files["A.java"]
TOPICS = {
    "Cart": "basket price discount coupon checkout",
    "Mailer": "address envelope subject inbox postage",
    "Login": "password session token account secret",
}


def topical():
    files = {}
    for name, words in TOPICS.items():
        body = " ".join(f"{word}();" for word in words.split() * 20)
        files[f"main/{name}.java"] = f"class {name} {{ void run() {{ {body} }} }}"
        files[f"test/{name}Test.java"] = f"class {name}Test {{ void testRun() {{ {body} }} }}"
    return files


def written(representation, level="class"):
    return documents(FILE, CODE, representation, level)[FILE.scopes[1 if level == "class" else 2]]


def test_src_is_split_and_stemmed_and_keeps_comments():
    assert " ".join(written("src")).endswith("run b total then more int get item return sum 2 x")


def test_ast_is_the_node_types_in_preorder():
    assert written("ast")[:3] == ["class_declaration", "identifier", "class_body"]
    assert written("ast", "function")[:3] == ["block_comment", "method_declaration", "integral_type"]


def test_ident_gives_the_leaves_of_every_subtree_with_placeholders():
    words = written("ident")
    assert words[:7] == ["a", "int", "get", "items", "sum", "<int>", "<string>"]
    assert words[-2:] == ["<int>", "<string>"]
    assert words.count("sum") > words.count("items") > words.count("a")


def test_api_documentation_is_the_first_sentence():
    assert api_documentation(FILE, CODE, "class")[FILE.scopes[1]] == ["counts", "running", "total"]


@pytest.mark.parametrize("name", ["doc2vec", "lsi"])
@pytest.mark.parametrize("options", [{}, {"api_docs": True}, {"joint": [sources(JAVA)]}], ids=str)
def test_a_test_lies_nearest_to_the_class_with_its_words(name, options):
    assert best(topical(), name=name, hide_names=True, **options) == {f"{it}Test": it for it in TOPICS}


def test_a_joint_corpus_lends_no_candidates():
    links = links_of(topical(), name="doc2vec", joint=[sources(JAVA)])["CartTest"]
    assert {link.code.path for link in links} == {f"main/{name}.java" for name in TOPICS}


@pytest.mark.parametrize("shop", SHOPS.values(), ids=SHOPS)
@pytest.mark.parametrize("level", ["class", "function"])
def test_every_language_and_level_is_ranked(shop, level):
    assert [bool(links) for links in links_of(shop, name="doc2vec", level=level).values()] == [True, True]


@pytest.mark.parametrize("name", ["doc2vec", "lsi"])
def test_nothing_to_train_on_is_no_error(name):
    assert links_of({}, name=name) == {}
    assert links_of({"test_a.py": "def test_a(): pass"}, name=name) == {"test_a": []}


def test_vectors_are_kept_and_give_the_same_scores(tmp_path):
    def scores():
        result = find_links(sources(PYTHON), Method("doc2vec"), tmp_path)
        return [link.score for links in result.links.values() for link in links]

    first = scores()
    [stored] = tmp_path.glob("*.npy")
    made = stored.stat().st_mtime_ns
    assert (scores(), stored.stat().st_mtime_ns) == (first, made)
