"""Measures of a ranking: the paper's average precision, and those of a single change."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def average_precision(scores: NDArray[Any], right: NDArray[np.bool_], links: int) -> float:
    """The paper's Equation 2, over one list by descending score.

    `links` also counts the true links that the list lacks. Tied entries share the precision at their end,
    so a method gains nothing from the order in which it lists equals.
    """
    everything, true = np.sort(scores), np.sort(scores[right])
    listed = len(everything) - np.searchsorted(everything, true)
    found = len(true) - np.searchsorted(true, true)
    return float((found / listed).sum() / links) if links else 0.0


def first_place(right: NDArray[np.bool_]) -> float:
    """Where the first true entry stands, from 1; infinite if there is none."""
    return float(right.argmax() + 1) if right.any() else float("inf")
