"""Issues with their comments, closings and reopenings. Writes may arrive in any order."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Table, delete, select, update

from tracebridge.github.items import IssueComment, IssueEvent, ListedIssue
from tracebridge.records import Comment, Issue
from tracebridge.spells import closed_spells
from tracebridge.store.database import among, upsert
from tracebridge.store.repositories import next_revision
from tracebridge.store.tables import comments, issue_events, issues

_FIELDS = ("title", "body", "author", "state_reason", "created_at", "closed_at")


def save(connection: Connection, repository_id: int, listed: Iterable[ListedIssue]) -> list[int]:
    """Store those that are neither older than ours nor the same, and return their numbers."""
    rows = {item.issue.number: _row(item) for item in listed if not item.is_pull}
    if not rows:
        return []
    revision = next_revision(connection, repository_id)
    for held in connection.execute(select(issues).where(_of(issues, repository_id, rows))):
        row = rows[held.number]
        if held.deleted or held.updated_at > row["updated_at"] or _same(held, row):
            del rows[held.number]
    upsert(
        connection,
        issues,
        [{**row, "repository_id": repository_id, "revision": revision} for row in rows.values()],
    )
    return list(rows)


def is_tied(connection: Connection, repository_id: int, item: ListedIssue) -> bool:
    """Whether we hold another version from the same second, so that only GitHub knows the later one."""
    held = connection.execute(select(issues).where(_of(issues, repository_id, [item.issue.number]))).first()
    return held is not None and held.updated_at == item.updated_at and not _same(held, _row(item))


def remove(connection: Connection, repository_id: int, number: int) -> None:
    revision = next_revision(connection, repository_id)
    for table in (issues, comments, issue_events):
        connection.execute(delete(table).where(_of(table, repository_id, [number])))
    tombstone = {"repository_id": repository_id, "number": number, "revision": revision, "deleted": True}
    upsert(connection, issues, [tombstone])


def save_comments(
    connection: Connection, repository_id: int, listed: Sequence[IssueComment], deleted: bool = False
) -> None:
    """Comments on pull requests, and those of bots, say nothing about an issue and are left out."""
    revision = next_revision(connection, repository_id)
    real = existing(connection, repository_id, {comment.number for comment in listed})
    wanted = {comment.id: comment for comment in listed if comment.number in real and not comment.by_bot}
    same_ids = _of(comments, repository_id, real) & comments.c.id.in_(wanted)
    for held in connection.execute(select(comments).where(same_ids)):
        new = wanted[held.id]
        is_known = held.updated_at > new.updated_at or (held.updated_at, held.body) == (
            new.updated_at,
            new.body,
        )
        if held.deleted or (is_known and not deleted):
            del wanted[held.id]
    rows = [
        {
            "repository_id": repository_id,
            "number": comment.number,
            "id": comment.id,
            "deleted": deleted,
            "author": "" if deleted else comment.author,
            "body": "" if deleted else comment.body,
            "created_at": comment.created_at,
            "updated_at": comment.updated_at,
        }
        for comment in wanted.values()
    ]
    upsert(connection, comments, rows)
    _touch(connection, repository_id, {comment.number for comment in wanted.values()}, revision)


def comment_is_tied(connection: Connection, repository_id: int, comment: IssueComment) -> bool:
    """As `is_tied`."""
    chosen = select(comments).where(
        _of(comments, repository_id, [comment.number]), comments.c.id == comment.id
    )
    held = connection.execute(chosen.where(~comments.c.deleted)).first()
    return held is not None and held.updated_at == comment.updated_at and held.body != comment.body


def save_events(connection: Connection, repository_id: int, events: Sequence[IssueEvent]) -> None:
    revision = next_revision(connection, repository_id)
    real = existing(connection, repository_id, {event.number for event in events})
    wanted = [event for event in events if event.number in real and event.kind in ("closed", "reopened")]
    rows = [
        {
            "repository_id": repository_id,
            "number": event.number,
            "created_at": event.created_at,
            "kind": event.kind,
        }
        for event in wanted
    ]
    upsert(connection, issue_events, rows)
    _touch(connection, repository_id, {event.number for event in wanted}, revision)


def load(connection: Connection, repository_id: int, numbers: Collection[int] | None = None) -> list[Issue]:
    """These issues, or all of them, with their comments."""
    chosen = (
        issues.c.repository_id == repository_id if numbers is None else _of(issues, repository_id, numbers)
    )
    return _load(connection, chosen)


def changed_since(connection: Connection, repository_id: int, revision: int) -> tuple[list[Issue], list[int]]:
    """The issues written after this revision, and the numbers of those deleted after it."""
    newer = (issues.c.repository_id == repository_id) & (issues.c.revision > revision)
    return _load(connection, newer), list(
        connection.scalars(select(issues.c.number).where(newer, issues.c.deleted))
    )


def titles(connection: Connection, repository_id: int, numbers: Collection[int]) -> dict[int, str]:
    chosen = select(issues.c.number, issues.c.title).where(
        _of(issues, repository_id, numbers), ~issues.c.deleted
    )
    return {row.number: row.title for row in connection.execute(chosen)}


def existing(connection: Connection, repository_id: int, numbers: Collection[int]) -> set[int]:
    return set(titles(connection, repository_id, numbers))


def closed_since(
    connection: Connection, repository_id: int, numbers: Collection[int], time: datetime
) -> set[int]:
    chosen = select(issues.c.number).where(_of(issues, repository_id, numbers), issues.c.closed_at >= time)
    return set(connection.scalars(chosen))


def numbers(connection: Connection, repository_id: int, only_open: bool = False) -> set[int]:
    chosen = select(issues.c.number).where(issues.c.repository_id == repository_id, ~issues.c.deleted)
    return set(connection.scalars(chosen.where(issues.c.closed_at.is_(None)) if only_open else chosen))


def refresh(connection: Connection, repository_id: int, numbers: Collection[int]) -> None:
    """Have the indexes read these issues again."""
    _touch(connection, repository_id, numbers, next_revision(connection, repository_id))


def _load(connection: Connection, chosen: ColumnElement[bool]) -> list[Issue]:
    def rows_of(table: Table) -> dict[int, list[Row[Any]]]:
        joined = (table.c.repository_id == issues.c.repository_id) & (table.c.number == issues.c.number)
        by_issue = defaultdict(list)
        for row in connection.execute(select(table).join(issues, joined).where(chosen)):
            by_issue[row.number].append(row)
        return by_issue

    # Read first: whatever is written meanwhile has a newer revision, and is read again.
    rows = connection.execute(select(issues).where(chosen, ~issues.c.deleted)).all()
    if not rows:
        return []
    said, events = rows_of(comments), rows_of(issue_events)
    return [
        Issue(
            number=row.number,
            assignees=tuple(row.assignees),
            closed_spells=closed_spells((event.created_at, event.kind) for event in events[row.number]),
            comments=tuple(
                Comment(comment.body, comment.author, comment.created_at)
                for comment in sorted(said[row.number], key=lambda comment: (comment.created_at, comment.id))
                if not comment.deleted
            ),
            **{name: getattr(row, name) for name in _FIELDS},
        )
        for row in rows
    ]


def _row(item: ListedIssue) -> dict[str, Any]:
    fields = {name: getattr(item.issue, name) for name in ("number", *_FIELDS)}
    return {**fields, "assignees": list(item.issue.assignees), "updated_at": item.updated_at}


def _same(held: Row[Any], row: dict[str, Any]) -> bool:
    return all(getattr(held, name) == value for name, value in row.items())


def _touch(connection: Connection, repository_id: int, numbers: Collection[int], revision: int) -> None:
    connection.execute(update(issues).where(_of(issues, repository_id, numbers)).values(revision=revision))


def _of(table: Table, repository_id: int, numbers: Collection[int]) -> ColumnElement[bool]:
    return (table.c.repository_id == repository_id) & among(table.c.number, numbers)
