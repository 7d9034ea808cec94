"""What the dashboard lists. Each query names only the repositories that the person may read."""

from collections.abc import Collection
from typing import Any, Literal

from sqlalchemy import (
    BindParameter,
    ColumnElement,
    Connection,
    FromClause,
    Row,
    Select,
    Text,
    bindparam,
    case,
    cast,
    func,
    select,
)

from tracebridge.store.decisions import EVERY_ISSUE
from tracebridge.store.repositories import RepositoryRow
from tracebridge.store.tables import changes, decisions, installations, repositories, suggestions

Outcome = Literal["written", "confirmed", "rejected", "other", "waiting", "unanswered"]

_dismissals = decisions.alias("dismissals")


def repository_named(connection: Connection, readable: Collection[int], name: str) -> RepositoryRow | None:
    same = _repositories().where(func.lower(repositories.c.full_name) == name.lower())
    return next((row for row in connection.execute(same) if row.id in readable), None)


def repositories_matching(readable: Collection[int], text: str) -> Select[Any]:
    chosen = _repositories().where(
        repositories.c.id.in_(_ids(readable)), repositories.c.full_name.icontains(text, autoescape=True)
    )
    return chosen.order_by(func.lower(repositories.c.full_name))


def decisions_made(repository_id: int, readable: Collection[int]) -> Select[Any]:
    """Newest first."""
    chosen = select(decisions).where(
        decisions.c.repository_id == repository_id, decisions.c.issue_repository_id.in_(_ids(readable))
    )
    return chosen.order_by(decisions.c.decided_at.desc(), decisions.c.change_id, decisions.c.issue)


def latest_review(
    connection: Connection, repository_id: int, readable: Collection[int], actor: str
) -> Row[Any] | None:
    chosen = decisions_made(repository_id, readable).filter_by(actor=actor, source="review")
    return connection.execute(chosen.limit(1)).first()


def suggestions_made(
    repository_id: int, readable: Collection[int], confident: bool, outcome: str = ""
) -> Select[Any]:
    """Newest first, each with its `outcome` and the decision behind that, if there is one."""
    decided = (
        func.coalesce(decisions.c[name], _dismissals.c[name]).label(name)
        for name in ("actor", "decided_at", "source")
    )
    chosen = select(suggestions, _outcome().label("outcome"), *decided).select_from(_fates())
    chosen = chosen.where(*_suggested(repository_id, readable, confident))
    if outcome:
        chosen = chosen.where(_outcome() == outcome)
    return chosen.order_by(suggestions.c.made_at.desc(), suggestions.c.change_id, suggestions.c.score.desc())


def outcomes(
    connection: Connection, repository_id: int, readable: Collection[int], confident: bool
) -> dict[str, int]:
    chosen = select(_outcome().label("outcome"), func.count()).select_from(_fates())
    chosen = chosen.where(*_suggested(repository_id, readable, confident)).group_by("outcome")
    return {row[0]: row[1] for row in connection.execute(chosen)}


def size(connection: Connection, listing: Select[Any]) -> int:
    return connection.execute(
        select(func.count()).select_from(listing.order_by(None).subquery())
    ).scalar_one()


def _repositories() -> Select[Any]:
    return select(repositories, installations.c.suspended, installations.c.paused_until).join(installations)


def _ids(readable: Collection[int]) -> BindParameter[Any]:
    # Written into the statement, as there may be more of them than it can take parameters.
    return bindparam(
        None, sorted(readable), type_=repositories.c.id.type, expanding=True, literal_execute=True
    )


def _suggested(repository_id: int, readable: Collection[int], confident: bool) -> list[ColumnElement[bool]]:
    return [
        suggestions.c.repository_id == repository_id,
        suggestions.c.issue_repository_id.in_(_ids(readable)),
        suggestions.c.confident == confident,
    ]


def _fates() -> FromClause:
    def on_change(table: FromClause, key: str = "change_id") -> ColumnElement[bool]:
        same_repository = table.c.repository_id == suggestions.c.repository_id
        return same_repository & (table.c[key] == suggestions.c.change_id)

    same_issue = (decisions.c.issue_repository_id == suggestions.c.issue_repository_id) & (
        decisions.c.issue == suggestions.c.issue
    )
    every_issue = (_dismissals.c.issue_repository_id == suggestions.c.repository_id) & (
        _dismissals.c.issue == EVERY_ISSUE
    )
    return (
        suggestions.join(changes, on_change(changes, "id"))
        .outerjoin(decisions, on_change(decisions) & same_issue)
        .outerjoin(_dismissals, on_change(_dismissals) & every_issue)
    )


def _outcome() -> ColumnElement[str]:
    own = suggestions.c.issue_repository_id == suggestions.c.repository_id
    written = own & (_lists_issue(changes.c.closes) | _lists_issue(changes.c.mentions))
    return case(
        (written | (decisions.c.accepted & (decisions.c.source != "review")), "written"),
        (decisions.c.accepted, "confirmed"),
        (decisions.c.actor.is_not(None) | _dismissals.c.actor.is_not(None), "rejected"),
        (changes.c.linked, "other"),
        (changes.c.is_open & suggestions.c.current, "waiting"),
        else_="unanswered",
    )


def _lists_issue(numbers: ColumnElement[Any]) -> ColumnElement[bool]:
    """The two databases share no JSON function, so this looks for " 12," in "[7, 12]" made " 7, 12,"."""
    spaced = func.replace(func.replace(cast(numbers, Text), "[", " "), "]", ",", type_=Text)
    return spaced.contains(" " + cast(suggestions.c.issue, Text) + ",")
