import csv
import json
from datetime import datetime

import jsonschema
import pytest

from tests.audit.example import issue_rows
from tests.history.repos import Repo
from tests.shared import ROOT
from tracebridge.audit.report import Report
from tracebridge.evaluation.corpus import read_corpus


@pytest.fixture
def audit(run, example):
    def audit(*arguments, options=example.options):
        return json.loads(run("audit", *options, "--format", "json", *arguments).stdout)

    return audit


def findings(report, kind):
    return {
        found["issue"]: [(c["change"], c["basis"]) for c in found["changes"][:1]] for found in report[kind]
    }


def test_every_commit_is_a_row_with_its_links(audit, example):
    rows = {row["id"]: row for row in audit()["changes"]}
    assert rows.keys() == set(example.clone.git("rev-list", "HEAD").split())
    assert {
        name: (rows[sha]["status"], rows[sha]["pull"], rows[sha]["issues"])
        for name, sha in example.shas.items()
    } == {
        "first": ("unlinked", None, []),
        "closes": ("linked", None, [1]),
        "inherits": ("linked", 20, [2]),
        "merge": ("linked", 20, [2]),
        "missing": ("unlinked", 21, []),
        "bot": ("bot", None, []),
        "fixed": ("unlinked", 22, []),
        "still open": ("linked", None, [7]),
        "absent": ("unverified", None, []),
        "revert": ("revert", None, []),
        "named": ("unlinked", 23, []),
    }
    assert not any(row["candidates"] for row in rows.values() if row["status"] != "unlinked")
    best = rows[example.shas["missing"]]["candidates"][0]
    assert best["issue"] == 3 and best["score"] > 0.5 and best["reasons"]


def test_the_findings(audit, example):
    report = audit()
    assert (report["coverage"]["total"], report["coverage"]["percent"]) == (8, 37.5)
    assert [(p["period"], p["linked"], p["total"]) for p in report["coverage_over_time"]] == [
        ("2024-01", 2, 3),
        ("2024-02", 0, 2),
        ("2024-03", 1, 3),
    ]
    closed = findings(report, "closed_without_change")
    assert closed == {3: [("pull-21", "suggested")], 9: [("pull-23", "named")], 8: []}
    fixed = findings(report, "open_but_fixed")
    assert fixed == {7: [(example.shas["still open"], "written")], 5: [("pull-22", "suggested")]}
    assert report["not_in_export"] == [{"change": example.shas["absent"], "number": 99}]
    assert report["broken_references"] == []
    assert report["languages"]["issues"]["zh"] > 0.05 and not report["languages"]["changes"]
    assert report["backtest"]["links"] == 3
    tested = {unit["id"]: unit["tests"] for unit in report["units"]}
    assert (tested[example.shas["closes"]], tested["pull-21"]) == (["tests/test_invoice.py"], [])


def test_the_json_follows_the_published_schema_and_reads_back(audit):
    schema, report = json.loads((ROOT / "docs/audit.schema.json").read_text()), audit()
    assert schema == Report.model_json_schema(mode="serialization"), "see docs/audit.md for how to rewrite it"
    jsonschema.validate(report, schema)
    assert Report.model_validate(report).model_dump(mode="json") == report


def test_a_range_narrows_changes_and_closed_issues(audit, example):
    report = audit("v1.1..")
    assert {row["id"] for row in report["changes"]} == set(example.clone.git("rev-list", "v1.1..").split())
    # Issues 1 and 2 have changes before the range, and 3 was closed just after its start.
    assert findings(report, "closed_without_change").keys() == {3, 8, 9}
    assert [unit["pull"] for unit in audit("--since", "2024-02-11", "--until", "2024-02-11")["units"]] == [21]
    assert findings(audit("--until", "2024-02-29"), "closed_without_change").keys() == {3}


def test_the_matrix_of_a_range_calls_no_later_issue_unresolved(run, example):
    text = run("audit", *example.options, "v1.0..v1.1", "--format", "csv").stdout
    rows = csv.DictReader(text.removeprefix("\ufeff").splitlines(keepends=True))
    assert {row["Issue"] for row in rows if row["Link"].startswith("written")} == {"1", "2"}
    assert "no change" not in text


def test_another_spelling_of_the_issues_gives_the_same_report(audit, example, tmp_path):
    def saved(name, header, dates, encoding, separator=",", above=()):
        def day(text):
            return text and datetime.fromisoformat(text).strftime(dates)

        rows = [
            [r["number"], r["title"], r["body"], day(r["createdAt"]), day(r["closedAt"])]
            for r in issue_rows()
        ]
        with (tmp_path / name).open("w", encoding=encoding, newline="") as file:
            csv.writer(file, delimiter=separator).writerows([*above, header, *rows, *above[1:]])
        return audit(
            options=("--git", example.clone.path, "--issues", tmp_path / name, "--encoding", encoding)
        )

    clean = saved(
        "a.csv", ["number", "title", "body", "created_at", "closed_at"], "%Y-%m-%dT%H:%M:%SZ", "utf-8"
    )
    header = ["NUMBER", "Title", "Description", "Created", "Closed At"]
    assert saved("b.csv", header, "%d.%m.%Y %H:%M:%S", "utf-8-sig", ";", [["Our issues"], []]) == clean
    assert saved("c.csv", header, "%Y/%m/%d %H:%M:%S", "gbk") == clean


def test_a_possible_former_name_is_pointed_out_and_counts_when_given(audit, example, tmp_path):
    moved = Repo(tmp_path / "moved")
    moved.commit("Round once\n\nFixes https://github.com/dana/widgets/issues/1", day=95)
    options = ("--git", moved.path, "--issues", example.issues)
    report = audit(options=options)
    assert not report["changes"][0]["issues"] and "--former-name dana/widgets" in report["scope"]["gaps"][0]
    report = audit("--former-name", "Dana/Widgets", options=options)
    assert (report["changes"][0]["closes"], report["scope"]["gaps"]) == ([1], [])


def test_fail_under_gates_after_writing_the_report(run, example, tmp_path):
    run("audit", *example.options, "--fail-under", "37.5%")
    result = run("audit", *example.options, "--fail-under", 38, "--output", tmp_path / "a.html", status=1)
    assert "Link coverage is 37.5%, under 38%" in result.stderr
    assert (tmp_path / "a.html").read_text().startswith("<!doctype html>")


def test_a_shallow_clone_is_named_and_passes_no_gate(run, example, tmp_path):
    example.clone.git("clone", "--depth=1", f"file://{example.clone.path}", tmp_path / "cut")
    result = run("audit", "--git", tmp_path / "cut", "--issues", example.issues, "--fail-under", 0, status=1)
    assert "This is a shallow clone" in result.stdout and "Closed issues with no change: 1" in result.stdout


@pytest.mark.parametrize("form", ["table", "json", "csv", "markdown", "html"])
def test_an_empty_repository_with_no_issues(run, tmp_path, form):
    (tmp_path / "none.json").write_text("[]")
    result = run(
        "audit", "--git", Repo(tmp_path / "empty").path, "--issues", tmp_path / "none.json", "--format", form
    )
    assert result.stdout
    assert "has no commits" in result.stderr and "gh issue list --state all" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["v9..v10"], "'v10' names no commit"),
        (["v1.0...v1.1"], "two dots"),
        (["--since", "01/02/2024"], "ambiguous"),
        (["--since", "last week"], "cannot read 'last week'"),
        (["--since", "2024-02-01", "--until", "2024-01-01"], "later than"),
        (["--fail-under", "nan"], "between 0 and 100"),
        (["--encoding", "klingon"], "no text encoding"),
        (["--output", "no/such/folder.html"], "does not exist"),
    ],
)
def test_a_bad_option_gets_its_cause(run, example, arguments, message):
    assert message in run("audit", *example.options, *arguments, status=None).stderr


def test_the_issues_are_never_overwritten(run, example):
    assert "overwrite" in run("audit", *example.options, "--output", example.issues, status=2).stderr


def test_mine_writes_links_and_erases_their_references(run, example, tmp_path):
    assert (
        "9 issues and 10 changes (3 linked)"
        in run("mine", *example.options, "--output", tmp_path / "c").stdout
    )
    changes = {change.id: change for change in read_corpus(tmp_path / "c").changes}
    assert (changes["pull-20"].issues, changes["pull-20"].files[0].path) == ((2,), "widgets/mail.py")
    assert changes[example.shas["closes"]].issues == (1,)
    assert not any("#" in "".join([c.title, c.body, *c.commit_messages]) for c in changes.values())
    ranked = [json.loads(line) for line in run("rank", tmp_path / "c").stdout.splitlines()]
    assert next(row for row in ranked if row["change"] == "pull-21")["candidates"][0]["issue"] == 3
