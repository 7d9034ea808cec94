"""gunicorn, set up so that slow clients hold up nobody else."""

import logging
import socket
import time
from contextlib import suppress
from typing import Any

from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger
from gunicorn.workers.gthread import ThreadWorker

from tracebridge.settings import Settings

# Threads start on demand. One that waits for a slow client costs little.
THREADS = 200
# GitHub itself gives up after 10 seconds, or 30 on Enterprise Server.
RECEIVE_SECONDS = 30
RECEIVE_SECONDS_WHEN_CROWDED = 2
ANSWER_SECONDS = 300


def run_web(settings: Settings, descriptor: int) -> None:
    """Serve on a socket that is listening already, until SIGTERM or Ctrl-C."""

    def load() -> Any:
        from bot.server.uploads import spooling
        from bot.web import create_app

        return spooling(create_app(settings))

    Server(load, descriptor).run()


class Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, load: Any, descriptor: int) -> None:
        self.load = load
        self._descriptor = descriptor
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{self._descriptor}",
            # One process, so that its counters are whole. More of them are more `tracebridge web`.
            "workers": 1,
            "worker_class": DeadlineWorker,
            "threads": THREADS,
            "graceful_timeout": 5,
            "timeout": 120,
            "logger_class": RootLogger,
            "control_socket_disable": True,
        }
        for name, value in options.items():
            if name in self.cfg.settings:
                self.cfg.set(name, value)


class RootLogger(Logger):  # type: ignore[misc]
    """Sends gunicorn's records through our formatter: it quotes the whole line of a request that fails."""

    def setup(self, cfg: Any) -> None:
        self.loglevel = logging.WARNING
        self.error_log.propagate = True


class DeadlineWorker(ThreadWorker):  # type: ignore[misc]
    """gunicorn's threads would wait for ever for a client that stops half way."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._begun: dict[Any, float] = {}

    def handle(self, conn: Any) -> Any:
        self._begun[conn] = time.monotonic()
        try:
            stays_open = super().handle(conn)
        finally:
            del self._begun[conn]
        if not stays_open:
            # Or the main loop, which accepts everyone, would wait two seconds for this client to hang up.
            _shut(conn, socket.SHUT_RD)
        return stays_open

    def notify(self) -> None:
        """The main loop calls this at least once a second."""
        super().notify()
        now, busy = time.monotonic(), self._begun.copy()
        patience = RECEIVE_SECONDS_WHEN_CROWDED if len(busy) >= THREADS else RECEIVE_SECONDS
        for conn, begun in busy.items():
            if now - begun > patience:
                # A request that has arrived whole is still answered.
                _shut(conn, socket.SHUT_RDWR if now - begun > ANSWER_SECONDS else socket.SHUT_RD)


def _shut(conn: Any, how: int) -> None:
    with suppress(OSError):
        conn.sock.shutdown(how)
