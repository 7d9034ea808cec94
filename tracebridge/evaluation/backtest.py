"""How well the default ranker finds a repository's known links when they are hidden from it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracebridge.evaluation.examples import Example, make_examples
from tracebridge.ranking.learned.model import Doubles, probabilities
from tracebridge.ranking.weights import Model, Weights, shipped_weights
from tracebridge.records import Change, Issue
from tracebridge.text.analyzer import Analyzer

# Bounds the cost, and keeps to how the project works now.
MAX_EXAMPLES = 300


@dataclass(frozen=True, slots=True)
class Figures:
    """Shares of the questions, from 0 to 1, except for their count and the precision."""

    questions: int
    first: float
    top3: float
    found: float
    # The share of suggestions that were right; None if there were none.
    precision: float | None
    # Still given a suggestion once their true issues are deleted.
    false_alarm: float


@dataclass(frozen=True, slots=True)
class Outcomes:
    """How each example went. They are kept apart from any threshold."""

    # For each linked change: where its issue stood, from 0, and the score of the best candidate,
    place: NDArray[np.int64]
    score: Doubles
    # and that of the best candidate once its issues were deleted.
    alarm: Doubles
    # The scores of best candidates that people rejected, on changes without a link.
    rejected: Doubles

    def figures(self, threshold: float) -> Figures:
        count, suggested = max(1, len(self.place)), self.score >= threshold
        right = int((suggested & (self.place == 0)).sum())
        made = int(suggested.sum() + (self.rejected >= threshold).sum())
        return Figures(
            questions=len(self.place),
            first=int((self.place == 0).sum()) / count,
            top3=int((self.place < 3).sum()) / count,
            found=right / count,
            precision=right / made if made else None,
            false_alarm=int((self.alarm >= threshold).sum()) / count,
        )


def backtest(
    issues: Iterable[Issue],
    changes: Iterable[Change],
    analyzer: Analyzer,
    *,
    weights: Weights | None = None,
    hindsight: bool = False,
    confidence: float | None = None,
) -> Figures:
    weights = weights or shipped_weights()
    examples = list(make_examples(issues, changes, analyzer, hindsight=hindsight, latest=MAX_EXAMPLES))
    return try_out(weights.models, examples).figures(weights.threshold if confidence is None else confidence)


def try_out(models: dict[str, Model], examples: Sequence[Example]) -> Outcomes:
    place, score, alarm, rejected = [], [], [], []
    for example in (example for example in examples if example.is_judged):
        model = models[example.situation]
        scores = probabilities(model, example.table)
        if example.linked.any():
            place.append(example.linked[np.argsort(-scores, kind="stable")].argmax())
            score.append(scores.max())
            others = example.without_its_issues().table
            alarm.append(probabilities(model, others).max() if len(others) else -1)
        else:
            # Nobody said that another candidate is wrong, so it is not held against the weights.
            rejected.append(scores.max() if example.rejected[scores.argmax()] else -1)
    return Outcomes(np.array(place, np.int64), np.array(score), np.array(alarm), np.array(rejected))
