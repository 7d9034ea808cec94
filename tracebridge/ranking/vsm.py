"""The vector space model: the cosine of sublinear TF-IDF vectors over all of the text."""

from collections.abc import Collection
from datetime import datetime

import numpy as np

from tracebridge.ranking.answers import make_answer
from tracebridge.ranking.index import Index
from tracebridge.ranking.paper.documents import SHOWN_WORDS, Document, Reader, document
from tracebridge.ranking.reading import body_of, title_of
from tracebridge.ranking.terms import Bags, row_norms
from tracebridge.records import Answer, Change, Issue, Reason
from tracebridge.text.analyzer import Analyzer

THRESHOLD = 0.3


class VectorSpaceRanker(Index):
    def __init__(self, analyzer: Analyzer, *, translate: bool = False) -> None:
        super().__init__()
        self._analyzer = analyzer
        self._reader = Reader(analyzer, translate)

    def issue_fields(self, issue: Issue, links: list[Change]) -> list[list[str]]:
        return [self._reader.terms(document(issue))]

    def earlier_change_fields(self, change: Change) -> list[list[str]]:
        return [self._reader.terms(Document(f"{title_of(change)}\n{body_of(change)}"))]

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
        snapshot = self.snapshot(change, at, also_open, exclude)
        if snapshot is None:
            return Answer()
        text = document(change)
        query = Bags([self._reader.terms(text)], self.vocabulary, query=True)

        texts = snapshot.issues + len(snapshot.changes)
        idf = np.log((texts + 1) / (snapshot.in_issues + snapshot.in_changes + 0.5))
        ours = query.frequencies * idf[query.ids]
        weights = np.zeros_like(idf)
        weights[query.ids] = ours * idf[query.ids]
        lengths = row_norms(snapshot.matrix, idf) * np.linalg.norm(ours)
        scores = snapshot.matrix @ weights / np.maximum(lengths, 1e-9)

        def shared_words(position: int) -> tuple[Reason, ...]:
            entry = snapshot.entries[position]
            shares = dict(zip(entry.bags.ids, entry.bags.frequencies * weights[entry.bags.ids], strict=True))
            # A word that only translation supplies is shown as the other side writes it.
            written = self._analyzer.written_forms(
                f"{document(entry.issue).prose}\n{text.prose}\n{text.code}"
            )
            found = zip(self.vocabulary.find(written), written.values(), strict=True)
            words = sorted((-shares[term], word) for term, word in found if shares.get(term))
            return (Reason("words", tuple(word for _, word in words[:SHOWN_WORDS])),) if words else ()

        return make_answer(
            snapshot.numbers,
            scores.astype(float).round(6),
            top=top,
            threshold=THRESHOLD if confidence is None else confidence,
            reasons=shared_words if explain else None,
        )
