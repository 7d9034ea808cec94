import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracebridge.text.segments import readable_in_code, segments, sentences, visible

REPORT = """\
<!-- Describe the bug -->
## Crash in `save()`
- [x] See [the log](https://example.com/a?b=1) <br>
```python
Plain words in a fence
```
Traceback (most recent call last):
  File "app.py", line 3, in main
    raise it again
ValueError: bad value
\tat com.example.Pool.take(Pool.java:12)
timeout = 30
batch_size=1 时报错
"""


def test_a_report_splits_into_its_kinds():
    found = [(kind, " ".join(text.split())) for kind, text in segments(REPORT)]
    assert found == [
        ("prose", "Crash in"),
        ("code", "save()"),
        ("prose", "See [the log"),
        ("url", "https://example.com/a?b=1"),
        ("code", "Plain words in a fence"),
        ("trace", "Traceback (most recent call last):"),
        ("trace", 'File "app.py", line 3, in main'),
        ("trace", "raise it again"),
        ("trace", "ValueError: bad value"),
        ("trace", "at com.example.Pool.take(Pool.java:12)"),
        ("code", "timeout = 30"),
        ("prose", "batch_size=1 时报错"),
    ]


def test_a_fence_ends_only_at_its_own_marker():
    kinds = [kind for kind, _ in segments("````\n```\ninside\n````\noutside")]
    assert kinds == ["code", "code", "prose"]


def test_a_url_ends_where_chinese_starts():
    assert ("url", "http://example.com/x") in segments("见http://example.com/x里的说明")


def test_an_unclosed_comment_hides_nothing():
    assert visible("a <!-- b --> c <!-- d").split() == ["a", "c", "<!--", "d"]


def test_sentences_end_at_each_languages_marks():
    text = "It fails, e.g. in v1.2 of a.py. Why?\n启动失败。为什么?重试了！ok"
    assert sentences(text) == [
        "It fails, e.g. in v1.2 of a.py.",
        "Why?",
        "启动失败。",
        "为什么?",
        "重试了！",
        "ok",
    ]


@pytest.mark.parametrize(
    ("line", "read"),
    [
        ("retry(3);  // 重试三次", ["重试三次"]),
        ('message = "保存失败" + secret', ["保存失败"]),
        ("# Datei nicht gefunden", ["Datei nicht gefunden"]),
        (" * 接続を閉じる */", ["接続を閉じる"]),
        ("x = y + 1", []),
        ('Klicke auf "Speichern" und warte kurz', ['Klicke auf "Speichern" und warte kurz']),
    ],
)
def test_only_strings_and_comments_are_read_in_code(line, read):
    assert [text.strip() for text in readable_in_code(line)] == read


@given(
    st.lists(
        st.sampled_from(["```", "`", "\n", "<!--", "-->", "<b>", "http://a", " ", "中", "x(", "](", "- "])
    )
)
def test_any_markup_gives_segments_that_are_not_empty(pieces):
    assert all(text for _, text in segments("".join(pieces)))
