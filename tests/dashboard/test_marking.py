import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.dashboard.marking import marked
from tracebridge.records import Comment, Issue
from tracebridge.review.excerpts import MAX_BODY_CHARACTERS, issue_excerpt
from tracebridge.review.matching import common_terms, matching_words, vocabulary
from tracebridge.text.analyzer import Analyzer


def match(change, issue, analyzer=None):
    analyzer = analyzer or Analyzer()
    return matching_words(vocabulary(analyzer, [change]), vocabulary(analyzer, [issue]), set())


@pytest.mark.parametrize(
    ("text", "word", "expected"),
    [
        ("port, export, ports", "port", "[port], export, ports"),
        ("getUserName or Users", "User", "get[User]Name or Users"),
        ("max_len", "len", "max_[len]"),
        ("12 of 120, 312", "12", "[12] of 120, 312"),
        ("上传image失败", "image", "上传[image]失败"),
        ("大图片png", "图片", "大[图片]png"),
        ("<mark> &amp;", "amp", "&lt;mark&gt; &amp;[amp];"),
    ],
)
def test_whole_words_and_parts_of_names_are_marked(text, word, expected):
    assert str(marked(text, {word: ""})).replace("<mark>", "[").replace("</mark>", "]") == expected


@given(st.text("ab<>&\"'(|\\* 图"), st.lists(st.text("ab<>&(|\\*图", min_size=1, max_size=3)))
def test_marking_keeps_any_text_as_it_is(text, words):
    bare = re.sub("</?mark>", "", marked(text, dict.fromkeys(words, "")))
    assert "<" not in bare
    assert html.unescape(bare) == text


def test_every_form_of_a_shared_word_matches():
    of_change, of_issue = match("Export the orders", "Exporting an order fails; exports hang")
    assert (set(of_change), set(of_issue)) == ({"Export", "orders"}, {"Exporting", "exports", "order"})


def test_a_word_that_matches_in_translation_carries_its_english():
    of_change, of_issue = match("Check the password length", "密码太长")
    assert (of_change, of_issue) == ({"password": ""}, {"密码": "password"})
    assert "&lt;b&gt;</small>" in marked("密码", {"密码": "<b>"})


def test_the_repositorys_own_glossary_counts():
    assert (
        match("Fix the basket", "购物车坏了", Analyzer(glossary={"购物车": "basket"}))[1]["购物车"]
        == "basket"
    )


def test_words_that_most_issues_have_are_not_marked():
    issues = [vocabulary(Analyzer(), [f"Steps to reproduce {'crash' * (n < 3)}"]) for n in range(20)]
    change = vocabulary(Analyzer(), ["Steps against the crash"])
    assert matching_words(change, issues[0], common_terms(issues))[0] == {"crash": ""}


def test_a_long_issue_is_cut_and_its_template_hidden():
    comments = tuple(Comment(str(n)) for n in range(2000))
    shown = issue_excerpt(Issue(1, "Title", "<!-- Describe it -->\n" + "x" * 65_000, comments=comments))
    assert shown.body == "x" * MAX_BODY_CHARACTERS + " …"
    assert [comment.body for comment in shown.comments] == ["1995", "1996", "1997", "1998", "1999"]
