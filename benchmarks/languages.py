"""How well detection and the glossary do on text that they were not tuned on.

The text is the human translations of programs' messages that a Linux system keeps in /usr/share/locale.
"""

import gettext
import random
import re
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer

from tracebridge.settings import load_settings
from tracebridge.text.analyzer import Analyzer
from tracebridge.text.detection import detect
from tracebridge.text.loading import load_analyzer

LOCALES = ("zh_CN", "zh_TW", "ja", "ko", "de", "fr", "es", "ru")
PROGRAMS = ("PackageKit", "appstream", "apt", "coreutils", "git", "glib20", "gtk30", "gtk30-properties")
SAMPLE = 300
# Messages with options, formats or names would match without any translation.
_PLAIN_SENTENCE = re.compile(r"[A-Z][a-z]+(?: [a-z]+,?){4,14}\.?")


def messages(locale: str) -> list[tuple[str, str]]:
    pairs = {}
    for program in PROGRAMS:
        path = Path("/usr/share/locale", locale, "LC_MESSAGES", f"{program}.mo")
        if path.exists():
            with path.open("rb") as file:
                catalog = vars(gettext.GNUTranslations(file))["_catalog"]
            pairs |= {key: text for key, text in catalog.items() if _PLAIN_SENTENCE.fullmatch(str(key))}
    translated = sorted(pair for pair in pairs.items() if pair[0] != pair[1])
    return random.Random(0).sample(translated, min(SAMPLE, len(translated)))


def found_first(pairs: list[tuple[str, str]], analyzer: Analyzer | None) -> float:
    """How often an English message is nearer to its own translation than to any other, by TF-IDF."""
    foreign = [
        Analyzer.terms(text) + (analyzer.translate(text).terms if analyzer else []) for _, text in pairs
    ]
    tfidf = TfidfVectorizer(analyzer=list, sublinear_tf=True)
    matrix = tfidf.fit_transform(foreign)
    scores = (tfidf.transform([Analyzer.terms(english) for english, _ in pairs]) @ matrix.T).toarray()
    return float(((scores >= scores.diagonal()[:, None]).sum(axis=1) == 1).mean())


def main() -> None:
    analyzers = (None, Analyzer(), load_analyzer(load_settings()))
    print("locale  messages  foreign  named  English called foreign  hit@1: plain  glossary  with vectors")
    for locale in LOCALES:
        pairs = messages(locale)
        if len(pairs) < 50:
            print(f"{locale:6}  too few translations on this system")
            continue
        languages = [detect(text) for _, text in pairs]
        foreign = 1 - languages.count(None) / len(pairs)
        named = languages.count(locale[:2]) / len(pairs)
        wrong = sum(bool(detect(english)) for english, _ in pairs) / len(pairs)
        plain, glossary, vectors = (found_first(pairs, analyzer) for analyzer in analyzers)
        print(
            f"{locale:6}  {len(pairs):8}  {foreign:7.1%}  {named:5.0%}  {wrong:22.1%}"
            f"  {plain:12.2f}  {glossary:8.2f}  {vectors:12.2f}"
        )


if __name__ == "__main__":
    main()
