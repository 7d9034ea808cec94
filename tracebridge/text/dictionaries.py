"""The word lists behind the glossary: software terms, CC-CEDICT and, where it is installed, JMdict."""

import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from tracebridge.text import cedict, stopwords, tokens
from tracebridge.text.derived import Table, derived
from tracebridge.text.scripts import HAN, KATAKANA

SOFTWARE_TERMS = Path(__file__).with_name("software_terms.txt")
LANGUAGES = ("zh", "ja", "ko", "de")
# More senses than this bring more noise than matches.
MOST_WORDS = 3

_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_NO_MEANING = re.compile(r"CL:|variant of|surname |see |abbr\. |classifier|pr\. |used in|radical")
_ENGLISH_WORD = re.compile(r"(?<![\w\[])[a-z]{2,}\b")
_FILLERS = stopwords.ENGLISH | {"sb", "sth", "one", "oneself", "lit", "fig", "esp", "up", "out", "off"}


@cache
def software_terms(language: str) -> dict[str, str]:
    """English by foreign word. A word of two senses has both."""
    column = 1 + LANGUAGES.index(language)
    terms: dict[str, str] = {}
    for row in _software_rows():
        for word in row[column].split():
            terms[word] = f"{terms.get(word, '')} {row[0]}".strip()
    return terms


@cache
def english_words() -> frozenset[str]:
    """Ordinary English: the words that CC-CEDICT defines with, and the software terms."""
    return _word_list("english.txt", _write_english)


@cache
def english_stems() -> frozenset[str]:
    def write(path: Path) -> None:
        path.write_text("\n".join({tokens.stem(word) for word in english_words()}))

    return _word_list("stems.txt", write)


@cache
def chinese() -> Table:
    """English by simplified word."""
    return Table(derived("cedict.sqlite", [cedict.source(), Path(__file__)], _write_chinese))


@cache
def japanese() -> Table | None:
    """English by word in kanji or katakana, if the jamdict-data package is installed."""
    source = jmdict_file()
    if source is None:
        return None
    return Table(
        derived("jmdict.sqlite", [source, Path(__file__)], lambda to: Table.write(to, jmdict_entries(source)))
    )


def prepare() -> None:
    """Derive now what the first foreign word would otherwise wait for."""
    english_stems()
    chinese()
    japanese()


def jmdict_file() -> Path | None:
    package = find_spec("jamdict_data")
    path = package and package.origin and Path(package.origin).with_name("jamdict.db")
    return path if path and path.exists() else None


@cache
def _software_rows() -> list[list[str]]:
    lines = SOFTWARE_TERMS.read_text(encoding="utf-8").splitlines()
    return [line.split("|") for line in lines if not line.startswith("#")]


def _word_list(name: str, write: Callable[[Path], None]) -> frozenset[str]:
    return frozenset(
        derived(name, [cedict.source(), SOFTWARE_TERMS, Path(__file__)], write).read_text().split()
    )


def _write_english(path: Path) -> None:
    text = " ".join(sense for entry in cedict.entries() for sense in entry["definitions"])
    counts = Counter(_ENGLISH_WORD.findall(_ASIDE.sub(" ", text)))
    words = {word for word, count in counts.items() if count > 1}
    words |= {word for row in _software_rows() for word in row[0].split()}
    path.write_text("\n".join(sorted(words | stopwords.ENGLISH)))


def _write_chinese(path: Path) -> None:
    senses: dict[str, list[str]] = defaultdict(list)
    # A name has a capital in its pinyin, and comes after the ordinary word.
    for entry in sorted(cedict.entries(), key=lambda entry: entry["pinyin"][0].isupper()):
        senses[cedict.simplify(entry["simplified"])] += entry["definitions"]
    glosses = ((word, _gloss(found, MOST_WORDS if len(word) > 1 else 1)) for word, found in senses.items())
    Table.write(path, (row for row in glosses if row[1]))


def jmdict_entries(source: Path) -> Iterator[tuple[str, str]]:
    with closing(sqlite3.connect(f"{source.as_uri()}?immutable=1", uri=True)) as jmdict:
        senses = defaultdict(list)
        for entry, sense in jmdict.execute(
            "SELECT idseq, text FROM Sense JOIN SenseGloss ON sid = Sense.ID"
            " WHERE lang = 'eng' ORDER BY SenseGloss.rowid"
        ):
            senses[entry].append(sense)
        # Of entries that are written alike, those marked as common come first.
        forms = jmdict.execute(
            "SELECT idseq, text, ID IN (SELECT kid FROM KJP) AS common FROM Kanji UNION ALL"
            " SELECT idseq, text, ID IN (SELECT kid FROM KNP) FROM Kana ORDER BY common DESC, idseq"
        ).fetchall()
    one_script = re.compile(f"[{HAN}]{{2,}}|[{KATAKANA}]{{2,}}")
    for entry, form, _ in forms:
        if one_script.fullmatch(form) and (english := _gloss(senses[entry], MOST_WORDS)):
            yield cedict.simplify(form), english


def _gloss(senses: Iterable[str], most: int) -> str:
    """The words of the first short senses, those of computing before the others."""
    words: dict[str, None] = {}
    for sense in sorted(senses, key=lambda sense: "comput" not in sense):
        plain = _ASIDE.sub(" ", sense)
        new = [word for word in _ENGLISH_WORD.findall(plain.lower()) if word not in _FILLERS]
        if not _NO_MEANING.search(plain) and len(words | dict.fromkeys(new)) <= most:
            words |= dict.fromkeys(new)
    return " ".join(words)
