"""The report, which is also its JSON form. Docstrings here become the published schema's descriptions."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, computed_field

from tracebridge.records import ChangeKind

Status = Literal["linked", "confirmed", "unverified", "unlinked", "merge", "bot", "revert"]
Basis = Literal["written", "confirmed", "named", "suggested"]


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)


class Candidate(Model):
    """An issue that the ranker proposes. It is never counted as a link."""

    issue: int
    score: float
    """The probability that this is the change's issue."""
    suggested: bool = False
    """Whether the ranker is confident."""
    reasons: tuple[str, ...] = ()


class Review(Model):
    """A person's decision on one pair of change and issue."""

    change: str
    """The id of the unit."""
    issue: int
    verdict: Literal["confirmed", "rejected"]
    by: str
    at: datetime
    candidate: Candidate | None = None
    """The proposal that was decided on."""


class Commit(Model):
    id: str
    kind: ChangeKind
    title: str
    author: str
    date: datetime


class Unit(Model):
    """A pull request where one is known, else a commit. Coverage counts these."""

    id: str
    """pull-NUMBER, or the commit's full SHA."""
    kind: ChangeKind
    pull: int | None = None
    title: str
    author: str = ""
    date: datetime
    """When it reached the audited branch."""
    status: Status
    issues: tuple[int, ...] = ()
    """The issues that people wrote that it closes or mentions."""
    closes: tuple[int, ...] = ()
    unknown: tuple[int, ...] = ()
    """Numbers that it refers to and that are neither a known issue nor a known pull request."""
    candidates: tuple[Candidate, ...] = ()
    """Best first. A pair that was reviewed is in `reviews` instead."""
    reviews: tuple[Review, ...] = ()
    named_by: tuple[int, ...] = ()
    """Issues whose own text or comments name this change."""
    reverted: bool = False
    paths: tuple[str, ...] = ()
    tests: tuple[str, ...] = ()
    """The test files that likely cover those paths today."""
    commits: tuple[Commit, ...] = ()

    @property
    def confirmed(self) -> tuple[int, ...]:
        return tuple(review.issue for review in self.reviews if review.verdict == "confirmed")

    @property
    def label(self) -> str:
        return f"PR {self.pull}" if self.pull else self.id[:10]


class ChangeRow(Commit):
    """A commit, with the links of its unit. A pull request whose commits are not known stands for itself."""

    unit: str
    pull: int | None
    status: Status
    issues: tuple[int, ...]
    """The issues that people wrote that it, or its pull request, closes or mentions."""
    closes: tuple[int, ...]
    confirmed: tuple[int, ...]
    """The issues confirmed in review."""
    candidates: tuple[Candidate, ...]


class IssueRow(Model):
    number: int
    title: str
    state: Literal["open", "closed"]
    state_reason: str = ""
    closed_at: datetime | None = None
    linked_elsewhere: bool = False
    """Whether a change that was not examined is linked to it."""


class Lead(Model):
    """A change that may have resolved an issue."""

    change: str
    """The id of the unit."""
    basis: Basis
    """written: it says that it closes the issue. confirmed: in review. named: the issue's own text or
    comments name it. suggested: only the ranker says so."""
    score: float | None = None
    reasons: tuple[str, ...] = ()


class IssueFinding(Model):
    issue: int
    changes: tuple[Lead, ...]


class UnknownReference(Model):
    change: str
    number: int


class Coverage(Model):
    """Units by status. Merges, bots and reverts need no issue, and are not in `total`."""

    period: str = "all"
    linked: int = 0
    confirmed: int = 0
    unverified: int = 0
    unlinked: int = 0
    merge: int = 0
    bot: int = 0
    revert: int = 0
    total: int = 0
    percent: float | None = None
    """Linked and confirmed, out of the total."""


class Backtest(Model):
    """How the ranker did on the repository's own known links, hidden. Shares are from 0 to 1."""

    links: int = 0
    first: float = 0
    found: float = 0
    precision: float | None = None
    false_alarm: float = 0
    """The share that still got a suggestion once the true issue was taken away."""


class Scope(Model):
    """What was and was not covered."""

    revisions: str = ""
    tip: str = ""
    since: datetime | None = None
    until: datetime | None = None
    shallow: bool = False
    complete_tracker: bool = False
    """True where the issues came from GitHub itself, false for an export."""
    pulls_known: int = 0
    """Pull requests whose own text was read, as opposed to what their commits say of them."""
    not_examined: int = 0
    """Units outside the range, or merged into another branch."""
    gaps: tuple[str, ...] = ()


class Report(Model):
    """A tracebridge audit."""

    version: Literal[1] = 1
    repository: str = ""
    url: str = ""
    scope: Scope = Scope()
    coverage: Coverage = Coverage()
    coverage_over_time: tuple[Coverage, ...] = ()
    backtest: Backtest = Backtest()
    languages: dict[str, dict[str, float]] = {}
    """For "issues" and for "changes", the share of terms in each language other than English."""
    closed_without_change: tuple[IssueFinding, ...] = ()
    open_but_fixed: tuple[IssueFinding, ...] = ()
    broken_references: tuple[UnknownReference, ...] = ()
    """References to numbers that GitHub lists as neither issue nor pull request."""
    not_in_export: tuple[UnknownReference, ...] = ()
    """References to numbers that the export lacks. They may well exist."""
    issues: tuple[IssueRow, ...] = ()
    units: tuple[Unit, ...] = ()
    """Newest first."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def changes(self) -> list[ChangeRow]:
        """Every change examined."""
        return [
            ChangeRow(
                **{name: getattr(commit, name) for name in Commit.model_fields},
                unit=unit.id,
                pull=unit.pull,
                status=unit.status,
                issues=unit.issues,
                closes=unit.closes,
                confirmed=unit.confirmed,
                candidates=unit.candidates,
            )
            for unit in self.units
            for commit in unit.commits or (unit,)
        ]
