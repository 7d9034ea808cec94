"""The failures, and when they come."""

import random
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from benchmarks.faults.cluster import WORKERS, Cluster
from tracebridge.github.client import TIMEOUT_SECONDS

CREATIONS = ("POST .*/comments", "POST .*/check-runs")
WRITES = "(POST|PATCH|DELETE) /repos"
DELIVERIES_BETWEEN_STRIKES = 140
# A run this long also has failures that outlast the product's own timeouts.
LONG_RUN = 1000
LONG_OUTAGE_SECONDS = 35


class Chaos:
    """Strikes come while deliveries go on, one at a time, each kind once before any comes again."""

    def __init__(self, cluster: Cluster, seed: int, deliveries: int) -> None:
        self.cluster, self.faults, self.random = cluster, cluster.github.faults, random.Random(seed)
        self._is_long = deliveries >= LONG_RUN
        self._interval = max(1, min(DELIVERIES_BETWEEN_STRIKES, deliveries // 8))
        self._strikes = self._plan()
        self._thread = ThreadPoolExecutor(1)
        self._current: Future[object] | None = None
        self.faults.random.seed(seed)
        self._upset_github()

    def before_delivery(self, count: int) -> None:
        if count % self._interval == self._interval // 2:
            self.finish_strike()
            self._current = self._thread.submit(next(self._strikes))

    def finish_strike(self) -> None:
        if self._current:
            self._current.result()

    def _upset_github(self) -> None:
        for creation in CREATIONS:
            self.faults.add(creation, 502, after=True, skip=1)
        if self._is_long:
            self.faults.add(CREATIONS[0], "timeout", after=True, skip=50, seconds=TIMEOUT_SECONDS + 1)
        for kind in (500, 503, "timeout", "rate-limit", "secondary"):
            self.faults.add("", kind, times=None, chance=0.01 if isinstance(kind, int) else 0.003)
        for kind in (502, "timeout"):
            self.faults.add(WRITES, kind, times=None, after=True, chance=0.03)

    def _plan(self) -> Iterator[Callable[[], object]]:
        cluster, outage = self.cluster, LONG_OUTAGE_SECONDS if self._is_long else 2
        while True:
            strikes: list[Callable[[], object]] = [
                lambda: cluster.kill(self.random.choice(WORKERS)),
                self._kill_workers_after_a_write,
                self._kill_web,
                lambda: cluster.kill("Redis"),
                cluster.empty_redis,
                lambda seconds=outage: cluster.interrupt_database(seconds),
                cluster.github.expire_tokens,
            ]
            self.random.shuffle(strikes)
            yield from strikes
            outage = 2

    def _kill_workers_after_a_write(self) -> None:
        """At the worst moment: GitHub has it, and the worker has not heard so."""
        self.faults.add(self.random.choice(CREATIONS), lambda: self.cluster.kill(*WORKERS), after=True)

    def _kill_web(self) -> None:
        self.cluster.kill("web process")
        self.cluster.wait_until_ready()
