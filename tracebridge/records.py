"""The records that every part exchanges. Times are timezone-aware; None and "" mean not known."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

ChangeKind = Literal["commit", "merge", "pull"]


@dataclass(frozen=True, slots=True)
class Comment:
    body: str
    author: str = ""
    created_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class Issue:
    number: int
    title: str
    body: str = ""
    author: str = ""
    created_at: datetime | None = None
    closed_at: datetime | None = None
    # Earlier spells as closed, each (closed, reopened), oldest first.
    closed_spells: tuple[tuple[datetime, datetime], ...] = ()
    # GitHub's state_reason: completed, not_planned, duplicate or reopened.
    state_reason: str = ""
    comments: tuple[Comment, ...] = ()
    assignees: tuple[str, ...] = ()
    # The whole text in English, where a corpus brings it.
    translation: str = ""


@dataclass(frozen=True, slots=True)
class ChangedFile:
    path: str
    # The added and removed lines, without their markers and without context lines.
    text: str = ""


@dataclass(frozen=True, slots=True)
class Change:
    """A commit or a pull request. Its time is the committer date or the opening."""

    id: str
    kind: ChangeKind
    title: str
    body: str = ""
    author: str = ""
    created_at: datetime | None = None
    files: tuple[ChangedFile, ...] = ()
    # The issues that people linked it to. Never our own suggestions.
    issues: tuple[int, ...] = ()
    # Issues that people said it does not belong to.
    rejected: tuple[int, ...] = ()
    branch: str = ""
    commit_messages: tuple[str, ...] = ()
    translation: str = ""


@dataclass(frozen=True, slots=True)
class Reason:
    """Why an issue ranks where it does, as data, so that it can be worded in any language."""

    kind: str
    # Users' own text, such as shared words or a path: whoever shows it must keep it text.
    terms: tuple[str, ...] = ()
    seconds: float | None = None


@dataclass(frozen=True, slots=True)
class Candidate:
    issue: int
    score: float
    reasons: tuple[Reason, ...] = ()


@dataclass(frozen=True, slots=True)
class Answer:
    """Candidates, best first, and those among them that are confident enough for a comment."""

    candidates: tuple[Candidate, ...] = ()
    suggested: tuple[int, ...] = ()
