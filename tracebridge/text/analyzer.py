"""What a ranker is handed to read text with."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

from tracebridge.references import erase_references
from tracebridge.text import detection, latin, segments, tokens
from tracebridge.text.detection import Sentence
from tracebridge.text.glossary import Gloss, OwnGlossary, shared_glossary
from tracebridge.text.service import Fetched, Service

if TYPE_CHECKING:
    from tracebridge.text.vectors import Vectors

# A service is sent this much of one text's foreign sentences; the glossary reads the rest.
MOST_CHARACTERS_SENT = 4000


@dataclass(frozen=True, slots=True)
class Translated:
    """The English that a text gains. It stands beside the text's own terms, never in their place."""

    glosses: list[Gloss]

    @property
    def terms(self) -> list[str]:
        return [gloss.term for gloss in self.glosses]

    @property
    def words(self) -> list[str]:
        return [gloss.word for gloss in self.glosses]

    @property
    def pairs(self) -> dict[str, tuple[str, str]]:
        """For each term, the foreign word and the English one; the English twice if the first is unknown."""
        return {gloss.term: (gloss.source or gloss.word, gloss.word) for gloss in reversed(self.glosses)}


class Analyzer:
    """`glossary` is a repository's own English by term. `missing` says what would make answers better."""

    terms = staticmethod(tokens.terms)
    words = staticmethod(tokens.words)
    identifiers = staticmethod(tokens.identifiers)
    written_forms = staticmethod(tokens.written_forms)

    def __init__(
        self,
        vectors: "Vectors | None" = None,
        glossary: Mapping[str, str] | None = None,
        service: Service | None = None,
        missing: Iterable[str] = (),
    ) -> None:
        self.vectors = vectors
        self.service = service
        self.missing = tuple(missing)
        self._own = OwnGlossary(glossary) if glossary else None
        self._glossary = shared_glossary(vectors)

    def translate(self, text: str, given: str = "", code: bool = False) -> Translated:
        """From `given`, the whole text in English; else from what `fetch` has cached; else by glossary.

        With `code` the text is a diff rather than Markdown. This never waits for the network.
        """
        text = self._prepared(text, code)
        own, rest = self._own.take(text) if self._own else ([], text)
        if given:
            return Translated(own + self._added(text, given, code))
        if self.service and (english := self.service.cached(_to_send(text, code))):
            for sentence in detection.foreign_sentences(text, code):
                if sentence.text in english:
                    own += self._added(sentence.text, english[sentence.text], False)
                else:
                    own += self._gloss(
                        self._own.take(sentence.text)[1] if self._own else sentence.text, False
                    )
            return Translated(own)
        return Translated([*own, *self._gloss(rest, code)])

    def fetch(self, texts: Iterable[str], urgent: bool = True, code: bool = False) -> Fetched:
        """Have the service, if there is one, translate what is foreign in the texts and new to the cache."""
        if not self.service:
            return Fetched()
        sentences = chain.from_iterable(_to_send(self._prepared(text, code), code) for text in texts)
        return self.service.fetch(sentences, urgent)

    def english_title(self, title: str) -> str | None:
        """The title as the service translated it, if it is foreign and was fetched."""
        if not self.service:
            return None
        title = english = self._prepared(title, False)
        sentences = _to_send(title, False)
        translations = self.service.cached(sentences)
        for sentence in sentences:
            if sentence.text not in translations:
                return None
            english = english.replace(sentence.text, translations[sentence.text] + " ", 1)
        english = " ".join(english.split())
        return english if english.split() != title.split() else None

    def _prepared(self, text: str, code: bool) -> str:
        if not code:
            text = segments.visible(text)
        if self.service and not code:
            # Rankers read text without its references, and must find what was fetched with them.
            text = erase_references(text)
        return tokens.normalize(text)

    def _gloss(self, text: str, code: bool) -> Iterator[Gloss]:
        glossary = self._glossary
        if not text.isascii():
            if han := detection.han_language(text):
                yield from glossary.japanese(text) if han == "ja" else glossary.chinese(text)
            yield from glossary.korean(text)
        if latin.has_latin_cues(text) or detection.alphabet_language(text):
            for sentence, language in detection.foreign_sentences(text, code, spaced_only=True):
                yield from glossary.spaced(sentence, language)

    def _added(self, text: str, english: str, code: bool) -> list[Gloss]:
        """The words that a translation has beyond the text's own, traced to their source by the glossary."""
        added = Counter(filter(str.isascii, tokens.words(english))) - Counter(tokens.words(text))
        sources = {gloss.term: gloss.source for gloss in self._gloss(text, code)} if added else {}
        stems = {word: tokens.stem(word) for word in added}
        return [Gloss(sources.get(stems[word], ""), word, stems[word]) for word in added.elements()]


def _to_send(text: str, code: bool) -> list[Sentence]:
    sentences, size = [], 0
    for sentence in detection.foreign_sentences(text, code):
        size += len(sentence.text)
        if size > MOST_CHARACTERS_SENT:
            break
        sentences.append(sentence)
    return sentences
