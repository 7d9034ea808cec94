import io
import tarfile
from contextlib import closing

import pytest
from sqlalchemy import select

from bot.server.startup import sole_server
from tests.ops import story
from tests.ops.running import settle, variables, wait_for
from tracebridge.credentials import Credentials, load_credentials, save_credentials
from tracebridge.settings import Settings
from tracebridge.store import upkeep
from tracebridge.store.database import Database
from tracebridge.store.tables import issues, metadata, repositories


def contents(settings):
    """Every row, but for those of the two tables that a restore changes on purpose."""
    kept = (table for table in metadata.sorted_tables if table.name not in ("publications", "artifacts"))
    with closing(Database(settings)) as database, database.read() as connection:
        return {table.name: sorted(map(repr, connection.execute(select(table)))) for table in kept}


@pytest.fixture
def filled(app, github):
    repo = github.create_repository("acme/widgets")
    story.open_issues(repo)
    repo.open_issue("上传失败 🙂", "")
    app.install(repo)
    story.open_fix(repo).comment("/tracebridge dismiss", by="bob")
    app.settle()
    # Stored, and not handled yet.
    repo.open_issue("Late", "")
    return app


@pytest.fixture
def backup(cli, tmp_path):
    """The backup of a new instance that is set up."""
    with closing(Database(Settings())) as database:
        database.migrate()
    save_credentials(Settings(), Credentials(1, "key"))
    assert cli("backup", tmp_path / "backup.tar.gz").exit_code == 0
    return tmp_path / "backup.tar.gz"


def test_a_backup_taken_while_running_restores_into_a_working_instance(start, cli, github, tmp_path):
    app = github.app
    save_credentials(Settings(), Credentials(app.id, app.private_key, app.webhook_secret))
    pointed = variables(github_api_url=github.api_url, seconds_between_writes=0)
    first = start("serve", "--port=0", environment=pointed)
    first.wait_for_workers()
    github.hooks.target = f"{first.url}/webhook"
    repo = github.create_repository("acme/widgets")
    story.open_issues(repo)
    github.install(repo)
    before, dismissed = story.open_fix(repo), story.open_fix(repo)
    wait_for(lambda: dismissed.bot_comments)
    dismissed.comment("/tracebridge dismiss", by="bob")
    settle(github, Settings())

    during = story.open_fix(repo)
    assert cli("backup", tmp_path / "backup.tar.gz").exit_code == 0
    after = story.open_fix(repo)
    settle(github, Settings())
    first.kill()
    with github.hooks.dropped(logged=False):
        while_down = story.open_fix(repo)

    assert cli("restore", tmp_path / "backup.tar.gz", data_dir=tmp_path / "new").exit_code == 0
    second = start("serve", "--port=0", environment=pointed, data_dir=tmp_path / "new", lease_seconds=5)
    second.wait_for_workers()
    github.hooks.target = f"{second.url}/webhook"
    fresh = story.open_fix(repo)
    for pull in (before, dismissed):
        pull.edit(title=f"{pull.title} again")
    wait_for(lambda: fresh.bot_comments and while_down.bot_comments)
    settle(github, Settings(data_dir=tmp_path / "new"))
    answered = (before, during, after, while_down, fresh)
    assert [(len(pull.bot_comments), len(pull.check_runs)) for pull in answered] == [(1, 1)] * 5
    assert dismissed.bot_comments == []
    assert "ERROR" not in second.output


def test_every_row_moves_to_the_other_kind_of_database(filled, cli, database_url, request, tmp_path):
    other = None if database_url else request.getfixturevalue("postgres_url")
    saved = cli("backup", "-", database_url=database_url)
    assert "database only" in saved.stderr
    result = cli("restore", "-", input=saved.stdout_bytes, data_dir=tmp_path, database_url=other)
    assert result.exit_code == 0, result.output
    restored = contents(Settings(data_dir=tmp_path, database_url=other))
    assert restored == contents(filled.settings)
    assert all(restored[name] for name in ("issues", "decisions", "tasks"))


def test_a_snapshot_sees_one_moment_and_holds_up_no_writer(filled):
    with upkeep.snapshot(filled.database) as frozen:
        assert frozen.execute(select(repositories)).all()
        with filled.database.write() as connection:
            connection.execute(repositories.delete())
        assert frozen.execute(select(issues)).all()


def test_the_backup_and_the_restored_credentials_are_private(backup, cli, tmp_path):
    assert backup.stat().st_mode & 0o777 == 0o600
    cli("restore", backup, data_dir=tmp_path / "new")
    assert load_credentials(Settings(data_dir=tmp_path / "new")) == Credentials(1, "key")
    assert {path.stat().st_mode & 0o077 for path in (tmp_path / "new").iterdir()} == {0}


def test_a_failed_backup_leaves_the_last_one(backup, cli, tmp_path):
    last = backup.read_bytes()
    assert cli("backup", backup, data_dir=tmp_path / "empty").exit_code == 1
    assert backup.read_bytes() == last


def test_data_is_overwritten_only_on_request_and_never_under_a_running_server(
    backup, cli, filled, database_url
):
    before = contents(filled.settings)
    assert "--replace" in cli("restore", backup, database_url=database_url).output
    with sole_server(Settings()):
        assert "already running" in cli("restore", backup, "--replace", database_url=database_url).output
    assert contents(filled.settings) == before
    assert cli("restore", backup, "--replace", database_url=database_url).exit_code == 0
    assert contents(filled.settings)["issues"] == []


def test_another_apps_credentials_are_overwritten_only_on_request(backup, cli):
    save_credentials(Settings(), Credentials(2, "another key"))
    assert "--replace" in cli("restore", backup).output
    assert load_credentials(Settings()).app_id == 2


def archive_of(name, content):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        member = tarfile.TarInfo(name)
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def test_a_damaged_backup_is_refused_and_changes_nothing(backup, cli, tmp_path):
    whole = backup.read_bytes()
    wrong_checksum = whole[:-8] + bytes(4) + whole[-4:]
    foreign = [
        archive_of("../outside", b"x"),
        *(archive_of("tracebridge.db", each) for each in (b"", b"x" * 999)),
    ]
    for damaged in (b"", b"text", whole[:-200], wrong_checksum, *foreign):
        result = cli("restore", "-", "--replace", input=damaged, data_dir=tmp_path / "new")
        assert result.exit_code == 1
        assert "did not write it" in result.output
        assert [path.name for path in (tmp_path / "new").rglob("*") if path.is_file()] == ["serve.lock"]
