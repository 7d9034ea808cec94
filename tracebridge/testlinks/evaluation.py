"""Scoring links against the naming convention, as the paper does."""

from dataclasses import dataclass

from tracebridge.testlinks.conventions import Convention
from tracebridge.testlinks.linking import Result


@dataclass(frozen=True, slots=True)
class Scores:
    tests: int
    # The tests that the convention can judge. Every share is of these, answered or not.
    judged: int
    top_1: float | None
    top_2: float | None
    top_5: float | None
    # The share with a confident link, and how many of those links are right.
    confident: float | None
    confident_precision: float | None


def evaluate(result: Result) -> Scores:
    convention = Convention(result.usages.project)
    ranks, sure = [], []
    for test, links in result.links.items():
        if targets := convention.targets(test):
            hits = [link.code in targets for link in links]
            ranks.append(hits.index(True) + 1 if any(hits) else None)
            if links and links[0].confident:
                sure.append(hits[0])
    tops = (_share(sum(rank is not None and rank <= top for rank in ranks), len(ranks)) for top in (1, 2, 5))
    top_1, top_2, top_5 = tops
    confident, precision = _share(len(sure), len(ranks)), _share(sum(sure), len(sure))
    return Scores(len(result.links), len(ranks), top_1, top_2, top_5, confident, precision)


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
