import json
from dataclasses import replace
from datetime import UTC

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.ranking.project import FIX, ISSUES, day
from tracebridge.errors import TracebridgeError
from tracebridge.evaluation.corpus import (
    Corpus,
    issue_from_row,
    read_corpus,
    to_row,
    write_corpus,
    write_rows,
)
from tracebridge.records import Comment, Issue

TIMES = st.datetimes(timezones=st.just(UTC))


def corpus_of(folder, issues, changes=b""):
    (folder / "issues.jsonl").write_bytes(issues)
    (folder / "changes.jsonl").write_bytes(changes)
    return read_corpus(folder)


def test_what_is_written_is_read_back(tmp_path):
    issues = [*ISSUES, Issue(6, "\0\ud800\u2028\r", closed_spells=((day(1), day(2)),), assignees=("ana",))]
    later = replace(FIX, id="b", created_at=day(31), issues=(2,), rejected=(1,), commit_messages=("x",))
    write_corpus(tmp_path / "new", issues, [later, FIX])
    assert read_corpus(tmp_path / "new") == Corpus(issues, [FIX, later])


@given(
    st.builds(
        Issue,
        number=st.integers(0, 10**9),
        title=st.text(),
        closed_at=st.none() | TIMES,
        comments=st.tuples(st.builds(Comment, st.text(), st.text(), st.none() | TIMES)),
    )
)
def test_any_issue_survives_json(issue):
    assert issue_from_row(json.loads(json.dumps(to_row(issue)))) == issue


@pytest.mark.parametrize(
    "time", ["2024-01-02", "2024-01-02 00:00", "2024-01-02t00:00:00z", "2024-01-02T09:00+09:00"]
)
def test_a_file_as_people_save_it(tmp_path, time):
    row = {"number": "7", "title": "A", "body": None, "created_at": time, "closed_at": "", "labels": ["x"]}
    saved = b"\xef\xbb\xbf" + json.dumps(row).encode() + b"\r\n\r\n"
    assert corpus_of(tmp_path, saved).issues == [Issue(7, "A", created_at=day(1))]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"number": 1}', "number 1 is there twice"),
        (b'{"title": "A"}', "number: Field required"),
        (b'{"number": -4}', "cannot be the number"),
        (b'{"number": 2, "created_at": "3/4/2024"}', "created_at: '3/4/2024' is not an ISO 8601 time"),
        (b'{"number": 2, "comments": [{"body": 3}]}', "comments.0.body"),
        (b'{"number": 2', "one JSON object"),
        (b"[]", "one JSON object"),
        (b"[" * 100_000, "nested too deeply"),
        ('{"title": "登录"}'.encode("gbk"), "UTF-8"),
    ],
    ids=range(9),
)
def test_an_error_names_the_line_and_the_cause(tmp_path, line, cause):
    with pytest.raises(TracebridgeError, match=rf"issues\.jsonl, line 2: .*{cause}"):
        corpus_of(tmp_path, b'{"number": 1}\n' + line)


def test_missing_parts_are_named(tmp_path):
    with pytest.raises(TracebridgeError, match="is not a corpus"):
        read_corpus(tmp_path / "nothing")
    with pytest.raises(TracebridgeError, match=r"changes\.jsonl is missing"):
        read_corpus(tmp_path)


def test_an_interrupted_write_leaves_the_earlier_file(tmp_path):
    def rows():
        yield {"number": 2}
        raise KeyboardInterrupt

    write_rows(path := tmp_path / "issues.jsonl", [{"number": 1}])
    with pytest.raises(KeyboardInterrupt):
        write_rows(path, rows())
    assert [file.read_text() for file in tmp_path.iterdir()] == ['{"number": 1}\n']
