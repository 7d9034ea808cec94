"""Texts as arrays of numbered terms, and how many texts hold each term."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain, compress, count, repeat

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats = NDArray[np.float32]
Ids = NDArray[np.int32]

# The id of every term that no indexed text holds.
UNKNOWN = 0


class Vocabulary:
    def __init__(self) -> None:
        self._ids: defaultdict[Hashable, int] = defaultdict(count(UNKNOWN + 1).__next__)

    def __len__(self) -> int:
        return len(self._ids) + 1

    def add(self, terms: Iterable[Hashable]) -> Ids:
        return np.fromiter(map(self._ids.__getitem__, terms), np.int32)

    def find(self, terms: Iterable[Hashable]) -> Ids:
        return np.fromiter(map(self._ids.get, terms, repeat(UNKNOWN)), np.int32)

    def keep_only(self, texts: Sequence["Bags"]) -> None:
        """Forget the terms that none of these texts holds, and renumber the rest, in the texts too."""
        used = np.zeros(len(self), bool)
        for text in texts:
            used[text.ids] = True
        renumbered = used.cumsum(dtype=np.int32)
        for text in texts:
            text.ids = renumbered[text.ids]
        # Ids were given out in order, so the dictionary's order is that of the ids.
        ids = count(UNKNOWN + 1)
        self._ids = defaultdict(ids.__next__, zip(compress(self._ids, used[1:].tolist()), ids, strict=False))


class Bags:
    """The fields of one text, end to end: each field's distinct terms, with sublinear frequencies.

    Terms stay in the order of the text, so no sum depends on the order in which they got their ids.
    """

    __slots__ = ("frequencies", "ids", "sizes")

    def __init__(
        self, fields: Sequence[Iterable[Hashable]], vocabulary: Vocabulary, *, query: bool = False
    ) -> None:
        counts = [Counter(field) for field in fields]
        terms = chain.from_iterable(counts)
        self.ids = vocabulary.find(terms) if query else vocabulary.add(terms)
        self.frequencies = 1 + np.log(
            np.fromiter(chain.from_iterable(c.values() for c in counts), np.float32)
        )
        self.sizes = [len(field) for field in counts]

    def field(self, place: int) -> dict[int, float]:
        """One field's frequencies by term id."""
        part = slice(sum(self.sizes[:place]), sum(self.sizes[: place + 1]))
        return dict(zip(self.ids[part].tolist(), self.frequencies[part].tolist(), strict=True))


class DocumentCounts:
    """In how many of a changing set of texts each term occurs. Moving the set costs only its difference."""

    def __init__(self) -> None:
        self.texts: set[Bags] = set()
        self._counts = np.zeros(0, np.float32)

    def move_to(self, texts: set[Bags], terms: int) -> Floats:
        if terms > len(self._counts):
            self._counts = np.pad(self._counts, (0, 2 * terms - len(self._counts)))
        # An id that several fields hold is counted once: NumPy does not accumulate repeated indices.
        for text in self.texts - texts:
            self._counts[text.ids] -= 1
        for text in texts - self.texts:
            self._counts[text.ids] += 1
        self.texts = texts
        return self._counts[:terms]


def row_sums(matrix: csr_array, values: Floats) -> Floats:
    """Each row's sum, with `values` in place of the matrix's own entries."""
    ends = matrix.indptr
    sums = np.add.reduceat(np.append(values, np.float32(0)), ends[:-1])
    return np.where(ends[1:] > ends[:-1], sums, 0)


def row_norms(matrix: csr_array, weights: Floats) -> Floats:
    """Each row's length once its terms are weighted."""
    return np.sqrt(row_sums(matrix, np.square(matrix.data * weights.take(matrix.indices))))
