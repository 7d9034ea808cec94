"""From evidence to probabilities, in two steps: which issue if any, then whether any at all."""

import math

import numpy as np
from numpy.typing import NDArray

from tracebridge.ranking.learned.features import DECIDING, FEATURES
from tracebridge.ranking.terms import Floats
from tracebridge.ranking.weights import Model

Doubles = NDArray[np.float64]

_COLUMNS = {name: column for column, name in enumerate(FEATURES)}


def as_row(by_feature: dict[str, float]) -> Doubles:
    return np.array([by_feature.get(name, 0) for name in FEATURES], float)


def strengths(model: Model, table: Floats) -> Doubles:
    return table @ as_row(model.weights)


def strength_of_the_rest(strength: Doubles, rival: float = -math.inf) -> float:
    """The strength that one candidate would need to be as likely as all but the best together."""
    others = strength.copy()
    others[strength.argmax()] = rival
    peak = others.max()
    return float(peak if peak == -math.inf else peak + np.log(np.exp(others - peak).sum()))


def standing(model: Model, table: Floats, strength: Doubles) -> Doubles:
    """What `Model.decision` weighs."""
    best, rest = strength.max(), strength_of_the_rest(strength, model.rival)
    row = table[strength.argmax()]
    deciding = [row[_COLUMNS[name]] if name in model.weights else 0 for name in DECIDING]
    return np.array([1, best, rest, _logistic(best - rest), *deciding])


def probabilities(model: Model, table: Floats) -> Doubles:
    """For each candidate, that it is the change's issue. What the sum lacks to 1 is for "no issue"."""
    strength = strengths(model, table)
    best = _logistic(float(standing(model, table, strength) @ model.decision))
    # The others follow in proportion to their odds. All give way if together they would pass 1.
    scores: Doubles = best * np.exp(strength - strength.max())
    return scores / max(1, scores.sum())


def _logistic(odds: float) -> float:
    return math.exp(-np.logaddexp(0, -odds))
