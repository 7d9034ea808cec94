"""Reading a repository's issues, comments and past links: all at first, and later what was updated since.

The place is saved after each page, and pages can be applied twice, so a sync resumes after any stop.
"""

import logging
from dataclasses import asdict
from datetime import timedelta

from tracebridge.github.errors import Unavailable, Unprocessable
from tracebridge.store import artifacts, repositories
from workers import catalog, configure
from workers.job import Job, Postpone
from workers.sync_stages import STAGES, Place

log = logging.getLogger(__name__)

# Then other repositories get their turn.
PAGES_A_TURN = 10
# GitHub does not say whether `since` is inclusive, and its lists can lag.
OVERLAP = timedelta(minutes=5)
# Only a listing of all issues shows which were deleted while we heard nothing.
BETWEEN_FULL_LISTINGS = timedelta(days=7)
_FULL_LISTING = "full-listing"
# With the default waits, about five minutes.
TRIES_FOR_HISTORY = 5


def run(job: Job) -> None:
    place = Place(**job.repository.sync) if job.repository.sync else _start(job)
    stages = list(STAGES)
    for _ in range(PAGES_A_TURN):
        job.spare_quota()
        place.cursor = _apply_page(job, place)
        place.pages += 1
        if place.cursor is None:
            if place.stage == stages[-1]:
                _finish(job, place)
                return
            place = Place(stages[stages.index(place.stage) + 1], place.started_at, place.since)
        with job.database.write() as connection:
            repositories.change(connection, job.repository.id, sync=asdict(place))
    raise Postpone


def _apply_page(job: Job, place: Place) -> str | None:
    """Answers need only the issues, so they do not wait for ever for history that GitHub cannot give."""
    try:
        return STAGES[place.stage](job, place)
    except (Unavailable, Unprocessable) as error:
        if place.stage == "issues" or job.task.attempts <= TRIES_FOR_HISTORY:
            raise
        job.api.info()  # raises in an outage, which is worth waiting out
        log.warning("%s does without the rest of its %s: %s", job.task.key, place.stage, error)
        return None


def _start(job: Job) -> Place:
    configure.run(job)
    synced_at = job.repository.synced_at
    place = Place(
        next(iter(STAGES)), job.api.client.now.isoformat(), synced_at and (synced_at - OVERLAP).isoformat()
    )
    with job.database.write() as connection:
        listed_at = artifacts.updated_at(connection, job.repository.id, _FULL_LISTING)
        if listed_at is None or job.now() - listed_at > BETWEEN_FULL_LISTINGS:
            artifacts.put(connection, job.repository.id, _FULL_LISTING, True, job.now())
            place.seen = [] if synced_at else None
        repositories.change(connection, job.repository.id, sync=asdict(place))
    return place


def _finish(job: Job, place: Place) -> None:
    wanted = [catalog.learn(job.repository), catalog.testmap(job.repository)]
    job.request(*wanted, *([catalog.translate(job.repository)] if job.services.settings.translator else []))
    with job.database.write() as connection:
        repositories.change(connection, job.repository.id, sync=None, synced_at=place.start)
        artifacts.put(connection, job.repository.id, catalog.SYNCED, True, job.now())
    if place.since is None:
        job.wake()
