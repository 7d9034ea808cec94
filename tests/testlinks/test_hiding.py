import pytest

from tests.testlinks.trees import JAVA, JAVASCRIPT, SHOPS, links_of, sources
from tracebridge.testlinks.hiding import hide_names
from tracebridge.testlinks.linking import Method, find_links


def hidden(files, level="class"):
    return hide_names(sources(files), find_links(sources(files), Method()).usages, level).sources


@pytest.mark.parametrize("shop", SHOPS.values(), ids=SHOPS)
@pytest.mark.parametrize("level", ["class", "function"])
def test_no_name_is_left_for_the_convention(shop, level):
    assert all(links_of(shop, name="naming").values())
    assert list(links_of(shop, name="naming", level=level, hide_names=True).values()) == [[], []]
    for links in links_of(shop, level=level, hide_names=True).values():
        assert not [reason for link in links for reason in link.reasons if "name" in reason]


def test_the_name_goes_from_comments_strings_and_other_tests():
    other = '/** See CartTest. */ class Big extends CartTest { String file = "CartTest.csv"; }'
    files = hidden(JAVA | {"src/test/java/shop/Big.java": f"package shop;\n{other}"})
    assert not [path for path, data in files.items() if "CartTest" in path or b"CartTest" in data]
    assert files["src/main/java/shop/Cart.java"] == sources(JAVA)["src/main/java/shop/Cart.java"]


def test_the_title_of_the_outermost_suite_goes():
    assert not [data for path, data in hidden(JAVASCRIPT).items() if "test" in path and b"Cart" in data]


def test_a_misleading_name_changes_nothing_once_hidden():
    renamed = {
        path.replace("CartTest", "MailerTest"): text.replace("CartTest", "MailerTest")
        for path, text in JAVA.items()
    }

    def scores(files, test):
        return [
            (link.code.name, pytest.approx(link.score)) for link in links_of(files, hide_names=True)[test]
        ]

    assert scores(JAVA, "CartTest") == scores(renamed, "MailerTest")
