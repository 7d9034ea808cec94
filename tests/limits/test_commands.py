"""Huge and odd input through the commands."""

import json
import resource
import subprocess
import sys

import pytest

from tests.history.repos import Repo, at
from tests.limits.texts import MINIFIED, UNSTORABLE, nested
from tests.shared import ROOT

TITLE = "Invoice totals are rounded twice"


def issue(number, title, body, **more):
    return {"number": number, "title": title, "body": body, "createdAt": at(1).isoformat(), **more}


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("TRACEBRIDGE_VECTORS", "none")
    repo, export = Repo(tmp_path / "clone"), tmp_path / "issues.json"
    export.write_text(json.dumps([issue(1, TITLE, "round_total rounds twice.")]))
    return repo, export, ("--git", repo.path, "--issues", export)


def test_huge_and_odd_records_through_every_command(run, project, tmp_path):
    repo, export, options = project
    comments = [{"body": f"Me too {n}", "author": None, "createdAt": at(2).isoformat()} for n in range(2000)]
    odd = [issue(number, "Nested", text) for number, text in enumerate(nested(5000), 3)]
    first = issue(1, f"{TITLE} \x1b[2J {UNSTORABLE}", f"round_total {UNSTORABLE}", comments=comments)
    export.write_text(json.dumps([first, issue(2, "Ghost", None, author=None), *odd]))
    repo.commit("Import", {"app.js": MINIFIED, **{f"zoo/{n}.py": f"value = {n}\n" for n in range(3000)}})
    repo.commit("\n\n".join(nested(5000)), {"odd \udcff\n.py": b"def f(:\0\xff", "deep.py": "[" * 20_000})
    sha = repo.commit("Round invoice totals once", {"invoice.py": "def round_total(total): ...\n"})

    shown = [run("audit", *options, "--format", kind).stdout for kind in ("table", "csv", "markdown", "html")]
    shown += [run("suggest", *options, sha).stdout, run("tests", repo.path, "--untested").output]
    assert TITLE in shown[-2]
    assert not any(character in text for text in shown for character in "\0\x1b")
    run("mine", *options, "-o", tmp_path / "corpus")
    run("rank", tmp_path / "corpus", "-o", tmp_path / "ranked.jsonl")
    assert sha in (tmp_path / "ranked.jsonl").read_text()


@pytest.mark.parametrize("text", ["[" * 100_000, '{"a":' * 100_000], ids=["lists", "objects"])
def test_deeply_nested_json_is_refused_by_name(run, project, tmp_path, text):
    repo, export, options = project
    repo.commit("Start")
    export.write_text(text)
    assert export.name in run("audit", *options, status=None).output
    for name in ("issues.jsonl", "changes.jsonl"):
        (tmp_path / name).write_text(text)
    assert ".jsonl" in run("rank", tmp_path, "-o", tmp_path / "ranked", status=None).output


def test_an_empty_repository(run, project, tmp_path):
    repo, _, options = project
    for command in (["audit"], ["mine", "-o", tmp_path / "corpus"]):
        assert "The repository has no commits" in run(*command, *options).output
    repo.stage({"invoice.py": "def round_total(invoice): ...\n"})
    assert TITLE in run("suggest", *options).stdout


def test_a_full_disk_is_named_and_the_earlier_report_stays(project, tmp_path):
    repo, _, options = project
    repo.commit("Round invoice totals once")
    report = tmp_path / "report.html"
    report.write_text("The earlier report")
    done = subprocess.run(
        [sys.executable, "-B", "-m", "bot", "audit", *options, "-o", report],
        cwd=ROOT,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
    )
    assert done.returncode and "File too large" in done.stderr and "Traceback" not in done.stderr
    assert report.read_text() == "The earlier report"
