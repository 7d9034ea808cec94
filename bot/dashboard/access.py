"""Who is asking, and which repositories GitHub lets them read and write."""

from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from flask import abort, request, session, url_for

from tracebridge.github.client import PER_PAGE, Client
from tracebridge.github.errors import GitHubError
from tracebridge.github.person import Access, read_access
from tracebridge.settings import Settings
from tracebridge.store import listings, sessions
from tracebridge.store.database import Database
from tracebridge.store.repositories import RepositoryRow
from tracebridge.store.sessions import Person
from workers.dispatch import Dispatcher

SECRET = "sign-in"
SHORTEST_TRUST = timedelta(minutes=1)
LONGEST_TRUST = timedelta(minutes=10)
_TRUST_PER_REQUEST = timedelta(seconds=12)


@dataclass(frozen=True)
class Site:
    settings: Settings
    dispatcher: Dispatcher

    @property
    def database(self) -> Database:
        return self.dispatcher.database


@dataclass(frozen=True)
class Visit:
    """A person in a repository that they may read."""

    site: Site
    person: Person
    repository: RepositoryRow

    @property
    def database(self) -> Database:
        return self.site.database

    @property
    def readable(self) -> frozenset[int]:
        return self.person.access.readable

    @property
    def may_write(self) -> bool:
        return self.repository.id in self.person.access.writable

    @property
    def github_url(self) -> str:
        return f"{self.site.settings.web_url}/{self.repository.full_name}"

    def url(self, page: str, **values: Any) -> str:
        owner, name = self.repository.full_name.split("/")
        return url_for(f"dashboard.{page}", owner=owner, name=name, **values)


def signed_in(site: Site) -> Person | None:
    """Raises GitHubError rather than go by access that is no longer trusted."""
    if not (secret := session.get(SECRET)):
        return None
    now = site.dispatcher.clock()
    with site.database.read() as connection:
        person = sessions.find(connection, secret, now)
    if person is None or now < person.checked_at + trusted_for(person.access):
        return person
    try:
        access = read_access(Client.with_token(site.settings, person.token))
    except GitHubError as error:
        if error.status != 401:
            raise
        sign_out(site)
        return None
    person = replace(person, access=access, checked_at=now)
    with site.database.write() as connection:
        sessions.save_access(connection, secret, person)
    return person


def sign_out(site: Site) -> None:
    if secret := session.pop(SECRET, None):
        with site.database.write() as connection:
            sessions.end(connection, secret)


def trusted_for(access: Access) -> timedelta:
    """Longer for a person with thousands of repositories, who would else mostly wait for their listing."""
    return min(max(len(access.readable) / PER_PAGE * _TRUST_PER_REQUEST, SHORTEST_TRUST), LONGEST_TRUST)


def admit(site: Site, person: Person, full_name: str) -> Visit:
    """Reading takes read access, and every other request write access."""
    with site.database.read() as connection:
        repository = listings.repository_named(connection, person.access.readable, full_name)
    if repository is None:
        abort(404)
    visit = Visit(site, person, repository)
    if request.method not in ("GET", "HEAD") and not visit.may_write:
        abort(403, "This takes write access to the repository on GitHub.")
    return visit
