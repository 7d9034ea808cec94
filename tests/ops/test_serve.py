"""`tracebridge serve`, `web` and `worker` as processes."""

import os
import signal
import socket

import pytest
import redis
import requests

from tests.ops import story
from tests.ops.running import descendants, processes, settle, wait_for
from tracebridge.settings import Settings
from workers import tally


def child(server, ending):
    """The supervisor's own child whose command line has this in it."""
    found = descendants(server.process.pid).items()
    return next(
        (pid for pid, (parent, line) in found if parent == server.process.pid and ending in line), None
    )


def test_each_part_is_started_again_and_ctrl_c_leaves_nothing(start, github, tmp_path):
    folder = tmp_path / ("long" * 30)
    folder.mkdir(0o755)
    server = start("serve", "--port=0", environment=github.environment(), data_dir=folder)
    assert server.url.startswith("http://127.0.0.1:")
    server.wait_for_workers()
    before = descendants(server.process.pid)
    for part in ("child web", "child live", "child bulk", "redis.sock"):
        os.kill(child(server, part), signal.SIGKILL)
    wait_for(lambda: not before.keys() & processes().keys())

    # The port stayed open, so this is delivered although nothing is up yet.
    github.hooks.target = f"{server.url}/webhook"
    assert requests.get(f"{server.url}/healthz", timeout=180).ok
    repo = github.create_repository("acme/widgets")
    issue = story.open_issues(repo)
    github.install(repo)
    pull = story.open_fix(repo)
    assert f"#{issue.number}" in wait_for(lambda: pull.bot_comments)[0].body
    assert "The live worker was ended by signal 9" in server.output
    assert {path.name for path in folder.iterdir() if path.stat().st_mode & 0o077} == set()

    after = descendants(server.process.pid)
    assert server.stop(signal.SIGINT) == 0
    wait_for(lambda: not after.keys() & processes().keys())
    assert not (folder / "redis.sock").is_symlink()


def test_a_second_serve_is_refused_and_a_killed_one_leaves_nothing(start, cli):
    server = start("serve", "--port=0")
    link = server.setup_link
    assert server.readiness()["status"] == "ok"
    refused = cli("serve", "--port=0")
    assert refused.exit_code == 1
    assert f"is already running on {Settings().data_dir} (process {server.process.pid})" in refused.output

    children = descendants(server.process.pid)
    server.stop(signal.SIGKILL)
    wait_for(lambda: not children.keys() & processes().keys())
    again = start("serve", "--port", server.url.rpartition(":")[2])
    assert again.setup_link == link
    assert again.stop() == 0


@pytest.mark.parametrize("command", ["serve", "web"])
def test_a_taken_port_is_named(command, cli, redis_url):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = cli(command, "--port", port, redis_url=redis_url)
    assert result.exit_code == 1
    assert f"Port {port} on 127.0.0.1 is taken" in result.output


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"app_id": "twelve"}, "TRACEBRIDGE_APP_ID"),
        ({"app_id": 12}, "TRACEBRIDGE_PRIVATE_KEY_FILE"),
        ({"private_key": "x"}, "TRACEBRIDGE_APP_ID"),
        ({"app_id": 12, "private_key": "/etc/key.pem"}, "not in PEM form"),
        ({"app_id": 12, "private_key_file": "/no/such/key.pem"}, "Cannot read /no/such/key.pem"),
        ({"public_url": "example.com"}, "TRACEBRIDGE_PUBLIC_URL"),
        ({"redis_url": "localhost:6379"}, "TRACEBRIDGE_REDIS_URL"),
        ({"database_url": "mysql://x"}, "TRACEBRIDGE_DATABASE_URL"),
        ({"database_url": "postgresql://me:hunter2@/db?host=/no/such/folder"}, "Cannot open the database"),
        ({"translator": "deepl"}, "TRACEBRIDGE_TRANSLATOR_KEY"),
        ({"vectors": "/no/such/words.vec"}, "/no/such/words.vec"),
        ({"data_dir": "/dev/null/data"}, "/dev/null/data"),
    ],
)
def test_a_bad_setting_ends_serve_at_once_with_its_name(settings, named, cli):
    result = cli("serve", "--port=0", **settings)
    assert result.exit_code == 1
    assert named in result.output
    assert "hunter2" not in result.output
    assert "listening" not in result.output


@pytest.mark.parametrize("arguments", [["web", "--port=0"], ["worker"]])
def test_parts_that_run_alone_need_a_redis(arguments, cli):
    result = cli(*arguments)
    assert result.exit_code == 1
    assert "Set TRACEBRIDGE_REDIS_URL" in result.output


def test_a_worker_stops_on_sigterm_with_no_subscription_to_wait_for(start, redis_url):
    worker = start("worker", redis_url=redis_url)
    with redis.Redis.from_url(redis_url) as connection:
        # It reports only once RQ has set it up.
        wait_for(lambda: tally.workers_alive(connection, "live"))
        assert connection.pubsub_channels() == []
    assert worker.stop() == 0


def test_two_webs_and_three_workers_on_postgresql_post_each_comment_once(
    start, github, redis_url, postgres_url, tmp_path
):
    shared = {"environment": github.environment(), "redis_url": redis_url, "database_url": postgres_url}
    # All at once on empty tables, and each with a data folder of its own, as on five machines.
    commands = [("web", "--port=0")] * 2 + [("worker",), ("worker",), ("worker", "--queue=live")]
    machines = [start(*command, data_dir=tmp_path / str(n), **shared) for n, command in enumerate(commands)]
    webs, workers = machines[:2], machines[2:]
    for worker in workers:
        worker.printed("Working on")

    def to_both(headers, body):
        answers = [requests.post(f"{web.url}/webhook", body, headers=headers, timeout=180) for web in webs]
        webs.reverse()
        return max(answer.status_code for answer in answers)

    github.hooks.target = to_both
    repos = [github.create_repository(f"acme/widgets-{n}") for n in range(3)]
    for repo in repos:
        story.open_issues(repo)
    github.install(*repos)
    settle(github, github.settings(database_url=postgres_url))
    github.hooks.hold()
    pulls = [story.open_fix(repo) for _ in range(2) for repo in repos]
    for pull in pulls:
        pull.edit(title=f"{pull.title} again")
        pull.label("bug")
    github.hooks.release()
    settle(github, github.settings(database_url=postgres_url))

    assert [len(pull.bot_comments) for pull in pulls] == [1] * 6
    assert [len(pull.check_runs) for pull in pulls] == [1] * 6
    assert sum(write.method == "POST" and write.path.endswith("/comments") for write in github.writes) == 6
    assert all(delivery.succeeded for delivery in github.hooks.log)
    assert sum("is done" in worker.output for worker in workers) > 1
    for machine in machines:
        assert "ERROR" not in machine.output
        machine.process.terminate()
    assert [web.process.wait(180) for web in webs] == [0, 0]
