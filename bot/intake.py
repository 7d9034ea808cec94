"""Storing deliveries for the web process's many threads.

Most of an acknowledgement's time is the wait for the disk. Deliveries that arrive during one commit therefore
share the next, and RQ is told after GitHub has its answer.
"""

import threading
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from tracebridge.settings import Settings
from tracebridge.store import tasks
from tracebridge.store.database import Database
from tracebridge.store.tasks import Task
from workers.dispatch import Dispatcher


class _Arrival(NamedTuple):
    task: Task
    body: bytes | None
    is_new: Future[bool]


class Intake(Dispatcher):
    def __init__(self, settings: Settings, database: Database) -> None:
        super().__init__(settings, database)
        self._arrivals: deque[_Arrival] = deque()
        self._writing = threading.Lock()
        self._writer = ThreadPoolExecutor(1)
        self._announcer = ThreadPoolExecutor(1)

    def request_once(self, task: Task, body: bytes | None = None) -> bool:
        """Returns, or raises, only when the commit that holds this task has ended."""
        arrival = _Arrival(task, body, Future())
        self._arrivals.append(arrival)
        if self._writing.locked():
            self._writer.submit(self._store_arrivals)
        else:
            self._store_arrivals()
        return arrival.is_new.result()

    def _store_arrivals(self) -> None:
        with self._writing:
            batch = [self._arrivals.popleft() for _ in range(len(self._arrivals))]
            if batch:
                # In one order, so that two web processes cannot wait for each other.
                self._store(sorted(batch, key=lambda one: one.task.key))

    def _store(self, batch: list[_Arrival]) -> None:
        try:
            with self.database.write() as connection:
                stored = [tasks.request_once(connection, one.task, self.clock(), one.body) for one in batch]
        except Exception as error:
            for one in batch:
                one.is_new.set_exception(error)
            return
        for one, is_new in zip(batch, stored, strict=True):
            one.is_new.set_result(is_new)
        new = [one.task for one, is_new in zip(batch, stored, strict=True) if is_new]
        for queue in {task.queue for task in new}:
            self._announcer.submit(self.enqueue, queue, [task.key for task in new if task.queue == queue])
