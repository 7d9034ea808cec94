"""Bringing our list of an installation's repositories in line with GitHub's."""

from dataclasses import asdict
from typing import Any

from sqlalchemy import Row

from tracebridge.github.items import Installation, Repository
from tracebridge.store import repositories, tasks
from tracebridge.store.repositories import RepositoryRow
from workers import catalog, relook
from workers.job import Job, Postpone


def run(job: Job) -> None:
    installation_id = int(job.subject)
    found = job.services.app.installation(installation_id)
    if found is None:
        remove_installation(job, installation_id)
        return
    before = _save(job, found)
    with job.database.read() as connection:
        known = {one.id: one.full_name for one in repositories.of_installation(connection, installation_id)}
    if found.suspended:
        return
    if before and before.paused_until and before.paused_until > job.now():
        raise Postpone((before.paused_until - job.now()).total_seconds())
    listed = list(job.services.app.repositories(installation_id))
    for repository in listed:
        admit(job, installation_id, repository)
    # Missing from the list, it may have moved to another installation, or between two pages.
    for repository_id in known.keys() - {repository.id for repository in listed}:
        confirm(job, repository_id, known[repository_id])


def _save(job: Job, found: Installation) -> Row[Any] | None:
    """Returns what we held before."""
    with job.database.write() as connection:
        before = repositories.installation(connection, found.id)
        repositories.save_installation(connection, found)
        if before is None or not before.suspended or found.suspended:
            return before
        # It was sent no events. In the same transaction, as no later look would see that it was suspended.
        keys = tasks.wake(connection, job.now(), installation_id=found.id)
        for task in map(catalog.sync, repositories.of_installation(connection, found.id)):
            tasks.request(connection, task, job.now())
            keys.append(task.key)
    job.services.dispatcher.announce(keys)
    return before


def admit(job: Job, installation_id: int, repository: Repository) -> RepositoryRow:
    """Store a repository as GitHub has just described it, and follow up on what is new about it."""
    with job.database.read() as connection:
        before = repositories.get(connection, repository.id)
    facts = {**asdict(repository), "installation_id": installation_id}
    if before and all(getattr(before, name) == value for name, value in facts.items()):
        return before
    with job.database.write() as connection:
        repositories.save(connection, installation_id, repository, job.now())
        row = repositories.get(connection, repository.id)
        assert row
        # A sync also rereads the settings.
        wanted = [catalog.sync(row), *relook.across(connection, row.id)]
        # In the same transaction, as no later look would see that anything changed.
        for task in wanted:
            tasks.request(connection, task, job.now())
    job.services.dispatcher.announce([task.key for task in wanted])
    return row


def confirm(job: Job, repository_id: int, full_name: str) -> RepositoryRow | None:
    """Ask GitHub whether, and where, the App is installed on a repository; then store or remove it."""
    app, current = job.services.app, None
    if found := app.installation_of(full_name):
        _save(job, found)
        # By id, as the name may have passed to another repository.
        current = app.repository(found.id, repository_id)
    if found is None or current is None:
        remove_repository(job, repository_id)
        return None
    if current.full_name.lower() != full_name.lower():
        return confirm(job, repository_id, current.full_name)
    return admit(job, found.id, current)


def remove_repository(job: Job, repository_id: int) -> None:
    with job.database.write() as connection:
        wanted = [
            task for task in relook.across(connection, repository_id) if task.repository_id != repository_id
        ]
        repositories.remove(connection, repository_id, job.now())
    job.request(*wanted)
    job.database.erase_deleted()


def remove_installation(job: Job, installation_id: int) -> None:
    with job.database.write() as connection:
        for repository in repositories.of_installation(connection, installation_id):
            repositories.remove(connection, repository.id, job.now())
        repositories.remove_installation(connection, installation_id)
    job.database.erase_deleted()
