"""Every kind of task. The module of a kind's name has the `run` that does it."""

from typing import Any

from tracebridge.store.repositories import RepositoryRow
from tracebridge.store.tasks import Queue, Task

DELIVERY = "delivery"
# An artifact whose time says when, by our own clock, a sync last ended.
SYNCED = "synced"


def delivery_key(guid: str) -> str:
    return f"delivery:{guid}"


def delivery(guid: str, event: str, installation_id: int | None, repository_id: int | None) -> Task:
    return Task(delivery_key(guid), DELIVERY, "live", {"event": event}, installation_id, repository_id)


def catch_up() -> Task:
    return Task("catch-up", "catch_up", "bulk")


def installation(installation_id: int, queue: Queue = "live") -> Task:
    return Task(f"installation:{installation_id}", "installation", queue, installation_id=installation_id)


def sync(repository: RepositoryRow) -> Task:
    return _of(repository, "sync", queue="bulk")


def configure(repository: RepositoryRow) -> Task:
    return _publishing(repository, "configure")


def pull(repository: RepositoryRow, number: int, queue: Queue = "live", **arguments: Any) -> Task:
    return _publishing(repository, "pull", number, queue=queue, **arguments)


def commit(repository: RepositoryRow, sha: str, queue: Queue = "live", **arguments: Any) -> Task:
    return _publishing(repository, "commit", sha, queue=queue, **arguments)


def feedback(repository: RepositoryRow, guid: str, **arguments: Any) -> Task:
    return _publishing(repository, "feedback", guid, **arguments)


def merge_group(repository: RepositoryRow, sha: str, number: int) -> Task:
    return _publishing(repository, "merge_group", sha, number=number)


def learn(repository: RepositoryRow) -> Task:
    return _of(repository, "learn", queue="bulk")


def translate(repository: RepositoryRow) -> Task:
    """A new request starts the round again, from the newest issue."""
    return _of(repository, "translate", queue="bulk", below=None)


def testmap(repository: RepositoryRow) -> Task:
    return _of(repository, "testmap", queue="bulk")


def audit(repository: RepositoryRow) -> Task:
    return _of(repository, "audit", queue="bulk")


def _publishing(repository: RepositoryRow, kind: str, subject: object = None, **rest: Any) -> Task:
    """One at a time in a repository, as a commit and its pull request share a check run."""
    return _of(repository, kind, subject, lane=f"publish:{repository.id}", **rest)


def _of(
    repository: RepositoryRow,
    kind: str,
    subject: object = None,
    *,
    queue: Queue = "live",
    lane: str | None = None,
    **arguments: Any,
) -> Task:
    key = f"{kind}:{repository.id}" if subject is None else f"{kind}:{repository.id}:{subject}"
    return Task(key, kind, queue, arguments, repository.installation_id, repository.id, lane)
