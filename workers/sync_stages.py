"""The stages of a sync. Each applies one page, and returns where it goes on or None at its end."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TypeVar

from tracebridge.diffs import changed_files, readable_files
from tracebridge.github.client import Page
from tracebridge.github.errors import GitHubError, NotFound, RateLimited, Unavailable, Unprocessable
from tracebridge.github.items import Commit, IssueComment, ListedIssue, Pull, pull_id
from tracebridge.records import ChangedFile
from tracebridge.references import Reference, change_references, find_references, links_among
from tracebridge.store import changes, issues
from workers import catalog, relook
from workers.job import Job

# Pages of 100, newest first. Older reopenings and commits hardly change a suggestion; an audit reads all.
MAX_EVENT_PAGES = 30
MAX_COMMIT_PAGES = 10
# Each costs a request.
MAX_CHANGES_WITH_PATHS = 100
MAX_VANISHED = 100
# The cursor of a stage that goes on without a link from GitHub.
_ANEW = ""

Updated = TypeVar("Updated", ListedIssue, IssueComment)


@dataclass
class Place:
    """How far a sync has got. It is stored as JSON, so its times are text."""

    stage: str
    started_at: str
    # None in a first sync.
    since: str | None
    cursor: str | None = None
    pages: int = 0
    # The latest update read, from which to start over when GitHub refuses to page deeper.
    reached: str | None = None
    # The numbers met, in a listing of all issues.
    seen: list[int] | None = None
    # The next commit on the default branch's own line.
    parent: str | None = None

    @property
    def start(self) -> datetime:
        return datetime.fromisoformat(self.started_at)

    @property
    def after(self) -> datetime | None:
        return datetime.fromisoformat(self.since) if self.since else None


def _issues(job: Job, place: Place) -> str | None:
    page = _oldest_first(job.api.issues, place, None if place.seen is not None else place.after)
    with job.database.write() as connection:
        written = issues.save(connection, job.repository.id, page.items)
    if place.after and written:
        relook.after_change(job, written)
        if any(item.issue.number in written and not item.issue.closed_at for item in page.items):
            relook.after_opening(job, place.start)
    if place.seen is not None:
        place.seen += [item.issue.number for item in page.items if not item.is_pull]
        if page.next is None:
            _drop_vanished(job, set(place.seen))
    return page.next


def _drop_vanished(job: Job, seen: set[int]) -> None:
    with job.database.read() as connection:
        missing = sorted(issues.numbers(connection, job.repository.id) - seen)
    for number in missing[:MAX_VANISHED]:
        if job.api.issue(number) is None:
            with job.database.write() as connection:
                issues.remove(connection, job.repository.id, number)
            relook.after_change(job, [number])


def _comments(job: Job, place: Place) -> str | None:
    page = _oldest_first(job.api.comments, place, place.after)
    with job.database.write() as connection:
        issues.save_comments(connection, job.repository.id, page.items)
    return page.next


def _oldest_first(
    read: Callable[[str | None, datetime | None], Page[Updated]], place: Place, since: datetime | None
) -> Page[Updated]:
    try:
        page = read(place.cursor, since)
    except Unprocessable:
        if not place.reached:
            raise
        page = read(None, datetime.fromisoformat(place.reached) - timedelta(seconds=1))
        if page.next and page.items[-1].updated_at.isoformat() == place.reached:
            # More than a page share one second: losing some beats never ending.
            page = read(None, datetime.fromisoformat(place.reached) + timedelta(seconds=1))
    if page.items:
        place.reached = page.items[-1].updated_at.isoformat()
    return page


def _events(job: Job, place: Place) -> str | None:
    try:
        page = job.api.events(place.cursor)
    except Unprocessable:
        return None
    recent = [event for event in page.items if not place.after or event.created_at >= place.after]
    with job.database.write() as connection:
        issues.save_events(connection, job.repository.id, recent)
    return page.next if len(recent) == len(page.items) and place.pages + 1 < MAX_EVENT_PAGES else None


def _pulls(job: Job, place: Place) -> str | None:
    page = job.api.pulls(place.cursor)
    recent = [pull for pull in page.items if not place.after or pull.updated_at >= place.after]
    with job.database.read() as connection:
        held = changes.by_id(connection, job.repository.id, [pull_id(pull.number) for pull in recent])
    differing = [pull for pull in recent if _differs(held.get(pull_id(pull.number)), pull)]
    # After the first sync, a difference means that an event was missed.
    missed = [pull for pull in differing if place.after and (pull.is_open or pull_id(pull.number) in held)]
    job.request(*(catalog.pull(job.repository, pull.number, "bulk") for pull in missed))
    name, host = job.repository.full_name, job.services.settings.web_host
    _save(
        job,
        [
            (pull, change_references(pull.title, pull.body, (), name, host))
            for pull in differing
            if pull not in missed
        ],
    )
    return page.next if len(recent) == len(page.items) else None


def _differs(held: changes.ChangeRow | None, pull: Pull) -> bool:
    return held is None or any(
        getattr(held, name) != getattr(pull, name) for name in ("title", "body", "head_sha", "is_open")
    )


def _sidebars(job: Job, place: Place) -> str | None:
    repository_id = job.repository.id
    try:
        page = job.api.sidebars(place.cursor)
    except (RateLimited, Unavailable):
        raise
    except GitHubError:
        return None  # an Enterprise Server may lack the field
    named = {
        one.number: {number for where, number in one.issues if where == repository_id} for one in page.items
    }
    looks = []
    with job.database.write() as connection:
        real = issues.existing(connection, repository_id, set().union(*named.values()))
        for row in changes.by_id(connection, repository_id, [pull_id(number) for number in named]).values():
            closes = (named[row.number] & real).union(row.closes)
            if closes == set(row.closes):
                continue
            if place.after and row.is_open:
                looks.append(
                    catalog.pull(job.repository, row.number, "bulk")
                )  # no event tells of such a link
            else:
                mentions = sorted(set(row.mentions) - closes)
                changes.change(
                    connection, repository_id, row.id, closes=sorted(closes), mentions=mentions, linked=True
                )
    job.request(*looks)
    return page.next if all(not place.after or one.updated_at >= place.after for one in page.items) else None


def _commits(job: Job, place: Place) -> str | None:
    """Those made directly on the default branch. The others' pull requests stand for them."""
    page = job.api.commits(place.cursor, place.after)
    direct = []
    for commit in page.items:
        if place.parent in (None, commit.sha):
            place.parent = commit.parents[0] if commit.parents else ""
            direct += [commit] if len(commit.parents) < 2 else []
    shas = [commit.sha for commit in direct]
    with job.database.read() as connection:
        known = {
            *changes.by_id(connection, job.repository.id, shas),
            *changes.merge_shas(connection, job.repository.id, shas),
        }
    new = [commit for commit in direct if commit.sha not in known]
    if place.after:
        job.request(*(catalog.commit(job.repository, commit.sha, "bulk") for commit in reversed(new)))
        return None
    name, host = job.repository.full_name, job.services.settings.web_host
    _save(job, [(commit, find_references(commit.message, name, host, markdown=False)) for commit in new])
    return page.next if place.pages + 1 < MAX_COMMIT_PAGES else None


def _paths(job: Job, place: Place) -> str | None:
    with job.database.read() as connection:
        latest = changes.latest_linked(connection, job.repository.id, MAX_CHANGES_WITH_PATHS)
    if (row := next((row for row in latest if row.paths is None), None)) is None:
        return None
    paths = [file.path for file in read_files(job, row.id)]
    with job.database.write() as connection:
        changes.change(connection, job.repository.id, row.id, paths=paths)
    return _ANEW


def read_files(job: Job, change_id: str) -> tuple[ChangedFile, ...]:
    """A past change's diff, or nothing where GitHub cannot give it."""
    number = change_id.removeprefix("pull-")
    try:
        files = (
            job.api.commit(change_id).files
            if number == change_id
            else changed_files(job.api.pull_patches(int(number)))
        )
    except (NotFound, Unprocessable):
        return ()
    except Unavailable:
        if job.task.attempts < 3:
            raise
        return ()
    return readable_files(files)


def _save(job: Job, found: Sequence[tuple[Pull | Commit, list[Reference]]]) -> None:
    with job.database.write() as connection:
        real = issues.existing(
            connection, job.repository.id, {ref.number for _, refs in found for ref in refs}
        )
        rows = [
            changes.row_for(source, links_among(references, real.__contains__))
            for source, references in found
        ]
        changes.save(connection, job.repository.id, rows)


# In order: links need the issues, and commits need the pull requests.
STAGES: dict[str, Callable[[Job, Place], str | None]] = {
    "issues": _issues,
    "comments": _comments,
    "events": _events,
    "pulls": _pulls,
    "sidebars": _sidebars,
    "commits": _commits,
    "paths": _paths,
}
