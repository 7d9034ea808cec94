"""The start page: the person's repositories, with their sync state and coverage."""

from dataclasses import dataclass
from datetime import datetime

from flask import render_template
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection

from bot.dashboard import inputs, signin
from bot.dashboard.access import Site, Visit, signed_in
from bot.dashboard.paging import query_page
from tracebridge.store import audits, changes, listings, proposals, tasks
from tracebridge.store.repositories import RepositoryRow
from workers import catalog


@dataclass(frozen=True)
class Entry:
    visit: Visit
    sync_state: str
    # Without an audit, the coverage is that of the changes which the App has seen.
    audited_at: datetime | None
    linked: int
    total: int
    to_review: int


def home(site: Site) -> ResponseReturnValue:
    if (person := signed_in(site)) is None:
        return signin.welcome(site)
    query = inputs.text("q")
    with site.database.read() as connection:
        page = query_page(connection, listings.repositories_matching(person.access.readable, query))
        entries = [_entry(connection, Visit(site, person, repository)) for repository in page.rows]
    return render_template("home.html", person=person, query=query, page=page, entries=entries)


def _entry(connection: Connection, visit: Visit) -> Entry:
    repository = visit.repository
    audited_at = audits.made_at(connection, repository.id)
    linked, total = (audits.coverage if audited_at else changes.coverage)(connection, repository.id)
    state = _sync_state(connection, repository, visit.site.dispatcher.clock())
    return Entry(visit, state, audited_at, linked, total, proposals.waiting(connection, repository.id))


def _sync_state(connection: Connection, repository: RepositoryRow, now: datetime) -> str:
    sync = tasks.get(connection, catalog.sync(repository).key)
    states = {
        "suspended": repository.suspended,
        "failed": sync and sync.state == "parked",
        "paused": repository.paused_until and repository.paused_until > now,
        "retrying": sync and sync.error,
        "first": repository.synced_at is None,
    }
    return next((state for state, applies in states.items() if applies), "synced")
