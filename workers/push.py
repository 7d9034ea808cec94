"""From a push event to the commits that get an answer."""

from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from tracebridge import config
from tracebridge.github.client import Json, every
from tracebridge.github.errors import NotFound, Unprocessable
from tracebridge.github.items import storable
from tracebridge.references import find_references
from tracebridge.store import changes, repositories
from tracebridge.store.tasks import Queue, Task
from workers import catalog
from workers.job import Job

# Each costs a check run, and GitHub allows 500 creations an hour.
MAX_COMMITS = 100
# More than this go to the bulk queue, so that pull requests do not wait for them.
MAX_LIVE_COMMITS = 5
MAX_PAGES = 50
# GitHub's payload holds up to 2,048 commits, but 20 is often quoted: from there on we ask.
_SURELY_WHOLE = 20
_NO_COMMIT = "0" * 40


def handle_push(job: Job, payload: Json) -> None:
    branch = storable(payload["ref"]).removeprefix("refs/heads/")
    if branch == payload["ref"] or payload.get("deleted") or branch.startswith("gh-readonly-queue/"):
        return
    default_branch = payload["repository"]["default_branch"]
    if branch == default_branch:
        job.request(*_config_tasks(job, payload))
        # Later, so that a run of pushes makes one map.
        job.request(catalog.testmap(job.repository), delay=job.services.settings.retry_seconds * 3)
    if _updates_open_pull(job, branch, payload):
        return
    messages = _new_commits(job, payload, default_branch if branch != default_branch else None)
    shas = list(messages)[-MAX_COMMITS:]
    arguments: dict[str, Any] = {"branch": branch, "forced": bool(payload.get("forced"))}
    if len(messages) > len(shas):
        arguments["cut"] = {"read": len(shas), "left_out": len(messages) - len(shas)}
    if branch == default_branch:
        arguments |= _closings(job, payload, list(messages.values()))
    queue: Queue = "live" if len(shas) <= MAX_LIVE_COMMITS else "bulk"
    job.request(*(catalog.commit(job.repository, sha, queue, **arguments) for sha in shas))


def _config_tasks(job: Job, payload: Json) -> list[Task]:
    commits = payload["commits"]
    touched = (
        path
        for commit in commits
        for kind in ("added", "modified", "removed")
        for path in commit.get(kind, ())
    )
    if config.PATH not in touched and not payload.get("forced") and 0 < len(commits) < _SURELY_WHOLE:
        return []
    if not job.repository.full_name.lower().endswith("/.github"):
        return [catalog.configure(job.repository)]
    with job.database.read() as connection:
        return [
            catalog.configure(one)
            for one in repositories.of_installation(connection, job.repository.installation_id)
        ]


def _updates_open_pull(job: Job, branch: str, payload: Json) -> bool:
    """A shortcut: each commit's task would find this out from GitHub."""
    with job.database.read() as connection:
        heads = (
            changes.with_head(connection, job.repository.id, payload[end]) for end in ("before", "after")
        )
        return any(row.is_open and row.branch == branch for rows in heads for row in rows)


def _new_commits(job: Job, payload: Json, branched_from: str | None) -> dict[str, str]:
    """Messages by SHA, oldest first."""
    listed = {commit["id"]: commit["message"] for commit in payload["commits"]}
    if len(listed) >= _SURELY_WHOLE:
        listed = _all_commits(job, payload, branched_from) or listed
    pushed_before = {commit["id"] for commit in payload["commits"] if not commit.get("distinct", True)}
    return {sha: message for sha, message in listed.items() if sha not in pushed_before}


def _all_commits(job: Job, payload: Json, branched_from: str | None) -> dict[str, str]:
    head, base = payload["after"], payload["before"] if payload["before"] != _NO_COMMIT else branched_from
    try:
        commits = list(job.api.commits_between(base, head, MAX_PAGES)) if base else []
    except (NotFound, Unprocessable):
        return {}  # after a force push the two may have nothing in common
    if not base or (commits and commits[-1].sha != head):
        commits = list(every(partial(job.api.commits, head=head), MAX_PAGES))[::-1]
    return {commit.sha: commit.message for commit in commits}


def _closings(job: Job, payload: Json, messages: list[str]) -> dict[str, Any]:
    """The issues that this push closes stay candidates for its other commits."""
    name, host = job.repository.full_name, job.services.settings.web_host
    named = (ref for message in messages for ref in find_references(message, name, host, markdown=False))
    closes = sorted(
        {reference.number for reference in named if reference.closes and not reference.repository}
    )
    # In this event alone, the time is in seconds since the epoch.
    pushed_at = datetime.fromtimestamp(payload["repository"]["pushed_at"], UTC) - timedelta(minutes=1)
    return {"closes": closes[-MAX_COMMITS:], "pushed_at": pushed_at.isoformat()}
