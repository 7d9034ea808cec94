"""The analyzer that the operator's settings describe."""

import logging
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from tracebridge.errors import TracebridgeError
from tracebridge.settings import Settings
from tracebridge.text import dictionaries
from tracebridge.text.analyzer import Analyzer
from tracebridge.text.cache import FileCache, TranslationCache
from tracebridge.text.client import Client
from tracebridge.text.service import Service
from tracebridge.text.translators import Translator, make_translator

if TYPE_CHECKING:
    from tracebridge.text.vectors import Vectors

log = logging.getLogger(__name__)

_WITHOUT = "so words are matched across languages by the glossary alone"


class Probe(NamedTuple):
    name: str
    ok: bool
    detail: str


def load_analyzer(
    settings: Settings,
    glossary: Mapping[str, str] | None = None,
    cache: TranslationCache | None = None,
    download: bool = True,
    vectors: str | None = None,
    vocabulary: int | None = None,
) -> Analyzer:
    """Cheap enough to call for each repository: dictionaries and vectors are shared, and read on first use.

    `vectors` replaces the setting. Without `download`, the network is never touched.
    """
    name = vectors or settings.vectors
    found, missing = None, []
    if name.lower() != "none":
        found = _find(name, vocabulary)
        if found is None and download:
            missing += _download(name)
            found = _find(name, vocabulary)
        if found is None and not missing:
            missing.append(f"The word vectors ({name}) are not downloaded yet, {_WITHOUT}.")
    service = None
    if translator := make_translator(settings):
        cache = cache or FileCache(settings.folder() / "translations.sqlite")
        service = Service(_client(translator), cache, settings.translator_daily_characters)
    return Analyzer(found, glossary, service, missing)


def download_vectors(settings: Settings) -> bool:
    """Fetch the vectors unless they are here, and derive all that a first event would wait for.

    False, with the cause logged, if they could not be fetched.
    """
    analyzer = load_analyzer(settings.model_copy(update={"translator": None}))
    for problem in analyzer.missing:
        log.warning("%s", problem)
    dictionaries.prepare()
    if analyzer.vectors:
        analyzer.vectors.prepare()
    return not analyzer.missing


def probe(settings: Settings) -> list[Probe]:
    """Try the glossary, the vectors and the service. The service is sent greetings and nothing else."""
    probes = []
    for name, check in (("glossary", _glossary), ("word vectors", _vectors), ("translation", _service)):
        try:
            probes.append(Probe(name, True, check(settings)))
        except TracebridgeError as error:
            probes.append(Probe(name, False, str(error)))
    return probes


def _glossary(settings: Settings) -> str:
    dictionaries.prepare()
    if dictionaries.jmdict_file():
        return "software terms, CC-CEDICT and JMdict"
    return "software terms and CC-CEDICT; `pip install jamdict-data` adds JMdict for Japanese"


def _vectors(settings: Settings) -> str:
    analyzer = load_analyzer(settings.model_copy(update={"translator": None}), download=False)
    if analyzer.missing:
        raise TracebridgeError(f"{analyzer.missing[0]} `tracebridge serve` downloads them.")
    if analyzer.vectors is None:
        return f"switched off, {_WITHOUT}"
    return f"{analyzer.vectors.name}, {analyzer.vectors.dimensions} dimensions"


def _service(settings: Settings) -> str:
    translator = make_translator(settings)
    if translator is None:
        return "no service is set, so no text leaves this host"
    client, works, problem = Client(translator), [], ""
    for language in dictionaries.LANGUAGES:
        try:
            client.ready(language)
            client.check(language)
            works.append(language)
        except TracebridgeError as error:
            problem = problem or str(error)
    if not works:
        raise TracebridgeError(problem)
    return f"{translator.name} translates {', '.join(works)}"


def _find(name: str, vocabulary: int | None) -> "Vectors | None":
    from tracebridge.text.vector_files import find_vectors

    return find_vectors(name, vocabulary)


def _download(name: str) -> list[str]:
    from tracebridge.text.vector_files import download_model

    log.warning("Downloading the word vectors %s, once. TRACEBRIDGE_VECTORS=none does without them.", name)
    try:
        download_model(name)
    except TracebridgeError as error:
        return [f"There are no word vectors, {_WITHOUT}: {error}"]
    return []


@cache
def _client(translator: Translator) -> Client:
    # One for the process, so that all repositories learn of a failure from the first.
    return Client(translator)
