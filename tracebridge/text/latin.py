"""Telling English from other languages in Latin letters.

Tell-tale words decide for German. langdetect is asked only about sentences that already look foreign: it is
slow, and often wrong about short strings and identifiers.
"""

import re
from collections import Counter
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal

from tracebridge.text import dictionaries, stopwords, tokens
from tracebridge.text.lexicon import LONGEST_PART, german_term, terms
from tracebridge.text.memo import Memo
from tracebridge.text.scripts import ACCENTED

# langdetect is asked about this many sentences of a text, and the others get its commonest answer.
MOST_ASKED = 3

_ACCENTED = re.compile(f"[{ACCENTED}]")
_GERMAN_FORM = re.compile(r"[äöüß]|...(?:ung(?:en)?|[hk]eit(?:en)?|(?:lich|isch|iert)(?:e[nrsm]?)?|ieren)$")
# The languages that langdetect chooses among: those that tell-tale words or accents can point to.
_LATIN = "en cs da de es fi fr hr hu id it nl no pl pt ro sv tr vi"
_ALSO_FOREIGN = {"also", "am", "an", "as", "do", "in", "is", "me", "no", "on", "so", "to", "was", "will"}

# German terms that also turn up in English text.
_JARGON = {"datum", "extern", "intern", "linker", "modul", "organisation", "synchronisation", "werkzeug"}

Cue = Literal[
    "english grammar", "english", "unknown", "german", "german term", "maybe german", "other", "maybe other"
]
_WEIGHTS = {"german": 2, "german term": 2, "other": 2, "maybe german": 1, "maybe other": 1}


def has_latin_cues(text: str) -> bool:
    """A quick look at whether any sentence could be in a foreign language with Latin letters."""
    return sum(map(_chunk_weights.__getitem__, text.split())) >= 2


def is_english(word: str) -> bool:
    return _cues[word] in ("english", "english grammar")


def may_be_english(word: str) -> bool:
    """Also true of jargon and names, which no word list holds."""
    return word.isascii() and _cues[word] not in ("german", "german term", "other")


def latin_language(sentence: str, answers: list[str | None]) -> str | None:
    """`answers` gathers what langdetect has said of the same text's sentences."""
    words = list(dict.fromkeys(tokens.plain_words(sentence)))
    cues = Counter(map(_cues.__getitem__, words))
    other = 2 * cues["other"] + cues["maybe other"]
    grammar = cues["english grammar"]
    english = grammar + cues["english"]
    # A long German term is no accident, and makes a sentence mixed. A short one counts among few others.
    if other < 2 and any(len(word) > 8 and _cues[word] == "german term" for word in words):
        return "de"
    german = 2 * cues["german"] + (2 if english < 3 else 1) * cues["german term"] + cues["maybe german"]
    if german + other < 2 + 2 * grammar or german + other < english / 2:
        return None
    if german >= max(2, other) and (cues["german"] or cues["german term"] or german > english):
        return "de"
    if len(words) < 3 or english > len(words) * 0.6:
        return None
    if len(answers) == MOST_ASKED:
        return max(answers, key=answers.count)
    answers.append(_ask_langdetect(" ".join(words)[:300]))
    return answers[-1]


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
    detector.n_trial = 3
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
