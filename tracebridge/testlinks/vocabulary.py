"""The words of code and comments, in any language, as index terms."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, filterfalse

from tracebridge.testlinks.facts import Definition
from tracebridge.testlinks.languages.base import Language
from tracebridge.text.memo import Memo
from tracebridge.text.tokens import terms

LONGEST_HEADING = 600
# What a function is about is said in its comment and its first lines.
FUNCTION_BYTES = 300
# Everything but letters, digits and the bytes of other scripts separates words.
_WORDS_ONLY = bytes(byte if byte > 127 or chr(byte).isalnum() or byte == 95 else 32 for byte in range(256))


def add_terms(definitions: list[Definition], data: bytes, language: Language) -> None:
    """Give their terms to the functions, to the outermost classes, and to what is left of the file."""
    spaced = data.translate(_WORDS_ONLY)
    rest, position = [], 0
    for item in definitions[1:]:
        if item.kind == "function":
            opening = spaced[item.start_byte : min(item.end_byte, item.start_byte + FUNCTION_BYTES)]
            item.terms = " ".join(dict.fromkeys(_terms_of(opening)))
            item.name_terms = " ".join(dict.fromkeys(terms(item.name)))
        elif item.kind == "class" and item.parent == 0 and language.has_classes:
            text = spaced[item.start_byte : item.end_byte]
            item.counts = Counter(_terms_of(text))
            item.heading = _heading(text, item.name)
            rest.append(spaced[position : item.start_byte])
            position = item.end_byte
    # Outside a Java class there is only a licence and imports.
    if not (rest and language.implicit_this):
        definitions[0].counts = Counter(_terms_of(b" ".join([*rest, spaced[position:]])))


def _terms_of(text: bytes) -> Iterator[str]:
    # Tables of numbers would drown the words.
    words = filterfalse(str.isdigit, text.decode(errors="replace").split())
    return chain.from_iterable(map(_terms.__getitem__, words))


def _word_terms(word: str) -> list[str]:
    # The other numbers: 0xFF, 1e5, 10L.
    return [] if "0" <= word[0] <= "9" else terms(word)


def _heading(text: bytes, name: str) -> str:
    """The words before the class's own name, which are those of its comment and annotations."""
    words = text[: LONGEST_HEADING * 4].decode(errors="replace").split()
    declared = (place for place, word in enumerate(words) if word == name and words[place - 1] == "class")
    return " ".join(words[: next(declared, 0)])[:LONGEST_HEADING]


_terms = Memo(_word_terms)
