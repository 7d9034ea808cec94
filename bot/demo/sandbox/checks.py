"""Check runs. Creating one is not idempotent: runs of one name pile up."""

from datetime import datetime
from typing import TYPE_CHECKING

from bot.demo.sandbox import payloads
from bot.demo.sandbox.accounts import App
from bot.demo.sandbox.git import Commit
from bot.demo.sandbox.world import Json, action

if TYPE_CHECKING:
    from bot.demo.sandbox.repository import Repository


class CheckRun:
    def __init__(self, repo: "Repository", commit: Commit, app: App) -> None:
        self.github, self.repo, self.commit, self.app = repo.github, repo, commit, app
        self.id = self.github.next_id()
        self.name = self.external_id = self.title = self.summary = self.text = self.details_url = ""
        self.status = "queued"
        self.conclusion: str | None = None
        self.actions: list[dict[str, str]] = []
        self.annotations: list[Json] = []
        self.started_at = self.github.clock.now()
        self.completed_at: datetime | None = None
        self.edits = -1

    def __repr__(self) -> str:
        return f"<CheckRun on {self.commit.sha[:7]}: {self.conclusion or self.status}, {self.title!r}>"

    @property
    def html_url(self) -> str:
        return f"{self.repo.html_url}/runs/{self.id}"

    def write(self, fields: Json) -> None:
        """Fields that are left out keep their values, buttons included."""
        before, output = f"{self.summary}\n\n{self.text}", fields.get("output", {})
        for name in ("name", "external_id", "details_url", "status", "conclusion", "actions"):
            setattr(self, name, fields.get(name, getattr(self, name)))
        for name in ("title", "summary", "text"):
            setattr(self, name, output.get(name, getattr(self, name)))
        self.annotations += output.get("annotations", [])
        self.edits += 1
        # Whether a check's text makes backlinks and pings is not documented, so assume the worse.
        source = next((pull for pull in self.repo.open_pulls() if pull.head is self.commit), self.commit)
        self.repo.note_text(source, f"{self.summary}\n\n{self.text}", self.app.login, before)
        if not self.edits:
            self._announce("created", self.app.login)
        if "conclusion" in fields:
            self.status, self.completed_at = "completed", self.github.clock.now()
            self._announce("completed", self.app.login)

    @action
    def click(self, identifier: str, by: str = "bob") -> None:
        offered = [button["identifier"] for button in self.actions if self.status == "completed"]
        if identifier not in offered:
            raise LookupError(f"The check run shows no button {identifier!r}, only {offered}")
        self._announce("requested_action", by, requested_action={"identifier": identifier})

    @action
    def rerun(self, by: str = "bob") -> None:
        self._announce("rerequested", by)

    @action
    def rerun_suite(self, by: str = "bob") -> None:
        self.repo.announce_suite("rerequested", self.commit, by)

    def _announce(self, what: str, by: str, **fields: Json) -> None:
        if self.app is self.github.app:
            self.repo.emit(
                "check_run", by, lambda: {"action": what, "check_run": payloads.check_run(self), **fields}
            )
