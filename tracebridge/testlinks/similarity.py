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
        counts: dict[File | Scope, dict[str, int]] = {file: _counts(_text_scopes(file)) for file in code}
        files = list(counts)
        counts.update((test, test.definition.counts) for test in tests)
        frequency = Counter(chain.from_iterable(counts.values()))
        self.rarity = {term: math.log((len(counts) + 1) / seen) for term, seen in frequency.items()}
        self._vectors = {key: self._vector(terms) for key, terms in counts.items()}
        self._postings: dict[str, list[File]] = defaultdict(list)
        for file in files:
            assert isinstance(file, File)
            for term in self._vectors[file]:
                self._postings[term].append(file)

    def cosine(self, test: Scope, file: File) -> float:
        one, other = self._vectors[test], self._vectors[file]
        return math.fsum(one[term] * other[term] for term in one.keys() & other.keys())

    def nearest(self, test: Scope, count: int) -> list[File]:
        scores: dict[File, float] = defaultdict(float)
        for term, weight in self._vectors[test].items():
            if len(files := self._postings.get(term, ())) <= MOST_POSTINGS:
                for file in files:
                    scores[file] += weight * self._vectors[file][term]
        kin = [file for file in scores if file.language.family == test.file.language.family]
        return sorted(kin, key=scores.__getitem__, reverse=True)[:count]

    def _vector(self, counts: dict[str, int]) -> Vector:
        rarity, log = self.rarity, math.log
        weights = [((1 + log(count)) * rarity[term], term) for term, count in counts.items()]
        heaviest = sorted(weights, reverse=True)[:MOST_TERMS]
        length = math.hypot(*(weight for weight, _ in heaviest)) or 1
        return {term: weight / length for weight, term in heaviest}


def _text_scopes(file: File) -> list[Scope]:
    """Outside a Java class there is only a licence and imports."""
    units = [scope for scope in file.scopes if scope.unit is scope]
    return units[1:] if file.language.implicit_this and len(units) > 1 else units


def _counts(scopes: list[Scope]) -> dict[str, int]:
    if len(scopes) == 1:
        return scopes[0].definition.counts
    total: Counter[str] = Counter()
    for scope in scopes:
        total.update(scope.definition.counts)
    return total
