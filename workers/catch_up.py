"""The periodic look for whatever webhooks did not bring, and the deletion of what has expired."""

import logging
from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import takewhile

from tracebridge.github.errors import NotFound, Unprocessable
from tracebridge.github.items import HookDelivery
from tracebridge.store import artifacts, decisions, repositories, tasks
from workers import catalog
from workers.events import EVENTS
from workers.job import Job, Postpone

log = logging.getLogger(__name__)

# github.com redelivers for three days.
REDELIVERY_WINDOW = timedelta(days=3)
MAX_PAGES = 100
MAX_REDELIVERIES = 5
ROUNDS_BETWEEN_SYNCS = 36


def run(job: Job) -> None:
    with job.database.write() as connection:
        tasks.expire(connection, job.now())
        decisions.expire(connection, job.now())
    _review_repositories(job)
    _redeliver(job)
    raise Postpone(job.services.settings.catch_up_seconds)


def failed(deliveries: Iterable[HookDelivery]) -> list[HookDelivery]:
    """One attempt of each event that we act on and that never arrived, oldest first."""
    attempts: dict[str, list[HookDelivery]] = {}
    for delivery in deliveries:
        attempts.setdefault(delivery.guid, []).append(delivery)
    return [
        tries[-1]
        for tries in reversed(attempts.values())
        if tries[0].event in EVENTS
        and len(tries) <= MAX_REDELIVERIES
        and not any(one.succeeded for one in tries)
    ]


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
    for delivery in failed(recent):
        with job.database.read() as connection:
            # We may have stored it, and only answered too late.
            if tasks.get(connection, catalog.delivery_key(delivery.guid)):
                continue
        log.info("Asking GitHub for %s again", catalog.delivery_key(delivery.guid))
        try:
            app.redeliver(delivery.id)
        except (NotFound, Unprocessable) as error:
            log.warning("%s", error)
    if recent:
        with job.database.write() as connection:
            tasks.set_arguments(connection, job.task, {"reached": recent[0].delivered_at.isoformat()})


def _horizon(reached: str | None, now: datetime) -> datetime:
    """Back to the last look, and an hour more: time enough for our redeliveries to be tried and counted."""
    earliest = now - REDELIVERY_WINDOW
    return max(earliest, datetime.fromisoformat(reached) - timedelta(hours=1)) if reached else earliest
