"""Which sentences are foreign or mixed, and in which language.

Script decides wherever it can. In Latin letters, tell-tale words decide for German, and langdetect is asked
only about sentences that already look foreign: it is slow, and wrong about short strings and identifiers.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from tracebridge.text import dictionaries, segments, stopwords, tokens
from tracebridge.text.lexicon import LONGEST_PART, german_term, terms
from tracebridge.text.memo import Memo
from tracebridge.text.scripts import ACCENTED, ALPHABETS, HAN, HANGUL, HIRAGANA, KATAKANA

# A longer one is taken in pieces of this size.
LONGEST_SENTENCE = 1000

_HAN = re.compile(f"[{HAN}]+")
_KANA = re.compile(f"[{HIRAGANA}{KATAKANA}]{{2,}}|(?<=[{HAN}])[{HIRAGANA}]")
_HANGUL = re.compile(f"[{HANGUL}]")
# A letter or two of an alphabet is a symbol, as in a formula.
_ALPHABET = re.compile(f"[{''.join(ALPHABETS.values())}]{{3}}")
_ACCENTED = re.compile(f"[{ACCENTED}]")
_GERMAN_FORM = re.compile(r"[äöüß]|...(?:ung(?:en)?|[hk]eit(?:en)?|(?:lich|isch|iert)(?:e[nrsm]?)?|ieren)$")
# The languages that langdetect chooses among: those that tell-tale words or accents can point to.
_LATIN = "en cs da de es fi fr hr hu id it nl no pl pt ro sv tr vi"
_ALSO_FOREIGN = {"also", "am", "an", "as", "do", "in", "is", "me", "no", "on", "so", "to", "was", "will"}

# German words that programmers write in English text.
_JARGON = {"datum", "extern", "intern", "linker", "modul", "werkzeug"}

Cue = Literal[
    "english grammar", "english", "unknown", "german", "german term", "maybe german", "other", "maybe other"
]
_WEIGHTS = {"german": 2, "german term": 2, "other": 2, "maybe german": 1, "maybe other": 1}


class Sentence(NamedTuple):
    text: str
    language: str


def detect(sentence: str) -> str | None:
    """The code of the foreign language in a sentence; None for English and for what is no language."""
    text = segments.without_inline(tokens.normalize(sentence))
    return script_language(text) or _latin_language(text)


def foreign_sentences(text: str, code: bool = False, spaced_only: bool = False) -> Iterator[Sentence]:
    """From Markdown, or with `code` from a diff. Of code, only comments and strings are read.

    `spaced_only` leaves out Chinese, Japanese and Korean, for a caller that finds those by script.
    """
    if not (script_language(text) or has_latin_cues(text)):
        return
    japanese = not spaced_only and han_language(text) == "ja"
    script = alphabet_language if spaced_only else script_language
    parts = (segments.Segment("code", line) for line in text.splitlines()) if code else segments.lines(text)
    for kind, line in parts:
        if not (script(line) or has_latin_cues(line)):
            continue
        for prose in [line] if kind == "prose" else segments.readable_in_code(line):
            for sentence in segments.sentences(prose):
                for start in range(0, len(sentence), LONGEST_SENTENCE):
                    piece = sentence[start : start + LONGEST_SENTENCE]
                    language = detect(piece)
                    if language and not (spaced_only and language in ("zh", "ja", "ko")):
                        # A heading in kanji alone belongs to the text around it.
                        yield Sentence(piece, "ja" if japanese and language == "zh" else language)


def script_language(text: str) -> str | None:
    if text.isascii():
        return None
    return "ko" if _HANGUL.search(text) else han_language(text) or alphabet_language(text)


def alphabet_language(text: str) -> str | None:
    match = None if text.isascii() else _ALPHABET.search(text)
    return match and next(code for code, letters in ALPHABETS.items() if re.match(f"[{letters}]", match[0]))


def han_language(text: str) -> str | None:
    """Whether the text's Han characters and kana, if it has any, are Chinese or Japanese."""
    if text.isascii():
        return None
    han, kana = "".join(_HAN.findall(text)), "".join(_KANA.findall(text))
    if 20 * len(kana) > len(han):
        return "ja"
    if not han:
        return None
    # Without kana, only the forms of the characters tell: 検索 is in neither Chinese character set.
    known = {charset: len(han[:200].encode(charset, "ignore")) for charset in ("gb2312", "big5", "shift_jis")}
    return "ja" if known["shift_jis"] > max(known["gb2312"], known["big5"]) else "zh"


def has_latin_cues(text: str) -> bool:
    """A quick look at whether any sentence could be in a foreign language with Latin letters."""
    return sum(map(_chunk_weights.__getitem__, text.split())) >= 2


def is_english(word: str) -> bool:
    return _cues[word] in ("english", "english grammar")


def may_be_english(word: str) -> bool:
    """Also true of jargon and names, which no word list holds."""
    return word.isascii() and _cues[word] not in ("german", "german term", "other")


def _latin_language(sentence: str) -> str | None:
    words = list(dict.fromkeys(tokens.plain_words(sentence)))
    cues = Counter(map(_cues.__getitem__, words))
    other = 2 * cues["other"] + cues["maybe other"]
    grammar = cues["english grammar"]
    english = grammar + cues["english"]
    # One German noun makes "Export langsam" German, but not a sentence that is otherwise English.
    german = 2 * cues["german"] + (2 if english < 3 else 1) * cues["german term"] + cues["maybe german"]
    if german + other < 2 + 2 * grammar or german + other < english / 2:
        return None
    if german >= max(2, other) and (cues["german"] or cues["german term"] or german > english):
        return "de"
    if len(words) < 3 or english > len(words) * 0.6:
        return None
    return _ask_langdetect(" ".join(words)[:300])


def _cue(written: str) -> Cue:
    word = written.lower()
    listed: tuple[tuple[frozenset[str] | set[str], Cue], ...] = (
        (stopwords.AMBIGUOUS_GERMAN, "maybe german"),
        (stopwords.AMBIGUOUS_LATIN, "maybe other"),
        (stopwords.GERMAN, "german"),
        (stopwords.OTHER_LATIN, "other"),
        (_ALSO_FOREIGN | _JARGON, "english"),
        (stopwords.ENGLISH, "english grammar"),
        (dictionaries.english_words(), "english"),
    )
    for words, cue in listed:
        if word in words:
            return cue
    if word.isascii() and tokens.stem(word) in dictionaries.english_stems():
        return "english"
    if len(word) >= 5 and (german_term(word) or _is_german_compound(word)):
        return "german term"
    # With a capital, it may be a name: Jürgen, Samsung, André.
    if _GERMAN_FORM.search(word):
        return "german" if written.islower() or len(word) > 9 else "maybe german"
    if _ACCENTED.search(word):
        return "other" if written.islower() else "maybe other"
    return "unknown"


def _is_german_compound(word: str) -> bool:
    for size in range(5, min(len(word) - 2, LONGEST_PART)):
        for end, rest in ((word[:size], word[size:]), (word[-size:], word[:-size])):
            # A short word may be there by chance, as autor is in autoreconf.
            if end in terms("de") and _cues[end] == "german term" and (size > 5 or _cues[rest] != "unknown"):
                return True
    return False


@lru_cache(maxsize=10_000)
def _ask_langdetect(text: str) -> str | None:
    from langdetect import LangDetectException

    detector = _langdetect().create()
    detector.append(text)
    try:
        guesses = detector.get_probabilities()
    except LangDetectException:
        return None
    if not guesses or any(guess.lang == "en" for guess in guesses):
        return None
    return str(guesses[0].lang)


@cache
def _langdetect() -> Any:
    # A factory of our own, because seeding the shared one would change it for the whole process.
    from langdetect.detector_factory import PROFILES_DIRECTORY, DetectorFactory

    factory = DetectorFactory()
    factory.load_json_profile([Path(PROFILES_DIRECTORY, code).read_text("utf-8") for code in _LATIN.split()])
    factory.set_seed(0)
    return factory


_cues = Memo(_cue)
_chunk_weights = Memo(lambda chunk: sum(_WEIGHTS.get(_cues[word], 0) for word in tokens.plain_words(chunk)))
