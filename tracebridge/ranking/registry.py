"""Rankers by the name of their method."""

from typing import Any

from tracebridge.errors import TracebridgeError
from tracebridge.ranking.index import Index
from tracebridge.ranking.methods import DEFAULT, METHODS
from tracebridge.ranking.ranker import Ranker
from tracebridge.ranking.vsm import VectorSpaceRanker
from tracebridge.text.analyzer import Analyzer


def make_ranker(
    method: str,
    analyzer: Analyzer,
    *,
    weights: Any = None,
    hindsight: bool = False,
    seed: int = 0,
    distance: str = "cosine",
    topics: int | None = None,
) -> Ranker:
    """An empty ranker. `weights` and `hindsight` are for the default; the rest for the paper's methods."""
    if method not in METHODS:
        raise TracebridgeError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
    if method in (DEFAULT, "vsm", "vsm-tr"):
        return VectorSpaceRanker(analyzer, translate=method == "vsm-tr")
    from tracebridge.ranking.paper import make_paper_ranker  # gensim takes a second to import

    return make_paper_ranker(method, analyzer, seed=seed, distance=distance, topics=topics)


def estimated_bytes(ranker: Ranker) -> int:
    """Roughly the memory that the ranker holds, for bounding a cache of rankers."""
    return 50_000_000 if not isinstance(ranker, Index) else 8_000 * len(ranker.timeline.issues)
