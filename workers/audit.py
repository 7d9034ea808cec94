"""Auditing a repository: issues and pull requests from the database, commits and diffs from git."""

import time
from collections.abc import Sequence
from pathlib import Path

from tracebridge.audit.core import audit
from tracebridge.audit.findings import conclude
from tracebridge.history.git import git
from tracebridge.history.reader import read_history
from tracebridge.history.rebases import Titles, rebased_titles, with_titles
from tracebridge.history.records import History, Pull, Tracker
from tracebridge.history.remote import Remote
from tracebridge.output.progress import Progress
from tracebridge.review.queue import review_queue
from tracebridge.scratch import scratch_folder
from tracebridge.store import artifacts, audits, changes, issues, proposals
from tracebridge.testlinks.testmap import ARTIFACT, TestMap
from workers.job import Job

SECONDS_BETWEEN_NOTES = 1
_COMMIT_TITLES = "audit commit titles"


def run(job: Job) -> None:
    job.wait_for_sync()
    repository, started, progress = job.repository, job.now(), _noting(job)
    with scratch_folder(job.services.settings) as folder:
        history = _history(job, folder, progress)
    with job.database.read() as connection:
        reviews = audits.reviews(connection, repository.id)
        test_map = artifacts.get(connection, repository.id, ARTIFACT)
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
        remote.fetch(folder, ["+HEAD:refs/heads/main"])
    git(folder, "symbolic-ref", "HEAD", "refs/heads/main")
    # After the commits, so that whatever they refer to is known.
    with job.database.read() as connection:
        known = issues.load(connection, repository.id)
        pulls = [row for row in changes.every(connection, repository.id) if row.kind == "pull"]
    tracker = Tracker(
        issues={issue.number: issue for issue in known},
        pulls={row.number: _pull(row) for row in pulls},
        closing={row.number: frozenset(row.closes) for row in pulls if row.closes},
        complete=True,
    )
    titles = _fast_forwarded(job, [row.number for row in pulls if row.merge_sha == row.head_sha], progress)
    tracker = with_titles(tracker, {**titles, **rebased_titles(remote, folder, tracker, titles, progress)})
    return read_history(folder, tracker, repository=repository.full_name, web_url=web_url, progress=progress)


def _pull(row: changes.ChangeRow) -> Pull:
    times = row.created_at, row.merged_at
    return Pull(row.number, row.title, row.body, row.author, *times, row.merge_sha, row.branch)


def _fast_forwarded(job: Job, numbers: Sequence[int], progress: Progress) -> Titles:
    """Git cannot show where these began. Each costs a request, so what was read outlasts a rate limit."""
    with job.database.read() as connection:
        saved = artifacts.get(connection, job.repository.id, _COMMIT_TITLES) or {}
    titles = {int(number): tuple(each) for number, each in saved.items()}
    unread = [number for number in numbers if number not in titles]
    try:
        for done, number in enumerate(unread):
            progress("Reading fast-forwarded pull requests", done, len(unread))
            job.spare_quota()
            commits = job.api.pull_commits(number)
            titles[number] = tuple(commit.as_change().title for commit in commits if len(commit.parents) < 2)
    finally:
        with job.database.write() as connection:
            job.confirm_lease(connection)
            artifacts.put(connection, job.repository.id, _COMMIT_TITLES, titles, job.now())
    return titles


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
