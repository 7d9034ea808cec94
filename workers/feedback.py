"""Carrying out what a person asked for on a pull request, in a comment or with a button."""

import logging
from dataclasses import asdict

from tracebridge.commands import UNKNOWN, Command, with_link
from tracebridge.github.items import Pull, pull_id
from tracebridge.references import MAX_CHARACTERS, Links, Reference
from tracebridge.store import changes, decisions, publications, suggestions
from tracebridge.store.decisions import EVERY_ISSUE, Decision
from tracebridge.store.publications import COMMENT
from tracebridge.verdict import IssueKey, IssueRef, Note
from workers import catalog
from workers.answering import Answerer
from workers.job import Job

log = logging.getLogger(__name__)


def run(job: Job) -> None:
    job.wait_for_sync()
    pull, actor = job.api.pull(job.arguments["number"]), job.arguments["actor"]
    if job.repository.archived or (actor.lower() != pull.author.lower() and not job.api.may_write(actor)):
        # No reply, or anyone could make us post.
        log.info("%s is ignored: its sender is not the author and may not write", job.task.key)
        return
    answerer = Answerer(job, pull.base_repository.private)
    notices = [_carry_out(job, pull, answerer, Command(**command)) for command in job.arguments["commands"]]
    notice = next((asdict(notice) for notice in notices if notice), None)
    with job.database.write() as connection:
        if changes.get(connection, job.repository.id, pull_id(pull.number)) is None:
            changes.save(connection, job.repository.id, [changes.row_for(pull, Links())])
        changes.change(
            connection, job.repository.id, pull_id(pull.number), notice=notice, head_sha=pull.head_sha
        )
    job.request(catalog.pull(job.repository, pull.number, actor=actor), catalog.learn(job.repository))


def _carry_out(job: Job, pull: Pull, answerer: Answerer, command: Command) -> Note | None:
    """Returns why it could not be done, if so."""
    if command.verb == UNKNOWN:
        return Note("unknown_command")
    if command.verb == "recheck":
        with job.database.write() as connection:
            for place in (pull.head_sha, COMMENT):
                publications.doubt(connection, job.repository.id, place, pull_id(pull.number))
        return None
    if not command.number:
        with job.database.read() as connection:
            listed = suggestions.of_change(connection, job.repository.id, pull_id(pull.number))
        shown = [(row.issue_repository_id, row.issue) for row in listed if row.current and row.confident]
        _decide(job, pull, [(job.repository.id, EVERY_ISSUE), *shown], accepted=False)
        return None
    if (issue := _issue(job, answerer, command)) is None:
        where = command.repository if isinstance(command.repository, str) else ""
        return Note("no_such_issue", {"issue": f"{where}#{command.number}"})
    if command.verb != "dismiss" and not _link(job, pull, issue, closes=command.verb == "close"):
        return Note("description_full")
    _decide(job, pull, [issue.key], accepted=command.verb != "dismiss")
    return None


def _issue(job: Job, answerer: Answerer, command: Command) -> IssueRef | None:
    for tracker in answerer.trackers:
        names = (tracker.repository_id, tracker.full_name.lower(), *([""] if tracker.own else []))
        if command.repository in names:
            reference = Reference(command.number, repository="" if tracker.own else tracker.full_name.lower())
            return next(iter(answerer.links([reference]).linked), None)
    return None


def _link(job: Job, pull: Pull, issue: IssueRef, closes: bool) -> bool:
    wanted = Reference(issue.number, closes, "" if issue.own else issue.repository.lower())
    # Read last of all, so that an edit of a moment ago is not overwritten.
    description = job.api.description(pull.number)
    linked = with_link(description, wanted, pull.base_repository.full_name, job.services.settings.web_host)
    if len(linked) > MAX_CHARACTERS:
        return False
    if linked != description:
        job.api.set_description(pull.number, linked)
    return True


def _decide(job: Job, pull: Pull, issues: list[IssueKey], accepted: bool) -> None:
    source, actor, now = job.arguments["source"], job.arguments["actor"], job.api.client.now
    with job.database.write() as connection:
        for issue in issues:
            decision = Decision(pull_id(pull.number), *issue, accepted, source, actor, now)
            decisions.record(connection, job.repository.id, decision)
