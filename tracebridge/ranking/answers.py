"""From scores to an answer: the order of the candidates, and whether the best deserves a comment."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracebridge.records import Answer, Candidate, Reason


def make_answer(
    numbers: NDArray[np.int64],
    scores: NDArray[np.floating[Any]],
    *,
    top: int,
    threshold: float,
    reasons: Callable[[int], tuple[Reason, ...]] | None = None,
) -> Answer:
    """List the `top` best, or all for 0, and suggest the first if it reaches the threshold.

    Ties go to the newer issue. `reasons` is given a position in `numbers`.
    """
    order = np.lexsort((-numbers, -scores))[: top or None]
    candidates = tuple(
        Candidate(number, score, reasons(position) if reasons else ())
        for position, number, score in zip(
            order.tolist(), numbers[order].tolist(), scores[order].tolist(), strict=True
        )
    )
    confident = candidates and candidates[0].score >= threshold and candidates[0].score > 0
    return Answer(candidates, (candidates[0].issue,) if confident else ())
