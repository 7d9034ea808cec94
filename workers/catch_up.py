"""The periodic look for whatever webhooks did not bring, and the deletion of what has expired."""

import logging
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from itertools import takewhile

from tracebridge.github.errors import NotFound, Unprocessable
from tracebridge.github.items import HookDelivery
from tracebridge.store import artifacts, decisions, repositories, tasks
from workers import catalog
from workers.events import is_wanted
from workers.job import Job, Postpone

log = logging.getLogger(__name__)

# github.com redelivers for three days.
REDELIVERY_WINDOW = timedelta(days=3)
MAX_PAGES = 100
ROUNDS_BETWEEN_SYNCS = 36
# We would refuse the same body again.
_FINAL = (400, 413)


def run(job: Job) -> None:
    with job.database.write() as connection:
        tasks.expire(connection, job.now())
        decisions.expire(connection, job.now())
    _review_repositories(job)
    _redeliver(job)
    raise Postpone(job.services.settings.catch_up_seconds)


def undelivered(deliveries: Iterable[HookDelivery]) -> list[list[HookDelivery]]:
    """The attempts of each event that we act on and that has not arrived, all oldest first."""
    attempts: dict[str, list[HookDelivery]] = {}
    for delivery in sorted(deliveries, key=lambda one: (one.delivered_at, one.id)):
        attempts.setdefault(delivery.guid, []).append(delivery)
    return [
        tries
        for tries in attempts.values()
        if is_wanted(tries[0].event, {"action": tries[0].action})
        and not any(one.succeeded or one.status_code in _FINAL for one in tries)
    ]


def is_worth_asking(tries: Sequence[HookDelivery], now: datetime) -> bool:
    """The longer an event has been failing, the longer we wait, for as long as GitHub keeps it."""
    return now - tries[-1].delivered_at >= (tries[-1].delivered_at - tries[0].delivered_at) / 4


def _review_repositories(job: Job) -> None:
    listed = {installation.id for installation in job.services.app.installations()}
    stale = job.now() - timedelta(seconds=job.services.settings.catch_up_seconds * ROUNDS_BETWEEN_SYNCS)
    with job.database.read() as connection:
        wanted = [
            catalog.installation(one, "bulk")
            for one in sorted(listed.union(repositories.installation_ids(connection)))
        ]
        synced = artifacts.times(connection, catalog.SYNCED)
        wanted += (
            catalog.sync(one)
            for one in repositories.every(connection)
            if not one.suspended and not one.archived and synced.get(one.id, stale) <= stale
        )
    job.request(*wanted)


def _redeliver(job: Job) -> None:
    app = job.services.app
    reached = job.arguments.get("reached")
    deliveries = app.deliveries(MAX_PAGES)
    recent = list(takewhile(lambda one: one.delivered_at >= _horizon(reached, app.client.now), deliveries))
    with job.database.read() as connection:
        # We may have stored one, and only answered too late.
        lost = [
            one for one in undelivered(recent) if not tasks.get(connection, catalog.delivery_key(one[0].guid))
        ]
    for tries in lost:
        if is_worth_asking(tries, app.client.now):
            log.info("Asking GitHub for %s again", catalog.delivery_key(tries[0].guid))
            try:
                app.redeliver(tries[0].id)
            except (NotFound, Unprocessable) as error:
                log.warning("%s", error)
    if recent:
        settled = lost[0][0] if lost else recent[0]
        with job.database.write() as connection:
            tasks.set_arguments(connection, job.task, {"reached": settled.delivered_at.isoformat()})


def _horizon(reached: str | None, now: datetime) -> datetime:
    """Back to where all had arrived at the last look, and a little more, as GitHub's list lags."""
    earliest = now - REDELIVERY_WINDOW
    return max(earliest, datetime.fromisoformat(reached) - timedelta(minutes=15)) if reached else earliest
