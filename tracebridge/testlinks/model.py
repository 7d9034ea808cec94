"""Weighing evidence. The weights are fitted by `python -m benchmarks.testlinks_weights`."""

import json
import math
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

Evidence = dict[str, float]
Weights = Mapping[str, float]
# Among the weights, the score of "none of these".
NONE = "none"


@cache
def shipped_weights(level: str) -> Weights:
    weights: dict[str, Weights] = json.loads((files(__package__) / "weights.json").read_bytes())
    return weights[level]


def weigh(evidence: Evidence, weights: Weights) -> float:
    return sum(weights.get(name, 0) * value for name, value in evidence.items())


def shares(scores: list[float], rival: float) -> list[float]:
    """The softmax of the scores, which share what a rival with the given score leaves them."""
    top = max([rival, *scores])
    odds = [math.exp(score - top) for score in scores]
    total = math.exp(rival - top) + sum(odds)
    return [item / total for item in odds]
