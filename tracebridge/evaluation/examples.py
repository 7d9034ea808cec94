"""Known links as examples: each change with the evidence that the ranker would have had without its link."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np
from numpy.typing import NDArray

from tracebridge.evaluation.corpus import in_time_order
from tracebridge.evaluation.replay import play
from tracebridge.ranking.learned.evidence import EvidenceIndex
from tracebridge.ranking.terms import Floats
from tracebridge.records import Change, Issue
from tracebridge.text.analyzer import Analyzer

# A closing this soon after a link was caused by it. Left alone, it would give the hidden link away.
CAUSED_WITHIN = timedelta(minutes=10)
LONGEST_DELAY_HOURS = 200


@dataclass(frozen=True, slots=True)
class Example:
    situation: str
    # A row for each candidate, newest first, since ties go to the newer.
    table: Floats
    linked: NDArray[np.bool_]
    rejected: NDArray[np.bool_]

    @property
    def is_judged(self) -> bool:
        return bool(self.linked.any() or self.rejected.any())

    def without_its_issues(self) -> "Example":
        """The same change in a repository where nobody had filed its issue."""
        kept = ~self.linked
        return Example(self.situation, self.table[kept], self.linked[kept], self.rejected[kept])


def make_examples(
    issues: Iterable[Issue],
    changes: Iterable[Change],
    analyzer: Analyzer,
    *,
    hindsight: bool = False,
    latest: int | None = None,
    unlinked: int = 0,
) -> Iterator[Example]:
    """Oldest first, one for each of the `latest` changes that people linked to an open issue or judged.

    `unlinked` adds that many, evenly spread, of the changes that people said nothing about.
    """
    ordered = in_time_order(changes)
    judged = [change.id for change in ordered if change.issues or change.rejected]
    asked = set(judged[-latest:] if latest else judged)
    silent = [change.id for change in ordered if not change.issues and not change.rejected]
    asked.update(silent[k] for k in np.linspace(0, len(silent) - 1, min(unlinked, len(silent)), dtype=int))
    index = EvidenceIndex(analyzer, hindsight=hindsight)
    for change in play(index, issues, ordered, hindsight=hindsight):
        if change.id not in asked:
            continue
        own = [index.timeline.issues[n] for n in change.issues if hindsight and n in index.timeline.issues]
        for issue in own:
            index.put_issue(_closed_by_hand(issue, change))
        evidence = index.evidence(change, change.created_at)
        for issue in own:
            index.put_issue(issue)
        if evidence:
            numbers = evidence.snapshot.numbers[::-1]
            linked, rejected = np.isin(numbers, change.issues), np.isin(numbers, change.rejected)
            if linked.any() or rejected.any() or not (change.issues or change.rejected):
                yield Example(evidence.situation, evidence.table[::-1], linked, rejected)


def _closed_by_hand(issue: Issue, change: Change) -> Issue:
    if (
        issue.closed_at
        and change.created_at
        and timedelta() <= issue.closed_at - change.created_at < CAUSED_WITHIN
    ):
        hours = LONGEST_DELAY_HOURS ** random.Random(change.id.encode(errors="replace")).random()
        return replace(issue, closed_at=issue.closed_at + timedelta(hours=hours))
    return issue
