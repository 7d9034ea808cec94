"""An issue or a change as the paper sees it: one bag of words."""

from collections import Counter
from typing import NamedTuple

from tracebridge.diffs import readable_files
from tracebridge.ranking.reading import body_of, change_body, title_of
from tracebridge.records import Change, Issue, Reason
from tracebridge.text.analyzer import Analyzer
from tracebridge.text.glossary import Gloss

SHOWN_WORDS = 5


class Document(NamedTuple):
    prose: str
    code: str = ""
    # The prose in English, where a corpus brings it.
    translation: str = ""


def document(record: Issue | Change) -> Document:
    if isinstance(record, Issue):
        return Document(f"{title_of(record)}\n{body_of(record)}", "", record.translation)
    code = "\n".join(f"{file.path}\n{file.text}" for file in readable_files(record.files))
    return Document(f"{title_of(record)}\n{change_body(record)}", code, record.translation)


class Reader:
    def __init__(self, analyzer: Analyzer, translate: bool) -> None:
        self._analyzer = analyzer
        self._translate = translate

    def terms(self, text: Document) -> list[str]:
        own = self._analyzer.terms(f"{text.prose}\n{text.code}")
        return own + [gloss.term for gloss in self._glosses(text)]

    def words(self, text: Document) -> list[str]:
        """Unstemmed, for word vectors. A whole identifier starts with an underscore, as no word does."""
        whole = f"{text.prose}\n{text.code}"
        own = self._analyzer.words(whole) + ["_" + name for name in self._analyzer.identifiers(whole)]
        return own + [gloss.word for gloss in self._glosses(text)]

    def shared_words(self, change: Document, issue: Document) -> tuple[Reason, ...]:
        """The words that both texts use most, as one of them writes them."""
        written = self._analyzer.written_forms(f"{issue.prose}\n{change.prose}\n{change.code}")
        shared = Counter(self.terms(issue)) & Counter(self.terms(change))
        words = tuple(written[term] for term, _ in shared.most_common() if term in written)
        return (Reason("words", words[:SHOWN_WORDS]),) if words else ()

    def _glosses(self, text: Document) -> list[Gloss]:
        if not self._translate:
            return []
        prose = self._analyzer.translate(text.prose, text.translation)
        return prose.glosses + self._analyzer.translate(text.code, code=True).glosses
