"""Huge and odd input through the App, on both databases."""

import json
from datetime import UTC, datetime

import pytest
from sqlalchemy import event

from bot.webhook import MAX_BODY_BYTES
from tests.app.shop import FIX, FIX_BODY, FIX_FILES, ISSUE, comment_of, configure, open_fix, open_shop
from tests.app.test_webhook import send
from tests.limits.texts import MINIFIED, UNSTORABLE, nested
from tracebridge import pulls
from tracebridge.config import PATH
from tracebridge.github import items
from tracebridge.store import changes, issues


def test_a_delivery_of_the_largest_size(app, github, shop):
    github.hooks.hold()
    commit = shop.push(FIX, FIX_FILES)
    payload = next(one.payload for one in github.hooks.held if one.name == "push")
    payload["commits"][0]["added"] = [f"{'deep/' * 190}{n}.py" for n in range(MAX_BODY_BYTES // 1000)]
    assert send(app, json.dumps(payload).encode().ljust(MAX_BODY_BYTES), "push") == 202
    app.settle()
    assert [run.title for run in shop.checks_on(commit)] == ["Likely issue: #1"]


def test_three_thousand_files_and_a_minified_one(app, github, shop):
    github.observers.clear()  # checking so many entries against GitHub's description is slow
    files = {f"zoo/{n}.py": f"value_{n} = {n}\n" for n in range(3000)}
    pull = open_fix(shop, files={**FIX_FILES, "app.js": MINIFIED, **files}, fork=True)
    app.settle()
    assert "Read 1,000 of the 3,002 changed files" in pull.check.summary
    assert pull.check.title.endswith("#1")


def test_an_issue_with_two_thousand_comments(app, github):
    github.observers.clear()
    repo = open_shop(github)
    for number in range(2000):
        repo.issues[1].comment(f"The coupon is applied twice for order {number} too.")
    app.install(repo)
    pull = open_fix(repo, fork=True)
    app.settle()
    assert len(app.read(issues.load, repo.id, [1])[0].comments) == 2000
    assert pull.check.title == "Likely issue: #1"


def test_deeply_nested_markdown(app, github, shop):
    pull = open_fix(shop, fork=True)
    for text in nested(5000):
        shop.open_issue("Nested", text).comment(text)
        pull.comment(text, by="bob")
        pull.push(text, {"notes.md": text})
    pull.edit(body=f"{FIX_BODY}\n\n{nested(60_000)[1]}")
    app.settle()
    assert pull.check.status == "completed"


def test_commit_messages_share_one_limit(app, shop, monkeypatch):
    monkeypatch.setattr(pulls, "MAX_MESSAGES_CHARACTERS", 100)
    pull = open_fix(shop, message="Fixes #2", fork=True)
    pull.push(f"{'Long ' * 10}, fixes #3", {"more.py": "pass"})
    app.settle()
    assert pull.check.title == "Linked to #2"


@pytest.mark.parametrize(
    "text",
    ["[" * 100_000, "a: &a [*a]", "mode: !!bool maybe", '"\\0\\ud800": 1', "#" * 300_000, 'a: "\\UFFFFFFFF"'],
    ids=["nested", "alias", "tag", "unstorable", "large", "overflow"],
)
def test_a_bad_settings_file_holds_up_nothing(app, github, text):
    repo = open_shop(github, files={PATH: text})
    app.install(repo)
    pull = open_fix(repo, fork=True)
    app.settle()
    assert "has a mistake on line 1" in pull.check.summary


def test_nul_bytes_and_lone_surrogates(app, github):
    def write_everywhere(repo):
        repo.open_issue(UNSTORABLE, UNSTORABLE).comment(UNSTORABLE)
        # Git holds bytes, so it has no surrogates.
        repo.push("nul \0 #2", {f"{len(repo.issues)}.py": "nul \0"})
        return open_fix(repo, f"{FIX_BODY} {UNSTORABLE}", message="nul \0")

    repo = open_shop(github)
    repo.issues[1].edit(title=f"{ISSUE[0]} {UNSTORABLE}")
    write_everywhere(repo)
    app.install(repo)
    configure(app, repo, "learn: true")
    pull = write_everywhere(repo)
    pull.comment(f"/tracebridge link {UNSTORABLE}", by="bob")
    app.settle()
    assert "nul \ufffd half \ufffd pair" in pull.check.summary


def test_null_users_and_bodies_in_a_sync_and_in_events(app, github):
    def write_as_nobody(repo):
        repo.open_issue("Ghost", None, by=None).comment("Me too", by=None)
        repo.push("Tidy", {f"{len(repo.issues)}.txt": "x"}, by=None)
        return open_fix(repo, None, by=None, fork=False)

    repo = open_shop(github)
    write_as_nobody(repo)
    app.install(repo)
    pull = write_as_nobody(repo)
    pull.comment("/tracebridge dismiss", by=None)
    app.settle()
    assert pull.check.title.endswith("#1")


def test_more_references_than_a_statement_has_parameters(app, github):
    repo = open_shop(github)
    with app.database.read() as connection:
        assert issues.existing(connection, repo.id, range(300_000)) == set()
        assert changes.by_id(connection, repo.id, list(map(items.pull_id, range(300_000)))) == {}


@pytest.mark.parametrize("date", ["292277-01-09T04:00:54Z", "0001-01-01T00:00:00+14:00"])
def test_a_commit_dated_beyond_the_calendar(date):
    def parsed(date):
        git = {"message": "Tidy", "committer": {"date": date}}
        return items.parse_commit({"sha": "a" * 40, "commit": git, "parents": []}).committed_at

    assert (parsed(date), parsed("2024-01-01T08:00:00+08:00")) == (None, datetime(2024, 1, 1, tzinfo=UTC))


def test_an_empty_repository_gets_its_first_commit(app, github):
    repo = github.create_repository("acme/new", files={})
    app.held = set()
    app.install(repo)
    commit = repo.push("Start", {"README.md": "New"})
    app.settle()
    assert [run.title for run in repo.checks_on(commit)] == ["No likely issue"]


@pytest.mark.parametrize("database_url", [None], ids=["sqlite"])
def test_a_full_disk_refuses_the_delivery_and_the_catch_up_recovers_it(app, github, shop):
    def fill(connection, _record):
        connection.execute("PRAGMA max_page_count=1")  # no more than it has

    app.database.close()
    event.listen(app.database.engine, "connect", fill)
    pull = open_fix(shop, FIX_BODY + " " * 60_000, fork=True)
    assert [one.status_code for one in github.hooks.log if one.event.name == "pull_request"] == [503]
    app.restart()
    app.catch_up()
    assert comment_of(pull)
