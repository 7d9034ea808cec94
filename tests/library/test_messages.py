import re
from string import Formatter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tracebridge.config import Config
from tracebridge.messages import Style, check_fields, comment_body
from tracebridge.messages.style import phrases
from tracebridge.ranking.reasons import LANGUAGES
from tracebridge.records import Reason
from tracebridge.references import find_references
from tracebridge.testlinks.testmap import ChangeTests, Code
from tracebridge.verdict import IssueRef, Note, Suggestion, Verdict


def suggesting(title, number=12):
    issue = IssueRef(1, "acme/shop", number, title=title, english_title=title)
    suggestion = Suggestion(issue, 0.9, True, (Reason("words", (title,)),))
    return Verdict(
        suggestions=(suggestion,),
        notes=(Note("no_such_issue", {"issue": title}),),
        tests=ChangeTests((), (Code(title, title),)),
    )


def style(web_url="https://github.com", **config):
    return Style(Config(**config), web_url)


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_has_every_phrase_and_its_buttons_fit(language):
    def blanks(code):
        return {
            (section, key): {name for _, name, _, _ in Formatter().parse(phrase) if name}
            for section, entries in phrases(code).items()
            for key, phrase in entries.items()
        }

    assert blanks(language) == blanks("en")
    buttons = check_fields(suggesting("A", 9_999_999), style(language=language))["actions"]
    assert len(buttons) == 3
    assert all(len(one["label"]) <= 20 and len(one["description"]) <= 40 for one in buttons)


def test_the_issue_is_a_link_only_where_that_leaves_no_backlink():
    assert "(https://redirect.github.com/acme/shop/issues/12)" in comment_body(suggesting("A"), style())
    assert "http" not in comment_body(suggesting("A"), style("https://git.example"))


HOSTILE = [
    "@bob",
    "#7",
    "GH-7",
    "https://github.com/acme/shop/issues/7",
    "<b>",
    "<!--",
    "[a](b)",
    "![",
    "`",
    "|",
]


@given(
    st.lists(st.sampled_from([*HOSTILE, "**", "_", "\n", "\\", "&#64;", "a", " "]), min_size=1).map("".join)
)
def test_users_text_adds_no_markup_reference_or_mention(title):
    def published(text):
        verdict = suggesting(f"a{text}")
        return [comment_body(verdict, style()), check_fields(verdict, style())["output"]["summary"]]

    render = MarkdownIt("commonmark").enable("table").render
    for hostile, plain in zip(published(title), published("plain"), strict=True):
        assert re.findall(r"<[^>]*>", render(hostile)) == re.findall(r"<[^>]*>", render(plain))
        assert find_references(hostile, "acme/shop") == []
        assert not re.search(r"@\w", render(hostile))


def test_the_largest_check_fits_in_bytes():
    wide = "😀" * 5000
    linked = tuple(IssueRef(1, "acme/shop", n, title=wide, english_title=wide) for n in range(1, 500))
    notes = (Note("no_such_issue", {"issue": wide}),) * 50
    fields = check_fields(
        Verdict(linked, tests=ChangeTests((), (Code(wide, wide),) * 500), notes=notes), style()
    )
    assert 50_000 < len(fields["output"]["summary"].encode()) <= 60_000
    assert "and 489 more" in fields["output"]["summary"]
