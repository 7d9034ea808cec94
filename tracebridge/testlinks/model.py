"""Weighing evidence. The weights are fitted by `python -m benchmarks.testlinks_weights`."""

import json
import math
from collections.abc import Mapping
from functools import cache
from itertools import repeat
from operator import mul
from pathlib import Path

Evidence = dict[str, float]
Weights = Mapping[str, float]
# Among the weights, the score of "none of these".
NONE = "none"
WEIGHTS_FILE = Path(__file__).with_name("weights.json")


@cache
def shipped_weights(level: str) -> Weights:
    weights: dict[str, Weights] = json.loads(WEIGHTS_FILE.read_bytes())
    return weights[level]


def weigh(evidence: Evidence, weights: Weights) -> float:
    return math.fsum(map(mul, map(weights.get, evidence, repeat(0.0)), evidence.values()))


def shares(scores: list[float], rival: float) -> list[float]:
    """The softmax of the scores, which share what a rival with the given score leaves them."""
    top = max([rival, *scores])
    odds = [math.exp(score - top) for score in scores]
    total = math.exp(rival - top) + sum(odds)
    return [item / total for item in odds]
