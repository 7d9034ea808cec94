"""Whether one method is better than another: the paper's Wilcoxon signed-rank test and Cohen's d."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, slots=True)
class Difference:
    pairs: int
    # The first method's mean less the second's.
    mean: float
    # Two-sided, and not corrected for the number of comparisons.
    p: float
    # None where the values do not vary.
    d: float | None


def difference(first: Sequence[float], second: Sequence[float]) -> Difference | None:
    """Of two methods' figures on the same cases; None for fewer than two cases."""
    from scipy.stats import wilcoxon

    if len(first) < 2:
        return None
    one, other = np.array(first), np.array(second)
    mean = float(np.mean(one - other))
    spread = float(np.sqrt((one.var(ddof=1) + other.var(ddof=1)) / 2))
    p = float(wilcoxon(one, other).pvalue) if (one != other).any() else 1.0
    return Difference(len(one), mean, p, mean / spread if spread > 1e-12 else None)
