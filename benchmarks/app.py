"""The App's workers: an event, a first sync and a restart as history grows; two workers; memory.

    python -m benchmarks.app [history] [workers] [memory]

Events go through the webhook, real Redis and SQLite to the sandbox GitHub. Times are the worker's own
processor time, without the sandbox's, except for the throughput of two workers, which is by the clock.
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from itertools import cycle, islice
from pathlib import Path

from benchmarks.audit import CORPORA, measure
from bot.demo.sandbox import Sandbox
from bot.demo.stage import isolated
from bot.server.supervisor import Child, Program, stop
from tests.app.harness import App
from tests.app.servers import running_redis
from tracebridge.evaluation.corpus import Corpus, read_corpus
from tracebridge.github.items import Installation, ListedIssue, Repository
from tracebridge.records import Change
from tracebridge.settings import PREFIX, Settings, load_settings
from tracebridge.store import issues, repositories
from tracebridge.store.database import Database
from tracebridge.text.loading import download_vectors
from workers.indexes import Indexes

EVENTS = 30
# A guess at a request to github.com from a data centre.
LATENCY_SECONDS = 0.1


@contextmanager
def running_app() -> Iterator[App]:
    with tempfile.TemporaryDirectory() as folder, running_redis() as redis_url, Sandbox() as github:
        app = App(github, github.settings(data_dir=Path(folder), redis_url=redis_url))
        app.held = {"testmap", "learn"}
        yield app
        github.hooks.target = None


def fill(github: Sandbox, name: str, corpus: Corpus, rounds: int):
    """The corpus's issues and pull requests, `rounds` times. Only the last round leaves issues open."""
    repo = github.create_repository(name)
    repo.push("Work", {"work.txt": "work"}, branch="work")
    for turn in range(rounds):
        numbers = {}
        for issue in corpus.issues:
            made = repo.open_issue(issue.title, issue.body, by=issue.author or None)
            numbers[issue.number] = made.number
            if issue.closed_at or turn < rounds - 1:
                made.close()
        for change in corpus.changes:
            body = " ".join([change.body, *(f"#{numbers[number]}" for number in change.issues)])
            repo.open_pull(change.title, body, by=change.author or None, branch="work").close()
    github.clock.advance(hours=1)
    return repo


def open_pull(repo, change: Change):
    files = {file.path: file.text for file in change.files[:20]} or {"empty": change.id}
    return repo.open_pull(change.title, change.body, files=files, by=change.author or None, fork=True)


def own_seconds(work: Callable[[], object]) -> float:
    started = time.thread_time()
    work()
    return time.thread_time() - started


def history() -> None:
    corpus = read_corpus(CORPORA / "zh-paddlecloud")
    with ExitStack() as stack:
        apps = [stack.enter_context(running_app()) for _ in range(2)]
        repos = [
            fill(app.github, "acme/project", corpus, rounds)
            for app, rounds in zip(apps, (1, 10), strict=True)
        ]
        figures: dict[str, list[float]] = {"first sync": [], "first event after a restart": []}

        def event(app: App, repo, change: Change) -> float:
            pull = open_pull(repo, change)
            seconds = own_seconds(app.settle)
            assert pull.check
            return seconds

        for app, repo in zip(apps, repos, strict=True):
            app.github.install(repo)
            figures["first sync"].append(own_seconds(app.settle))
            event(app, repo, corpus.changes[0])
        for app, repo in zip(apps, repos, strict=True):
            app.restart()
            figures["first event after a restart"].append(event(app, repo, corpus.changes[1]))
        # In turns, so that both meet the same machine.
        turns = [
            [event(*pair, change) for pair in zip(apps, repos, strict=True)]
            for change in corpus.changes[-EVENTS:]
        ]
        figures["event to comment, warm (median)"] = [
            statistics.median(column) for column in zip(*turns, strict=True)
        ]
    print(
        f"{len(corpus.issues)} issues and {len(corpus.changes)} pull requests, then ten times the closed ones"
    )
    for name, (usual, tenfold) in figures.items():
        print(f"{name:34} {usual:7.3f} s {tenfold:7.3f} s  {tenfold / usual:5.2f}x")


def workers() -> None:
    corpus = read_corpus(CORPORA / "zh-paddlecloud")
    with running_app() as app:
        github = app.github
        repos = [fill(github, f"acme/project-{n}", replace(corpus, changes=[]), 1) for n in range(4)]
        app.install(*repos)
        own = {f"{PREFIX}DATA_DIR": str(app.settings.data_dir), f"{PREFIX}REDIS_URL": app.settings.redis_url}
        environment = isolated(github.environment() | own | {f"{PREFIX}LOG_LEVEL": "ERROR"})
        program = Program("A worker", [sys.executable, "-m", "bot", "worker", "--queue", "live"], environment)
        # A repeated change would be the same commit, which has its check run already.
        changes = (
            replace(change, title=f"{change.title} {step}")
            for step, change in enumerate(cycle(corpus.changes))
        )

        def rate(count: int) -> float:
            github.hooks.hold()
            pulls = [open_pull(repo, change) for repo, change in zip(cycle(repos), islice(changes, count))]
            assert not any(pull.check_runs for pull in pulls)
            started = time.perf_counter()
            github.hooks.release()
            while not all(pull.check_runs for pull in pulls):
                time.sleep(0.05)
            seconds = time.perf_counter() - started
            github.hooks.flush()
            github.wait_for(lambda: all(task.queue == "bulk" for task in app.tasks()))
            return count / seconds

        children, rates = [], []
        try:
            for _ in range(2):
                children.append(Child(program))
                time.sleep(3)
                rate(40)  # until each worker has every index
                instant = rate(120)
                github.faults.add("", lambda: time.sleep(LATENCY_SECONDS), times=None)
                rates.append((instant, rate(40)))
                github.faults.clear()
        finally:
            stop(children)
    names = ("GitHub answering at once", f"GitHub answering in {LATENCY_SECONDS} s")
    for name, one, two in zip(names, *rates, strict=True):
        print(f"{name:34} one worker {one:5.1f} events/s, two {two:5.1f}  {two / one:5.2f}x")


def memory() -> None:
    texts = read_corpus(CORPORA / "zh-paddle-models").issues
    now = datetime.now(UTC)
    for count, size, still_open in (
        (1, 20_000, 2_000),
        (1, 20_000, 20_000),
        (100, 400, 100),
        (500, 400, 100),
    ):
        with tempfile.TemporaryDirectory() as folder:
            database, source = Database(Settings(data_dir=Path(folder))), cycle(texts)
            database.migrate()
            with database.write() as connection:
                repositories.save_installation(connection, Installation(1, "acme", False, {}))
                for key in range(1, count + 1):
                    repositories.save(connection, 1, Repository(key, f"acme/{key}", False), now)
                    made = (
                        replace(
                            issue,
                            number=number,
                            closed_at=None if number > size - still_open else issue.created_at,
                        )
                        for number, issue in enumerate(islice(source, size), 1)
                    )
                    issues.save(connection, key, [ListedIssue(issue, now, False) for issue in made])
            cost = measure("-m", "benchmarks.app", "rank-everywhere", TRACEBRIDGE_DATA_DIR=folder)
            on_disk = sum(file.stat().st_size for file in Path(folder).iterdir()) / 2**20
        print(
            f"{count:3} x {size:6,} issues, {still_open:6,} open: {cost} at most, database {on_disk:.0f} MB"
        )


def rank_everywhere() -> None:
    """What `memory` measures: one process that answers in each repository, as a worker does."""
    settings = load_settings()
    database = Database(settings)
    indexes, change = (
        Indexes(settings, database),
        Change("new", "pull", "修复 PaddleDetection 训练时的 loss 计算"),
    )
    with database.read() as connection:
        every = repositories.every(connection)
    for repository in every:
        assert indexes.current(repository, "default").ranker.rank(change, datetime.now(UTC)).candidates


if __name__ == "__main__":
    download_vectors(load_settings())
    parts = {"history": history, "workers": workers, "memory": memory}
    for part in sys.argv[1:] or parts:
        (parts | {"rank-everywhere": rank_everywhere})[part]()
