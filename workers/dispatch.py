"""Asking for work: the task is stored first, and then RQ is told, as far as Redis is there to hear it."""

import logging
import time
from collections.abc import Callable, Collection, Iterable
from datetime import UTC, datetime, timedelta
from typing import Any, get_args

import redis
import rq
from redis.backoff import NoBackoff
from redis.retry import Retry

from tracebridge.errors import TracebridgeError
from tracebridge.settings import Settings
from tracebridge.store import tasks
from tracebridge.store.database import Database
from tracebridge.store.tasks import Queue, Task

log = logging.getLogger(__name__)

Clock = Callable[[], datetime]
QUEUES: tuple[Queue, ...] = get_args(Queue)
JOB_SECONDS = {"live": 600, "bulk": 3600}
_PERFORM = "workers.worker.perform"
_KEPT: dict[str, Any] = {"result_ttl": 0, "failure_ttl": 600}
# After a failure, webhooks do not each wait for Redis to time out.
_SECONDS_WITHOUT_REDIS = 2


def system_clock() -> datetime:
    return datetime.now(UTC)


def connect(settings: Settings, **options: object) -> redis.Redis:
    if not settings.redis_url:
        raise TracebridgeError("Set TRACEBRIDGE_REDIS_URL, or use `tracebridge serve`, which starts a Redis.")
    try:
        return redis.Redis.from_url(settings.redis_url, socket_connect_timeout=1, **options)
    except ValueError:
        raise TracebridgeError(
            "TRACEBRIDGE_REDIS_URL must start with redis://, rediss:// or unix://"
        ) from None


def open_queue(name: Queue, connection: redis.Redis) -> rq.Queue:
    # JSON, since whoever can write a pickle to Redis can run code in the workers.
    return rq.Queue(f"tracebridge-{name}", connection, default_timeout=JOB_SECONDS[name], serializer="json")


class Dispatcher:
    def __init__(self, settings: Settings, database: Database, clock: Clock = system_clock) -> None:
        self.database = database
        self.clock = clock
        self.redis = connect(settings, socket_timeout=1, retry=Retry(NoBackoff(), 1))
        self.queues = {name: open_queue(name, self.redis) for name in QUEUES}
        self._quiet_until = 0.0

    def request(self, *wanted: Task, delay: float = 0) -> None:
        if not wanted:
            return
        due_at = self.clock() + timedelta(seconds=delay)
        with self.database.write() as connection:
            # In one order, so that two transactions cannot wait for each other.
            for place, task in sorted(enumerate(wanted), key=lambda entry: entry[1].key):
                tasks.request(connection, task, due_at - timedelta(microseconds=len(wanted) - place))
        self.announce([task.key for task in wanted])

    def request_once(self, task: Task, body: bytes | None = None) -> bool:
        """False if the task is known already."""
        with self.database.write() as connection:
            is_new = tasks.request_once(connection, task, self.clock(), body)
        if is_new:
            self.enqueue(task.queue, [task.key])
        return is_new

    def announce(self, keys: Collection[str]) -> None:
        """Tell RQ of those of these tasks that are waiting."""
        with self.database.read() as connection:
            waiting = tasks.waiting(connection, keys)
        for task in sorted(waiting, key=lambda task: task.due_at):
            self.enqueue(task.queue, [task.key], task.due_at if task.due_at > self.clock() else None)

    def enqueue(self, name: Queue, keys: Iterable[str], at: datetime | None = None) -> None:
        """Twice does no harm, and neither does a failure: the workers' sweep finds what Redis lacks."""
        if time.monotonic() < self._quiet_until:
            return
        queue = self.queues[name]
        try:
            if at:
                for key in keys:
                    queue.enqueue_at(at, _PERFORM, key, **_KEPT)
            else:
                queue.enqueue_many([queue.prepare_data(_PERFORM, (key,), **_KEPT) for key in keys])
        except redis.RedisError as error:
            self._quiet_until = time.monotonic() + _SECONDS_WITHOUT_REDIS
            log.warning("Redis is not answering (%s); tasks wait in the database", type(error).__name__)
