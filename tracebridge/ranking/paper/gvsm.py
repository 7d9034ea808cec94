"""The generalised vector space model, in which words also match by the likeness of their vectors.

The paper's Equation 7 is a'VV'b / (|a| |b|), for TF-IDF vectors a and b and word vectors V. Multiplied from
the right, as a'(V(V'b)), it needs no matrix of terms by terms. A word without a vector matches only itself.
"""

from collections import Counter
from collections.abc import Collection
from datetime import datetime
from itertools import compress

import numpy as np

from tracebridge.ranking.answers import make_answer
from tracebridge.ranking.index import Index
from tracebridge.ranking.paper.documents import Reader, document
from tracebridge.ranking.terms import Bags, Floats, Ids, row_norms
from tracebridge.records import Answer, Change, Issue
from tracebridge.text.detection import may_be_english
from tracebridge.text.vectors import Vectors


class GeneralisedRanker(Index):
    def __init__(self, reader: Reader, vectors: Vectors, english_only: bool, threshold: float) -> None:
        super().__init__()
        self._reader = reader
        self._vectors = vectors
        self._english_only = english_only
        self._threshold = threshold
        # V, as far as issues need it: the row of each term, by id, with row 0 for those without a vector.
        self._table = np.zeros((1024, vectors.dimensions), np.float32)
        self._used = 1
        self._row_by_id = np.zeros(0, np.int32)

    def issue_fields(self, issue: Issue) -> list[list[str]]:
        words = self._reader.words(document(issue))
        self._remember(list(dict.fromkeys(words)))
        return [words]

    def earlier_change_fields(self, change: Change) -> list[list[str]]:
        return [self._reader.words(document(Change(change.id, change.kind, change.title, change.body)))]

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
        words = self._reader.words(text)
        query = Bags([words], self.vocabulary, query=True)
        texts = snapshot.issues + len(snapshot.changes)
        idf = np.log((texts + 1) / (snapshot.in_issues + snapshot.in_changes + 0.5))
        weights = query.frequencies * idf[query.ids]

        vectors = self._lookup(list(Counter(words)))
        # Gb: how much of each term the change holds, counting the words that are like it.
        spread = (self._table[: self._used] @ (weights @ vectors))[self._rows_of(len(idf))]
        alone = ~vectors.any(axis=1)
        spread[query.ids[alone]] = weights[alone]
        lengths = row_norms(snapshot.matrix, idf) * np.linalg.norm(weights)
        scores = snapshot.matrix @ (idf * spread) / np.maximum(lengths, 1e-9)
        return make_answer(
            snapshot.numbers,
            scores.astype(float).round(5),
            top=top,
            threshold=self._threshold if confidence is None else confidence,
            reasons=(lambda i: self._reader.shared_words(text, document(snapshot.entries[i].issue)))
            if explain
            else None,
        )

    def _lookup(self, words: list[str]) -> Floats:
        # Numbers and identifiers are alike in spelling only: 2018 is no nearer to 2019 than to any word.
        wanted = [word.isalpha() and (not self._english_only or may_be_english(word)) for word in words]
        vectors = np.zeros((len(words), self._vectors.dimensions), np.float32)
        vectors[wanted] = self._vectors.lookup(list(compress(words, wanted)))
        return vectors

    def _remember(self, words: list[str]) -> None:
        ids = self.vocabulary.add(words)
        new = self._rows_of(len(self.vocabulary))[ids] == 0
        vectors = self._lookup(list(compress(words, new)))
        known = vectors.any(axis=1)
        end = self._used + int(known.sum())
        if end > len(self._table):
            self._table = np.pad(self._table, ((0, end), (0, 0)))
        self._table[self._used : end] = vectors[known]
        self._row_by_id[ids[new][known]] = range(self._used, end)
        self._used = end

    def _rows_of(self, terms: int) -> Ids:
        if terms > len(self._row_by_id):
            self._row_by_id = np.pad(self._row_by_id, (0, terms))
        return self._row_by_id[:terms]
