"""Which pull requests deserve another look after their issues changed."""

from collections.abc import Collection
from datetime import datetime, timedelta

from sqlalchemy import Connection

from tracebridge.config import Config
from tracebridge.store import changes, repositories, suggestions
from tracebridge.store.tasks import Queue, Task
from workers import catalog
from workers.job import Job

RECENT = timedelta(days=14)
MAX_PULLS = 20


def after_opening(job: Job, opened_at: datetime) -> None:
    """Recent unlinked pull requests, here and where this repository holds the issues."""
    name = job.repository.full_name.lower()
    with job.database.read() as connection:
        readers = [
            one
            for one in repositories.of_installation(connection, job.repository.installation_id)
            if one.id == job.repository.id
            or (one.config and name in map(str.lower, Config.model_validate(one.config).issue_repositories))
        ]
        wanted = [
            catalog.pull(reader, number, "bulk")
            for reader in readers
            for number in changes.open_unlinked(connection, reader.id, opened_at - RECENT, MAX_PULLS)
        ]
    job.request(*wanted)


def after_change(job: Job, numbers: Collection[int]) -> None:
    """Those that now show one of these issues, which may be closed, retitled or gone."""
    with job.database.read() as connection:
        wanted = _tasks(connection, suggestions.pulls_listing(connection, job.repository.id, numbers), "bulk")
    job.request(*wanted)


def across(connection: Connection, repository_id: int) -> list[Task]:
    """Those whose right to show another repository's issue may end with a change to this one."""
    return _tasks(connection, suggestions.pulls_listing_across(connection, repository_id), "live")


def _tasks(connection: Connection, pulls: list[suggestions.PullKey], queue: Queue) -> list[Task]:
    readers = ((repositories.get(connection, repository_id), number) for repository_id, number in pulls)
    return [catalog.pull(reader, number, queue) for reader, number in readers if reader]
