"""The App in the test's own process, on real Redis and a real database, so that a test sets its pace."""

import uuid
from datetime import UTC, datetime, timedelta

import psycopg
import pytest
import redis
import rq
from flask import Flask

from bot.webhook import webhook_routes
from tests.app.servers import postgres_programs, running_postgres, running_redis
from tracebridge.settings import Settings
from tracebridge.store import repositories, tasks
from tracebridge.store.database import Database
from workers import catalog
from workers.dispatch import QUEUES
from workers.job import Services
from workers.runner import run_task
from workers.sweep import sweep


class App:
    def __init__(self, github, settings):
        self.github = github
        self.settings = settings
        self.skipped = timedelta()
        # Kinds of task that stay waiting.
        self.held = set()
        self.restart()
        self.database.migrate()
        github.hooks.target = self.post

    def restart(self):
        """As a new process would be: nothing cached."""
        self.services = Services(self.settings, self.now)
        self.database = self.services.database
        web = Flask("test")
        web.register_blueprint(webhook_routes(self.settings, self.services.dispatcher))
        self.web = web.test_client()

    def now(self):
        return datetime.now(UTC) + self.skipped

    def post(self, headers, body):
        return self.web.post("/webhook", headers=headers, data=body).status_code

    def step(self, queues=QUEUES):
        """Run the next job in Redis, and return its key."""
        chosen = [self.services.dispatcher.queues[name] for name in queues]
        taken = rq.Queue.dequeue_any(
            chosen, None, connection=self.services.dispatcher.redis, serializer="json"
        )
        if taken is None:
            return None
        (key,) = taken[0].args
        if key.partition(":")[0] not in self.held:
            run_task(self.services, key)
        return key

    def run(self, queues=QUEUES):
        """Until Redis is empty, whatever fails."""
        self.github.hooks.flush()
        while self.step(queues):
            self.github.hooks.flush()

    def settle(self):
        """Until Redis is empty; nothing may fail."""
        self.run()
        assert {task.key: task.error for task in self.tasks() if task.error} == {}

    def wait(self, seconds):
        """Let time pass on the workers' clock, and run what falls due."""
        self.skipped += timedelta(seconds=seconds)
        sweep(self.services, QUEUES, thorough=False)
        self.run()

    def catch_up(self):
        self.services.dispatcher.request(catalog.catch_up())
        self.settle()

    def install(self, *repos):
        installation = self.github.install(*repos)
        self.settle()
        return installation

    def tasks(self, state=None):
        return self.read(tasks.unfinished, state)

    def repository(self, repo):
        return self.read(repositories.get, repo.id)

    def read(self, query, *arguments):
        with self.database.read() as connection:
            return query(connection, *arguments)


@pytest.fixture(scope="session")
def redis_server():
    with running_redis() as url:
        yield url


@pytest.fixture
def redis_url(redis_server):
    with redis.Redis.from_url(redis_server) as connection:
        connection.flushall()
    return redis_server


@pytest.fixture(scope="session")
def postgres():
    if not postgres_programs():
        pytest.skip("PostgreSQL is not installed")
    with running_postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    """An empty database. It is a schema, which is much quicker to make."""
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(postgres.url(), autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {name}")
    return f"{postgres.url()}&options=-csearch_path%3D{name}"


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    """None stands for SQLite in the data folder."""
    return request.getfixturevalue("postgres_url") if request.param == "postgresql" else None


@pytest.fixture
def database(database_url):
    opened = Database(Settings(database_url=database_url))
    opened.migrate()
    yield opened
    opened.close()


@pytest.fixture
def make_app(redis_url, database_url):
    made = []

    def make(github, **settings):
        chosen = {"redis_url": redis_url, "database_url": database_url, "vectors": "none", **settings}
        made.append(App(github, github.settings(**chosen)))
        # These run git, and have tests of their own.
        made[-1].held = {"testmap"}
        return made[-1]

    yield make
    for one in made:
        one.github.hooks.target = None
        one.database.close()


@pytest.fixture
def app(make_app, github):
    return make_app(github)
