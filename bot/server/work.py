"""Starting a worker, also while Redis is away."""

import logging
import os
import time
from collections.abc import Sequence

from redis import RedisError
from sqlalchemy.exc import SQLAlchemyError

from bot.server.startup import redis_answers
from tracebridge.errors import TracebridgeError
from tracebridge.settings import Settings
from tracebridge.store.tasks import Queue
from tracebridge.text.translators import make_translator

log = logging.getLogger(__name__)


def check_text_settings(settings: Settings) -> None:
    """A worker would otherwise start, and then fail every job."""
    make_translator(settings)
    if settings.vectors.lower() != "none" and "vectors" in settings.model_fields_set:
        from tracebridge.text.vector_files import find_vectors

        find_vectors(settings.vectors)


def work(settings: Settings, queues: Sequence[Queue]) -> None:
    # Workers are the unit of parallelism: a pool of threads in each would only fight for the cores.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    from workers.worker import run_worker

    while not redis_answers(settings):
        time.sleep(0.5)
    log.info("Working on the %s queue", " and the ".join(queues))
    try:
        run_worker(settings, queues)
    except (RedisError, SQLAlchemyError) as error:
        lost = "Redis" if isinstance(error, RedisError) else "the database"
        raise TracebridgeError(f"The worker lost {lost} ({type(error).__name__}).") from None
