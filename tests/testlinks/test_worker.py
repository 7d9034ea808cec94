import pytest

from tests.testlinks.trees import PYTHON, sources
from tracebridge.store import artifacts
from tracebridge.testlinks.sources import MAX_FILE_BYTES
from tracebridge.testlinks.testmap import ARTIFACT
from workers import catalog, testmap

FILES = {path: data.decode() for path, data in sources(PYTHON).items()}
CHANGE = {
    "shop/tax.py": "def vat(net):\n    return 0\n",
    "shop/mailer.py": "def send_receipt(to):\n    post(to)\n",
}


@pytest.fixture
def install(app, github):
    def install(files):
        app.held = set()
        repo = github.create_repository("acme/shop", private=True, files=files)
        app.install(repo)
        return repo

    return install


def stored(app, repo):
    return app.read(artifacts.get, repo.id, ARTIFACT)


def push(app, repo, files):
    repo.push("Work", files)
    app.settle()
    app.wait(60)
    app.settle()


def test_a_check_run_lists_tests_and_untested_code_and_nothing_is_commented(app, install):
    pull = install(FILES).open_pull("Round differently", "", files=CHANGE)
    app.settle()
    shown = f"{pull.check.summary}\n{pull.check.text}"
    assert "tests/test_tax.py" in shown
    assert "shop/mailer.py" in shown
    assert "test_cart" not in shown
    assert pull.bot_comments == []


def test_a_push_updates_the_map_and_no_source_stays(app, install):
    repo = install(FILES)
    push(app, repo, {"tests/test_mailer.py": "def test_send(): pass\n", "large.py": "#\n" * MAX_FILE_BYTES})
    assert stored(app, repo)["revision"] == repo.branches["main"].sha
    assert ["tests/test_mailer.py", "test_mailer"] in stored(app, repo)["tests"]
    assert "large.py" not in stored(app, repo)["files"]
    assert list((app.settings.data_dir / "scratch").iterdir()) == []


def test_a_sync_builds_the_map_again_only_after_a_missed_push_or_an_upgrade(app, install, monkeypatch):
    repo = install(FILES)

    def is_rebuilt():
        before = app.read(artifacts.updated_at, repo.id, ARTIFACT)
        app.services.dispatcher.request(catalog.sync(app.repository(repo)))
        app.settle()
        return app.read(artifacts.updated_at, repo.id, ARTIFACT) != before

    assert not is_rebuilt()
    monkeypatch.setattr(testmap, "code_version", lambda: "newer")
    assert is_rebuilt()
    app.github.hooks.target = None
    repo.push("Work", CHANGE)
    assert is_rebuilt()
    assert not is_rebuilt()


def test_a_pull_request_is_answered_before_the_map_exists(app, github):
    repo = github.create_repository("acme/shop", files=FILES)
    app.install(repo)
    pull = repo.open_pull("Round differently", "", files=CHANGE)
    app.settle()
    assert (pull.check.status, stored(app, repo)) == ("completed", None)


@pytest.mark.parametrize("files", [{}, {"README.md": "Nothing yet"}], ids=["empty", "no tests"])
def test_no_tests_make_no_map(app, install, files):
    assert stored(app, install(files)) is None


def test_a_repository_that_outgrows_the_limit_loses_its_map_without_a_failure(app, install, monkeypatch):
    repo = install(FILES)
    assert stored(app, repo)
    monkeypatch.setattr(testmap, "MAX_APP_SOURCE_BYTES", 100)
    push(app, repo, CHANGE)
    assert stored(app, repo) is None


def test_a_failed_fetch_keeps_the_old_map_and_is_tried_again(app, github, install):
    repo = install(FILES)
    old = stored(app, repo)
    github.faults.add("GIT ", 502, times=1)
    repo.push("Work", CHANGE)
    app.settle()
    app.wait(60)
    assert stored(app, repo) == old
    app.wait(600)
    assert stored(app, repo)["revision"] == repo.branches["main"].sha
