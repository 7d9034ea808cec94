"""TF-IDF cosine between tests and production files, over the terms of their code and comments."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain

from tracebridge.testlinks.project import File, Scope

# Only a document's heaviest terms are kept, and only rare terms look for candidates.
MOST_TERMS = 40
MOST_POSTINGS = 20

Vector = dict[str, float]


class Texts:
    def __init__(self, code: Iterable[File], tests: Iterable[Scope]) -> None:
        counts: dict[File | Scope, dict[str, int]] = {file: _counts(file) for file in code}
        files = list(counts)
        counts.update((test, test.definition.counts) for test in tests)
        frequency = Counter(chain.from_iterable(counts.values()))
        self.rarity = {term: math.log((len(counts) + 1) / seen) for term, seen in frequency.items()}
        self._vectors = {key: self._vector(terms) for key, terms in counts.items()}
        self._postings: dict[str, list[tuple[File, float]]] = defaultdict(list)
        for file in files:
            assert isinstance(file, File)
            for term, weight in self._vectors[file].items():
                self._postings[term].append((file, weight))

    def cosine(self, test: Scope, file: File) -> float:
        one, other = self._vectors[test], self._vectors[file]
        return math.fsum(one[term] * other[term] for term in one.keys() & other.keys())

    def nearest(self, test: Scope, count: int) -> list[File]:
        scores: dict[File, float] = defaultdict(float)
        for term, weight in self._vectors[test].items():
            if len(postings := self._postings.get(term, ())) <= MOST_POSTINGS:
                for file, other in postings:
                    scores[file] += weight * other
        kin = [file for file in scores if file.language.family == test.file.language.family]
        return sorted(kin, key=scores.__getitem__, reverse=True)[:count]

    def _vector(self, counts: dict[str, int]) -> Vector:
        rarity, log = self.rarity, math.log
        weights = {term: (1 + log(count)) * rarity[term] for term, count in counts.items()}
        heaviest = sorted(weights, key=weights.__getitem__, reverse=True)[:MOST_TERMS]
        length = math.hypot(*map(weights.__getitem__, heaviest)) or 1
        return {term: weights[term] / length for term in heaviest}


def _counts(file: File) -> dict[str, int]:
    parts = [item.counts for item in file.facts.definitions if item.counts]
    if len(parts) == 1:
        return parts[0]
    total: Counter[str] = Counter()
    for part in parts:
        total.update(part)
    return total
