"""The default ranker."""

from collections.abc import Collection
from datetime import datetime
from functools import lru_cache, partial

from tracebridge.ranking.answers import make_answer
from tracebridge.ranking.learned.evidence import EvidenceIndex
from tracebridge.ranking.learned.explain import Explainer, words_of
from tracebridge.ranking.learned.model import probabilities
from tracebridge.ranking.weights import Weights
from tracebridge.records import Answer, Change
from tracebridge.text.analyzer import Analyzer

# The same few issues are listed for change after change.
EXPLAINED_ISSUES_KEPT = 64


class LearnedRanker(EvidenceIndex):
    """`weights` may be replaced at any time: nothing in the index depends on them."""

    def __init__(self, analyzer: Analyzer, weights: Weights, *, hindsight: bool = False) -> None:
        super().__init__(analyzer, hindsight=hindsight)
        self.weights = weights
        self._words = lru_cache(EXPLAINED_ISSUES_KEPT)(partial(words_of, analyzer))

    def rank(
        self,
        change: Change,
        at: datetime | None,
        *,
        top: int = 3,
        also_open: Collection[int] = (),
        exclude: Collection[int] = (),
        confidence: float | None = None,
        explain: bool = True,
    ) -> Answer:
        evidence = self.evidence(change, at, also_open, exclude)
        if evidence is None:
            return Answer()
        model = self.weights.models[evidence.situation]
        return make_answer(
            evidence.snapshot.numbers,
            probabilities(model, evidence.table),
            top=top,
            threshold=self.weights.threshold if confidence is None else confidence,
            reasons=Explainer(self, change, evidence, model, self._words).reasons if explain else None,
        )
