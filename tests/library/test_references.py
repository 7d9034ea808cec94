import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracebridge.references import (
    Links,
    Reference,
    change_references,
    erase_references,
    find_references,
    links_among,
)


def links(text, **options):
    found = links_among(find_references(text, "Acme/Shop", **options), lambda number: number != 99)
    return set(found.closes), set(found.mentions)


@pytest.mark.parametrize(
    "text",
    [
        *(f"{word} #12" for word in ("close", "Closes", "CLOSED", "fix", "Fixes:", "fixed", "resolves")),
        "Fixes GH-12",
        "fixes gh-12.",
        "Fixes acme/SHOP#12",
        "Fixes HTTPS://GitHub.com/ACME/shop/Issues/12",
        "Fixes https://www.github.com/acme/shop/issues/12/",
        "Fixes [the crash](https://github.com/acme/shop/issues/12)",
        "Fixes <https://github.com/acme/shop/issues/12>",
        "**Fixes** #12",
        "Ｆｉｘｅｓ：　＃１２",
        "这个提交fixes #12的问题",
        "fix#12",
        "- [x] Closes #12",
        "<details>\nFixes #12\n</details>",
        "See #12\r\n\r\nFixes #12\r\n",
        "<!-- Fixes #123 -->\nFixes #12",
    ],
)
def test_closing_references(text):
    assert links(text) == ({12}, set())


@pytest.mark.parametrize(
    "text",
    [
        "#12",
        "Speed up (#12)",
        "修复#12的问题",
        "（＃１２）を修正",
        "이슈#12를 수정",
        "issue#12",
        "prefixes #12",
        "Fixes\n\n#12",
        "见https://github.com/acme/shop/issues/12，谢谢",
        "github.com/acme/shop/issues/12",
        "https://github.com/acme/shop/issues/12#issuecomment-345",
        "https://example.com/a，另见#12",
        "| a |\n|---|\n| #12 |",
    ],
)
def test_mentions(text):
    assert links(text) == (set(), {12})


@pytest.mark.parametrize(
    "text",
    [
        "<!-- Fixes #12 -->",
        "Text <!-- e.g.\nFixes #12 --> more",
        "<!-- one\n\nFixes #12\n\n-->",
        "`Fixes #12`",
        "```\n#12 0x00 in main\n```",
        "~~~\nFixes #12\n~~~",
        "Trace:\n\n    #12 main()",
        "<pre>#12</pre>",
        "color: #111111",
        "border: 1px solid #333;",
        'fill="#123"',
        "Change the colour to #123456",
        "#000 #012 #12ab34 #1.2",
        "it&#39;s &#12; &amp;#12;",
        "https://example.com/page#12 https://example.com/#12 page.html#12 docs/#12",
        "[step](#12)",
        "other/repo#12",
        "[other PR #12](https://github.com/other/repo/pull/12)",
        "https://github.com/other/repo/issues/12",
        "https://github.com/acme/shop/pull/12",
        "https://gitlab.com/acme/shop/issues/12",
        "https://notgithub.com/acme/shop/issues/12",
        "https://redirect.github.com/acme/shop/issues/12",
        "https://example.com/?to=https://github.com/acme/shop/issues/12",
        "UTF-8 2023-04-11-245a825 high-12 C#12",
        "Fixes #99",
        "#" + "9" * 5000,
    ],
)
def test_what_only_looks_like_a_link(text):
    assert links(text) == (set(), set())


def test_each_issue_needs_its_own_keyword():
    assert links("Fixes #1, #2/#3 and closes #4") == ({1, 4}, {2, 3})


def test_a_template_heading_is_no_style_rule():
    assert links("Background: #123") == (set(), {123})


def test_indented_lines_of_a_commit_message_are_not_code():
    assert links("Squashed:\n\n    Fixes #12", markdown=False) == ({12}, set())


def test_urls_follow_the_host():
    text = "https://git.example:8443/acme/shop/issues/1 https://github.com/acme/shop/issues/2"
    assert links(text, host="git.example:8443") == (set(), {1})


def test_other_repositories_are_named():
    assert find_references("Fixes Acme/Tracker#3", "acme/shop") == [Reference(3, True, "acme/tracker")]


def test_a_keyword_closes_in_a_message_but_not_in_a_title():
    references = change_references("Fix #1", "", ["Fix #2"])
    assert links_among(references, bool) == Links(frozenset({2}), frozenset({1}))


PIECES = [
    "#",
    "＃",
    "12",
    "7",
    "GH-",
    "fixes ",
    "acme/shop",
    " ",
    "\n",
    "`",
    "<!--",
    "-->",
    "中",
    "&",
    "a",
    "/",
]
texts = st.lists(st.sampled_from([*PIECES, "https://github.com/acme/shop/issues/"]), max_size=12).map("".join)


@given(st.one_of(texts, st.text()))
def test_any_text_parses_and_a_fence_hides_it(text):
    assert all(reference.number > 0 for reference in find_references(text))
    assert find_references(f"{'~' * 50}\n{text}\n{'~' * 50}") == []


@given(texts, st.integers(1, 10**8))
def test_a_first_line_is_found_whatever_follows(text, number):
    assert Reference(number, True) in find_references(f"Fixes #{number}\n\n{text}")


@given(st.lists(st.sampled_from(["#12", "Fixes ＃７", "GH-3", "acme/shop#4", "修复", "word"])))
def test_erasing_leaves_the_words_alone(pieces):
    erased = erase_references(" ".join(pieces), "acme/shop")
    assert erased.split() == [piece for piece in pieces if piece in ("修复", "word")]
