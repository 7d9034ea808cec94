"""The words of code and comments, in any language, as index terms."""

from collections import Counter

from tracebridge.testlinks.facts import Definition
from tracebridge.testlinks.languages.base import Language
from tracebridge.text.tokens import terms

LONGEST_HEADING = 600
# Everything but letters, digits and the bytes of other scripts separates words.
_WORDS_ONLY = bytes(byte if byte > 127 or chr(byte).isalnum() or byte == 95 else 32 for byte in range(256))


def add_terms(definitions: list[Definition], data: bytes, language: Language) -> None:
    """Give their terms to the functions, to the outermost classes, and to what is left of the file."""
    spaced = data.translate(_WORDS_ONLY)
    rest, position = [], 0
    for item in definitions[1:]:
        text = spaced[item.start_byte : item.end_byte]
        if item.kind == "function":
            item.terms = " ".join(dict.fromkeys(terms(b" ".join(_words(text)).decode(errors="replace"))))
        elif item.kind == "class" and item.parent == 0 and language.has_classes:
            item.counts = _counted(text)
            item.heading = _heading(text, item.name)
            rest.append(spaced[position : item.start_byte])
            position = item.end_byte
    definitions[0].counts = _counted(b" ".join([*rest, spaced[position:]]))


def _words(text: bytes) -> Counter[bytes]:
    """Each word that is no number, and how often it occurs."""
    words = Counter(text.split())
    for word in [word for word in words if word[0] < ord("A")]:
        del words[word]
    return words


def _counted(text: bytes) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for word, count in _words(text).items():
        for term in terms(word.decode(errors="replace")):
            counts[term] += count
    return counts


def _heading(text: bytes, name: str) -> str:
    """The words before the class's own name, which are those of its comment and annotations."""
    words = text[: LONGEST_HEADING * 4].decode(errors="replace").split()
    declared = (place for place, word in enumerate(words) if word == name and words[place - 1] == "class")
    return " ".join(words[: next(declared, 0)])[:LONGEST_HEADING]
