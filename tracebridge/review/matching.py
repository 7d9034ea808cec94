"""The words that a change and an issue share, as each of them writes them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

from tracebridge.text.analyzer import Analyzer

MAX_TERMS = 25
# A term that more than this share of the texts has says nothing about a pair.
COMMON_SHARE = 0.2
_FEWEST_FOR_COMMON = 10

# For each term, the words that stand for it. One that does so only in translation has its English.
Vocabulary = Mapping[str, Mapping[str, str]]


def vocabulary(analyzer: Analyzer, texts: Iterable[str]) -> Vocabulary:
    words: dict[str, dict[str, str]] = defaultdict(dict)
    for text in texts:
        for chunk in dict.fromkeys(text.split()):
            for term, written in analyzer.written_forms(chunk).items():
                words[term][written] = ""
        for gloss in analyzer.translate(text).glosses:
            words[gloss.term].setdefault(gloss.source, gloss.word)
    return dict(words)


def common_terms(vocabularies: Collection[Vocabulary]) -> set[str]:
    counts = Counter(term for each in vocabularies for term in each)
    most = max(COMMON_SHARE * len(vocabularies), _FEWEST_FOR_COMMON)
    return {term for term, count in counts.items() if count > most}


def matching_words(
    change: Vocabulary, issue: Vocabulary, common: Collection[str]
) -> tuple[dict[str, str], dict[str, str]]:
    """The change's words and the issue's. Past the limit, those early in the change count."""
    shared = [term for term in change if term in issue and term not in common][:MAX_TERMS]
    return _words(change, shared), _words(issue, shared)


def _words(side: Vocabulary, terms: Iterable[str]) -> dict[str, str]:
    words: dict[str, str] = {}
    for term in terms:
        for written, english in side[term].items():
            # A service's English may have no known source.
            if written and not words.get(written):
                words[written] = english
    return words
