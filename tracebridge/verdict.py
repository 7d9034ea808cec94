"""Deciding what to say about one change. The App and the Action both publish from this."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from tracebridge.ranking.ranker import Ranker
from tracebridge.records import Change, Reason
from tracebridge.references import Links, Reference, links_among
from tracebridge.testlinks.testmap import ChangeTests

MAX_CANDIDATES = 3
# A weaker candidate is not worth a reader's glance.
LOWEST_LISTED = 0.05

# (repository id, number)
IssueKey = tuple[int, int]


@dataclass(frozen=True, slots=True)
class IssueRef:
    repository_id: int
    repository: str
    number: int
    # Whether it is in the change's own repository.
    own: bool = True
    title: str = ""
    english_title: str = ""

    @property
    def key(self) -> IssueKey:
        return self.repository_id, self.number

    @property
    def reference(self) -> str:
        return f"{'' if self.own else self.repository}#{self.number}"


@dataclass(frozen=True, slots=True)
class Suggestion:
    issue: IssueRef
    score: float
    confident: bool
    reasons: tuple[Reason, ...] = ()


@dataclass(frozen=True, slots=True)
class Note:
    """A remark for the check run: a key under [notes] in the message files, and what fills it in."""

    kind: str
    values: Mapping[str, str | int] = field(default_factory=dict, hash=False)


@dataclass(frozen=True, slots=True)
class Verdict:
    """Linked, skipped, dismissed, or else the suggestions, which may be none."""

    closes: tuple[IssueRef, ...] = ()
    mentions: tuple[IssueRef, ...] = ()
    # The skip rule that applies.
    skipped: str | None = None
    dismissed: bool = False
    suggestions: tuple[Suggestion, ...] = ()
    notes: tuple[Note, ...] = ()
    tests: ChangeTests | None = None

    @property
    def linked(self) -> tuple[IssueRef, ...]:
        return self.closes + self.mentions

    @property
    def confident(self) -> Suggestion | None:
        return next((suggestion for suggestion in self.suggestions if suggestion.confident), None)

    def links_in(self, repository_id: int) -> Links:
        def numbers(issues: Iterable[IssueRef]) -> frozenset[int]:
            return frozenset(issue.number for issue in issues if issue.repository_id == repository_id)

        return Links(numbers(self.closes), numbers(self.mentions))


@dataclass(frozen=True, slots=True)
class Tracker:
    """A repository whose issues a change may belong to."""

    repository_id: int
    full_name: str
    # The titles of those of the numbers that are issues.
    titles: Callable[[Collection[int]], Mapping[int, str]]
    # Not called for a change that needs no ranking.
    ranker: Callable[[], Ranker]
    english_title: Callable[[str], str | None] = lambda title: None
    own: bool = True
    # Another repository's private issues are named by number alone: what is published cannot be
    # taken back if this repository later gains readers.
    discreet: bool = False

    def issues(self, numbers: Collection[int]) -> dict[int, IssueRef]:
        shown = {number: "" if self.discreet else title for number, title in self.titles(numbers).items()}
        return {
            number: IssueRef(
                self.repository_id, self.full_name, number, self.own, title, self.english_title(title) or ""
            )
            for number, title in shown.items()
        }


def find_links(
    trackers: Iterable[Tracker], references: Sequence[Reference], sidebar: Collection[IssueKey] = ()
) -> Verdict:
    """The issues that a change already names, in its text or in GitHub's sidebar."""
    closes: list[IssueRef] = []
    mentions: list[IssueRef] = []
    for tracker in trackers:
        name = "" if tracker.own else tracker.full_name.lower()
        chosen = (
            Reference(number, True, name) for where, number in sidebar if where == tracker.repository_id
        )
        named = [*references, *chosen]
        issues = tracker.issues({reference.number for reference in named if reference.repository == name})
        links = links_among(named, issues.__contains__, name)
        closes += (issues[number] for number in sorted(links.closes))
        mentions += (issues[number] for number in sorted(links.mentions))
    return Verdict(tuple(closes), tuple(mentions))


def find_suggestions(
    trackers: Iterable[Tracker],
    change: Change,
    at: datetime,
    confidence: float | None = None,
    also_open: Collection[IssueKey] = (),
    rejected: Collection[IssueKey] = (),
) -> tuple[Suggestion, ...]:
    """The best few over all trackers. Only the very best can be confident."""
    found: list[Suggestion] = []
    for tracker in trackers:
        answer = tracker.ranker().rank(
            change,
            at,
            top=MAX_CANDIDATES,
            also_open=[number for where, number in also_open if where == tracker.repository_id],
            exclude=[number for where, number in rejected if where == tracker.repository_id],
            confidence=confidence,
        )
        issues = tracker.issues([candidate.issue for candidate in answer.candidates])
        found += (
            Suggestion(
                issues[one.issue],
                one.score,
                one.issue in answer.suggested,
                () if tracker.discreet else one.reasons,
            )
            for one in answer.candidates
            if one.issue in issues and (one.score >= LOWEST_LISTED or one.issue in answer.suggested)
        )
    best = sorted(found, key=lambda one: (not one.confident, -one.score))[:MAX_CANDIDATES]
    return (*best[:1], *(Suggestion(one.issue, one.score, False, one.reasons) for one in best[1:]))
