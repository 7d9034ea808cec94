"""Issues, their comments and their events."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, ClassVar

from bot.demo.sandbox import payloads
from bot.demo.sandbox.world import Json, World, action

if TYPE_CHECKING:
    from bot.demo.sandbox.repository import Repository


@dataclass(frozen=True)
class IssueEvent:
    id: int
    issue: "Issue"
    name: str
    actor: str | None
    moment: datetime
    commit_id: str | None
    details: Json


class Comment:
    def __init__(self, issue: "Issue", body: str, author: str | None) -> None:
        self.github, self.issue, self.body, self.author = issue.github, issue, body, author
        self.id = self.github.next_id()
        self.created_at = self.updated_at = self.github.clock.now()
        self.edits = 0

    def __repr__(self) -> str:
        return f"<Comment by {self.author}: {self.body!r}>"

    @action
    def edit(self, body: str, by: str | None = None) -> None:
        before, self.body = self.body, body
        self.updated_at = self.github.clock.now()
        self.edits += 1
        self.issue.repo.note_text(self.issue, body, by or self.author, before)
        self.announce("edited", by or self.author, changes={"body": {"from": before}})

    @action
    def delete(self, by: str | None = None) -> None:
        self.issue.comments.remove(self)
        del self.issue.repo.comments[self.id]
        self.announce("deleted", by or self.author)

    def announce(self, what: str, by: str | None, **fields: Json) -> None:
        self.issue.updated_at = self.github.clock.now()
        self.issue.repo.emit(
            "issue_comment",
            by,
            lambda: (
                {"action": what, "issue": payloads.issue(self.issue), "comment": payloads.comment(self)}
                | fields
            ),
        )


class Issue:
    is_pull: ClassVar[bool] = False

    def __init__(
        self, repo: "Repository", number: int, title: str, body: str | None, author: str | None
    ) -> None:
        self.github: World = repo.github
        self.repo, self.number, self.title, self.author = repo, number, title, author
        # GitHub gives an empty description as null.
        self.body = body or None
        self.id = self.github.next_id()
        self.created_at = self.updated_at = self.github.clock.now()
        self.closed_at: datetime | None = None
        self.state_reason: str | None = None
        self.labels: list[str] = []
        self.assignees: list[str] = []
        self.comments: list[Comment] = []

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.repo.full_name}#{self.number}>"

    @property
    def state(self) -> str:
        return "closed" if self.closed_at else "open"

    @property
    def html_url(self) -> str:
        return f"{self.repo.html_url}/{'pull' if self.is_pull else 'issues'}/{self.number}"

    @property
    def bot_comments(self) -> list[Comment]:
        return [comment for comment in self.comments if self.github.app_of(comment.author)]

    def opened(self, labels: Sequence[str], assignees: Sequence[str] = (), **fields: Json) -> None:
        self.labels, self.assignees = list(labels), list(assignees)
        self.repo.note_text(self, f"{self.title}\n\n{self.body or ''}", self.author)
        self.announce("opened", self.author, **fields)

    @action
    def edit(self, title: str | None = None, body: str | None = None, by: str | None = None) -> None:
        changes = {}
        if title is not None and title != self.title:
            changes["title"] = {"from": self.title}
            self.record("renamed", by or self.author, rename={"from": self.title, "to": title})
            self.title = title
        if body is not None and body != (self.body or ""):
            changes["body"] = {"from": self.body or ""}
            self.repo.note_text(self, body, by or self.author, self.body)
            self.body = body or None
        if changes:
            self.announce("edited", by or self.author, changes=changes)

    @action
    def close(self, reason: str = "completed", by: str | None = "alice", commit: str | None = None) -> None:
        self.closed_at = self.github.clock.now()
        self.state_reason = None if self.is_pull else reason
        self.record("closed", by, commit, state_reason=self.state_reason)
        self.announce("closed", by)

    @action
    def reopen(self, by: str | None = "alice") -> None:
        self.closed_at, self.state_reason = None, None if self.is_pull else "reopened"
        self.record("reopened", by)
        self.announce("reopened", by)

    @action
    def label(self, name: str, by: str | None = "alice") -> None:
        self.labels.append(name)
        self._labelled("labeled", name, by)

    @action
    def unlabel(self, name: str, by: str | None = "alice") -> None:
        self.labels.remove(name)
        self._labelled("unlabeled", name, by)

    @action
    def assign(self, login: str, by: str | None = "alice") -> None:
        self.assignees.append(login)
        assignee = payloads.user(self.github, login)
        self.record("assigned", by, assignee=assignee)
        self.announce("assigned", by, assignee=assignee)

    @action
    def comment(self, body: str, by: str | None = "carol") -> Comment:
        comment = Comment(self, body, by)
        self.comments.append(comment)
        self.repo.comments[comment.id] = comment
        self.repo.note_text(self, body, by)
        comment.announce("created", by)
        return comment

    @action
    def delete(self, by: str | None = "alice") -> None:
        self.announce("deleted", by)
        self._leave(None)

    @action
    def transfer(self, destination: "Repository", by: str | None = "alice") -> "Issue":
        moved = Issue(destination, destination.take_number(None), self.title, self.body, self.author)
        moved.created_at, moved.closed_at, moved.comments = self.created_at, self.closed_at, self.comments
        destination.issues[moved.number] = moved
        here = {"old_issue": payloads.issue(self), "old_repository": payloads.repository(self.repo)}
        there = {"new_issue": payloads.issue(moved), "new_repository": payloads.repository(destination)}
        self.announce("transferred", by, changes=there)
        self._leave(moved)
        for comment in moved.comments:
            comment.issue = moved
            destination.comments[comment.id] = comment
        moved.opened(self.labels, self.assignees, changes=here)
        return moved

    def record(self, name: str, actor: str | None, commit: str | None = None, **details: object) -> None:
        event = IssueEvent(self.github.next_id(), self, name, actor, self.github.clock.now(), commit, details)
        self.repo.events.append(event)

    def announce(self, what: str, by: str | None, **fields: object) -> None:
        self.updated_at = self.github.clock.now()
        self.repo.emit("issues", by, lambda: {"action": what, "issue": payloads.issue(self), **fields})

    def _labelled(self, what: str, name: str, by: str | None) -> None:
        self.record(what, by, label={"name": name, "color": "ededed"})
        self.announce(what, by, label=payloads.label(self.repo, name))

    def _leave(self, successor: "Issue | None") -> None:
        del self.repo.issues[self.number]
        self.repo.departed[self.number] = successor
        self.repo.events = [event for event in self.repo.events if event.issue is not self]
        for comment in self.comments:
            del self.repo.comments[comment.id]
