"""Making GitHub show a verdict, once.

Creating is not idempotent, and a request that fails may have taken effect. So before a creation the
stored id is cleared, and whoever finds it cleared looks at GitHub first.
"""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from tracebridge.github.errors import Forbidden, NotFound
from tracebridge.github.items import Pull, pull_id
from tracebridge.github.sticky import find_comment, set_comment
from tracebridge.messages import CHECK_NAME, Style, check_fields, comment_body
from tracebridge.store import publications
from tracebridge.store.publications import COMMENT
from tracebridge.verdict import Verdict
from workers.job import Job


def publish_check(job: Job, sha: str, change_id: str, verdict: Verdict, style: Style) -> None:
    if style.config.mode == "silent" or job.repository.archived:
        return
    digest = _digest(check_fields, verdict, style)
    with job.database.read() as connection:
        held = publications.get(connection, job.repository.id, sha, change_id)
        # A pull request takes over the check run that its head got when it was pushed.
        inherited = publications.get(connection, job.repository.id, sha, sha) if change_id != sha else None
    if held and held.digest == digest:
        return
    check_id = held.github_id if held else None
    if inherited and not check_id:
        check_id = inherited.github_id
    if check_id is None:
        found = job.api.check_runs(sha, CHECK_NAME, job.services.app.credentials.app_id)
        check_id = found.get(change_id) or found.get(sha, 0)
    with job.database.write() as connection:
        job.confirm_lease(connection)
        publications.remove(connection, job.repository.id, sha, sha)
        publications.save(connection, job.repository.id, sha, change_id, None)
    # The external id comes back with a click, also for a fork, whose events name no pull request.
    check_id = _set_check(job, sha, check_id, check_fields(verdict, style) | {"external_id": change_id})
    with job.database.write() as connection:
        publications.save(connection, job.repository.id, sha, change_id, check_id, digest)


def publish_comment(job: Job, pull: Pull, verdict: Verdict, style: Style) -> None:
    if job.repository.archived:
        return
    change_id, body = pull_id(pull.number), comment_body(verdict, style)
    digest = _digest(comment_body, verdict, style)
    with job.database.read() as connection:
        held = publications.get(connection, job.repository.id, COMMENT, change_id)
    if held and held.digest == digest:
        return
    comment_id = held.github_id if held else 0
    # Our record may also be missing because it was restored from a backup, or removed on uninstalling.
    if comment_id is None or (not comment_id and pull.comment_count):
        found = find_comment(job.api, pull.number, job.services.app.wrote)
        comment_id = found.id if found else 0
    if not comment_id and body and not pull.is_open:
        return  # nobody wants a new notification from a closed pull request
    if comment_id or body:
        with job.database.write() as connection:
            job.confirm_lease(connection)
            publications.save(connection, job.repository.id, COMMENT, change_id, None)
        try:
            comment_id = set_comment(job.api, pull.number, comment_id, body)
        except Forbidden as error:
            if "locked" not in str(error):
                raise
    with job.database.write() as connection:
        publications.save(connection, job.repository.id, COMMENT, change_id, comment_id, digest)


def _set_check(job: Job, sha: str, check_id: int, fields: dict[str, object]) -> int:
    if check_id:
        with suppress(NotFound):
            job.api.update_check_run(check_id, fields)
            return check_id
    return job.api.create_check_run(sha, fields)


def _digest(render: Callable[[Verdict, Style], object], verdict: Verdict, style: Style) -> str:
    """Of the text without its durations: that an issue has grown older is no reason to write."""
    timeless = tuple(
        replace(one, reasons=tuple(replace(reason, seconds=None) for reason in one.reasons))
        for one in verdict.suggestions
    )
    text = json.dumps(render(replace(verdict, suggestions=timeless), style))
    return hashlib.sha256(text.encode()).hexdigest()
