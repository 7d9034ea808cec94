"""The English for one foreign word: from the software terms, a dictionary, its parts, or word vectors."""

import re
from functools import cache
from typing import TYPE_CHECKING

from tracebridge.text import dictionaries, korean, stopwords, tokens
from tracebridge.text.cedict import simplify
from tracebridge.text.scripts import KATAKANA
from tracebridge.text.splitting import cheapest_split, substrings

if TYPE_CHECKING:
    from tracebridge.text.vectors import Vectors

# No part of a compound is longer.
LONGEST_PART = 20

_KATAKANA = re.compile(f"[{KATAKANA}]")
_KOREAN_PREFIXES = "재비미불무신구총각새"
_SKIPPED = stopwords.ALL | stopwords.OTHER_LATIN | stopwords.AMBIGUOUS_GERMAN | stopwords.AMBIGUOUS_LATIN


def english_for(written: str, language: str, vectors: "Vectors | None") -> str:
    """`language` is zh, ja, ko, de, or empty for one that only the vectors know."""
    word = key(language, written)
    if len(word) > tokens.LONGEST_WORD or word in _SKIPPED or written in _SKIPPED:
        return ""
    if english := _software(language, word) or _general(language, {word}).get(word):
        return english
    if word in dictionaries.english_words():
        return ""
    parts = _compound(language, word)
    found = [english for _, english in parts]
    # What is left of a known word is its ending.
    ending = {"de": 2, "ko": len(word) // 2}.get(language, 0)
    if vectors and len(word) > 1 and sum(len(part) for part, _ in parts) < max(1, len(word) - ending):
        found.append(vectors.nearest_english(written if language == "ja" else word))
    return " ".join(found)


def german_term(word: str) -> str:
    """The English for a lower-case German software term, however inflected, or with a linking s."""
    stems = _german_stems()
    return (
        terms("de").get(word)
        or stems.get(tokens.stem(word, "german"))
        # The stemmer knows the endings of nouns, but not the t of speichert and speicherte.
        or stems.get(
            tokens.stem(re.sub("(?<=.{4})(?:s|(?:(?<=[dt])e)?t(?:e[nrsm]?)?)$", "", word), "german"), ""
        )
    )


def key(language: str, word: str) -> str:
    """The form in which the word lists hold a word."""
    if language == "ko":
        return word if word in terms("ko") else korean.base(word)
    return simplify(word) if language in ("zh", "ja") else word.lower()


@cache
def terms(language: str) -> dict[str, str]:
    """The software terms of a language, by key."""
    listed = dictionaries.software_terms(language) if language else {}
    if language == "ja":
        # With and without the final long vowel, as in サーバー and サーバ.
        short = {word.rstrip("ー"): english for word, english in listed.items() if len(word) > 3}
        long = {word + "ー": english for word, english in listed.items() if _KATAKANA.match(word[-1])}
        listed = long | short | listed
    if language in ("zh", "ja"):
        return {simplify(word): english for word, english in listed.items()}
    return listed


@cache
def _german_stems() -> dict[str, str]:
    stems: dict[str, str] = {}
    for word, english in terms("de").items():
        stem = tokens.stem(word, "german")
        stems[stem] = f"{stems.get(stem, '')} {english}"
    return stems


def _software(language: str, word: str) -> str:
    if language == "de":
        return terms("de").get(word, "") if word in dictionaries.english_words() else german_term(word)
    if language == "ko" and len(word) == 2 and word[1] in "이가의도과와로만":
        # Without a dictionary, 값이 could not be told from a noun such as 길이.
        return terms("ko").get(word) or terms("ko").get(word[0], "")
    return terms(language).get(word, "")


def _general(language: str, words: set[str]) -> dict[str, str]:
    if language == "zh":
        return dictionaries.chinese().get(words)
    if language != "ja":
        return {}
    # Most words of two or more kanji mean in Japanese what they mean in Chinese.
    japanese = dictionaries.japanese() or dictionaries.chinese()
    return japanese.get([word for word in words if len(word) > 1])


def _compound(language: str, word: str) -> list[tuple[str, str]]:
    """The known words within a word, each with its English."""
    parts = substrings(word, 4 if language == "de" else 2, min(len(word) - 1, LONGEST_PART))
    if language == "de":
        software = {part: english for part in parts if (english := german_term(part))}
        # German borrows freely: Loginseite, Cacheverzeichnis.
        general = {part: part for part in parts & dictionaries.english_words()}
    else:
        software = {part: terms(language)[part] for part in parts & terms(language).keys()}
        general = _general(language, parts)
    costs = dict.fromkeys(general, 1.0) | dict.fromkeys(software, 0.7)
    found = [(part, software.get(part) or general[part]) for part in cheapest_split(word, costs)]
    # Foreign spellings hold short words by chance, as ブログ holds ログ, so most of the word must be known.
    known = sum(len(part) for part, _ in found)
    if _KATAKANA.match(word):
        return found if known == len(word) else [pair for pair in found if len(pair[0]) > 3]
    if language == "de" and known < len(word) - 2:
        return [pair for pair in found if pair[0] in software and len(pair[0]) > 4]
    if language == "ko" and found and word.index(found[0][0]) == 1 and word[0] not in _KOREAN_PREFIXES:
        return []
    return [pair for pair in found if pair[0] in software or pair[0] not in _SKIPPED]
