"""The review queue: the latest audit's pairs of change and issue, likeliest first."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, delete, func, select

from tracebridge.review.cards import Card, Proposal
from tracebridge.store.database import insert
from tracebridge.store.decisions import EVERY_ISSUE
from tracebridge.store.tables import changes, decisions, issues, proposals


def replace(connection: Connection, repository_id: int, queue: Sequence[Proposal]) -> None:
    connection.execute(delete(proposals).filter_by(repository_id=repository_id))
    # An issue may have been deleted while the audit ran.
    numbers = select(issues.c.number).filter_by(repository_id=repository_id, deleted=False)
    existing = set(connection.scalars(numbers))
    rows = [
        one._asdict() | {"repository_id": repository_id, "card": one.card.model_dump(mode="json")}
        for one in queue
        if one.issue in existing
    ]
    if rows:
        connection.execute(insert(connection, proposals), rows)


def keep_commit(connection: Connection, repository_id: int, proposal: Proposal) -> None:
    """Call it before recording a decision. A sync stores only recent commits, and only those teach."""
    sha, card = proposal.change_id, proposal.card
    if card.pull is None:
        row = card.model_dump(include={"title", "body", "author", "paths"})
        row |= {"repository_id": repository_id, "id": sha, "head_sha": sha, "kind": "commit", "revision": 0}
        row |= {"created_at": card.date, "by_bot": False, "closes": [], "mentions": [], "linked": False}
        connection.execute(insert(connection, changes).values(row).on_conflict_do_nothing())


def get(connection: Connection, repository_id: int, change_id: str, issue: int) -> Proposal | None:
    return _first(connection, _of(repository_id).filter_by(change_id=change_id, issue=issue))


def first_waiting(connection: Connection, repository_id: int, start: int) -> Proposal | None:
    chosen = _of(repository_id).where(proposals.c.place >= start, _is_waiting())
    return _first(connection, chosen.order_by(proposals.c.place))


def last_waiting(connection: Connection, repository_id: int, before: int) -> Proposal | None:
    chosen = _of(repository_id).where(proposals.c.place < before, _is_waiting())
    return _first(connection, chosen.order_by(proposals.c.place.desc()))


def waiting_rivals(connection: Connection, repository_id: int, proposal: Proposal) -> list[Proposal]:
    chosen = _of(repository_id).filter_by(change_id=proposal.change_id)
    chosen = chosen.where(proposals.c.issue.in_(proposal.card.rivals), _is_waiting())
    return _all(connection, chosen.order_by(proposals.c.place))


def waiting(connection: Connection, repository_id: int) -> int:
    chosen = select(func.count()).where(proposals.c.repository_id == repository_id, _is_waiting())
    return connection.execute(chosen).scalar_one()


def settled(connection: Connection, repository_id: int) -> int:
    """How many of the changes that the audit found no written link for have an accepted one."""
    same_pair = (
        (proposals.c.repository_id == decisions.c.repository_id)
        & (proposals.c.issue == decisions.c.issue)
        & (proposals.c.change_id == decisions.c.change_id)
    )
    chosen = select(func.count(decisions.c.change_id.distinct())).where(
        decisions.c.repository_id == repository_id,
        decisions.c.issue_repository_id == repository_id,
        decisions.c.accepted,
        select(proposals.c.issue).where(same_pair).exists(),
    )
    return connection.execute(chosen).scalar_one()


def _is_waiting() -> ColumnElement[bool]:
    """Nobody has judged the pair, and the change has found no issue in another way."""
    judged = (decisions.c.issue_repository_id == proposals.c.repository_id) & (
        (decisions.c.issue == proposals.c.issue) | (decisions.c.issue == EVERY_ISSUE)
    )
    decided = select(decisions.c.issue).where(
        decisions.c.repository_id == proposals.c.repository_id,
        decisions.c.change_id == proposals.c.change_id,
        judged | decisions.c.accepted,
    )
    linked = select(changes.c.id).where(
        changes.c.repository_id == proposals.c.repository_id,
        changes.c.id == proposals.c.change_id,
        changes.c.linked,
    )
    return ~decided.exists() & ~linked.exists()


def _of(repository_id: int) -> Select[Any]:
    return select(proposals).filter_by(repository_id=repository_id)


def _first(connection: Connection, chosen: Select[Any]) -> Proposal | None:
    return next(iter(_all(connection, chosen.limit(1))), None)


def _all(connection: Connection, chosen: Select[Any]) -> list[Proposal]:
    return [
        Proposal(row.place, row.change_id, row.issue, Card.model_validate(row.card))
        for row in connection.execute(chosen)
    ]
