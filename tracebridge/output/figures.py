"""How the ranker's probabilities are shown to people."""

# Below this probability a candidate is only in JSON.
WORTH_SHOWING = 0.05


def probability(score: float) -> str:
    # The ranker is never certain.
    return f"{min(score, 0.99):.0%}"
