"""Rebuilding from the database what Redis or a dead worker has lost."""

from collections.abc import Iterable

from tracebridge.scratch import clear_abandoned
from tracebridge.store import tasks
from tracebridge.store.tasks import Queue
from workers import catalog
from workers.job import Services
from workers.runner import fail

TASKS_A_SWEEP = 100


def sweep(services: Services, queues: Iterable[Queue], thorough: bool) -> None:
    """Due tasks beside an empty queue were lost. A `thorough` sweep also refills one that is never empty."""
    database, dispatcher, now = services.database, services.dispatcher, services.clock()
    with database.read() as connection:
        any_abandoned = bool(tasks.abandoned(connection, now))
    if any_abandoned:
        with database.write() as connection:
            for task in tasks.abandoned(connection, now):
                fail(connection, services.settings, task, now, "Its worker stopped")
    if thorough:
        clear_abandoned(services.settings)
        dispatcher.request_once(catalog.catch_up())
    for name in queues:
        if thorough or dispatcher.queues[name].is_empty():
            with database.read() as connection:
                due = tasks.due(connection, now, name, TASKS_A_SWEEP)
            dispatcher.enqueue(name, due)
