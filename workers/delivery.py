"""Turning a stored webhook into writes to the index and requests for work."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict

from tracebridge.commands import Command, parse_button, parse_commands
from tracebridge.config import Subject, skip_reason
from tracebridge.github import items
from tracebridge.github.client import Json
from tracebridge.github.errors import NotFound
from tracebridge.store import issues, publications, repositories, tasks
from tracebridge.store.decisions import Source
from workers import catalog, installation, relook
from workers.job import Job
from workers.merge_group import CHANGE_PREFIX
from workers.push import handle_push


def run(job: Job) -> None:
    event, payload = job.arguments["event"], json.loads(job.task.body)
    if event.startswith("installation"):
        _installation(job, payload)
    elif "repository" in payload and _admitted(job, event, payload) and event in _HANDLERS:
        _HANDLERS[event](job, payload)


def _installation(job: Job, payload: Json) -> None:
    installation_id = job.task.installation_id
    if payload["action"] == "deleted":
        installation.remove_installation(job, installation_id)
        return
    # Text goes at once. Should the event be stale, the look at GitHub brings the repository back.
    for removed in payload.get("repositories_removed") or ():
        with job.database.read() as connection:
            known = repositories.get(connection, removed["id"])
        if known and known.installation_id == installation_id:
            installation.remove_repository(job, known.id)
    with job.database.write() as connection:
        if payload["action"] in ("suspend", "unsuspend"):
            # Whichever came last, events were missed: the look at GitHub resumes it with a sync.
            repositories.change_installation(connection, installation_id, suspended=True)
        if payload["action"] == "new_permissions_accepted":
            parked = tasks.unfinished(connection, "parked")
            tasks.retry_parked(
                connection, job.now(), [one.key for one in parked if one.installation_id == installation_id]
            )
    job.request(catalog.installation(installation_id))


def _admitted(job: Job, event: str, payload: Json) -> bool:
    """A late event must not bring back a removed repository, so only GitHub's word admits one."""
    known, name = job.known_repository, payload["repository"]["full_name"]
    if known and known.installation_id == job.task.installation_id:
        if event != "repository":
            return True
        # The name in a late event may belong to another repository by now.
        if current := job.services.app.repository(known.installation_id, known.id):
            name = current.full_name
    job.known_repository = installation.confirm(job, job.task.repository_id, name)
    return job.known_repository is not None


def _issue(job: Job, payload: Json) -> None:
    action, listed = payload["action"], items.parse_issue(payload["issue"])
    number = listed.issue.number
    if action in ("deleted", "transferred"):
        with job.database.write() as connection:
            issues.remove(connection, job.repository.id, number)
    else:
        _save_issue(job, listed)
    if action in ("closed", "reopened"):
        event = items.IssueEvent(number, action, listed.issue.closed_at or listed.updated_at)
        with job.database.write() as connection:
            issues.save_events(connection, job.repository.id, [event])
    if action in ("opened", "reopened"):
        relook.after_opening(job, listed.updated_at)
    else:
        relook.after_change(job, [number])


def _save_issue(job: Job, listed: items.ListedIssue) -> None:
    with job.database.write() as connection:
        if not issues.is_tied(connection, job.repository.id, listed):
            issues.save(connection, job.repository.id, [listed])
            return
    if current := job.api.issue(listed.issue.number):
        with job.database.write() as connection:
            issues.save(connection, job.repository.id, [current])


def _comment(job: Job, payload: Json) -> None:
    listed, comment = items.parse_issue(payload["issue"]), items.parse_comment(payload["comment"])
    if not listed.is_pull:
        _save_issue(job, listed)
        _save_comment(job, comment, deleted=payload["action"] == "deleted")
    elif payload["action"] == "created" and not comment.by_bot:
        _ask(job, listed.issue.number, comment.author, "command", parse_commands(comment.body))


def _save_comment(job: Job, comment: items.IssueComment, deleted: bool) -> None:
    with job.database.write() as connection:
        if deleted or not issues.comment_is_tied(connection, job.repository.id, comment):
            issues.save_comments(connection, job.repository.id, [comment], deleted)
            return
    with suppress(NotFound):  # the issue is gone, which has an event of its own
        current = [one for one in job.api.comments_on(comment.number) if one.id == comment.id]
        with job.database.write() as connection:
            issues.save_comments(connection, job.repository.id, current)


def _pull(job: Job, payload: Json) -> None:
    action, number, sender = payload["action"], payload["pull_request"]["number"], payload.get("sender")
    if action == "edited" and items.is_bot(sender) and items.login(sender) == job.services.app.login:
        return  # our own edit
    if action in ("labeled", "unlabeled"):
        label = (payload.get("label") or {}).get("name", "")
        if skip_reason(job.config.skip, Subject("", False, (), (), labels=[label])) != "labels":
            return
    if action in ("opened", "synchronize"):
        with job.database.write() as connection:
            publications.expect_none(
                connection, job.repository.id, payload["pull_request"]["head"]["sha"], items.pull_id(number)
            )
    updated_at = payload["pull_request"]["updated_at"]
    job.request(catalog.pull(job.repository, number, actor=items.login(sender), updated_at=updated_at))


def _check_run(job: Job, payload: Json) -> None:
    check = payload["check_run"]
    if check["app"]["id"] != job.services.app.credentials.app_id:
        return
    change_id = check.get("external_id") or ""
    if payload["action"] == "rerequested":
        _rerun(job, check["head_sha"], change_id)
    elif (pull := re.fullmatch(r"pull-(\d+)", change_id)) and (
        button := parse_button(payload["requested_action"]["identifier"])
    ):
        _ask(job, int(pull[1]), items.login(payload["sender"]), "button", [button])


def _check_suite(job: Job, payload: Json) -> None:
    sha = payload["check_suite"]["head_sha"]
    with job.database.read() as connection:
        checked = publications.changes_checked(connection, job.repository.id, sha)
    named = [items.pull_id(pull["number"]) for pull in payload["check_suite"].get("pull_requests") or ()]
    for change_id in checked or named:
        _rerun(job, sha, change_id)


def _rerun(job: Job, sha: str, change_id: str) -> None:
    """GitHub lets only people with write access ask for this."""
    with job.database.write() as connection:
        publications.doubt(connection, job.repository.id, sha, change_id)
    number = change_id.rpartition("-")[2]
    if change_id == sha:
        job.request(catalog.commit(job.repository, sha))
    elif change_id.startswith(CHANGE_PREFIX):
        job.request(catalog.merge_group(job.repository, sha, int(number)))
    elif number.isdecimal():
        job.request(catalog.pull(job.repository, int(number)))


def _merge_group(job: Job, payload: Json) -> None:
    group = payload["merge_group"]
    if named := re.search(r"/pr-(\d+)-[0-9a-f]+$", group["head_ref"]):
        job.request(catalog.merge_group(job.repository, group["head_sha"], int(named[1])))


def _ask(job: Job, number: int, actor: str, source: Source, commands: list[Command]) -> None:
    if commands and actor:
        asked = [asdict(command) for command in commands]
        job.request(
            catalog.feedback(
                job.repository, job.subject, number=number, actor=actor, source=source, commands=asked
            )
        )


_HANDLERS: dict[str, Callable[[Job, Json], None]] = {
    "issues": _issue,
    "issue_comment": _comment,
    "pull_request": _pull,
    "push": handle_push,
    "check_run": _check_run,
    "check_suite": _check_suite,
    "merge_group": _merge_group,
}
