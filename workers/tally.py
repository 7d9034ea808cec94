"""What workers tell the web process about themselves, through Redis. Losing it loses no work."""

import os
import socket
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from redis import Redis, RedisError

from tracebridge.store.tasks import Queue

Outcome = Literal["done", "postponed", "failed"]

# A worker reports every second. RQ's own registry would list a killed one for minutes.
SILENT_SECONDS = 20
_RUNS, _SECONDS = "tracebridge:runs", "tracebridge:seconds"


class Runs(NamedTuple):
    kind: str
    outcome: str
    times: int
    seconds: float


def count_run(redis: Redis, kind: str, outcome: Outcome, seconds: float) -> None:
    field = f"{kind}:{outcome}"
    with suppress(RedisError), redis.pipeline() as pipeline:
        pipeline.hincrby(_RUNS, field)
        pipeline.hincrbyfloat(_SECONDS, field, seconds)
        pipeline.execute()


def runs(redis: Redis) -> Iterator[Runs]:
    with redis.pipeline() as pipeline:
        pipeline.hgetall(_RUNS)
        pipeline.hgetall(_SECONDS)
        times, seconds = pipeline.execute()
    for field in sorted(times):
        kind, outcome = field.decode().split(":")
        yield Runs(kind, outcome, int(times[field]), float(seconds.get(field, 0)))


def report_alive(redis: Redis, queues: Iterable[Queue]) -> None:
    now = time.time()
    with suppress(RedisError), redis.pipeline() as pipeline:
        for queue in queues:
            pipeline.zadd(_workers_of(queue), {f"{socket.gethostname()}:{os.getpid()}": now})
            pipeline.zremrangebyscore(_workers_of(queue), 0, now - SILENT_SECONDS)
        pipeline.execute()


def workers_alive(redis: Redis, queue: Queue) -> int:
    return redis.zcount(_workers_of(queue), time.time() - SILENT_SECONDS, "+inf")


def _workers_of(queue: Queue) -> str:
    return f"tracebridge:workers:{queue}"
