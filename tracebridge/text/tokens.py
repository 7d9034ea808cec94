"""Text as words and index terms, for Chinese, Japanese, Korean and languages written with spaces."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import Stemmer

from tracebridge.text import korean, stopwords
from tracebridge.text.cedict import simplify
from tracebridge.text.memo import Memo
from tracebridge.text.scripts import CJK, HAN, HANGUL, KATAKANA, MARKS

# Anything longer is encoded data, not a word or a name.
LONGEST_WORD = 80

# Hiragana is left out: in Japanese it carries the grammar, and kanji and katakana the subject.
_RUN = re.compile(
    rf"(?P<han>[{HAN}]+)|(?P<katakana>[{KATAKANA}]+)|(?P<hangul>[{HANGUL}]+)"
    rf"|(?P<version>[vV]?[0-9]{{1,4}}(?:\.[0-9]{{1,4}}){{1,3}})|(?P<spaced>(?:[^\W{CJK}]|[{MARKS}])+)"
)
# Over a name's shape, in which A is a capital, a is any other letter and 0 is a digit.
_PART = re.compile(r"A{2,}s(?![as])|A+(?![as])|A?[as]+|0+")
_LETTERS = rf"(?:[^\W\d_{CJK}]|[{MARKS}])++"
_PLAIN = re.compile(rf"""[(\[*_"'„“«¿¡]*+({_LETTERS}(?:[-'’]{_LETTERS})*+)[-)\]*_"'“”».,:;!?…।،؟]*+""")
_HASH = re.compile(r"(?=[a-f]*[0-9])[0-9a-f]{7,}")
_STEMMERS = ((re.compile("[äöüß]"), "german"), (re.compile("[а-я]"), "russian"))


class Token(NamedTuple):
    written: str
    # In lower case and without particles; empty for the whole of an identifier, which has parts instead.
    word: str
    term: str


def normalize(text: str) -> str:
    """Full-width letters, half-width kana, ligatures and loose accents in their usual forms."""
    return unicodedata.normalize("NFKC", text)


def terms(text: str) -> list[str]:
    """What an index holds: stems in order, an identifier both whole and in parts, and no stop words."""
    return list(chain.from_iterable(map(_terms.__getitem__, text.split())))


def words(text: str) -> list[str]:
    """The words behind the terms, unstemmed, as word vectors and dictionaries know them."""
    return list(chain.from_iterable(map(_words.__getitem__, text.split())))


def plain_words(text: str) -> list[str]:
    """The words of a spaced language as written, stop words too, but nothing that looks like code."""
    return list(chain.from_iterable(map(_plain.__getitem__, text.split())))


def identifiers(text: str) -> list[str]:
    """Those of the text's terms that stand for a name of several parts, such as `getUser` or `max_len`."""
    return list(chain.from_iterable(map(_identifiers.__getitem__, text.split())))


def written_forms(text: str) -> dict[str, str]:
    """For each term, the word as the text first writes it."""
    chunks = reversed(dict.fromkeys(text.split()))
    return {token.term: token.written for chunk in chunks for token in reversed(_tokens[chunk])}


def split_identifier(name: str) -> list[str]:
    """`parseHTTPHeader_v2` as parse, http, header, v, 2."""
    return [part.lower() for part in _parts(name)]


def stem(word: str, language: str = "english") -> str:
    """The stem of a lower-case word. Letters that only one language has overrule `language`."""
    if not word.isascii():
        language = next((name for letters, name in _STEMMERS if letters.search(word)), language)
    # A stemmer must not be shared between threads.
    stemmers = vars(_per_thread)
    if language not in stemmers:
        stemmers[language] = Stemmer.Stemmer(language, 0)
    return str(stemmers[language].stemWord(word))


def _parts(name: str) -> list[str]:
    return [
        name[match.start() : match.end()] for match in _PART.finditer("".join(map(_shape.__getitem__, name)))
    ]


def _letter_shape(letter: str) -> str:
    if letter.isdigit():
        return "0"
    if letter.isupper():
        return "A"
    if letter == "s":  # the plural of an acronym: URLs
        return "s"
    return "a" if unicodedata.category(letter)[0] in "LM" else " "


def _spaced(name: str) -> Iterator[Token]:
    if len(name) > LONGEST_WORD:
        return
    if _HASH.fullmatch(name):
        yield Token(name, "", name[:7] if not name.isdigit() else name)
        return
    parts = [name] if name.isalpha() and name.islower() else _parts(name)
    for part in parts:
        word = part.lower()
        if len(word) > 1 and word not in stopwords.ALL:
            yield Token(part, word, stem(word))
    if len(parts) > 1:
        # Stemmed like any word, so that MySQL meets mysql and user_id meets userId.
        yield Token(name, "", stem("".join(parts).lower()))


def _han(run: str) -> Iterator[Token]:
    import rjieba  # loads its dictionary, which text without Han characters never needs

    # Its guesses at unknown words vary with their neighbours, so loose characters are paired instead.
    simplified, loose = simplify(run), None
    for word, start, end in rjieba.tokenize(simplified, "search", False):
        if word in stopwords.ALL:
            continue
        if len(word) == 1:
            if loose == start - 1 and (pair := simplified[loose:end]) not in stopwords.ALL:
                yield Token(run[loose:end], pair, pair)
            loose = start
        yield Token(run[start:end], word, word)


def _katakana(run: str) -> Iterator[Token]:
    # ユーザー and ユーザ are one word.
    if 1 < len(term := run.rstrip("ー") if len(run) > 3 else run) <= LONGEST_WORD:
        yield Token(run, run, term)


def _hangul(run: str) -> Iterator[Token]:
    if len(run) <= LONGEST_WORD and run not in stopwords.ALL:
        word = korean.base(run)
        if word not in stopwords.ALL:
            yield Token(word, word, korean.stem(word))


def _version(run: str) -> Iterator[Token]:
    yield Token(run, "", run.lstrip("vV"))


_READERS = {"han": _han, "katakana": _katakana, "hangul": _hangul, "version": _version, "spaced": _spaced}


def _read_run(run: str) -> tuple[Token, ...]:
    match = _RUN.match(run)
    return tuple(_READERS[match.lastgroup](run)) if match and match.lastgroup else ()


def _read_chunk(chunk: str) -> list[Token]:
    return [token for match in _RUN.finditer(normalize(chunk)) for token in _runs[match[0]]]


def _read_plain(chunk: str) -> tuple[str, ...]:
    match = _PLAIN.fullmatch(normalize(chunk))
    # A capital after the first letter marks an identifier or an acronym.
    return tuple(word for word in re.split("[-'’]", match[1]) if word[1:].islower()) if match else ()


_per_thread = threading.local()
_plain = Memo(_read_plain)
_shape = Memo(_letter_shape)
_runs = Memo(_read_run)
_tokens = Memo(_read_chunk, 50_000)
_terms = Memo(lambda chunk: [token.term for token in _read_chunk(chunk)], 200_000)
_words = Memo(lambda chunk: [token.word for token in _read_chunk(chunk) if token.word])
_identifiers = Memo(lambda chunk: [token.term for token in _read_chunk(chunk) if not token.word])
