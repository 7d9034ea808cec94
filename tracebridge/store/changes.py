"""Pull requests and commits, with the links that people wrote. Diffs are not stored."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, func, select, update

from tracebridge.github.items import Commit, Pull
from tracebridge.records import Change, ChangedFile
from tracebridge.references import Links
from tracebridge.store.database import among, upsert
from tracebridge.store.repositories import next_revision
from tracebridge.store.tables import changes, decisions

ChangeRow = Row[Any]


def row_for(source: Pull | Commit, links: Links, linked_elsewhere: bool = False) -> dict[str, Any]:
    change = source.as_change()
    row = {name: getattr(change, name) for name in ("id", "kind", "title", "body", "author", "created_at")}
    row |= {
        "by_bot": source.by_bot,
        "closes": sorted(links.closes),
        "mentions": sorted(links.mentions),
        "linked": bool(links) or linked_elsewhere,
    }
    if isinstance(source, Commit):
        return row | {"head_sha": source.sha}
    of_pull = ("number", "head_sha", "is_open", "branch", "merge_sha", "updated_at", "merged_at")
    return row | {name: getattr(source, name) for name in of_pull}


def save(connection: Connection, repository_id: int, rows: Sequence[dict[str, Any]]) -> None:
    """Rows from `row_for`, all of one kind, to which `paths` may be added."""
    if rows:
        stamp = {"repository_id": repository_id, "revision": next_revision(connection, repository_id)}
        upsert(connection, changes, [row | stamp for row in rows])


def change(connection: Connection, repository_id: int, change_id: str, **values: Any) -> None:
    """Set columns, and have the indexes read the change again."""
    revision = next_revision(connection, repository_id)
    statement = update(changes).where(changes.c.repository_id == repository_id, changes.c.id == change_id)
    connection.execute(statement.values(revision=revision, **values))


def absorb(connection: Connection, repository_id: int, number: int, shas: Collection[str]) -> None:
    """Note that commits which were pushed by themselves are now part of a pull request."""
    chosen = update(changes).where(changes.c.repository_id == repository_id, changes.c.id.in_(list(shas)))
    connection.execute(chosen.values(number=number))


def get(connection: Connection, repository_id: int, change_id: str) -> ChangeRow | None:
    return by_id(connection, repository_id, [change_id]).get(change_id)


def by_id(connection: Connection, repository_id: int, ids: Collection[str]) -> dict[str, ChangeRow]:
    return {row.id: row for row in _where(connection, repository_id, among(changes.c.id, ids))}


def every(connection: Connection, repository_id: int) -> list[ChangeRow]:
    return _where(connection, repository_id)


def with_head(connection: Connection, repository_id: int, sha: str) -> list[ChangeRow]:
    return _where(connection, repository_id, changes.c.head_sha == sha)


def merge_shas(connection: Connection, repository_id: int, shas: Collection[str]) -> set[str]:
    """Those of these commits that merged a pull request."""
    return {row.merge_sha for row in _where(connection, repository_id, changes.c.merge_sha.in_(list(shas)))}


def has_twin(connection: Connection, repository_id: int, commit: Change) -> bool:
    """Whether we know this commit under another SHA, as after a rebase."""
    same = (changes.c[name] == getattr(commit, name) for name in ("author", "kind", "title", "body"))
    return bool(_where(connection, repository_id, changes.c.id != commit.id, *same))


def open_unlinked(connection: Connection, repository_id: int, since: datetime, most: int) -> list[int]:
    """Numbers of open pull requests without a link, most recently updated first."""
    recent = select(changes.c.number).where(
        changes.c.repository_id == repository_id,
        changes.c.is_open.is_(True),
        changes.c.updated_at >= since,
        ~changes.c.linked,
    )
    return list(connection.scalars(recent.order_by(changes.c.updated_at.desc()).limit(most)))


def latest_linked(connection: Connection, repository_id: int, most: int) -> list[ChangeRow]:
    linked = select(changes).where(changes.c.repository_id == repository_id, changes.c.linked)
    return list(connection.execute(linked.order_by(changes.c.created_at.desc(), changes.c.id).limit(most)))


def count_examples(connection: Connection, repository_id: int) -> int:
    """How many changes have a link or a decision to learn from."""
    decided = select(decisions.c.change_id).where(decisions.c.repository_id == repository_id)
    chosen = (changes.c.repository_id == repository_id) & (changes.c.linked | changes.c.id.in_(decided))
    return connection.execute(select(func.count()).where(chosen)).scalar_one()


def coverage(connection: Connection, repository_id: int) -> tuple[int, int]:
    """How many of people's changes are linked, and how many there are."""
    counts = select(func.count().filter(changes.c.linked), func.count())
    stands_alone = (changes.c.kind == "pull") | changes.c.number.is_(None)
    counted = (changes.c.repository_id == repository_id) & ~changes.c.by_bot & stands_alone
    linked, total = connection.execute(counts.where(counted)).one()
    return linked, total


def history(connection: Connection, repository_id: int, after_revision: int = 0) -> list[Change]:
    """What a ranker learns from: the changes with the links that people wrote, accepted or rejected."""
    newer = changes.c.revision > after_revision
    rows = _where(connection, repository_id, newer)
    if not rows:
        return []
    joined = (decisions.c.repository_id == changes.c.repository_id) & (decisions.c.change_id == changes.c.id)
    own = (changes.c.repository_id == repository_id) & (decisions.c.issue_repository_id == repository_id)
    decided: dict[tuple[str, bool], set[int]] = defaultdict(set)
    for row in connection.execute(
        select(decisions).join(changes, joined).where(own, newer, decisions.c.issue > 0)
    ):
        decided[row.change_id, row.accepted].add(row.issue)
    return [_record(row, decided[row.id, True], decided[row.id, False]) for row in rows]


def _record(row: ChangeRow, accepted: set[int], rejected: set[int]) -> Change:
    linked = {*row.closes, *row.mentions, *accepted}
    return Change(
        id=row.id,
        kind=row.kind,
        title=row.title,
        body=row.body,
        author=row.author,
        created_at=row.created_at,
        files=tuple(ChangedFile(path) for path in row.paths or ()),
        issues=tuple(sorted(linked)),
        rejected=tuple(sorted(rejected - linked)),
        branch=row.branch,
    )


def _where(connection: Connection, repository_id: int, *conditions: ColumnElement[bool]) -> list[ChangeRow]:
    return list(
        connection.execute(select(changes).where(changes.c.repository_id == repository_id, *conditions))
    )
