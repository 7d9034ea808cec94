"""The App's installation on one account."""

from datetime import datetime
from typing import TYPE_CHECKING

from bot.demo.sandbox import payloads
from bot.demo.sandbox.world import Json, World, action

if TYPE_CHECKING:
    from bot.demo.sandbox.repository import Repository


class Installation:
    def __init__(self, github: World, owner: str) -> None:
        self.github, self.owner = github, owner
        self.id = github.next_id()
        # What the App asks for later applies only once it is accepted here.
        self.permissions = dict(github.app.permissions)
        self.created_at = github.clock.now()
        self.suspended_at: datetime | None = None
        self.removed = False

    @property
    def repositories(self) -> list["Repository"]:
        return [repo for repo in self.github.repositories.values() if repo.installation is self]

    @action
    def add(self, *repos: "Repository") -> None:
        for repo in repos:
            repo.installation = self
        if self.id in self.github.installations:
            self._changed("added", repos)
        else:
            self.github.installations[self.id] = self
            self._announce("created")

    @action
    def remove(self, *repos: "Repository") -> None:
        for repo in repos:
            repo.installation = None
        self._changed("removed", repos)

    @action
    def suspend(self) -> None:
        self.suspended_at = self.github.clock.now()
        self._announce("suspend")

    @action
    def unsuspend(self) -> None:
        self.suspended_at = None
        self._announce("unsuspend")

    @action
    def accept_permissions(self) -> None:
        self.permissions = dict(self.github.app.permissions)
        self._announce("new_permissions_accepted")

    @action
    def uninstall(self) -> None:
        self._announce("deleted")
        self.removed = True
        del self.github.installations[self.id]
        for repo in self.repositories:
            repo.installation = None

    def _announce(self, what: str) -> None:
        fields: Json = {"action": what}
        if what not in ("suspend", "unsuspend"):
            fields["repositories"] = [payloads.repository_name(repo) for repo in self.repositories]
        self._emit("installation", fields)

    def _changed(self, what: str, repos: tuple["Repository", ...]) -> None:
        fields: Json = {"action": what, "repository_selection": "selected", "requester": None}
        fields |= {"repositories_added": [], "repositories_removed": []}
        fields[f"repositories_{what}"] = [payloads.repository_name(repo) for repo in repos]
        self._emit("installation_repositories", fields)

    def _emit(self, name: str, fields: Json) -> None:
        shared = {"installation": payloads.installation(self), "sender": payloads.user(self.github, "alice")}
        self.github.emit(name, self, fields | shared)
