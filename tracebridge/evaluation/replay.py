"""Play a history through a ranker, asking about each change at its own time."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from tracebridge.evaluation.corpus import in_time_order
from tracebridge.ranking.index import Index
from tracebridge.ranking.ranker import Ranker
from tracebridge.ranking.reasons import describe
from tracebridge.records import Answer, Change, Issue


def is_unlinked(change: Change) -> bool:
    return not change.issues


def play(
    ranker: Ranker | Index, issues: Iterable[Issue], changes: Iterable[Change], *, hindsight: bool = False
) -> Iterator[Change]:
    """Fill an empty ranker, pausing at each change, oldest first, at the moment to ask about it."""
    for issue in issues:
        ranker.put_issue(issue)
    ordered = in_time_order(changes)
    if hindsight:
        for change in ordered:
            ranker.put_change(change)
    for change in ordered:
        yield change
        if not hindsight:
            ranker.put_change(change)


def replay(
    ranker: Ranker,
    issues: Iterable[Issue],
    changes: Iterable[Change],
    *,
    asked: Callable[[Change], bool] = is_unlinked,
    top: int = 3,
    hindsight: bool = False,
    explain: bool = False,
    confidence: float | None = None,
) -> Iterator[tuple[Change, Answer]]:
    """The answer to each asked change. With `hindsight` the ranker holds the later changes too."""
    for change in filter(asked, play(ranker, issues, changes, hindsight=hindsight)):
        answer = ranker.rank(
            change,
            change.created_at,
            top=top,
            exclude=change.rejected,
            confidence=confidence,
            explain=explain,
        )
        yield change, answer


def answer_row(change: Change, answer: Answer) -> dict[str, Any]:
    """The answer as `tracebridge rank` writes it."""
    candidates = [
        {"issue": candidate.issue, "score": candidate.score}
        | ({"reasons": list(map(describe, candidate.reasons))} if candidate.reasons else {})
        for candidate in answer.candidates
    ]
    return {"change": change.id, "candidates": candidates, "suggested": list(answer.suggested)}
