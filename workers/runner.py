"""Running one task under a lease, and deciding what becomes of it."""

import logging
import threading
import time
import traceback
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from importlib import import_module

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError, IntegrityError, SQLAlchemyError

from tracebridge.credentials import load_credentials
from tracebridge.errors import TracebridgeError
from tracebridge.github.errors import Forbidden, NotFound, RateLimited, Suspended
from tracebridge.github.items import storable
from tracebridge.settings import Settings
from tracebridge.store import repositories, tasks
from tracebridge.store.tasks import TaskRow
from workers import catalog, tally
from workers.job import Job, LeaseLost, Postpone, Services

log = logging.getLogger(__name__)

# With the default first wait of ten seconds, the tries span about three and a half hours.
MAX_ATTEMPTS = 12
_LONGEST_WAIT = 360
# Of the minute that we wait for a rate limit which names no end.
_MOST_DOUBLINGS = 6


def run_task(services: Services, key: str) -> None:
    """Does nothing unless the task is due and no other worker has it or its lane."""
    try:
        with services.database.write() as connection:
            task = tasks.claim(connection, key, uuid.uuid4().hex, services.clock(), services.lease_end())
    except IntegrityError:
        return
    if task is None:
        return
    started = time.monotonic()
    with _leased(services, task):
        outcome = _run_and_settle(services, task)
    tally.count_run(services.dispatcher.redis, task.kind, outcome, time.monotonic() - started)
    following = [key]
    if task.lane:
        with services.database.read() as connection:
            following += tasks.next_in_lane(connection, task.lane, services.clock())
    services.dispatcher.announce(following)


def fail(connection: Connection, settings: Settings, task: TaskRow, now: datetime, cause: str) -> None:
    if task.attempts >= MAX_ATTEMPTS:
        log.error("%s is parked: %s", task.key, cause)
        tasks.park(connection, task, now, cause)
    else:
        wait = settings.retry_seconds * min(2 ** (task.attempts - 1), _LONGEST_WAIT)
        log.warning("%s failed, and is tried again in %g s: %s", task.key, wait, cause)
        tasks.release(connection, task, now + timedelta(seconds=wait), task.attempts, cause)


def describe_failure(error: Exception) -> str:
    """The cause without a foreign exception's message, which may quote an issue."""
    if isinstance(error, TracebridgeError):
        return storable(str(error))
    if isinstance(error, DBAPIError):
        return "The database failed: " + str(error.orig).partition("\n")[0]
    frames = traceback.extract_tb(error.__traceback__)[-3:]
    places = (f"{frame.filename.rpartition('/')[2]}:{frame.lineno}" for frame in reversed(frames))
    return f"{type(error).__name__} at {', from '.join(places)}"


def _run_and_settle(services: Services, task: TaskRow) -> tally.Outcome:
    try:
        _run(services, task)
    except LeaseLost:
        log.warning("%s was taken away while it ran", task.key)
        return "failed"
    except Postpone as wish:
        with services.database.write() as connection:
            tasks.postpone(connection, task, services.clock(), wish.seconds)
        return "postponed"
    except Exception as error:
        with services.database.write() as connection:
            _settle_failure(connection, services, task, error)
        # The repository or the whole installation may be gone, and that event lost.
        if isinstance(error, NotFound) and task.repository_id and task.installation_id and task.attempts == 1:
            services.dispatcher.request(catalog.installation(task.installation_id))
        return "postponed" if isinstance(error, RateLimited | Suspended) else "failed"
    with services.database.write() as connection:
        tasks.finish(connection, task, services.clock(), remember=task.kind == catalog.DELIVERY)
    log.info("%s is done", task.key)
    return "done"


def _run(services: Services, task: TaskRow) -> None:
    if not load_credentials(services.settings).has_app:
        raise Postpone(services.settings.retry_seconds)
    with services.database.read() as connection:
        repository = repositories.get(connection, task.repository_id) if task.repository_id else None
    # A delivery may be the news that a repository exists, or is back.
    if task.repository_id and repository is None and task.kind != catalog.DELIVERY:
        return
    job = Job(services, task, repository)
    if task.lane and task.queue == "bulk":
        job.spare_quota()  # one new issue or large push asks for many such answers
    import_module(f"workers.{task.kind}").run(job)


def _settle_failure(connection: Connection, services: Services, task: TaskRow, error: Exception) -> None:
    now, cause = services.clock(), describe_failure(error)
    if isinstance(error, RateLimited):
        until, attempts = datetime.fromtimestamp(error.retry_at, UTC), task.attempts - 1
        if error.is_guess:
            attempts = min(task.attempts, _MOST_DOUBLINGS)
            until = now + timedelta(minutes=2 ** (attempts - 1))
        log.info("%s waits for the rate limit until %s", task.key, f"{until:%H:%M:%S} UTC")
        tasks.release(connection, task, until, attempts, cause)
        if task.installation_id:
            repositories.change_installation(connection, task.installation_id, paused_until=until)
    elif isinstance(error, Suspended) and task.installation_id:
        tasks.release(connection, task, now + timedelta(hours=1), attempts=0)
        repositories.change_installation(connection, task.installation_id, suspended=True)
    elif isinstance(error, Forbidden) and task.attempts > 1:  # the second try had a new token
        log.error("%s is parked: %s", task.key, cause)
        tasks.park(connection, task, now, cause)
    else:
        fail(connection, services.settings, task, now, cause)


@contextmanager
def _leased(services: Services, task: TaskRow) -> Iterator[None]:
    """Keep the lease while this process lives, so that it can be short."""
    ended = threading.Event()

    def renew() -> None:
        while not ended.wait(services.settings.lease_seconds / 4):
            with suppress(SQLAlchemyError), services.database.write() as connection:
                tasks.renew(connection, task, services.lease_end())

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
