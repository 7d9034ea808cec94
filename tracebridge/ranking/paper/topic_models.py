"""Latent semantic indexing and latent Dirichlet allocation, fitted by gensim."""

import logging
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tracebridge.ranking.terms import Floats

# From a text's terms to its place among the topics; all zeros if the model knows none of them.
TopicModel = Callable[[list[str]], Floats]

LDA_PASSES = 2

# It reports every pass, and warns of few updates whenever a repository is young.
logging.getLogger("gensim").setLevel(logging.ERROR)


def fit_lsi(texts: list[list[str]], topics: int, seed: int) -> TopicModel:
    """A truncated singular value decomposition of the texts' sublinear TF-IDF vectors."""
    from gensim.models import LsiModel

    dictionary = _dictionary(texts)
    idf = np.log((len(texts) + 1) / (np.array([dictionary.dfs[i] for i in range(len(dictionary))]) + 0.5))

    def weigh(terms: list[str]) -> tuple[Any, Any]:
        ids, counts = np.array(dictionary.doc2bow(terms), int).reshape(-1, 2).T
        weights = (1 + np.log(counts)) * idf[ids]
        return ids, weights / max(float(np.linalg.norm(weights)), 1e-9)

    corpus = [list(zip(*weigh(text), strict=True)) for text in texts]
    model = LsiModel(
        corpus, min(topics, len(texts)), dictionary, extra_samples=20, dtype=np.float32, random_seed=seed
    )
    directions = np.ascontiguousarray(model.projection.u)

    def place(terms: list[str]) -> Floats:
        ids, weights = weigh(terms)
        return np.asarray(weights @ directions[ids], np.float32)

    return place


def fit_lda(texts: list[list[str]], topics: int, seed: int) -> TopicModel:
    from gensim.models import LdaModel

    dictionary = _dictionary(texts)

    def count(terms: list[str]) -> list[tuple[int, float]]:
        # Damped, or the topics would all be about whatever a pasted log repeats.
        return [(term, 1 + math.log(times)) for term, times in dictionary.doc2bow(terms)]

    model = LdaModel(
        list(map(count, texts)), topics, dictionary, passes=LDA_PASSES, eval_every=None, random_state=seed
    )
    start = model.random_state.get_state()

    def place(terms: list[str]) -> Floats:
        counts = count(terms)
        # Inference starts from random numbers: the same ones for each text, whatever came before it.
        model.random_state.set_state(start)
        shares = model.inference([counts])[0][0]
        return np.asarray(shares / shares.sum() * bool(counts), np.float32)

    return place


def _dictionary(texts: list[list[str]]) -> Any:
    from gensim.corpora import Dictionary

    return Dictionary(texts, prune_at=None)
