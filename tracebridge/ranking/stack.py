"""The candidates' terms as one matrix, kept from one answer to the next."""

from collections.abc import Iterable
from itertools import chain, compress, count
from operator import is_not

import numpy as np
from scipy.sparse import csr_array

from tracebridge.ranking.terms import Bags

# Room to grow into. SciPy copies an array that fills less than half of its buffer.
SPARE = 1.25


class Stack:
    """A row for each field of each text, and a column for each term.

    The texts before and after those that changed are not gathered again, so one edit among many costs
    little. It is done in place: a matrix holds only until the next move.
    """

    def __init__(self) -> None:
        self._texts: list[Bags] = []
        self._ends = np.zeros(1, np.int32)
        self._buffers = [np.zeros(0, np.int32), np.zeros(0, np.float32)]

    @property
    def size(self) -> int:
        return int(self._ends[-1])

    def move_to(self, texts: list[Bags], terms: int) -> csr_array:
        if texts != self._texts:
            self._splice(texts)
        ids, frequencies = (buffer[: self.size] for buffer in self._buffers)
        return csr_array((frequencies, ids, self._ends), shape=(len(self._ends) - 1, terms))

    def _splice(self, texts: list[Bags]) -> None:
        old, ends, fields = self._texts, self._ends, len(texts[0].sizes)
        most = min(len(old), len(texts))
        head = _alike(old, texts, most)
        tail = min(_alike(reversed(old), reversed(texts), most), most - head)
        fresh = texts[head : len(texts) - tail]

        before, after = ends[: head * fields + 1], ends[(len(old) - tail) * fields :]
        sizes = np.fromiter(chain([before[-1]], *(text.sizes for text in fresh)), np.int32)
        between = sizes.cumsum(dtype=np.int32)
        start, stop = between[0], between[-1]
        self._texts = texts
        self._ends = np.concatenate([before[:-1], between, after[1:] - after[0] + stop])

        parts = [text.ids for text in fresh], [text.frequencies for text in fresh]
        for place, source in enumerate(self._buffers):
            if not self.size <= len(source) <= 2 * self.size:
                self._buffers[place] = np.empty(int(SPARE * self.size), source.dtype)
                self._buffers[place][:start] = source[:start]
            buffer = self._buffers[place]
            buffer[stop : self.size] = source[after[0] : after[-1]]
            if fresh:
                np.concatenate(parts[place], out=buffer[start:stop])


def _alike(one: Iterable[Bags], other: Iterable[Bags], most: int) -> int:
    """How many texts the two start with in common."""
    return next(compress(count(), map(is_not, one, other)), most)
