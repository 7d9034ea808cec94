"""Everything that the sandbox knows, and the lock under which it changes."""

import functools
import itertools
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Protocol, TypeVar

from bot.demo.sandbox.accounts import ACTIONS, App, Token, default_app
from bot.demo.sandbox.clock import Clock
from bot.demo.sandbox.faults import Faults
from bot.demo.sandbox.hooks import Event, Hooks

if TYPE_CHECKING:
    from bot.demo.sandbox.git import Commit
    from bot.demo.sandbox.installations import Installation
    from bot.demo.sandbox.issues import Issue
    from bot.demo.sandbox.repository import Repository

Json = dict[str, Any]


@dataclass
class Limits:
    """GitHub's limits. Tests lower them to reach an edge with little data."""

    page_size: int = 100
    # How far `page=N` reaches in the issue list without a cursor, and in the comment list at all.
    deep_paging: int = 1000
    comment_paging: int = 40_000
    push_commits: int = 2048
    pull_commits: int = 250
    pull_files: int = 3000
    commit_files: int = 300
    patch_bytes: int = 500_000
    # GitHub does not say which it is.
    since_is_inclusive: bool = True
    # An App that is made from a manifest may come without a webhook secret.
    manifest_secret: bool = True


@dataclass(frozen=True)
class Backlink:
    actor: str | None
    moment: datetime


class World:
    web_url: str
    api_url: str

    def __init__(self, registered: bool) -> None:
        self.clock = Clock()
        self.limits = Limits()
        self.faults = Faults()
        self.app: App = default_app()
        self.registered = registered
        self.hooks = Hooks(lambda: self.app.webhook_secret, self.clock)
        self.repositories: dict[int, Repository] = {}
        # Names in lower case. A former name stays until another repository takes it.
        self.names: dict[str, Repository] = {}
        self.installations: dict[int, Installation] = {}
        self.tokens: dict[str, Token] = {}
        self.cross_references: dict[tuple[Issue | Commit, Issue], Backlink] = {}
        # The people whom an App's or a workflow's text notified.
        self.pings: list[str] = []
        self._ids = itertools.count(1001)
        self._accounts: dict[str, int] = {}
        self._lock = threading.RLock()
        self._outbox: list[Event] | None = None

    def next_id(self) -> int:
        return next(self._ids)

    def account_id(self, login: str) -> int:
        return self._accounts.setdefault(login, len(self._accounts) + 101)

    def is_organisation(self, login: str) -> bool:
        """An owner who holds no role in a repository of theirs is an organisation."""
        repo = next((repo for repo in self.repositories.values() if repo.owner == login), None)
        return repo is not None and login not in repo.roles

    def app_of(self, login: str | None) -> App | None:
        return next((app for app in (self.app, ACTIONS) if app.login == login), None)

    def installation_on(self, owner: str) -> "Installation | None":
        return next((each for each in self.installations.values() if each.owner == owner), None)

    def issue_token(self, prefix: str, token: Token) -> str:
        # Installation tokens can be hundreds of characters long.
        secret = f"{prefix}_{secrets.token_hex(150 if prefix == 'ghs' else 18)}"
        self.tokens[secret] = token
        return secret

    def emit(self, name: str, installation: "Installation", payload: Json) -> None:
        assert self._outbox is not None, "events arise only while acting"
        self._outbox.append(Event(name, payload, installation.id))

    @contextmanager
    def acting(self, send: Callable[[list[Event]], None] | None = None) -> Iterator[None]:
        """One atomic change. Its webhooks go out once the lock is free, so that a receiver can call back."""
        with self._lock:
            if self._outbox is not None:
                yield
                return
            events: list[Event] = []
            self._outbox = events
            try:
                yield
            finally:
                self._outbox = None
        (send or self.hooks.send)(events)


class InWorld(Protocol):
    @property
    def github(self) -> World: ...


Actor = TypeVar("Actor", bound=InWorld)
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def action(
    method: Callable[Concatenate[Actor, Arguments], Result],
) -> Callable[Concatenate[Actor, Arguments], Result]:
    """Marks a method as something that a person does on GitHub."""

    @functools.wraps(method)
    def act(actor: Actor, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with actor.github.acting():
            return method(actor, *args, **kwargs)

    return act
