"""A whole instance on one machine: the web server, a live and a bulk worker, and a Redis if none is named."""

import logging
import os
import signal
import socket
import sys
import time
from contextlib import ExitStack

from bot.server import private_redis, startup
from bot.server.supervisor import Child, Program, stop
from bot.server.work import check_text_settings
from tracebridge.errors import TracebridgeError
from tracebridge.settings import PREFIX, Settings
from workers.dispatch import QUEUES

log = logging.getLogger(__name__)

REDIS_START_SECONDS = 30


def serve(settings: Settings, host: str, port: int) -> None:
    """Run until SIGTERM, SIGHUP or Ctrl-C."""
    with ExitStack() as stack:
        stack.enter_context(startup.sole_server(settings))
        # Held here, so that deliveries wait and are not refused while the web server restarts.
        listener = stack.enter_context(startup.listen(host, port))
        check_text_settings(settings)
        startup.prepare(settings)
        signals = _note_signals()
        redis = []
        if not settings.redis_url:
            redis = [_start_redis(settings, stack)]
            settings = private_redis.with_running_redis(settings)
        children: list[Child] = []
        stack.callback(stop, children)
        children.extend(Child(program) for program in _programs(settings, listener))
        startup.announce(settings, listener)
        while not signals:
            for child in (*redis, *children):
                child.revive()
            time.sleep(0.1)
        log.info("Stopping")


def _note_signals() -> list[int]:
    received: list[int] = []
    under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    for kind in (signal.SIGINT, signal.SIGTERM, *([] if under_nohup else [signal.SIGHUP])):
        signal.signal(kind, lambda number, _: received.append(number))
    return received


def _start_redis(settings: Settings, stack: ExitStack) -> Child:
    socket_path = stack.enter_context(private_redis.socket_place(settings))
    log_path = settings.folder().resolve() / private_redis.LOG_NAME
    log_path.write_bytes(b"")
    redis = Child(Program("Redis", private_redis.redis_command(socket_path, log_path)))
    stack.callback(redis.kill)
    deadline = time.monotonic() + REDIS_START_SECONDS
    while not startup.redis_answers(private_redis.with_running_redis(settings)):
        if not redis.is_running or time.monotonic() > deadline:
            raise TracebridgeError(f"The private Redis did not start. {log_path} says why.")
        time.sleep(0.02)
    return redis


def _programs(settings: Settings, listener: socket.socket) -> list[Program]:
    # Children import what this process would, and not a folder named `bot` that the operator stands in.
    python = [sys.executable, "-P", "-m", "bot.server.child"]
    environment = {
        **os.environ,
        "PYTHONPATH": os.pathsep.join(sys.path),
        f"{PREFIX}REDIS_URL": settings.redis_url or "",
    }
    web = Program(
        "The web server", [*python, "web", str(listener.fileno())], environment, [listener.fileno()]
    )
    return [web, *(Program(f"The {queue} worker", [*python, queue], environment) for queue in QUEUES)]
