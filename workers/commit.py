"""Answering a pushed commit that no pull request speaks for."""

import re
from dataclasses import replace
from datetime import datetime

from tracebridge.config import Subject, skip_reason
from tracebridge.diffs import readable_files
from tracebridge.github.errors import Unprocessable
from tracebridge.github.items import Commit, pull_id
from tracebridge.references import find_references
from tracebridge.store import changes, decisions, issues, publications, suggestions
from tracebridge.verdict import IssueKey, Note
from workers.answering import Answerer
from workers.job import Job
from workers.publishing import publish_check

_SQUASHED = re.compile(r"\(#(\d{1,9})\)$")
# GitHub sends this many of a commit's files at once.
_FILES_A_PAGE = 300


def run(job: Job) -> None:
    job.wait_for_sync()
    if (commit := _unclaimed(job, job.subject)) is None:
        return
    repository_id, arguments = job.repository.id, job.arguments
    change = replace(commit.as_change(), files=readable_files(commit.files))
    answerer = Answerer(job, job.repository.private)
    host = job.services.settings.web_host
    verdict = answerer.links(find_references(commit.message, job.repository.full_name, host, markdown=False))
    row = changes.row_for(commit, verdict.links_in(repository_id), bool(verdict.linked))
    row["paths"] = [file.path for file in change.files] if verdict.linked else None
    with job.database.write() as connection:
        changes.save(connection, repository_id, [row])
        decided = decisions.load(connection, repository_id, commit.sha)

    paths = [file.path for file in commit.files] if len(commit.files) < _FILES_A_PAGE else []
    branch = arguments.get("branch", job.repository.default_branch)
    if skip_reason(job.config.skip, Subject(commit.author, commit.by_bot, [branch], paths)):
        return
    if not verdict.linked:
        rejected = [(one.issue_repository_id, one.issue) for one in decided if not one.accepted]
        verdict = answerer.suggest(change, _closed_by_push(job), rejected)
    with job.database.write() as connection:
        suggestions.record(connection, repository_id, commit.sha, verdict.suggestions, job.api.client.now)
    notes = [Note("push_cut", arguments["cut"])] if "cut" in arguments else []
    publish_check(
        job, commit.sha, commit.sha, answerer.with_notes(verdict, *notes), answerer.style(on_pull=False)
    )


def _unclaimed(job: Job, sha: str) -> Commit | None:
    """The commit, unless it is a merge, part of a pull request, or an old one rebased."""
    repository_id = job.repository.id
    with job.database.read() as connection:
        checked_for = publications.changes_checked(connection, repository_id, sha)
        if set(checked_for) - {sha} or changes.merge_shas(connection, repository_id, [sha]):
            return None
    try:
        # One that has its check run keeps it, wherever it has got to since.
        if not checked_for and any(pull.is_open or pull.merged_at for pull in job.api.pulls_of_commit(sha)):
            return None
        commit = job.api.commit(sha)
    except Unprocessable:
        return None  # it is gone, or too large for GitHub to show
    change = commit.as_change()
    squashed = _SQUASHED.search(change.title)
    with job.database.read() as connection:
        # GitHub can take a moment to connect a squashed commit with its pull request.
        is_squash = squashed and changes.get(connection, repository_id, pull_id(int(squashed[1])))
        is_rebased = job.arguments.get("forced") and changes.has_twin(connection, repository_id, change)
    return None if change.kind == "merge" or is_squash or (is_rebased and not checked_for) else commit


def _closed_by_push(job: Job) -> list[IssueKey]:
    if not (named := job.arguments.get("closes")):
        return []
    pushed_at = datetime.fromisoformat(job.arguments["pushed_at"])
    with job.database.read() as connection:
        closed = issues.closed_since(connection, job.repository.id, named, pushed_at)
    return [(job.repository.id, number) for number in closed]
