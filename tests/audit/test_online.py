import json
import shutil
from datetime import timedelta

import pytest

from tests.history.repos import at
from tracebridge.history import cache


@pytest.fixture
def project(github, monkeypatch):
    """A repository with each way of merging, listed two to a page."""
    monkeypatch.setenv("TRACEBRIDGE_GITHUB_API_URL", github.api_url)
    monkeypatch.delenv("TRACEBRIDGE_GITHUB_WEB_URL")
    monkeypatch.setenv("TRACEBRIDGE_RETRY_SECONDS", "0.01")
    monkeypatch.setenv("GITHUB_TOKEN", github.token("alice"))
    github.clock.set(at(0))
    github.limits.page_size = 2
    repo = github.create_repository(
        "acme/widgets", private=True, files={"README.md": "Widgets"}, admin="alice"
    )
    for title in (
        "Totals are rounded twice",
        "Mail is never sent",
        "Slow start",
        "export_csv garbles text in Excel",
        "Fax",
    ):
        github.clock.advance(hours=1)
        repo.open_issue(title, "").comment("Same here")
    repo.issues[5].close()
    github.clock.advance(hours=1)
    repo.issues[5].reopen()
    for method, body in (("merge", "Fixes #1"), ("squash", ""), ("rebase", "Closes #3")):
        github.clock.advance(hours=1)
        pull = repo.open_pull(f"By {method}", body, files={f"{method}.py": "one"}, message=f"Begin {method}")
        pull.push(f"Finish {method}", {f"{method}.py": "two"})
        if method == "squash":
            pull.link(repo.issues[2])
        github.clock.advance(minutes=1)
        pull.merge(method=method)
    github.clock.advance(hours=1)
    repo.push("Write a BOM in export_csv for Excel, see #404", {"export.py": "def export_csv(): ..."})
    repo.issues[4].close()
    github.clock.advance(hours=1)
    return repo


@pytest.fixture
def audit(run, project):
    return lambda *arguments: json.loads(run("audit", "acme/widgets", "--format", "json", *arguments).stdout)


@pytest.fixture
def forget(monkeypatch, tmp_path):
    def forget():
        shutil.rmtree(tmp_path / "fresh", ignore_errors=True)
        monkeypatch.setenv("TRACEBRIDGE_DATA_DIR", str(tmp_path / "fresh"))

    return forget


def pulls(report):
    return {unit["pull"]: (unit["issues"], len(unit["commits"])) for unit in report["units"] if unit["pull"]}


def test_each_way_of_merging_is_one_unit_and_diffs_come_from_git(audit, github):
    report = audit()
    assert pulls(report) == {6: ([1], 3), 7: ([2], 1), 8: ([3], 2)}
    last = report["units"][0]
    assert report["broken_references"] == [{"change": last["id"], "number": 404}]
    assert (last["status"], last["paths"], last["candidates"][0]["issue"]) == ("unlinked", ["export.py"], 4)
    assert [found["issue"] for found in report["closed_without_change"]] == [4]
    assert not [
        request for request in github.requests if "commits" in request.path or "files" in request.path
    ]
    assert not github.writes


def test_interrupted_and_rate_limited_it_ends_with_the_same_report(audit, run, github, forget, monkeypatch):
    undisturbed = audit()
    needed = len(github.requests)
    forget()
    github.requests.clear()
    save, saves = cache.Shelf.save, iter(range(1000))

    def interrupted(shelf, *arguments):
        if next(saves) % 5 == 4:
            raise KeyboardInterrupt
        save(shelf, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(cache.Shelf, "save", interrupted)
        github.faults.add("GET .*/issues$", "rate-limit", skip=1, seconds=3600)
        github.faults.add("GET .*/comments", "secondary", seconds=0)
        github.faults.add("GET .*/pulls", 502, times=2)
        github.faults.add("GET .*/events", "rate-limit", skip=1, seconds=3600)
        stops = [run("audit", "acme/widgets", status=1).stderr for _ in range(6)]
    assert any("rate limit is used up until" in stop and "--wait" in stop for stop in stops)
    assert any("Aborted" in stop for stop in stops)
    github.requests.clear()
    assert audit() == undisturbed
    assert len(github.requests) < needed


def test_a_later_run_reads_only_what_changed_and_agrees_with_a_fresh_one(audit, github, project, forget):
    audit()
    first = len(github.requests)
    github.requests.clear()
    project.issues[5].edit(title="Support fax")
    project.pulls[7].unlink(project.issues[2])
    project.pulls[6].edit(body="Fixes #1, and see #5")
    project.push("Another", {"another.py": "x"})
    project.tag("v2")
    later = audit()
    assert len(github.requests) < first
    assert pulls(later) == {6: ([1, 5], 3), 7: ([], 1), 8: ([3], 2)}
    assert [unit["title"] for unit in audit("v2~1..v2")["units"]] == ["Another"]
    forget()
    assert audit() == later


def test_a_fast_forward_keeps_its_commits_together(audit, project):
    pull = project.open_pull("Fax", "Closes #5", files={"fax.py": "one"})
    pull.push("Finish", {"fax.py": "two"})
    pull.merge(method="rebase")
    assert project.branches["main"].sha == pull.head.sha
    assert pulls(audit())[pull.number] == ([5], 2)


def test_a_reference_under_a_former_name_counts(run, project, github):
    github.create_repository("acme/plans", admin="alice")
    project.push("Send a fax, fixes acme/widgets#5, see acme/plans#2 and acme/gone#1", {"fax.py": "x"})
    project.rename("gadgets")
    assert json.loads(run("audit", "acme/gadgets", "--format", "json").stdout)["units"][0]["issues"] == [5]


def test_a_deleted_issue_is_gone_a_day_later(audit, github, project):
    audit()
    project.issues[1].delete()
    github.clock.set(github.clock.now() + timedelta(days=2))
    assert {"change": "pull-6", "number": 1} in audit()["broken_references"]


def test_without_graphql_the_report_says_what_it_lacks(audit, github):
    github.faults.add("POST .*graphql", 403, times=None)
    report = audit()
    assert pulls(report)[7] == ([], 1) and "sidebar" in report["scope"]["gaps"][0]


def test_the_token_is_kept_nowhere(audit, github, forget, tmp_path, monkeypatch):
    forget()
    monkeypatch.setenv("GITHUB_TOKEN", token := github.token("alice"))
    audit()
    assert not any(
        token.encode() in path.read_bytes() for path in (tmp_path / "fresh").rglob("*") if path.is_file()
    )


def test_an_empty_repository(run, github, project):
    github.create_repository("acme/empty", files={}, admin="alice")
    assert "has no commits" in run("audit", "acme/empty").stdout


def test_what_is_missing_is_named(run, project, monkeypatch):
    assert "no repository acme/nothing" in run("audit", "acme/nothing", status=1).stderr
    monkeypatch.delenv("GITHUB_TOKEN")
    assert "Set GITHUB_TOKEN" in run("audit", "acme/widgets", status=1).stderr


def test_mine_reads_from_github_too(run, project, tmp_path):
    assert (
        "5 issues and 5 changes (3 linked)" in run("mine", "acme/widgets", "-o", tmp_path / "corpus").stdout
    )
