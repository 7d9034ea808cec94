"""A worker process. It is an RQ SimpleWorker, which does not fork for a job, so its indexes stay warm."""

import itertools
import logging
import threading
import time
from collections.abc import Sequence

from redis import RedisError
from redis.backoff import ConstantBackoff
from redis.retry import Retry
from rq import SimpleWorker
from sqlalchemy.exc import SQLAlchemyError

from tracebridge.settings import Settings
from tracebridge.store.tasks import Queue
from tracebridge.text.loading import download_vectors
from workers import catalog, tally
from workers.dispatch import connect, open_queue
from workers.job import Services
from workers.runner import describe_failure, run_task
from workers.sweep import sweep

log = logging.getLogger(__name__)

_SWEEPS_BETWEEN_THOROUGH_ONES = 60
# RQ calls `perform` by name, with nothing but what Redis holds.
_services: Services


def perform(key: str) -> None:
    try:
        run_task(_services, key)
    except SQLAlchemyError as error:
        # The task is still in the database, where a sweep will find it.
        log.warning("%s was interrupted. %s", key, describe_failure(error))


def run_worker(settings: Settings, queues: Sequence[Queue]) -> None:
    """Work until SIGTERM or Ctrl-C, on the first queue that has a task. The tables must be up to date."""
    global _services
    _services = Services(settings)
    if "bulk" in queues:
        # GitHub does not resend what it could not deliver while we were down.
        _services.dispatcher.request(catalog.catch_up())
    # RQ's scheduler dies at the first error, so let a restart of Redis pass unnoticed.
    connection = connect(settings, retry=Retry(ConstantBackoff(0.25), 40))
    worker = _Worker(
        [open_queue(name, connection) for name in queues], connection=connection, serializer="json"
    )
    worker.background = [
        threading.Thread(target=_keep_sweeping, args=(_services, queues), daemon=True),
        threading.Thread(target=download_vectors, args=(settings,), daemon=True),
    ]
    worker.work(with_scheduler=True, logging_level="WARNING")


class _Worker(SimpleWorker):
    # RQ would wait up to a minute between tries to reach Redis.
    max_connection_wait_time = 2.0
    background: list[threading.Thread]

    def subscribe(self) -> None:
        """We send none of RQ's remote commands, and their listener can hold up a stop for a minute."""

    def check_for_suspension(self, burst: bool) -> None:
        # RQ first calls this after forking its scheduler, and a fork must not copy a thread's locks.
        while self.background:
            self.background.pop().start()
        super().check_for_suspension(burst)


def _keep_sweeping(services: Services, queues: Sequence[Queue]) -> None:
    for count in itertools.count():
        tally.report_alive(services.dispatcher.redis, queues)
        try:
            sweep(services, queues, thorough=count % _SWEEPS_BETWEEN_THOROUGH_ONES == 0)
        except (RedisError, SQLAlchemyError) as error:
            log.debug("A sweep failed. %s", describe_failure(error))
        time.sleep(min(1, services.settings.lease_seconds / 4))
