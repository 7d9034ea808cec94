"""How much of a repository's text is foreign, by language."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from tracebridge.text import detection, latin, segments, tokens
from tracebridge.text.scripts import CJK, HANGUL

_NAMES = """
    ar:Arabic bn:Bengali cs:Czech da:Danish de:German el:Greek es:Spanish fi:Finnish fr:French he:Hebrew
    hi:Hindi hr:Croatian hu:Hungarian id:Indonesian it:Italian ja:Japanese ko:Korean nl:Dutch no:Norwegian
    pl:Polish pt:Portuguese ro:Romanian ru:Russian sv:Swedish ta:Tamil th:Thai tr:Turkish vi:Vietnamese
    zh:Chinese
"""
LANGUAGE_NAMES = {pair[:2]: pair[3:] for pair in _NAMES.split()}

_CJK = re.compile(f"(?P<ko>[{HANGUL}])|[{CJK}]")


@dataclass(frozen=True, slots=True)
class Shares:
    """How many terms there are in all, and how many in each foreign language, by its code."""

    terms: int
    foreign: dict[str, int]

    def fractions(self) -> dict[str, float]:
        """Largest first."""
        return {code: count / self.terms for code, count in Counter(self.foreign).most_common()}


def language_shares(texts: Iterable[str]) -> Shares:
    """Counts running words. An English word or an identifier in a foreign sentence is not foreign."""
    total = 0
    foreign: Counter[str] = Counter()
    for text in map(segments.visible, texts):
        words = tokens.words(text)
        total += len(words)
        if not text.isascii():
            han = detection.han_language(tokens.normalize(text)) or "zh"
            foreign.update(match.lastgroup or han for match in map(_CJK.match, words) if match)
        for sentence, language in detection.foreign_sentences(text, spaced_only=True):
            plain = (word for word in tokens.plain_words(sentence) if not latin.is_english(word))
            foreign[language] += len(tokens.words(" ".join(plain)))
    return Shares(total, dict(+foreign))


def main_language(title: str, body: str = "") -> str:
    """That of a foreign title, or of foreign sentences that hold a third of the words of prose; else en."""
    prose = [line for kind, line in segments.lines(body) if kind == "prose"]
    for text in (title, segments.without_inline("\n".join([title, *prose]))):
        sizes: Counter[str] = Counter()
        for sentence, language in detection.foreign_sentences(text):
            sizes[language] += len(tokens.words(sentence))
        if sizes and 3 * sizes.total() >= len(tokens.words(text)):
            return sizes.most_common(1)[0][0]
    return "en"
