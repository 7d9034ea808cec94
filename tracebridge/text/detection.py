"""Which sentences are foreign or mixed, and in which language. Script decides wherever it can."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tracebridge.text import segments, tokens
from tracebridge.text.latin import has_latin_cues, latin_language
from tracebridge.text.scripts import ALPHABETS, HAN, HANGUL, HIRAGANA, KATAKANA

# A longer one is taken in pieces of this size.
LONGEST_SENTENCE = 1000

_HAN = re.compile(f"[{HAN}]+")
_KANA = re.compile(f"[{HIRAGANA}{KATAKANA}]{{2,}}|(?<=[{HAN}])[{HIRAGANA}]")
_HANGUL = re.compile(f"[{HANGUL}]")
# A letter or two of an alphabet is a symbol, as in a formula.
_ALPHABET = re.compile(f"[{''.join(ALPHABETS.values())}]{{3}}")


class Sentence(NamedTuple):
    text: str
    language: str


def detect(sentence: str) -> str | None:
    """The code of the foreign language in a sentence; None for English and for what is no language."""
    return _language(sentence, [])


def foreign_sentences(text: str, code: bool = False, spaced_only: bool = False) -> Iterator[Sentence]:
    """From Markdown, or with `code` from a diff. Of code, only comments and strings are read.

    `spaced_only` leaves out Chinese, Japanese and Korean, for a caller that finds those by script.
    """
    if not (script_language(text) or has_latin_cues(text)):
        return
    japanese = not spaced_only and han_language(text) == "ja"
    script = alphabet_language if spaced_only else script_language
    answers: list[str | None] = []
    parts = (segments.Segment("code", line) for line in text.splitlines()) if code else segments.lines(text)
    for kind, line in parts:
        if not (script(line) or has_latin_cues(line)):
            continue
        for prose in [line] if kind == "prose" else segments.readable_in_code(line):
            for sentence in segments.sentences(prose):
                for start in range(0, len(sentence), LONGEST_SENTENCE):
                    piece = sentence[start : start + LONGEST_SENTENCE]
                    language = _language(piece, answers)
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


def _language(sentence: str, answers: list[str | None]) -> str | None:
    text = segments.without_inline(tokens.normalize(sentence))
    return script_language(text) or latin_language(text, answers)
