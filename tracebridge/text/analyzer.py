"""What a ranker is handed to read text with."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from tracebridge.text import tokens


class Translated(NamedTuple):
    terms: list[str]
    pairs: dict[str, tuple[str, str]]


class Analyzer:
    terms = staticmethod(tokens.terms)
    words = staticmethod(tokens.words)
    identifiers = staticmethod(tokens.identifiers)
    written_forms = staticmethod(tokens.written_forms)

    def __init__(
        self, vectors: Any = None, glossary: Mapping[str, str] | None = None, service: Any = None
    ) -> None:
        self.vectors = vectors
        self.missing: tuple[str, ...] = ()

    def translate(self, text: str, given: str = "", code: bool = False) -> Translated:
        own = set(tokens.terms(text)) if given else set()
        return Translated([term for term in tokens.terms(given) if term not in own], {})
