"""Adapting the weights to one repository, only where a backtest in time order shows a gain."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, fields
from itertools import pairwise
from typing import Any

import numpy as np

from tracebridge.evaluation.backtest import MAX_EXAMPLES, Figures, Outcomes, try_out
from tracebridge.evaluation.examples import Example, make_examples
from tracebridge.evaluation.fitting import DELETED_WHEN_ADAPTING, choose_threshold, fit_model
from tracebridge.ranking.learned.model import Doubles
from tracebridge.ranking.weights import Weights, shipped_weights
from tracebridge.records import Change, Issue
from tracebridge.text.analyzer import Analyzer

LEAST_EXAMPLES = 30
# Each stretch between two of these shares of the history is answered by weights fitted to all before it.
STRETCHES = (0.4, 0.6, 0.8, 1.0)
# The threshold that adaptation starts from counts for this many examples.
THRESHOLD_INERTIA = 200
# A wrong suggestion undoes this many right ones.
COST_OF_WRONG = 2


@dataclass(frozen=True, slots=True)
class Adaptation:
    """`weights` is None if they showed no gain. The figures are for the same, later part of the history."""

    weights: Weights | None
    before: Figures
    after: Figures

    def to_json(self) -> dict[str, Any]:
        weights = self.weights and self.weights.to_json()
        return {"weights": weights, "before": asdict(self.before), "after": asdict(self.after)}


def adapt(
    issues: Iterable[Issue], changes: Iterable[Change], analyzer: Analyzer, weights: Weights | None = None
) -> Adaptation:
    """Learn from `Change.issues` and `Change.rejected`. Only the latest such changes need their diffs.

    Start from weights that never saw this history, as the shipped ones: the backtest would favour others.
    """
    examples = list(make_examples(issues, changes, analyzer, latest=MAX_EXAMPLES))
    return adapt_to(examples, weights or shipped_weights())


def adapt_to(examples: Sequence[Example], start: Weights) -> Adaptation:
    if len(examples) < LEAST_EXAMPLES:
        figures = try_out(start.models, examples).figures(start.threshold)
        return Adaptation(None, figures, figures)
    cuts = [round(share * len(examples)) for share in STRETCHES]
    before = try_out(start.models, examples[cuts[0] :])
    trials = []
    for begin, end in pairwise(cuts):
        fitted = _fit(examples[:begin], start)
        trials.append((try_out(fitted.models, examples[begin:end]), fitted.threshold))
    after = _joined([outcomes for outcomes, _ in trials])
    # Each stretch is judged at the threshold that was chosen before it.
    decided = _joined([_decided(outcomes, threshold) for outcomes, threshold in trials])
    old, new = before.figures(start.threshold), decided.figures(1)
    gain = _errors(before) - _errors(after)
    is_better = (
        gain.mean() > gain.std() / np.sqrt(len(gain))
        and new.first >= old.first
        and _worth(decided) > _worth(_decided(before, start.threshold))
    )
    return Adaptation(_fit(examples, start) if is_better else None, old, new)


def _fit(examples: Sequence[Example], start: Weights) -> Weights:
    situation = Counter(example.situation for example in examples).most_common(1)[0][0]
    alike = [example for example in examples if example.situation == situation]
    model = fit_model(alike, np.ones(len(alike)), start.models[situation], adapting=True)
    models = start.models | {situation: model}
    own = choose_threshold([try_out(models, alike)])
    threshold = np.average([own, start.threshold], weights=[len(alike), THRESHOLD_INERTIA])
    return Weights(threshold=round(float(threshold), 2), models=models)


def _joined(parts: list[Outcomes]) -> Outcomes:
    return Outcomes(*(np.concatenate([getattr(part, f.name) for part in parts]) for f in fields(Outcomes)))


def _decided(outcomes: Outcomes, threshold: float) -> Outcomes:
    """With 1 for each score that makes a suggestion, and 0 for the others."""
    scores = (outcomes.score, outcomes.alarm, outcomes.rejected)
    return Outcomes(outcomes.place, *((score >= threshold).astype(float) for score in scores))


def _worth(decided: Outcomes) -> float:
    right = decided.score[decided.place == 0].sum()
    wrong = decided.score.sum() - right + decided.alarm.sum() + decided.rejected.sum()
    return float(right - COST_OF_WRONG * wrong)


def _errors(outcomes: Outcomes) -> Doubles:
    """Each example's Brier score. Putting the wrong issue first costs 1 more."""
    missed = np.where(outcomes.place == 0, (1 - outcomes.score) ** 2, 1 + outcomes.score**2)
    return np.concatenate(
        [missed + DELETED_WHEN_ADAPTING * outcomes.alarm.clip(0) ** 2, outcomes.rejected.clip(0) ** 2]
    )
