"""The sandbox as a whole: its server thread, and the way in for tests and the demo."""

import tempfile
import threading
import time
from collections.abc import Callable, Iterable
from email.utils import format_datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeVar
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Blueprint, Response
from werkzeug.serving import WSGIRequestHandler, make_server

from bot.demo.sandbox.accounts import ACTIONS, App, Token
from bot.demo.sandbox.api.calls import SANDBOX_KEY
from bot.demo.sandbox.api.gate import Exchange
from bot.demo.sandbox.git import Commit, Files
from bot.demo.sandbox.installations import Installation
from bot.demo.sandbox.issues import Issue
from bot.demo.sandbox.pages import Grant
from bot.demo.sandbox.repository import Repository
from bot.demo.sandbox.site import site
from bot.demo.sandbox.world import World
from tracebridge.settings import PREFIX, Settings

Value = TypeVar("Value")


class Sandbox(World):
    """Serves on a free loopback port while its `with` block lasts."""

    def __init__(self, enterprise: bool = False, registered: bool = True, port: int = 0) -> None:
        super().__init__(registered)
        self.api_prefix = "/api/v3" if enterprise else ""
        self.requests: list[Exchange] = []
        self.observers: list[Callable[[Exchange, Response], None]] = []
        self.manifest_codes: dict[str, App] = {}
        self.grants: dict[str, Grant] = {}
        self._site = site(self.api_prefix, None)
        self.stopping = threading.Event()
        self._server = make_server(
            "127.0.0.1", port, self._serve, threaded=True, request_handler=self._handler()
        )
        self.web_url = f"http://127.0.0.1:{self._server.server_port}"
        self.api_url = self.web_url + self.api_prefix
        self.graphql_url = self.api_url.removesuffix("/v3") + "/graphql"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stopping.set()
        self._server.shutdown()
        self.hooks.target = None
        self.hooks.flush()
        if "_git_folder" in vars(self):
            self._git_folder.cleanup()

    def add_pages(self, pages: Blueprint) -> None:
        self._site = site(self.api_prefix, pages)

    def environment(self) -> dict[str, str]:
        """The variables that point the product here."""
        return {PREFIX + name.upper(): str(value) for name, value in self._settings().items()}

    def settings(self, **overrides: Any) -> Settings:
        return Settings(**self._settings() | overrides)

    def create_repository(
        self, full_name: str, private: bool = False, files: Files | None = None, admin: str = "alice"
    ) -> Repository:
        """With `files={}` it has no commit."""
        with self.acting():
            repo = Repository(self, full_name, private)
            repo.grant(admin, "admin")
            if files != {}:
                repo.push("Initial commit", files or {"README.md": f"# {repo.name}\n"}, by=admin)
            return repo

    def install(self, *repos: Repository) -> Installation:
        """Install the App on these repositories of one owner, or add them to its installation."""
        with self.acting():
            installation = self.installation_on(repos[0].owner) or Installation(self, repos[0].owner)
            installation.add(*repos)
            return installation

    def token(self, login: str = "alice") -> str:
        return self.issue_token("ghp", Token(login))

    def actions_token(self, repo: Repository, read_only: bool = False) -> str:
        writes = dict.fromkeys(["checks", "issues", "pull_requests"], "read" if read_only else "write")
        permissions = {"metadata": "read", "contents": "read"} | writes
        return self.issue_token("ghs", Token(ACTIONS.login, ACTIONS, permissions, only=[repo]))

    def expire_tokens(self) -> None:
        """End the tokens of installations and sign-ins before their holders expect it."""
        for token in list(self.tokens.values()):
            if token.installation or token.signed_in:
                token.expires = 0

    def limit_rate(self, requests: int, seconds: float) -> None:
        self.faults.limit_rate(requests, seconds)

    @property
    def writes(self) -> list[Exchange]:
        """The requests that set out to change a repository."""
        return [each for each in self.requests if each.method != "GET" and each.path.startswith("/repos")]

    @property
    def backlinks(self) -> list[tuple[Issue | Commit, Issue]]:
        """The marks that an App's or a workflow's text left on issues, as (source, target)."""
        return [pair for pair, link in list(self.cross_references.items()) if self.app_of(link.actor)]

    def wait_for(self, condition: Callable[[], Value | None], timeout: float = 60) -> Value:
        deadline = time.monotonic() + timeout
        while not (value := condition()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"Not true after {timeout} s. The last requests: {self.requests[-5:]}")
            time.sleep(0.01)
        return value

    def git_folder(self, repo: Repository) -> Path:
        return Path(self._git_folder.name, f"{repo.id}.git")

    @cached_property
    def _git_folder(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(prefix="sandbox-git-")

    def _settings(self) -> dict[str, Any]:
        values: dict[str, Any] = {"github_api_url": self.api_url, "seconds_between_writes": 0}
        if self.registered:
            names = ("private_key", "webhook_secret", "client_id", "client_secret")
            values |= {"app_id": self.app.id} | {name: getattr(self.app, name) for name in names}
        return values

    def _serve(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        environ[SANDBOX_KEY] = self
        return self._site(environ, start_response)

    def _handler(self) -> type[WSGIRequestHandler]:
        clock = self.clock

        class Handler(WSGIRequestHandler):
            disable_nagle_algorithm = True

            def date_time_string(self, timestamp: float | None = None) -> str:
                return format_datetime(clock.now(), usegmt=True)

            def log(self, type: str, message: str, *args: Any) -> None:
                """The sandbox keeps its own log of requests."""

        return Handler
