import csv
import io
import json
from contextlib import suppress
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracebridge.errors import TracebridgeError
from tracebridge.history.exports.dates import read_time, settle_order
from tracebridge.history.exports.documents import json_rows
from tracebridge.history.exports.fields import FULL_COMMAND
from tracebridge.history.exports.files import Spelling, read_export
from tracebridge.history.exports.rows import RowReader
from tracebridge.history.exports.tables import table_rows
from tracebridge.records import Comment, Issue

ISSUES = [
    Issue(
        7,
        "出力文字化; 表示, 不能",
        'Line one\n"two"',
        "mei",
        datetime(2024, 1, 25, 14, 5, 9, tzinfo=UTC),
        datetime(2024, 2, 3, 8, 0, 30, tzinfo=UTC),
    ),
    Issue(1234, "Slow start", "", "lee", datetime(2024, 3, 4, 0, 10, 0, tzinfo=UTC)),
]
HEADER = ["number", "title", "body", "author", "created_at", "closed_at"]
ISO = "%Y-%m-%dT%H:%M:%SZ"


def stamp(time, spelling=ISO):
    return time and time.strftime(spelling)


def table(separator=",", header=HEADER, dates=ISO, number=str, above=(), between=()):
    written = io.StringIO()
    rows = [
        [number(i.number), i.title, i.body, i.author, stamp(i.created_at, dates), stamp(i.closed_at, dates)]
        for i in ISSUES
    ]
    csv.writer(written, delimiter=separator).writerows([*above, header, rows[0], *between, rows[1]])
    return written.getvalue()


def rest(issue):
    return {
        "id": 900_000 + issue.number,
        "number": issue.number,
        "title": issue.title,
        "body": issue.body or None,
        "user": {"login": issue.author},
        "comments": 0,
        "state": "closed" if issue.closed_at else "open",
        "created_at": stamp(issue.created_at),
        "closed_at": stamp(issue.closed_at),
    }


def gh(issue):
    return {
        "id": "I_kwDO",
        "number": issue.number,
        "title": issue.title,
        "body": issue.body,
        "author": {"login": issue.author},
        "closed": bool(issue.closed_at),
        "state": "CLOSED" if issue.closed_at else "OPEN",
        "createdAt": stamp(issue.created_at),
        "closedAt": stamp(issue.closed_at) or "0001-01-01T00:00:00Z",
    }


@pytest.fixture
def read(tmp_path):
    def read(content, name="issues", **spelling):
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_export([tmp_path / name], spelling=Spelling(**spelling))

    return read


SPELLINGS = {
    "gh": [gh(issue) for issue in ISSUES],
    "gh in PowerShell": json.dumps([gh(issue) for issue in ISSUES]).encode("utf-16"),
    "pages": "".join(json.dumps([rest(issue)]) for issue in ISSUES),
    "pages that overlap": [[rest(ISSUES[0])], [rest(issue) for issue in ISSUES]],
    "lines": "\r\n\r\n".join(json.dumps(rest(issue)) for issue in ISSUES),
    "search": {"total_count": 2, "items": [rest(issue) for issue in ISSUES]},
    "graphql": {"data": {"repository": {"issues": {"nodes": [gh(issue) for issue in ISSUES]}}}},
    "commas": table(),
    "semicolons": table(";"),
    "tabs in UTF-16": table("\t").encode("utf-16"),
    "byte-order mark": "\ufeff" + table(),
    "letter case": table(
        header=[" NUMBER", "Title", "Description", "Reporter", "Created At (UTC)", "closedAt"]
    ),
    "Chinese header": table(header=["编号", "标题", "描述", "作者", "创建时间", "关闭时间"]),
    "title rows": table(";", above=[["[Export] Issues, by number"], [], ["Created", "2024-05-01"]]),
    "empty rows": table(between=[[], [""] * 6, [" "]]) + "\n\n",
    "joined exports": table(between=[HEADER]),
    "hashes": table(number="#{}".format),
    "thousands": table(number="{:,}".format),
    "floats": table(number="{}.0".format),
    **{
        spelling: table(dates=spelling)
        for spelling in (
            "%d/%m/%Y %H:%M:%S",
            "%m/%d/%y %I:%M:%S %p",
            "%d.%m.%Y, %H:%M:%S",
            "%Y/%m/%d %H:%M:%S UTC",
            "%Y年%m月%d日 %H时%M分%S秒",
            "%b %d, %Y %I:%M:%S %p",
            "%d/%b/%y %H:%M:%S",
            "%a, %d %b %Y %H:%M:%S +0000",
        )
    },
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_issues(read, spelling):
    export = read(SPELLINGS[spelling])
    assert (list(export.tracker.issues.values()), export.warnings) == (ISSUES, ())


@pytest.mark.parametrize("encoding", ["gbk", "shift-jis", "cp932"])
def test_a_legacy_encoding_is_read_when_named_and_never_guessed(read, encoding):
    saved = table().encode(encoding)
    assert list(read(saved, encoding=encoding).tracker.issues.values()) == ISSUES
    with pytest.raises(TracebridgeError, match=r"line 2: not UTF-8 .* --encoding gbk .* cp932"):
        read(saved)


@pytest.mark.parametrize(
    "text",
    [
        "2024. 3. 4. 오후 2:05",
        "2024/3/4 下午2:05",
        "4. März 2024 um 14:05 Uhr",
        "45355,586805556",
        "1709561100",
        "1709561100000",
        "2024-03-04 22:05 GMT+8",
        "２０２４－０３－０４ １４：０５",
    ],
)
def test_times_from_other_locales(text):
    assert read_time(text, "dmy", UTC) == datetime(2024, 3, 4, 14, 5, tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    ["March 2024", "4 March", "14:05", "2024", "yesterday", "2024-03-04 14:05 CST", "31/02/2024", "#####"],
)
def test_no_part_of_a_time_is_made_up(text):
    with pytest.raises(ValueError):
        read_time(text, "dmy", UTC)


def test_an_ambiguous_date_is_named_and_an_option_settles_it(read):
    text = "number,title,created\n1,A,05/05/2024\n2,B,01/02/2024\n"
    with pytest.raises(
        TracebridgeError, match=r"line 3: the date '01/02/2024' is ambiguous.*--date-order dmy"
    ):
        read(text)
    assert read(text, date_order="mdy").tracker.issues[2].created_at == datetime(2024, 1, 2, tzinfo=UTC)


def test_a_day_without_hours_is_a_whole_day_in_the_given_zone(read):
    zone = ZoneInfo("Asia/Tokyo")
    issue = read("number,title,created,closed\n1,A,2024-03-04,2024-03-04\n", zone=zone).tracker.issues[1]
    assert issue.created_at == datetime(2024, 3, 4, tzinfo=zone)
    assert issue.closed_at == datetime(2024, 3, 4, 23, 59, 59, tzinfo=zone)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("number,title\n1,A\n", "no column for the creation time"),
        ("title,created\nA,2024-01-01\n", "no column for the number"),
        ("number,title,created\n1,,2024-01-01\n", "line 2: the title is missing"),
        ('number,title,created\n1,"A\nB",2024-01-01\n2,C,\n', "line 4: the creation time is missing"),
        ("number,title,created\nPROJ-1,A,2024-01-01\n", "'PROJ-1' is not an issue number"),
        ("number,title,created\n1,A,soon\n", "cannot read the date 'soon'"),
        ("number,title,created\n1,A,25/01/2024\n2,B,01/25/2024\n", "line 3.*another order"),
        ("number,created,title\n1,2024-01-01,A, and B\n", "more cells than the header"),
        ('number,created,title\n1,2024-01-01,"A\n2,2024-01-01,B\n', "line 2: a quoted cell does not end"),
        ("number,title,created\n1,A,2024-01-01\n1,B,2024-02-01\n", "already that of another issue"),
        ([{"number": 1, "title": "A"}], "the creation time is missing.*gh issue list"),
        ([{"id": 5, "title": "A", "created_at": "2024-01-01"}], "the number is missing"),
        ([gh(ISSUES[0]), 2], "item 2: expected an issue"),
        ({"message": "Bad credentials", "documentation_url": ""}, "error from GitHub: 'Bad credentials'"),
        ('[{"number": 1},\n{"num', "line 2: not valid JSON"),
        pytest.param("[" * 100_000, "nested too deeply", id="nested"),
        (" \n", "is empty"),
        (b"PK\x03\x04", "Save it as CSV"),
        (
            [rest(i) | {"url": f"https://github.com/a/r{i.number}/issues/1"} for i in ISSUES],
            "Export one repository",
        ),
    ],
)
def test_a_bad_file_gets_its_cause(read, content, message):
    with pytest.raises(TracebridgeError, match=message):
        read(content)


def test_a_partial_export_draws_a_warning_with_the_full_command(read):
    assert "no closed issue" in (warning := read([gh(ISSUES[1])]).warnings[0]) and FULL_COMMAND in warning
    assert "stops at 30" in read([gh(ISSUES[0]) | {"number": n} for n in range(1, 31)]).warnings[0]


def test_an_address_is_believed_before_a_column_that_may_count_rows(read):
    export = read("No.,Title,Created,URL\n1,A,2024-01-01,https://github.com/a/b/issues/57\n")
    assert list(export.tracker.issues) == [57] and "only titles were compared" in export.warnings[-1]


def test_the_state_decides_and_a_closing_time_may_be_absent(read):
    tracker = read(
        "number,title,created,closed,state\n1,A,2024-01-01,,Closed\n2,B,2024-01-01,2024-01-02,open"
    ).tracker
    assert (tracker.is_closed(1), tracker.is_closed(2)) == (True, False)


def test_pull_requests_are_told_from_issues_and_bring_their_links(tmp_path):
    listed = rest(ISSUES[1]) | {"number": 8, "pull_request": {"merged_at": None}}
    closed_by = [{"number": 8}, {"number": 9, "url": "https://github.com/other/repo/pull/9"}]
    issue = gh(ISSUES[0]) | {
        "url": "https://git.example.com/acme/widgets/issues/7",
        "closedByPullRequestsReferences": closed_by,
    }
    pull = gh(ISSUES[1]) | {"number": 8, "mergedAt": "2024-03-05T00:00:00Z", "mergeCommit": {"oid": "abc"}}
    (tmp_path / "pulls.json").write_text(json.dumps([pull | {"closingIssuesReferences": [{"number": 5}]}]))
    (tmp_path / "issues.json").write_text(json.dumps([issue, listed]))
    export = read_export([tmp_path / "pulls.json", tmp_path / "issues.json"])
    assert (export.repository, export.web_url) == ("acme/widgets", "https://git.example.com")
    assert (list(export.tracker.issues), export.tracker.pulls[8].merge_commit) == ([7], "abc")
    assert export.tracker.closing == {8: {5, 7}}


def test_a_backup_folder_brings_comments_and_reopenings(tmp_path):
    times = [datetime(2024, 1, day, tzinfo=UTC) for day in (26, 27, 28)]
    events = [
        {"event": kind, "created_at": stamp(time), "body": "Same\0here \ud83d", "user": None}
        for kind, time in zip(("closed", "reopened", "commented"), times, strict=True)
    ]
    (tmp_path / "issues").mkdir()
    (tmp_path / "issues/7.json").write_text(
        json.dumps({"type": "issue", "issue": rest(ISSUES[0]), "events": events})
    )
    (tmp_path / "state.json").write_text('{"version": 2}')
    [issue] = read_export([tmp_path]).tracker.issues.values()
    assert issue.closed_spells == ((times[0], times[1]),)
    assert issue.comments == (Comment("Same\ufffdhere \ufffd", "", times[2]),)


@given(
    st.dates(date(2008, 1, 1), date(2025, 1, 1)),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%y/%m/%d", "%m-%d-%y"]),
)
def test_a_date_is_right_or_refused(day, spelling):
    text = day.strftime(spelling)
    with suppress(TracebridgeError):
        assert read_time(text, settle_order([("here", text)]), UTC).date() == day


PIECES = [
    "1",
    "12",
    "2024",
    "/",
    "-",
    ".",
    ":",
    " ",
    ",",
    '"',
    "\n",
    "\r",
    "\0",
    "Mar",
    "Z",
    "+",
    "年",
    "9" * 20,
    "²",
]
ANY_JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["2024-01-01", "x", "commented"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["login", "event", "nodes", "created_at"]), inner)
    ),
    max_leaves=4,
)


def issues_of(rows):
    return [RowReader(row, "dmy", UTC).issue() for row in rows]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_table_is_read_or_refused_in_words(rest_of_row):
    with suppress(TracebridgeError):
        settle_order([("here", rest_of_row)])
        assert issues_of(table_rows(f"number,title,created\n1,A,{rest_of_row}", "file"))[0].created_at.tzinfo


@given(
    st.dictionaries(st.sampled_from([*rest(ISSUES[0]), "events", "assignees", "url"]), ANY_JSON, max_size=2)
)
def test_any_json_is_read_or_refused_in_words(changed):
    with suppress(TracebridgeError):
        assert issues_of(json_rows(json.dumps(rest(ISSUES[0]) | changed), "file"))[0].number > 0
