import json
import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml

from bot.action.run import main
from tests.shared import ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
FIX = {"export.py": "def export_csv(path):\n    return open(path, encoding='utf-8-sig')\n"}
TITLE = "Write a BOM in export_csv so that Excel reads Chinese"


@pytest.fixture
def tracker(repo):
    repo.open_issue("Dark theme for the settings page", "The white page is hard on the eyes.", by="carol")
    repo.open_issue("export_csv garbles Chinese in Excel @all", "export_csv writes no BOM.", by="bob")
    repo.open_issue("Password reset mail is never sent", "The SMTP connection stays closed.", by="carol")
    return repo


@pytest.fixture
def runner(github, tracker, tmp_path, monkeypatch):
    """Sets what a runner sets, and returns the summary's path."""

    def runner(pull=None, read_only=False):
        (tmp_path / "event.json").write_text(
            json.dumps({"pull_request": {"number": pull.number}} if pull else {})
        )
        for name in ("summary", "output"):
            (tmp_path / name).write_text("")
        variables = {
            "GITHUB_API_URL": github.api_url,
            "GITHUB_SERVER_URL": github.web_url,
            "GITHUB_GRAPHQL_URL": github.graphql_url,
            "GITHUB_REPOSITORY": tracker.full_name,
            "GITHUB_TOKEN": github.actions_token(tracker, read_only),
            "GITHUB_EVENT_PATH": tmp_path / "event.json",
            "GITHUB_STEP_SUMMARY": tmp_path / "summary",
            "GITHUB_OUTPUT": tmp_path / "output",
            "RUNNER_TEMP": tmp_path,
            "TRACEBRIDGE_SECONDS_BETWEEN_WRITES": 0,
            "TRACEBRIDGE_RETRY_SECONDS": 0.01,
        }
        for name, value in variables.items():
            monkeypatch.setenv(name, str(value))
        return tmp_path / "summary"

    return runner


@pytest.fixture
def act(runner):
    def act(pull=None, status=0, **options):
        summary = runner(pull, **options)
        assert main() == status
        return summary.read_text().replace("&#8203;", "")

    return act


def test_the_step_of_action_yml_comments_and_runs_nothing_of_the_pull_request(
    runner, tracker, github, tmp_path
):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    pull = tracker.open_pull(TITLE, files=FIX | {"bot/__init__.py": trap}, by="bob", branch="$(id)/`id`")
    summary = runner(pull)
    (tmp_path / "workspace/bot").mkdir(parents=True)
    (tmp_path / "workspace/bot/__init__.py").write_text(trap)
    (tmp_path / "tracebridge/tools").mkdir(parents=True)
    (tmp_path / "tracebridge/tools/venv").symlink_to(sys.prefix)
    step = next(step for step in ACTION["runs"]["steps"] if step.get("id") == "answer")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "workspace")}
    subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], cwd=ROOT, env=environment, check=True)
    [comment] = pull.bot_comments
    assert "`#2`" in comment.body and "/tracebridge" not in comment.body
    assert "garbles Chinese" in summary.read_text()
    assert "suggested=#2\n" in (tmp_path / "output").read_text()
    assert (github.backlinks, github.pings, (tmp_path / "ran").exists()) == ([], [], False)
    assert any((tmp_path / "tracebridge/index").rglob("tracker.sqlite"))


def test_no_script_holds_an_expression_or_runs_in_the_workspace():
    scripts = [step for step in ACTION["runs"]["steps"] if "run" in step]
    assert {step["working-directory"] for step in scripts} == {"${{ github.action_path }}"}
    assert not any("${{" in step["run"] for step in scripts)


def test_one_comment_is_kept_and_goes_once_an_issue_is_linked(act, tracker, github):
    github.clock.set(github.clock.now())
    pull = tracker.open_pull(TITLE, files=FIX, by="bob")
    pull.comment("<!-- tracebridge --> pasted by a person", by="carol")
    github.faults.add("POST .*/comments", 502, after=True)
    act(pull)
    github.requests.clear()
    act(pull)
    assert (len(pull.bot_comments), github.writes) == (1, [])
    pull.edit(body="Fixes #2")
    assert "Linked to #2" in act(pull)
    assert (len(pull.bot_comments), len(pull.comments)) == (0, 1)


def test_with_a_forks_token_it_writes_the_summary_and_passes(act, tracker):
    pull = tracker.open_pull(TITLE, files=FIX, by="bob", fork=True)
    assert "Likely issue: #2" in act(pull, read_only=True)
    assert not pull.bot_comments


def test_a_scheduled_run_builds_the_index_that_pull_requests_use(act, tracker, github):
    for number in range(12):
        tracker.issues[1].comment(f"Comment {number}")
        github.clock.advance(minutes=1)
    github.limits.page_size = 3
    assert act() == ""
    github.requests.clear()
    tracker.issues[2].delete()
    assert "garbles" not in act(tracker.open_pull(TITLE, files=FIX, by="bob"))
    assert sum(request.path.endswith("/issues/comments") for request in github.requests) == 1


def test_a_rate_limit_passes_and_the_next_run_goes_on(act, tracker, github):
    pull = tracker.open_pull(TITLE, files=FIX, by="bob")
    github.faults.add("GET .*/issues/comments", "rate-limit", seconds=3600)
    assert "no answer yet" in act(pull)
    assert "Likely issue: #2" in act(pull)


def test_the_default_branchs_settings_hold_and_outlast_a_mistake(act, tracker, github):
    tracker.push("Configure", {".github/tracebridge.yml": "mode: check\nrequire_link: true\n"})
    pull = tracker.open_pull(TITLE, files=FIX | {".github/tracebridge.yml": "{}"}, by="bob")
    assert "Link an issue" in act(pull, status=1) and not pull.bot_comments
    tracker.push("Break", {".github/tracebridge.yml": "mode: loud\n"})
    assert "has a mistake on line 1" in act(pull, status=1)
    github.faults.add("GET .*", "rate-limit", seconds=3600)
    assert "no answer yet" in act(pull, status=1)
    pull.label("no-issue")
    assert "No issue needed" in act(pull)


def test_issues_of_another_repository_are_searched_only_if_it_is_public(act, tracker, github):
    github.create_repository("acme/secret", private=True).open_issue("Rotate the signing_key monthly", "")
    github.create_repository("acme/plans").open_issue("Rotate the signing_key weekly", "")
    tracker.push("Configure", {".github/tracebridge.yml": "issue_repositories: [acme/secret, acme/plans]"})
    summary = act(tracker.open_pull("Rotate the signing_key", files={"keys.py": "signing_key = rotate()"}))
    assert "weekly" in summary and "monthly" not in summary and "were not searched" in summary


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint_accepts_the_documented_workflow_and_the_actions_steps(tmp_path):
    workflow = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/action.md").read_text(), re.DOTALL)[1]
    # actionlint reads only an action's metadata, so its steps are checked as a job's.
    steps = {
        "on": "pull_request",
        "jobs": {"steps": {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}},
    }
    for folder in (".git", ".github/workflows"):
        (tmp_path / folder).mkdir(parents=True)
    shutil.copy(ROOT / "action.yml", tmp_path)
    (tmp_path / ".github/workflows/documented.yml").write_text(
        workflow.replace("OWNER/tracebridge@REF", "./")
    )
    (tmp_path / ".github/workflows/steps.yml").write_text(yaml.safe_dump(steps))
    linted = subprocess.run(["actionlint"], cwd=tmp_path, capture_output=True, text=True)
    assert linted.returncode == 0, linted.stdout + linted.stderr
