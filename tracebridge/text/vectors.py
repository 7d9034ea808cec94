"""Word vectors that are read from disk row by row, so that they cost no time to load and little memory."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tracebridge.text import dictionaries, stopwords
from tracebridge.text.derived import Table, derived
from tracebridge.text.memo import Memo
from tracebridge.text.splitting import cheapest_split, substrings

Floats = NDArray[np.float32]

# Starts a piece that starts a word.
WORD_START = "▁"
LONGEST_PIECE = 16
# Below this cosine, the nearest English word is more often wrong than right.
NEAR = 0.33


@dataclass(frozen=True)
class Rows:
    """A matrix that lies somewhere in a file."""

    path: Path
    offset: int
    shape: tuple[int, int]
    dtype: str

    def read(self, rows: Iterable[int]) -> Floats:
        size = self.shape[1] * np.dtype(self.dtype).itemsize
        found = []
        # Not mapped: the pages around each row would count towards the process's memory.
        with self.path.open("rb", buffering=0) as file:
            for row in rows:
                file.seek(self.offset + row * size)
                found.append(file.read(size))
        return np.frombuffer(b"".join(found), self.dtype).reshape(-1, self.shape[1]).astype(np.float32)


@dataclass(frozen=True)
class Source:
    rows: Rows
    # A word's or piece's row; rows are in order of frequency.
    index: Table
    # For a model whose words are made of pieces, what each costs: its negative log probability.
    costs: Floats | None
    # Taken off each row, since the mean of a model's table makes all words look alike.
    centre: Floats


class Vectors:
    """`vocabulary` keeps only that many of the most frequent words or pieces."""

    def __init__(self, name: str, load: Callable[[], Source], vocabulary: int | None = None) -> None:
        self.name = name
        self._load = load
        self._vocabulary = vocabulary
        self._vectors = Memo(self._vector, 30_000)
        self._whole = Memo(lambda word: len(self._pieces(word)) == 1)

    @cached_property
    def _source(self) -> Source:
        return self._load()

    @property
    def dimensions(self) -> int:
        return self._source.rows.shape[1]

    def lookup(self, words: Sequence[str]) -> Floats:
        """A row of length 1 for each word, and of zeros for one that has no vector."""
        rows = list(map(self._vectors.__getitem__, words))
        return np.array(rows, np.float32).reshape(len(rows), self.dimensions)

    def is_whole(self, word: str) -> bool:
        """Whether the word has a vector of its own, rather than one put together from pieces."""
        return self._whole[word]

    def nearest_english(self, word: str) -> str:
        """The English for a foreign word, or for each of its long pieces; empty if nothing is near."""
        found = []
        for piece, row in self._pieces(word).items():
            letters = piece.removeprefix(WORD_START).lower()
            # A scrap of a word means nothing, and one that is spelt like English finds only itself.
            if len(letters.encode()) < min(5, len(word.encode())) or letters in dictionaries.english_words():
                continue
            words, matrix = self._english
            likeness = matrix @ unit(self._rows([row])[0])
            if likeness.max(initial=0) >= NEAR:
                found.append(words[likeness.argmax()])
        return " ".join(found)

    def prepare(self) -> None:
        """Derive now what the first word would otherwise wait for."""
        _ = self._english, self._common

    def _vector(self, word: str) -> Floats:
        rows = self._pieces(word).values()
        if self._vocabulary is not None and any(row >= self._vocabulary for row in rows):
            return np.zeros(self.dimensions, np.float32)
        vector = self._rows(rows).sum(axis=0)
        return unit(vector - (self._common @ vector) @ self._common)

    def _rows(self, rows: Iterable[int]) -> Floats:
        return self._source.rows.read(rows) - self._source.centre

    def _pieces(self, word: str) -> dict[str, int]:
        """The word's rows, by piece. German nouns and names may be known only with their capital."""
        index, costs = self._source.index, self._source.costs
        start = "" if costs is None else WORD_START
        spellings = [start + word, start + word.capitalize(), word]
        whole = index.get(spellings)
        for spelling in spellings:
            if spelling in whole and (spelling.startswith(start) or not word.isascii()):
                return {spelling: whole[spelling]}
        if costs is None:
            return {}
        rows = index.get(substrings(start + word, 1, LONGEST_PIECE))
        pieces = cheapest_split(start + word, {piece: float(costs[row]) for piece, row in rows.items()})
        return {piece: rows[piece] for piece in pieces if piece != WORD_START}

    def _derived(self, name: str, build: Callable[[Path], None]) -> Path:
        return derived(name, [self._source.rows.path, dictionaries.SOFTWARE_TERMS, Path(__file__)], build)

    @cached_property
    def _common(self) -> Floats:
        """The directions that most words of a model share, which add up until all long texts look alike.

        A file of word vectors is used as it is.
        """
        if self._source.costs is None:
            return np.zeros((0, self.dimensions), np.float32)
        return np.asarray(np.load(self._derived("common.npy", self._write_common)))

    def _write_common(self, path: Path) -> None:
        words = sorted(dictionaries.english_words())[::4]
        for language in dictionaries.LANGUAGES:
            for term, english in dictionaries.software_terms(language).items():
                words += [term, english.split()[0]] if language == "de" else [term]
        sample = unit(np.array([self._rows(self._pieces(word).values()).sum(axis=0) for word in words]))
        np.save(path, np.linalg.eigh(sample.T @ sample)[1].T[::-1][: self.dimensions // 12])

    @cached_property
    def _english(self) -> tuple[list[str], Floats]:
        with np.load(self._derived("english.npz", self._write_english)) as arrays:
            return arrays["words"].tolist(), arrays["matrix"]

    def _write_english(self, path: Path) -> None:
        """Only words with a row of their own: those made of pieces are near to too much."""
        start = "" if self._source.costs is None else WORD_START
        words = sorted(word for word in dictionaries.english_words() - stopwords.ENGLISH if len(word) > 2)
        rows = {word: row for word in words for row in self._source.index.get([start + word]).values()}
        np.savez(path, words=np.array(list(rows), str), matrix=unit(self._rows(rows.values())))


def unit(vector: Floats) -> Floats:
    length: Floats = np.linalg.norm(vector, axis=-1, keepdims=True)
    return vector / (length + np.float32(1e-12))
