"""Rankers by the name of their method."""

from tracebridge.errors import TracebridgeError
from tracebridge.ranking.index import Index
from tracebridge.ranking.learned.ranker import LearnedRanker
from tracebridge.ranking.methods import DEFAULT, METHODS
from tracebridge.ranking.paper import make_paper_ranker
from tracebridge.ranking.ranker import Ranker
from tracebridge.ranking.vsm import VectorSpaceRanker
from tracebridge.ranking.weights import Weights, shipped_weights
from tracebridge.text.analyzer import Analyzer

# A flat guess for the paper's methods, which fit a model in gensim.
TOPIC_MODEL_BYTES = 100_000_000


def make_ranker(
    method: str,
    analyzer: Analyzer,
    *,
    weights: Weights | None = None,
    hindsight: bool = False,
    seed: int = 0,
    distance: str = "cosine",
    topics: int | None = None,
) -> Ranker:
    """An empty ranker. `weights` and `hindsight` are for the default; the rest for the paper's methods."""
    if method not in METHODS:
        raise TracebridgeError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
    if method == DEFAULT:
        return LearnedRanker(analyzer, weights or shipped_weights(), hindsight=hindsight)
    if method in ("vsm", "vsm-tr"):
        return VectorSpaceRanker(analyzer, translate=method == "vsm-tr")
    return make_paper_ranker(method, analyzer, seed=seed, distance=distance, topics=topics)


def estimated_bytes(ranker: Ranker) -> int:
    """Roughly the memory that the ranker holds, for bounding a cache of rankers."""
    return ranker.estimated_bytes() if isinstance(ranker, Index) else TOPIC_MODEL_BYTES
