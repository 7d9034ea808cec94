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
from tracebridge.ranking.index import Entry, Index, Snapshot
from tracebridge.ranking.paper.documents import Reader, document
from tracebridge.ranking.terms import Bags, Floats, Ids, row_norms, row_sums
from tracebridge.records import Answer, Change, Issue
from tracebridge.text.latin import may_be_english
from tracebridge.text.vectors import Vectors

# V starts afresh once it has this many rows, most of them for issues long closed.
MOST_ROWS = 40_000


class GeneralisedRanker(Index):
    def __init__(self, reader: Reader, vectors: Vectors, english_only: bool, threshold: float) -> None:
        super().__init__()
        self._reader = reader
        self._vectors = vectors
        self._english_only = english_only
        self._threshold = threshold
        # V, as far as the open issues have needed it.
        self._table = np.zeros((0, vectors.dimensions), np.float32)
        self._rows: dict[str, int] = {}
        self._entry_rows: dict[Entry, Ids] = {}
        self._words: dict[int, list[str]] = {}

    def issue_fields(self, issue: Issue, links: list[Change]) -> list[list[str]]:
        words = self._reader.words(document(issue))
        self._words[issue.number] = list(dict.fromkeys(words))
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
        rows, alone = self._rows_of(snapshot), ~vectors.any(axis=1)
        # How much of each of the issues' terms the change holds: by likeness, or else literally.
        alike = self._table[: len(self._rows)] @ (weights @ vectors)
        literal = np.zeros_like(idf)
        literal[query.ids[alone]] = weights[alone]
        matrix = snapshot.matrix
        products = row_sums(
            matrix, matrix.data * idf[matrix.indices] * (alike[rows] + literal[matrix.indices])
        )
        scores = products / np.maximum(row_norms(matrix, idf) * np.linalg.norm(weights), 1e-9)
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
        wanted = list(map(self._gets_vector, words))
        vectors = np.zeros((len(words), self._vectors.dimensions), np.float32)
        vectors[wanted] = self._vectors.lookup(list(compress(words, wanted)))
        return vectors

    def _gets_vector(self, word: str) -> bool:
        # The pieces of numbers, identifiers and jargon would make them alike by spelling, not by meaning.
        if not word.isalpha() or (word.isascii() and not self._vectors.is_whole(word)):
            return False
        return may_be_english(word) or not self._english_only

    def _rows_of(self, snapshot: Snapshot) -> Ids:
        """The row of V for each value in the snapshot's matrix."""
        if len(self._rows) > max(MOST_ROWS, snapshot.matrix.nnz):
            self._rows, self._entry_rows = {}, {}
        known = self._entry_rows
        self._entry_rows = {
            entry: known[entry] if entry in known else self._add_rows(entry) for entry in snapshot.entries
        }
        return np.concatenate(list(self._entry_rows.values()))

    def _add_rows(self, entry: Entry) -> Ids:
        words = self._words[entry.issue.number]
        new = [word for word in words if word not in self._rows]
        start, end = len(self._rows), len(self._rows) + len(new)
        if end > len(self._table):
            self._table = np.pad(self._table, ((0, end // 2 + len(new)), (0, 0)))
        self._table[start:end] = self._lookup(new)
        self._rows.update(zip(new, range(start, end), strict=True))
        return np.fromiter(map(self._rows.__getitem__, words), np.int32)
