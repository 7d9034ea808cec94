import threading
from datetime import timedelta

import pytest
from sqlalchemy import select

from tests.app.shop import comment_of, open_fix, open_shop
from tracebridge.store import tables, tasks
from workers import catalog
from workers.job import Services
from workers.runner import MAX_ATTEMPTS, describe_failure, run_task


def answered_once(pull):
    return len(pull.bot_comments) == len(pull.check_runs) == 1


@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize("write", ["comments", "check-runs"])
@pytest.mark.parametrize("fault", [502, "disconnect"])
def test_a_failed_write_is_made_once(app, github, shop, write, fault, after):
    github.faults.add(f"POST .*/{write}", fault, after=after)
    pull = open_fix(shop, fork=True)
    app.run()
    app.wait(11)
    app.settle()
    assert answered_once(pull)


def test_a_comment_that_we_never_heard_of_is_removed_once_linked(app, github, shop):
    github.faults.add("POST .*/comments", 502, after=True)
    pull = open_fix(shop)
    app.run()
    pull.edit(body="Fixes #1")
    app.wait(11)
    assert comment_of(pull) is None


def test_a_redelivery_does_nothing(app, github, shop):
    pull = open_fix(shop)
    app.settle()
    github.requests.clear()
    for delivery in list(github.hooks.log):
        github.hooks.redeliver(delivery)
    app.settle()
    assert answered_once(pull)
    assert not github.requests


def test_workers_at_once_answer_once(app, shop):
    pull = open_fix(shop)
    app.held |= {"pull", "commit"}
    app.settle()
    keys = [task.key for task in app.tasks() if task.lane]
    workers = [Services(app.settings) for _ in range(4)]

    def work(services, keys):
        for key in keys * 3:
            services.dispatcher.request(catalog.pull(app.repository(shop), pull.number))
            run_task(services, key)
        services.database.close()

    threads = [threading.Thread(target=work, args=(one, keys[:: (-1) ** n])) for n, one in enumerate(workers)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert answered_once(pull)


def test_an_event_during_a_run_causes_another(app, github, shop):
    pull = open_fix(shop, fork=True)
    task = catalog.pull(app.repository(shop), pull.number)

    def link():
        pull.edit(body="Fixes #1")
        app.services.dispatcher.request(task)

    github.faults.add("GET .*/files", link)
    app.settle()
    assert (pull.check.title, comment_of(pull)) == ("Linked to #1", None)


def test_an_emptied_redis(app, shop):
    pull = open_fix(shop)
    app.services.dispatcher.redis.flushall()
    app.wait(1)
    assert answered_once(pull)


def test_a_delivery_is_accepted_while_redis_is_down(app, make_app, github, shop, tmp_path):
    make_app(github, redis_url=f"unix://{tmp_path}/absent.sock")
    pull = open_fix(shop)
    assert github.hooks.log[-1].status_code == 202
    github.hooks.target = app.post
    app.wait(1)
    assert answered_once(pull)


def test_a_killed_workers_task_runs_again_when_its_lease_ends(app, shop):
    pull = open_fix(shop, fork=True)
    app.step()
    with app.database.write() as connection:
        key = catalog.pull(app.repository(shop), pull.number).key
        assert tasks.claim(connection, key, "dead", app.now(), app.services.lease_end())
    app.wait(30)
    assert pull.check is None
    app.wait(31)
    app.wait(11)
    assert answered_once(pull)


def test_a_worker_that_lost_its_lease_writes_nothing(app, github, shop):
    def take_away():
        with app.database.write() as connection:
            (task,) = tasks.abandoned(connection, app.now() + timedelta(hours=1))
            tasks.release(connection, task, app.now() + timedelta(hours=1), attempts=1)

    github.faults.add("GET .*/files", take_away)
    pull = open_fix(shop, fork=True)
    app.settle()
    assert (pull.check, comment_of(pull)) == (None, None)


def test_the_catch_up_asks_again_for_what_failed_and_for_nothing_else(app, github, shop):
    with github.hooks.dropped():
        pull = open_fix(shop, fork=True)
    for _ in range(2):
        app.catch_up()
    assert answered_once(pull)
    assert [one.event.name for one in github.hooks.log if one.redelivery] == ["pull_request"]


def test_the_catch_up_keeps_asking_through_a_long_outage(app, github, shop):
    github.hooks.target = lambda headers, body: 502
    pull = open_fix(shop, fork=True)
    for _ in range(12):
        github.clock.advance(hours=1)
        app.catch_up()
    assert 5 < sum(one.redelivery for one in github.hooks.log) < 12
    github.hooks.target = app.post
    github.clock.advance(hours=4)
    app.catch_up()
    assert answered_once(pull)


def test_the_catch_up_finds_an_installation_that_it_never_heard_of(app, github):
    repo = open_shop(github)
    with github.hooks.dropped(logged=False):
        github.install(repo)
    app.catch_up()
    assert app.repository(repo).synced_at


@pytest.mark.parametrize("limit", ["rate-limit", "secondary", "secondary-429"])
def test_a_rate_limit_is_obeyed_and_holds_up_no_other_installation(app, github, shop, limit):
    other = open_shop(github, "globex/shop")
    app.install(other)
    github.faults.add(f"GET /repositories/{shop.id}/pulls", limit, seconds=60)
    first, second, elsewhere = (
        open_fix(repo, fork=True, message=f"Fix {n}") for n, repo in enumerate((shop, shop, other))
    )
    github.requests.clear()
    app.run()
    app.wait(30)
    assert answered_once(elsewhere)
    assert len([request for request in github.requests if f"/{shop.id}/" in request.path]) == 1
    app.wait(35)
    assert answered_once(first) and answered_once(second)


def test_an_expired_token_is_renewed(app, github, shop):
    github.expire_tokens()
    pull = open_fix(shop, fork=True)
    app.run()
    app.wait(11)
    assert answered_once(pull)


def test_a_task_that_keeps_failing_is_parked_with_its_cause_and_can_be_retried(app, github, shop):
    github.faults.add("GET .*/pulls/", 503, times=None)
    pull = open_fix(shop, fork=True)
    for _ in range(MAX_ATTEMPTS):
        app.wait(3601)
    (parked,) = app.tasks("parked")
    assert "503" in parked.error
    github.faults.clear()
    with app.database.write() as connection:
        assert tasks.retry_parked(connection, app.now()) == [parked.key]
    app.wait(1)
    assert answered_once(pull)


def test_a_missing_permission_is_named_and_its_grant_retries(app, github):
    repo = open_shop(github)
    installation = app.install(repo)
    installation.permissions["checks"] = "read"
    github.expire_tokens()
    app.restart()
    pull = open_fix(repo, fork=True)
    app.run()
    app.wait(11)
    assert ["checks=write" in task.error for task in app.tasks("parked")] == [True]
    installation.accept_permissions()
    app.run()
    app.wait(1)
    assert answered_once(pull)


def test_bodies_go_when_handled_and_keys_later(app, shop):
    def deliveries():
        with app.database.read() as connection:
            return list(connection.scalars(select(tables.tasks.c.body).filter_by(kind="delivery")))

    assert set(deliveries()) == {None}
    app.wait(9 * 24 * 3600)
    app.catch_up()
    assert deliveries() == []


def test_a_foreign_errors_message_is_not_repeated():
    with pytest.raises(KeyError) as caught:
        {}["a private title"]
    assert describe_failure(caught.value).startswith("KeyError at test_nothing_lost.py:")
    assert "private" not in describe_failure(caught.value)
