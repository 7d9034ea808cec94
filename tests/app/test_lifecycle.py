from sqlalchemy import func, select

from tests.app.shop import ISSUE, comment_of, open_fix, open_shop
from tracebridge import scratch
from tracebridge.store import decisions, tables
from tracebridge.store.translations import StoredTranslations
from workers.dispatch import QUEUES
from workers.sweep import sweep

DAY = 24 * 3600


def filled_tables(app):
    with app.database.read() as connection:
        return {
            name
            for name, table in tables.metadata.tables.items()
            if name != "tasks" and connection.scalar(select(func.count()).select_from(table))
        }


def dismissed_fix(app, repo):
    pull = open_fix(repo)
    pull.comment("/tracebridge dismiss 1", by="bob")
    app.settle()
    return pull


def test_uninstalling_deletes_all_text_at_once_and_decisions_return(app, github):
    repo = open_shop(github)
    installation = app.install(repo)
    pull = dismissed_fix(app, repo)
    StoredTranslations(app.database, repo.id).put({"key": "A translated coupon"})
    installation.uninstall()
    app.settle()
    assert filled_tables(app) == {"decisions"}
    assert all(task.repository_id is None for task in app.tasks())
    for file in app.settings.data_dir.glob("tracebridge.db*"):
        assert b"oupon" not in file.read_bytes()
    app.install(repo)
    app.wait(31 * DAY)
    app.catch_up()
    pull.edit(title=pull.title + "!")
    app.settle()
    assert comment_of(pull) is None
    assert "#1" not in pull.check.title


def test_what_a_killed_job_left_on_disk_is_deleted_and_a_running_ones_is_not(app):
    abandoned = app.settings.folder(scratch.FOLDER, "abandoned")
    with scratch.scratch_folder(app.settings) as in_use:
        for folder in (abandoned, in_use):
            (folder / "source.py").touch()
        sweep(app.services, QUEUES, thorough=True)
        assert (abandoned.exists(), in_use.exists()) == (False, True)


def test_decisions_expire_after_thirty_days(app, github):
    repo, other = open_shop(github), github.create_repository("acme/other")
    installation = app.install(repo, other)
    dismissed_fix(app, repo)
    installation.remove(repo)
    app.settle()
    assert app.repository(repo) is None
    for days, left in ((29, 1), (2, 0)):
        app.wait(days * DAY)
        app.catch_up()
        assert len(app.read(decisions.load, repo.id)) == left


def test_a_late_event_does_not_bring_a_removed_repository_back(app, github):
    repo, other = open_shop(github), github.create_repository("acme/other")
    installation = app.install(repo, other)
    github.hooks.hold()
    repo.issues[1].edit(title="Late")
    installation.remove(repo)
    *late, removal = github.hooks.held
    github.hooks.held[:] = [removal]
    github.hooks.release()
    app.settle()
    github.hooks.hold()
    github.hooks.held[:] = late
    github.hooks.release()
    app.settle()
    assert app.repository(repo) is None


def test_reinstalling_finds_the_comment_and_the_check_again(app, github):
    repo = open_shop(github)
    installation = app.install(repo)
    pull = open_fix(repo)
    app.settle()
    installation.uninstall()
    app.settle()
    app.install(repo)
    pull.edit(title=pull.title + "!")
    app.settle()
    assert len(pull.bot_comments) == len(pull.check_runs) == 1


def test_a_renamed_repository_whose_name_is_taken_again(app, github, shop):
    shop.rename("store")
    impostor = github.create_repository("acme/shop")
    pull = open_fix(shop, "Fixes acme/store#2")
    app.settle()
    assert app.repository(shop).full_name == "acme/store"
    assert (pull.check.title, impostor.check_runs) == ("Linked to #2", [])


def test_a_late_rename_event_loses_nothing(app, github, shop):
    added_at = app.repository(shop).added_at
    shop.rename("store")
    shop.rename("market")
    github.create_repository("acme/store")
    app.settle()
    assert (app.repository(shop).full_name, app.repository(shop).added_at) == ("acme/market", added_at)


def test_a_transfer_follows_the_new_installation_or_removes_the_text(app, github, shop):
    elsewhere = app.install(github.create_repository("globex/seed"))
    shop.transfer("globex")
    github.install(shop)
    pull = open_fix(shop)
    app.settle()
    assert app.repository(shop).installation_id == elsewhere.id
    assert ISSUE[0] in comment_of(pull)
    shop.transfer("nobody")
    app.catch_up()
    assert app.repository(shop) is None


def test_archiving_privacy_and_deletion(app, github, shop):
    pull = open_fix(shop)
    shop.archive()
    shop.make_private()
    app.settle()
    assert (app.repository(shop).archived, app.repository(shop).private) == (True, True)
    assert pull.check is None
    shop.delete()
    app.settle()
    assert app.repository(shop) is None


def test_a_suspension_is_not_pressed_on_and_nothing_is_lost(app, github):
    repo = open_shop(github)
    installation = app.install(repo)
    before = open_fix(repo, fork=True)
    installation.suspend()
    during = open_fix(repo, fork=True, files={"shop/checkout.py": "apply_coupon(discount)"})
    app.run()
    github.requests.clear()
    app.wait(DAY)
    assert not github.requests
    installation.unsuspend()
    app.settle()
    assert before.check and during.check
