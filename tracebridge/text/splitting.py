"""Cutting a word into known parts: compounds into words, and words into a model's pieces."""

from collections.abc import Mapping

# What it costs to pass over a letter that no known part covers; more than any part.
_UNKNOWN = 100.0


def substrings(word: str, shortest: int, longest: int) -> set[str]:
    return {word[i : i + n] for n in range(shortest, longest + 1) for i in range(len(word) - n + 1)}


def cheapest_split(word: str, costs: Mapping[str, float]) -> list[str]:
    """The parts, in order, that cover most of the word at the least cost (Viterbi's algorithm)."""
    lengths = sorted({len(part) for part in costs}, reverse=True)
    best: list[tuple[float, tuple[str, ...]]] = [(0.0, ())]
    for end in range(1, len(word) + 1):
        choice = (best[-1][0] + _UNKNOWN, best[-1][1])
        for length in lengths:
            if length <= end and (part := word[end - length : end]) in costs:
                cost, parts = best[end - length]
                if cost + costs[part] < choice[0]:
                    choice = (cost + costs[part], (*parts, part))
        best.append(choice)
    return list(best[-1][1])
