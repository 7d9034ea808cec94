"""The real server, with its queue and workers, running against a sandbox in a temporary folder."""

import os
import shutil
import socket
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import requests

from bot.demo.sandbox import Sandbox
from bot.server.supervisor import Child, Program, stop
from tracebridge.errors import TracebridgeError
from tracebridge.settings import PREFIX, Settings
from tracebridge.store import tasks
from tracebridge.store.database import Database
from workers.dispatch import system_clock

# The operator's other settings name storage, credentials or hosts, which a demo must not touch.
INHERITED = (f"{PREFIX}VECTORS", f"{PREFIX}LOG_LEVEL")
PATIENCE_SECONDS = 300
STOP_SECONDS = 30


class Stage:
    def __init__(self, github: Sandbox, folder: Path) -> None:
        self.github, self.port, self.log = github, free_port(), folder / "server.log"
        self.url = f"http://127.0.0.1:{self.port}"
        own = {f"{PREFIX}DATA_DIR": str(folder / "data"), f"{PREFIX}PUBLIC_URL": self.url}
        self.environment = isolated(github.environment() | own)
        self.settings = settings_from(self.environment)
        self.database = Database(self.settings)
        self._server: Child | None = None
        self._deliveries_seen = 0

    @contextmanager
    def serving(self) -> Iterator[None]:
        # -P: a folder called bot where the demo was started is not ours.
        command = [sys.executable, "-P", "-m", "bot", "serve", "--port", str(self.port)]
        self._server = Child(Program("The server", logged(command, self.log), self.environment))
        try:
            self.wait_until(lambda: answers(f"{self.url}/readyz"), "start")
            self.github.hooks.target = f"{self.url}/webhook"
            yield
        finally:
            self.github.hooks.target = None
            stop([self._server], STOP_SECONDS)
            self.database.close()

    def settle(self) -> None:
        """Wait until the App has done all that it was told of, and all that followed from that."""
        self.wait_until(self._has_done_all, "finish its work")

    def wait_until(self, condition: Callable[[], bool], what: str) -> None:
        """Looks less often as it goes on, so as not to take the processor from those it waits for."""
        start = time.monotonic()
        while not condition():
            waited = time.monotonic() - start
            if waited > PATIENCE_SECONDS:
                raise self.failure(f"The server did not {what} in {PATIENCE_SECONDS} seconds")
            if waited > 1:
                self.check_alive()
                self._check_tasks()
            time.sleep(min(0.01 + waited / 4, 0.25))

    def check_alive(self) -> None:
        if self._server and not self._server.is_running:
            raise self.failure("The server stopped")

    def _has_done_all(self) -> bool:
        """On a busy machine a delivery can time out, and the App's own catch-up is half an hour away."""
        hooks = self.github.hooks
        recent = hooks.log[self._deliveries_seen :]
        self._deliveries_seen += len(recent)
        failed = [delivery for delivery in recent if not delivery.succeeded]
        for delivery in failed:
            hooks.redeliver(delivery)
        return not failed and is_settled(self.github, self.database)

    def _check_tasks(self) -> None:
        """Nothing is meant to fail here, so waiting for a task's further tries would only hide the cause."""
        # Until webhooks go to the server, it may not have made its tables.
        if self.github.hooks.target:
            with self.database.read() as connection:
                failed = next((task for task in tasks.unfinished(connection) if task.error), None)
            if failed:
                raise self.failure(f"The task {failed.key} failed: {failed.error}")

    def failure(self, what: str) -> TracebridgeError:
        ending = self.log.read_text(errors="replace").splitlines()[-15:]
        return TracebridgeError("\n".join([f"{what}. The end of its log:", *ending]))


@contextmanager
def open_stage(port: int = 0) -> Iterator[Stage]:
    """A sandbox on `port`, and a stage whose server is yet to be started."""
    if not shutil.which("git"):
        raise TracebridgeError("The demo needs git, with which the App reads source code: install it.")
    with tempfile.TemporaryDirectory(prefix="tracebridge-demo-") as folder, Sandbox(port=port) as github:
        yield Stage(github, Path(folder))


def is_settled(github: Sandbox, database: Database) -> bool:
    """A task's writes echo as webhooks, so nothing may have been delivered while we looked."""
    github.hooks.flush()
    delivered = len(github.hooks.log)
    with database.read() as connection:
        if tasks.is_busy(connection, system_clock()):
            return False
    github.hooks.flush()
    return len(github.hooks.log) == delivered


def isolated(own: Mapping[str, str]) -> dict[str, str]:
    """This process's environment, with `own` in place of the operator's settings."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if name in INHERITED or not name.upper().startswith(PREFIX)
    }
    direct = ",".join(filter(None, [kept.get("no_proxy") or kept.get("NO_PROXY"), "127.0.0.1"]))
    return kept | {"no_proxy": direct, "NO_PROXY": direct} | dict(own)


def settings_from(environment: Mapping[str, str]) -> Settings:
    """As a process with that environment reads them. Defaults are passed too, or ours would fill in."""
    defaults = Settings.model_construct().model_dump()
    values: dict[str, Any] = {
        name: environment.get(PREFIX + name.upper()) or value for name, value in defaults.items()
    }
    return Settings(**values)


def logged(command: Sequence[str], log: Path) -> list[str]:
    """The command with all its output added to a file."""
    return ["/bin/sh", "-c", 'exec "$@" >>"$0" 2>&1', str(log), *command]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def answers(url: str) -> bool:
    with requests.Session() as session:
        session.trust_env = False
        try:
            return session.get(url, timeout=5).ok
        except requests.RequestException:
            return False
