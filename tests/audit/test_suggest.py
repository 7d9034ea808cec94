import json
import shutil
import subprocess
import sys
from copy import copy

import pytest

from tests.history.repos import Repo

THEME = {"widgets/theme.py": "DARK_THEME = True  # dark theme for the settings page at night\n"}


@pytest.fixture
def clone(example, tmp_path, monkeypatch):
    clone = copy(example.clone)
    clone.path = shutil.copytree(example.clone.path, tmp_path / "a clone's copy")
    monkeypatch.chdir(clone.path)
    return clone


@pytest.fixture
def suggest(run, clone, example):
    run("suggest", "--issues", example.issues)
    return lambda *arguments: json.loads(run("suggest", "--format", "json", *arguments).stdout)


def test_staged_changes_are_answered_from_the_cache(suggest, clone, run):
    clone.stage(THEME)
    assert suggest()["candidates"][0]["issue"] == 4
    assert "#4 Dark theme for the settings page" in run("suggest", "-m", "Add a dark theme").stdout


def test_a_commit_is_answered_at_its_own_time(suggest, example):
    assert suggest(example.shas["missing"][:8])["candidates"][0]["issue"] == 3


def test_a_branch_is_answered_as_a_whole(suggest, clone):
    clone.branch("topic")
    clone.commit("Add a dark theme for the settings page", THEME)
    clone.commit("Whitespace", {"README.md": "Widgets\n\n"})
    assert suggest("topic")["candidates"][0]["issue"] == suggest("main..")["candidates"][0]["issue"] == 4


def test_a_linked_change_needs_no_suggestion(suggest, example):
    answer = suggest(example.shas["closes"])
    assert (answer["issues"], answer["candidates"]) == ([1], [])


def test_an_audit_fills_the_cache(run, clone, example):
    clone.stage(THEME)
    assert "No issues are cached" in run("suggest", status=1).stderr
    run("audit", "--issues", example.issues)
    assert "#4" in run("suggest").stdout


def test_refresh_reads_from_the_clones_remote(run, clone, github, repo, monkeypatch):
    monkeypatch.setenv("TRACEBRIDGE_GITHUB_API_URL", github.api_url)
    monkeypatch.delenv("TRACEBRIDGE_GITHUB_WEB_URL")
    monkeypatch.setenv("GITHUB_TOKEN", github.token("alice"))
    repo.open_issue("Dark theme for the settings page", "DARK_THEME would do.")
    clone.git("remote", "add", "origin", repo.clone_url)
    assert "Issues cached: 1" in run("suggest", "--refresh").stderr
    github.requests.clear()
    clone.stage(THEME)
    assert "#1 Dark theme" in run("suggest", "-m", "Add a dark theme").stdout
    assert not github.requests


def test_nothing_staged_and_the_first_commit(run, suggest, tmp_path, example):
    assert "Nothing is staged" in run("suggest", status=1).stderr
    new = Repo(tmp_path / "new")
    new.stage(THEME)
    assert suggest("--git", new.path, "--issues", example.issues)["candidates"][0]["issue"] == 4


def test_through_git_the_editor_shows_what_the_commit_never_holds(suggest, run, clone, tmp_path):
    # The installed hook, except that a busy machine cannot make it give up.
    run("suggest", "--install-hook")
    hook = clone.path / ".git/hooks/prepare-commit-msg"
    patient = "-c 'import bot.cli.commands.suggest as s; s.HOOK_SECONDS = 100; import bot.__main__'"
    hook.write_text(hook.read_text().replace("-m bot", patient))
    clone.stage({**THEME, "bot/__init__.py": "raise SystemExit('the repository must not be imported')"})
    clone.git("config", "core.commentChar", ";")
    clone.git("commit", "--edit", "-v", "-m", "Add a dark theme", GIT_EDITOR=f"cp -t {tmp_path}")
    assert "\n; Refs #4\n" in (tmp_path / "COMMIT_EDITMSG").read_text()
    assert clone.git("log", "-1", "--format=%B") == "Add a dark theme"
    clone.git("commit", "--amend", "-m", "Add a dark theme to the settings page")
    assert clone.git("log", "-1", "--format=%B") == "Add a dark theme to the settings page"


@pytest.fixture
def hook(suggest, run, clone, tmp_path, monkeypatch):
    monkeypatch.delenv("GIT_EDITOR", raising=False)
    monkeypatch.setattr("bot.cli.commands.suggest.HOOK_SECONDS", 100)
    clone.stage(THEME)

    def hook(text, *arguments):
        (tmp_path / "message").write_bytes(text)
        run("suggest", "--hook", tmp_path / "message", *arguments)
        return (tmp_path / "message").read_bytes()

    return hook


def test_the_hook_adds_only_comments_and_keeps_every_byte(hook):
    edited = hook(b"Dark theme \xe9\r\n# Please enter\n", "message").split(b"\n")
    assert (edited[0], edited[-2:]) == (b"Dark theme \xe9\r", [b"# Please enter", b""])
    assert b"# Refs #4" in edited and all(line.startswith(b"#") for line in edited[1:-1])


def test_with_scissors_the_comments_go_below_them(hook):
    above = b"Dark theme\n# ------------------------ >8 ------------------------\n"
    edited = hook(above, "message")
    assert edited.startswith(above) and b"Refs #4" in edited


@pytest.mark.parametrize(
    ("text", "source", "cleanup"),
    [
        (b"Dark theme", "merge", "default"),
        (b"Dark theme", "message", "verbatim"),
        (b"Fixes #4", "message", "strip"),
    ],
)
def test_the_hook_stays_out(hook, clone, text, source, cleanup):
    clone.git("config", "commit.cleanup", cleanup)
    assert hook(text, source) == text


def test_the_hook_never_fails_a_commit(hook, run, monkeypatch):
    run("suggest", "--hook", "no such file")
    monkeypatch.setenv("TRACEBRIDGE_GITHUB_API_URL", "not a URL")
    assert hook(b"Dark theme") == b"Dark theme"


def test_the_hook_gives_up_on_a_slow_answer():
    stuck = (
        "import time, bot.cli.commands.suggest as s; s.HOOK_SECONDS = 0.1;"
        "s._with_suggestions = lambda *_: time.sleep(600); import bot.__main__"
    )
    assert (
        subprocess.run([sys.executable, "-c", stuck, "suggest", "--hook", "x"], timeout=120).returncode == 0
    )


def test_another_hook_is_left_alone(run, clone):
    clone.git("config", "core.hooksPath", "hooks")
    (clone.path / "hooks").mkdir()
    (clone.path / "hooks/prepare-commit-msg").write_text("theirs")
    assert "Add this line" in run("suggest", "--install-hook", status=1).stderr
    assert (clone.path / "hooks/prepare-commit-msg").read_text() == "theirs"
