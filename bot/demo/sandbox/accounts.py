"""Who can act: the App, and the tokens of installations, people and workflows."""

import secrets
import time
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

if TYPE_CHECKING:
    from bot.demo.sandbox.installations import Installation
    from bot.demo.sandbox.repository import Repository

ROLES = ("none", "read", "triage", "write", "maintain", "admin")


@cache
def signing_key() -> rsa.RSAPrivateKey:
    """One key for each process: making it takes longer than all the rest of a sandbox."""
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


@dataclass(eq=False)
class App:
    id: int
    name: str
    permissions: dict[str, str]
    events: list[str]
    owner: str = "acme"
    callback_urls: list[str] = field(default_factory=list)
    setup_url: str | None = None
    webhook_secret: str = field(default_factory=secrets.token_hex)
    client_id: str = field(default_factory=lambda: f"Iv23{secrets.token_hex(8)}")
    client_secret: str = field(default_factory=secrets.token_hex)

    @property
    def slug(self) -> str:
        return "-".join(self.name.lower().split())

    @property
    def login(self) -> str:
        return f"{self.slug}[bot]"

    @property
    def private_key(self) -> str:
        form, plain = serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
        return signing_key().private_bytes(serialization.Encoding.PEM, form, plain).decode()


def default_app() -> App:
    """Registered as app.yml asks; a test keeps the two alike."""
    reads = dict.fromkeys(["metadata", "contents", "issues", "merge_queues"], "read")
    events = ["issues", "issue_comment", "pull_request", "push", "repository", "merge_group"]
    return App(4242, "tracebridge", reads | {"pull_requests": "write", "checks": "write"}, events)


ACTIONS = App(15368, "GitHub Actions", {}, [], owner="github")


@dataclass(eq=False)
class Token:
    """A person's token has only a login. One from signing in to the App also has `signed_in`."""

    login: str
    app: App | None = None
    permissions: dict[str, str] = field(default_factory=dict)
    installation: "Installation | None" = None
    # A token that is narrowed to some repositories.
    only: "list[Repository] | None" = None
    signed_in: bool = False
    # Real time, as the clients that renew tokens go by it.
    expires: float = float("inf")

    @property
    def expired(self) -> bool:
        return time.time() >= self.expires or bool(self.installation and self.installation.removed)

    def covers(self, repo: "Repository") -> bool:
        """Whether the repository was granted, rather than merely being public."""
        if self.only is not None and repo not in self.only:
            return False
        if self.installation:
            return repo.installation is self.installation
        if self.signed_in and not repo.installation:
            return False
        return bool(self.app) or repo.roles.get(self.login, "none") != "none"

    def allows(self, permission: str, level: str) -> bool:
        return self.permissions.get(permission) in (level, "write")
