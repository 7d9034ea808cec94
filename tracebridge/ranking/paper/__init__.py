"""The methods of Liu, Lin and Cleland-Huang, "Traceability Support for Multi-Lingual Software Projects"."""

import math

from tracebridge.errors import TracebridgeError
from tracebridge.optional import require_gensim
from tracebridge.ranking.paper.documents import Reader
from tracebridge.ranking.paper.gvsm import GeneralisedRanker
from tracebridge.ranking.paper.topic_models import fit_lda, fit_lsi
from tracebridge.ranking.paper.topics import TopicRanker
from tracebridge.ranking.ranker import Ranker
from tracebridge.text.analyzer import Analyzer

DEFAULT_TOPICS = {"lsi": 200, "lda": 200}
# The similarity that a suggestion needs. Even the highest of lda, weg and clg are wrong half of the time,
# so those list candidates but suggest none unless they are given a confidence.
THRESHOLDS = {"lsi": 0.7, "lda": math.inf, "weg": math.inf, "clg": math.inf}


def make_paper_ranker(
    name: str, analyzer: Analyzer, *, seed: int = 0, distance: str = "cosine", topics: int | None = None
) -> Ranker:
    """`name` is lsi, lda, weg or clg, with -tr to add the translation of what is foreign."""
    model = name.removesuffix("-tr")
    reader = Reader(analyzer, translate=model != name)
    if model in DEFAULT_TOPICS:
        require_gensim(f"The method {name}")
        fit = fit_lsi if model == "lsi" else fit_lda
        count = topics or DEFAULT_TOPICS[model]
        return TopicRanker(reader, lambda texts: fit(texts, count, seed), distance, THRESHOLDS[model])
    if analyzer.vectors is None:
        cause = " ".join(analyzer.missing) or "They are switched off: set --vectors or TRACEBRIDGE_VECTORS."
        raise TracebridgeError(f"The method {name} needs word vectors. {cause}")
    return GeneralisedRanker(reader, analyzer.vectors, model == "weg", THRESHOLDS[model])
