"""What GitHub keeps refusing, or what bulk work spends, must not leave a pull request without its check."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import pytest

from tests.app.shop import comment_of, open_fix, open_shop
from tests.app.test_webhook import send
from tracebridge.store import decisions, issues, publications, repositories, tasks
from workers import catalog

HOUR = 3600


def keep_trying(app, times=8):
    app.run()
    for _ in range(times):
        app.wait(HOUR)


@pytest.mark.parametrize(
    ("failing", "status"), [("POST .*/graphql", 502), ("GET .*/issues/events", 500), ("GET .*/pulls$", 422)]
)
def test_a_sync_does_without_history_that_github_cannot_give(app, github, failing, status):
    repo = open_shop(github)
    github.faults.add(failing, status, times=None)
    github.install(repo)
    keep_trying(app)
    assert app.repository(repo).synced_at


def test_an_outage_skips_no_part_of_a_sync(app, github):
    repo = open_shop(github)
    github.faults.add("GET .*/issues/events", lambda: github.faults.add(".", 503, times=None))
    github.install(repo)
    keep_trying(app)
    assert app.repository(repo).sync["stage"] == "pulls"


def test_a_failed_full_listing_is_not_put_off_for_a_week(app, github, shop):
    with github.hooks.dropped(logged=False):
        shop.issues[2].delete()
    github.faults.add("GET .*/issues$", 502)
    app.services.dispatcher.request(catalog.sync(app.repository(shop)))
    app.wait(8 * 24 * HOUR)
    app.wait(11)
    assert 2 not in app.read(issues.numbers, shop.id)


@pytest.mark.parametrize("failing", ["POST .*/graphql", "GET .*/pulls/.*/commits"])
def test_a_part_that_keeps_failing_is_done_without(app, github, shop, failing):
    github.faults.add(failing, 502, times=None)
    pull = open_fix(shop, fork=True)
    keep_trying(app)
    assert pull.check.title == "Likely issue: #1"


def test_a_sidebar_that_could_not_be_read_rejects_nothing(app, github, shop):
    pull = open_fix(shop, fork=True)
    pull.link(shop.issues[2])
    app.settle()
    github.faults.add("POST .*/graphql", 502, times=None)
    pull.push("More", {"shop/more.py": "pass"})
    keep_trying(app)
    assert (pull.check.title, comment_of(pull)) == ("Linked to #2", None)
    assert app.read(decisions.load, shop.id) == []


def test_commits_that_could_not_be_read_reject_nothing(app, github, shop):
    pull = open_fix(shop, message="See #2", fork=True)
    app.settle()
    github.faults.add("GET .*/pulls/.*/commits", 422, times=None)
    pull.push("More", {"shop/more.py": "pass"})
    app.settle()
    assert "Read 0 of the 2 commits" in pull.check.summary
    assert app.read(decisions.load, shop.id) == []


def test_an_answer_that_lags_behind_its_event_is_asked_for_again(app, github, shop):
    pull = open_fix(shop, fork=True)
    app.settle()
    payload = next(one.event.payload for one in github.hooks.log if one.event.name == "pull_request")
    later = datetime.fromisoformat(payload["pull_request"]["updated_at"]) + timedelta(seconds=30)
    payload["pull_request"]["updated_at"] = later.isoformat()
    send(app, json.dumps(payload | {"action": "synchronize"}).encode(), "pull_request")
    app.run()
    github.clock.set(later)
    with github.hooks.dropped(logged=False):
        pull.push("More", {"shop/more.py": "pass"})
    app.wait(11)
    assert pull.check


def test_a_pull_request_that_github_hid_is_let_go(app, github, shop):
    pull = open_fix(shop, fork=True)
    app.settle()
    github.faults.add(f"GET .*/pulls/{pull.number}$", 404, times=None)
    shop.issues[1].edit(title="Coupon")
    keep_trying(app)
    github.requests.clear()
    shop.open_issue("Another")
    app.settle()
    assert not github.requests


def test_a_run_of_new_issues_leaves_quota_for_live_events(app, github, shop):
    pulls = [shop.open_pull(f"Work {n}", files={f"{n}.txt": "x"}, fork=True) for n in range(3)]
    app.settle()
    github.limit_rate(requests=60, seconds=600)
    for number in range(10):
        shop.open_issue(f"Issue {number}")
        app.settle()
    pulls[0].edit(body="Fixes #1")
    app.settle()
    assert pulls[0].check.title == "Linked to #1"


def test_an_event_during_a_run_outlasts_its_postponement(app, shop):
    bulk, live = (catalog.pull(app.repository(shop), 9, queue) for queue in ("bulk", "live"))
    with app.database.write() as connection:
        tasks.request(connection, bulk, app.now())
        running = tasks.claim(connection, bulk.key, "run", app.now(), app.services.lease_end())
        for task in (live, bulk):
            tasks.request(connection, task, app.now())
        tasks.postpone(connection, running, app.now(), HOUR)
        assert tasks.due(connection, app.now(), "live", 10) == [live.key]


def test_a_rate_limit_that_names_no_time_is_backed_off_from(app, github, shop):
    fault = github.faults.add("GET .*/pulls/", "secondary-429", times=None)
    pull = open_fix(shop, fork=True)
    app.run()
    for _ in range(15):
        app.wait(61)
    assert 3 <= fault.fired <= 5
    github.faults.clear()
    app.wait(HOUR)
    assert pull.check


def test_a_failure_while_resuming_loses_no_sync(app, github):
    repo = open_shop(github)
    installation = app.install(repo)
    installation.suspend()
    missed = repo.open_issue("While suspended")
    app.run()
    github.faults.add("GET /installation/repositories", 502)
    installation.unsuspend()
    app.run()
    app.wait(11)
    assert missed.number in app.read(issues.numbers, repo.id)


def test_a_removal_and_a_publication_do_not_deadlock(app, shop):
    def remove():
        with app.database.write() as connection:
            repositories.remove(connection, shop.id, app.now())

    task = catalog.pull(app.repository(shop), 9)
    with app.database.write() as connection:
        tasks.request(connection, task, app.now())
        running = tasks.claim(connection, task.key, "run", app.now(), app.services.lease_end())
    with ThreadPoolExecutor(1) as other, app.database.write() as connection:
        tasks.renew(connection, running, app.services.lease_end())
        removal = other.submit(remove)
        time.sleep(0.2)  # for it to take what locks it can
        publications.save(connection, shop.id, publications.COMMENT, "pull-9", None)
    removal.result()
    assert app.repository(shop) is None


def test_echoes_of_our_own_checks_are_not_asked_for_again(app, github, shop):
    open_fix(shop, fork=True)
    with github.hooks.dropped():
        app.settle()
    assert any(one.event.name == "check_run" for one in github.hooks.log)
    app.catch_up()
    assert "check_run" not in [one.event.name for one in github.hooks.log if one.redelivery]
