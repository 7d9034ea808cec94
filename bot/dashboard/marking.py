"""People's text as HTML, with the words marked that a change and an issue share."""

import re
from collections.abc import Mapping

from markupsafe import Markup


def marked(text: str, words: Mapping[str, str]) -> Markup:
    """`words` are as the text writes them, each with its English if it matches only in translation."""
    if not words:
        return Markup.escape(text)
    pattern = "|".join(map(_pattern, sorted(words, key=len, reverse=True)))
    pieces = re.split(f"({pattern})", text)
    return Markup().join(
        _mark(piece, words[piece]) if place % 2 else piece for place, piece in enumerate(pieces)
    )


def _pattern(word: str) -> str:
    """It may be a part of an identifier, as User is of getUserName, but not of a longer word."""
    before = "(?<![A-Za-zÀ-ɏ])" if word[0].islower() else r"(?<!\d)" if word[0].isdigit() else ""
    after = r"(?!\d)" if word[-1].isdigit() else "(?![a-zß-ɏ])" if word.lower() != word.upper() else ""
    return before + re.escape(word) + after


def _mark(word: str, english: str) -> Markup:
    if english:
        return Markup('<mark class="translated">{} <small lang="en">{}</small></mark>').format(word, english)
    return Markup("<mark>{}</mark>").format(word)
