"""English for foreign words, one word at a time and offline. It is a glossary, not machine translation."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property, lru_cache, partial
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from tracebridge.text import dictionaries, korean, lexicon, tokens
from tracebridge.text.cedict import simplify
from tracebridge.text.memo import Memo
from tracebridge.text.scripts import CJK, HAN, HANGUL, KATAKANA

if TYPE_CHECKING:
    from tracebridge.text.vectors import Vectors

_ONE_SCRIPT = re.compile(f"[{HAN}]+|[{KATAKANA}]+")
_HAN_RUN = re.compile(f"[{HAN}]+")
_KOREAN_PHRASE = re.compile(f"[{HANGUL}]+(?: [{HANGUL}]+)*")


class Gloss(NamedTuple):
    # As written; empty where it is not known which foreign word the English stands for.
    source: str
    word: str
    term: str


Glosses = tuple[Gloss, ...]


def glosses_of(source: str, english: str) -> Glosses:
    words = {tokens.stem(word): word for word in reversed(tokens.words(english))}
    return tuple(Gloss(source, word, term) for term, word in reversed(words.items()))


class OwnGlossary:
    """A repository's own terms and phrases, in any language. They overrule every other source."""

    def __init__(self, entries: Mapping[str, str]) -> None:
        self._entries = {_fold(tokens.normalize(term)).strip(): english for term, english in entries.items()}
        self._entries.pop("", None)
        letter = f"[^\\W{CJK}]"
        # An edge between two letters of a spaced language lies inside a word.
        edge = f"(?:(?<!{letter})|(?!{letter}))"
        self._pattern = re.compile(f"{edge}{_any_of(self._entries)}{edge}")

    def take(self, text: str) -> tuple[list[Gloss], str]:
        """The glosses of the terms in the text, and the text without those terms."""
        found: list[Gloss] = []
        kept, position = [], 0
        for match in self._pattern.finditer(_fold(text)):
            found += glosses_of(text[match.start() : match.end()], self._entries[match[0]])
            kept.append(text[position : match.start()])
            position = match.end()
        return found, " ".join([*kept, text[position:]])


class Glossary:
    """Finds the words of each language in a text, and remembers their English."""

    def __init__(self, vectors: "Vectors | None") -> None:
        self._vectors = vectors
        self._words = {
            language: Memo(partial(self._word, language), 50_000)
            for language in (*dictionaries.LANGUAGES, "")
        }
        self._chinese_runs = Memo(self._chinese_run, 50_000)

    def chinese(self, text: str) -> Iterator[Gloss]:
        return chain.from_iterable(map(self._chinese_runs.__getitem__, _HAN_RUN.findall(text)))

    def japanese(self, text: str) -> Iterator[Gloss]:
        return chain.from_iterable(map(self._words["ja"].__getitem__, self._japanese_word.findall(text)))

    def korean(self, text: str) -> Iterator[Gloss]:
        for phrase in _KOREAN_PHRASE.findall(text):
            yield from self._joined("ko", phrase.split())

    def spaced(self, text: str, language: str) -> Iterator[Gloss]:
        """The words of a sentence in a language that is written with spaces."""
        memo = self._words["de" if language == "de" else ""]
        return chain.from_iterable(map(memo.__getitem__, tokens.plain_words(text)))

    @cached_property
    def _japanese_word(self) -> re.Pattern[str]:
        # Terms such as 読み込 cross scripts; every other word ends where its script does.
        crossing = [term for term in dictionaries.software_terms("ja") if not _ONE_SCRIPT.fullmatch(term)]
        return re.compile(f"{_any_of(crossing)}|{_ONE_SCRIPT.pattern}")

    @cached_property
    def _long_chinese_term(self) -> re.Pattern[str]:
        return re.compile(f"({_any_of([term for term in lexicon.terms('zh') if len(term) > 2])})")

    def _chinese_run(self, run: str) -> Glosses:
        import rjieba

        # Long software terms are cut out first: jieba knows few, and would read 有空指针 as 有空 指针.
        words: list[str] = []
        position = 0
        for number, piece in enumerate(self._long_chinese_term.split(simplify(run))):
            for word in [piece] if number % 2 else rjieba.cut(piece, False):
                words.append(run[position : position + len(word)])
                position += len(word)
        return tuple(self._joined("zh", words))

    def _joined(self, language: str, words: list[str]) -> Iterator[Gloss]:
        """Two neighbours are looked up as one where that is a software term: 报 错, 시간 초과."""
        terms, memo = lexicon.terms(language), self._words[language]
        position = 0
        while position < len(words):
            pair = "".join(words[position : position + 2])
            key = lexicon.key(language, pair)
            joined = key in terms and len(key) > len(words[position])
            yield from memo[pair if joined else words[position]]
            position += 2 if joined else 1

    def _word(self, language: str, written: str) -> Glosses:
        source = korean.base(written) if language == "ko" else written
        return glosses_of(source, lexicon.english_for(written, language, self._vectors))


@lru_cache(maxsize=4)
def shared_glossary(vectors: "Vectors | None") -> Glossary:
    """One memo of words for all repositories."""
    return Glossary(vectors)


def _fold(text: str) -> str:
    """Lower case and simplified, letter for letter, so that positions stay."""
    text = text.replace("İ", "i").lower()
    return text if text.isascii() else simplify(text)


def _any_of(terms: Collection[str]) -> str:
    """A pattern for the longest of the terms. Its first letter is checked before each term is tried."""
    starts = re.escape("".join({term[0] for term in terms}))
    return (
        f"(?=[{starts}])(?:{'|'.join(map(re.escape, sorted(terms, key=len, reverse=True)))})"
        if terms
        else "(?!)"
    )
