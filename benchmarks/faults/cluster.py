"""The product as separate processes with a Redis and a database of their own, and ways to hurt them."""

import sqlite3
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import redis

from bot.demo.sandbox import Sandbox
from bot.demo.stage import answers, free_port, isolated, logged, settings_from
from bot.server.private_redis import redis_command, socket_url
from bot.server.supervisor import Child, Program
from tests.app.servers import Postgres
from tracebridge.settings import PREFIX
from tracebridge.store.database import Database

WORKERS = ("worker 1", "worker 2")
# The product's own waits, shortened so that hours of recovery take seconds.
HURRIED = {"LEASE_SECONDS": "4", "RETRY_SECONDS": "0.2", "CATCH_UP_SECONDS": "5"}


class Cluster:
    def __init__(self, github: Sandbox, folder: Path, postgres: Postgres | None, without: str | None) -> None:
        self.github, self.postgres, self.log = github, postgres, folder / "log"
        self.injuries: Counter[str] = Counter()
        port, socket = free_port(), folder / "redis.sock"
        self.url, self._redis_url = f"http://127.0.0.1:{port}", socket_url(socket)
        own = HURRIED | {"DATA_DIR": str(folder / "data"), "REDIS_URL": self._redis_url, "VECTORS": "none"}
        own["DATABASE_URL"] = postgres.url() if postgres else ""
        environment = isolated(github.environment() | {PREFIX + name: value for name, value in own.items()})
        self.database = Database(settings_from(environment))
        product = [sys.executable, "-m", *(["benchmarks.faults.weakened", without] if without else ["bot"])]
        commands = {"Redis": redis_command(socket), "web process": [*product, "web", "--port", str(port)]}
        commands |= {name: [*product, "worker"] for name in WORKERS}
        self._programs = {
            name: Program(name, logged(each, self.log), environment) for name, each in commands.items()
        }
        self._children: dict[str, Child] = {}
        self._lock = threading.Lock()

    @contextmanager
    def running(self) -> Iterator[None]:
        """Whatever dies is started again, as systemd or Compose would."""
        ended = threading.Event()

        def keep() -> None:
            while not ended.wait(0.5):
                self._start_missing()

        self.database.migrate()
        keeper = threading.Thread(target=keep)
        keeper.start()
        try:
            self.wait_until_ready()
            self.github.hooks.target = f"{self.url}/webhook"
            yield
        finally:
            self.github.hooks.target = None
            ended.set()
            keeper.join()
            for child in self._children.values():
                child.kill()
            self.database.close()

    def wait_until_ready(self) -> None:
        self.github.wait_for(lambda: time.sleep(0.1) or answers(f"{self.url}/readyz"), timeout=120)

    def kill(self, *names: str) -> None:
        with self._lock:
            for name in names:
                if child := self._children.pop(name, None):
                    child.kill()
                    self.injuries[f"{name.rstrip(' 12')} killed"] += 1

    def empty_redis(self) -> None:
        with suppress(redis.RedisError), redis.Redis.from_url(self._redis_url) as connection:
            connection.flushall()
            self.injuries["Redis emptied"] += 1

    def interrupt_database(self, seconds: float) -> None:
        """PostgreSQL crashes and recovers. SQLite has no server, so another writer holds its lock."""
        if self.postgres:
            self.postgres.stop()
            time.sleep(seconds)
            self.postgres.start()
        else:
            with closing(sqlite3.connect(str(self.database.url.database), timeout=60)) as connection:
                connection.execute("BEGIN EXCLUSIVE")
                time.sleep(seconds)
        self.injuries["database interrupted"] += 1

    def _start_missing(self) -> None:
        with self._lock:
            for name, program in self._programs.items():
                if (child := self._children.get(name)) and child.is_running:
                    continue
                if child:
                    child.kill()
                self._children[name] = Child(program)
