"""Looking at a pull request as it is now, and answering it."""

from dataclasses import replace
from datetime import datetime
from functools import lru_cache

from tracebridge.config import skip_reason
from tracebridge.github.errors import NotFound, Unavailable
from tracebridge.github.items import Pull, pull_id
from tracebridge.pulls import PullState, read_pull
from tracebridge.store import artifacts, changes, decisions, suggestions
from tracebridge.store.database import Database
from tracebridge.store.decisions import EVERY_ISSUE, Decision
from tracebridge.testlinks.testmap import ARTIFACT, ChangeTests, TestMap, tests_for_change
from tracebridge.verdict import IssueKey, Note, Verdict
from workers import catalog
from workers.answering import Answerer
from workers.job import Job
from workers.publishing import publish_check, publish_comment

# GitHub fails for good on some very large diffs, and hides pull requests that it takes for spam.
TRIES_BEFORE_MAKING_DO = 5
# Just after an event, GitHub's API can still give the state before it.
TRIES_FOR_NEWS = 2


def run(job: Job) -> None:
    job.wait_for_sync()
    if (pull := _current(job, int(job.subject))) is None:
        return
    state, answerer, verdict = assess(job, pull)
    decided, notice = _record(job, state, answerer, verdict)
    if not verdict.linked and not verdict.skipped:
        verdict = _suggest(job, state, answerer, decided)
    with job.database.write() as connection:
        suggestions.record(
            connection, job.repository.id, state.change.id, verdict.suggestions, job.api.client.now
        )
    verdict = replace(answerer.with_notes(verdict, *notice, *state.notes), tests=_tests(job, state))
    publish_check(job, state.pull.head_sha, state.change.id, verdict, answerer.style())
    publish_comment(job, state.pull, verdict, answerer.style())


def _current(job: Job, number: int) -> Pull | None:
    """At least as new as the event that asked for it. None if it is gone."""
    try:
        pull = job.api.pull(number)
    except NotFound:
        if job.task.attempts <= TRIES_BEFORE_MAKING_DO:
            raise
        with job.database.write() as connection:
            changes.change(connection, job.repository.id, pull_id(number), is_open=False)
        return None
    told = job.arguments.get("updated_at")
    if told and pull.updated_at < datetime.fromisoformat(told) and job.task.attempts <= TRIES_FOR_NEWS:
        raise Unavailable("GitHub's API does not show this event yet")
    return pull


def assess(job: Job, pull: Pull) -> tuple[PullState, Answerer, Verdict]:
    """The pull request's links, or the rule by which it needs none."""
    # As it is now: the event about a rename or a new visibility may still be on its way.
    job.api.full_name = pull.base_repository.full_name
    answerer = Answerer(job, pull.base_repository.private)
    state = read_pull(job.api, pull, make_do=job.task.attempts > TRIES_BEFORE_MAKING_DO)
    sidebar = _closed_before(job, state) if state.sidebar is None else state.sidebar
    verdict = answerer.links(state.references, sidebar)
    return state, answerer, replace(verdict, skipped=skip_reason(job.config.skip, state.subject))


def _closed_before(job: Job, state: PullState) -> list[IssueKey]:
    """Stands in for the sidebar, so that a link which we cannot see is not taken for removed."""
    with job.database.read() as connection:
        before = changes.get(connection, job.repository.id, state.change.id)
    return [(job.repository.id, number) for number in before.closes] if before else []


def _record(
    job: Job, state: PullState, answerer: Answerer, verdict: Verdict
) -> tuple[list[Decision], list[Note]]:
    """Store the pull request and what its links imply. Returns all decisions on it, and any notice."""
    repository_id, change_id = job.repository.id, state.change.id
    with job.database.read() as connection:
        before = changes.get(connection, repository_id, change_id)
    implied = _implied_decisions(job, state, answerer, verdict, before)
    row = changes.row_for(state.pull, verdict.links_in(repository_id), bool(verdict.linked))
    row["paths"] = [file.path for file in state.change.files] if verdict.linked else None
    # A notice about a command stays until the next command or push.
    row["notice"] = before.notice if before and before.head_sha == state.pull.head_sha else None
    with job.database.write() as connection:
        changes.save(connection, repository_id, [row])
        changes.absorb(connection, repository_id, state.pull.number, state.commit_shas)
        for decision in implied:
            decisions.record(connection, repository_id, decision)
        decided = decisions.load(connection, repository_id, change_id)
    if implied:
        job.request(catalog.learn(job.repository))
    return decided, [Note(**row["notice"])] if row["notice"] else []


def _implied_decisions(
    job: Job, state: PullState, answerer: Answerer, verdict: Verdict, before: changes.ChangeRow | None
) -> list[Decision]:
    """Linking what we offered accepts it. Taking a link away rejects that issue."""
    repository_id, change_id = job.repository.id, state.change.id
    with job.database.read() as connection:
        decided = decisions.load(connection, repository_id, change_id)
        offered = {_key(row) for row in suggestions.of_change(connection, repository_id, change_id)}
    linked = {issue.key for issue in verdict.linked}
    accepted = {_key(one) for one in decided if one.accepted and one.source != "review"}
    rejected = {_key(one) for one in decided if not one.accepted}
    had = accepted | {
        (repository_id, number) for number in (before.closes + before.mentions if before else ())
    }
    if not state.commit_shas:
        had = set()  # a link may be in the commits that could not be read
    # A link also ends when its issue is deleted, which is nobody's judgement.
    removed = {
        issue.key
        for tracker in answerer.trackers
        for issue in tracker.issues(
            [n for where, n in had - linked if where == tracker.repository_id]
        ).values()
    }
    actor, now = job.arguments.get("actor", state.pull.author), job.api.client.now
    return [
        *(
            Decision(change_id, *key, True, "typed", actor, now)
            for key in (linked & (offered | rejected)) - accepted
        ),
        *(Decision(change_id, *key, False, "removed", actor, now) for key in removed),
    ]


def _suggest(job: Job, state: PullState, answerer: Answerer, decided: list[Decision]) -> Verdict:
    if any(decision.issue == EVERY_ISSUE for decision in decided):
        return Verdict(dismissed=True)
    also_open = []
    if not state.pull.is_open:
        # People often close the issue by hand along with the pull request.
        with job.database.read() as connection:
            listed = suggestions.of_change(connection, job.repository.id, state.change.id)
        also_open = [_key(row) for row in listed if row.current]
    return answerer.suggest(state.change, also_open, [_key(one) for one in decided if not one.accepted])


def _tests(job: Job, state: PullState) -> ChangeTests | None:
    """From whatever map there is: the answer never waits for one."""
    with job.database.read() as connection:
        made_at = artifacts.updated_at(connection, job.repository.id, ARTIFACT)
    test_map = made_at and _test_map(job.database, job.repository.id, made_at)
    return tests_for_change(test_map, state.patches) if test_map else None


@lru_cache(8)
def _test_map(database: Database, repository_id: int, made_at: datetime) -> TestMap | None:
    with database.read() as connection:
        saved = artifacts.get(connection, repository_id, ARTIFACT)
    return TestMap.from_json(saved) if saved else None


def _key(row: Decision | changes.ChangeRow) -> IssueKey:
    return row.issue_repository_id, row.issue
