"""Auditing a repository: issues and pull requests from the database, commits and diffs from git."""

import tempfile
import time
from pathlib import Path

from tracebridge.audit.core import audit
from tracebridge.audit.findings import conclude
from tracebridge.history.git import git
from tracebridge.history.reader import read_history
from tracebridge.history.rebases import rebased_titles, with_titles
from tracebridge.history.records import History, Pull, Tracker
from tracebridge.history.remote import Remote
from tracebridge.output.progress import Progress
from tracebridge.review.queue import review_queue
from tracebridge.store import artifacts, audits, changes, issues, proposals
from tracebridge.testlinks.testmap import TestMap
from workers.job import Job

SECONDS_BETWEEN_NOTES = 1


def run(job: Job) -> None:
    job.wait_for_sync()
    repository, started, progress = job.repository, job.now(), _noting(job)
    with tempfile.TemporaryDirectory(prefix="tracebridge-audit-") as folder:
        history = _history(job, Path(folder), progress)
    with job.database.read() as connection:
        reviews = audits.reviews(connection, repository.id)
        test_map = artifacts.get(connection, repository.id, "testmap")
    analyzer = job.services.indexes.analyzer(repository)
    report = audit(
        history,
        analyzer,
        reviews=reviews,
        weights=job.services.indexes.weights(repository),
        test_map=test_map and TestMap.from_json(test_map),
        progress=progress,
    )
    # Kept without the decisions, so that any of them can be undone.
    undecided = conclude(report)
    queue = review_queue(undecided, history, analyzer, reviews, progress)
    stored = audits.stored_form(undecided)
    with job.database.write() as connection:
        job.confirm_lease(connection)
        audits.save(connection, repository.id, stored, started)
        proposals.replace(connection, repository.id, queue)


def _history(job: Job, folder: Path, progress: Progress) -> History:
    progress("Fetching commits", 0, None)
    repository, web_url = job.repository, job.services.settings.web_url
    remote = Remote(f"{web_url}/{repository.full_name}.git", job.api.client.token())
    # An empty repository has no branch to fetch.
    if remote.refs(folder, "HEAD"):
        remote.fetch(folder, [f"+refs/heads/{repository.default_branch}:refs/heads/main"])
    git(folder, "symbolic-ref", "HEAD", "refs/heads/main")
    # After the commits, so that whatever they refer to is known.
    tracker = _tracker(job)
    tracker = with_titles(tracker, rebased_titles(remote, folder, tracker, progress=progress))
    return read_history(folder, tracker, repository=repository.full_name, web_url=web_url, progress=progress)


def _tracker(job: Job) -> Tracker:
    with job.database.read() as connection:
        known = issues.load(connection, job.repository.id)
        rows = [row for row in changes.every(connection, job.repository.id) if row.kind == "pull"]
    pulls = (
        Pull(
            row.number,
            row.title,
            row.body,
            row.author,
            row.created_at,
            row.merged_at,
            row.merge_sha,
            row.branch,
        )
        for row in rows
    )
    return Tracker(
        issues={issue.number: issue for issue in known},
        pulls={pull.number: pull for pull in pulls},
        closing={row.number: frozenset(row.closes) for row in rows if row.closes},
        complete=True,
    )


def _noting(job: Job) -> Progress:
    """Progress for the dashboard. Each note also ends an audit whose repository was removed."""
    noted_stage, noted_at = "", 0.0

    def note(stage: str, done: int, total: int | None) -> None:
        nonlocal noted_stage, noted_at
        if stage != noted_stage or time.monotonic() >= noted_at + SECONDS_BETWEEN_NOTES:
            noted_stage, noted_at = stage, time.monotonic()
            with job.database.write() as connection:
                job.confirm_lease(connection)
                audits.save_progress(
                    connection, job.repository.id, audits.Stage(stage, done, total), job.now()
                )

    return note
