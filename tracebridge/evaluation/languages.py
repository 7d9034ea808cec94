"""Which links cross a language, and the paper's pruning to those that touch a foreign one."""

from collections.abc import Iterator
from dataclasses import replace

from tracebridge.evaluation.corpus import Corpus
from tracebridge.records import Change, Issue
from tracebridge.text.detection import foreign_sentences
from tracebridge.text.shares import main_language


def crosses_languages(corpus: Corpus) -> dict[str, bool]:
    """For each linked change, whether all of its issues are mainly in another language than its message."""
    linked = {number for change in corpus.changes for number in change.issues}
    issues = {i.number: main_language(i.title, i.body) for i in corpus.issues if i.number in linked}
    return {
        change.id: main_language(change.title, change.body) not in map(issues.get, change.issues)
        for change in corpus.changes
        if change.issues
    }


def pruned(corpus: Corpus) -> Corpus:
    """Only the links with foreign text at either end, and the issues and changes at those ends."""
    linked = {number for change in corpus.changes for number in change.issues}
    foreign = {issue.number for issue in corpus.issues if issue.number in linked and _is_foreign(issue)}
    changes = []
    for change in corpus.changes:
        links = change.issues
        if links and not _is_foreign(change):
            links = tuple(number for number in links if number in foreign)
        if links:
            changes.append(replace(change, issues=links))
    kept = {number for change in changes for number in change.issues}
    return Corpus([issue for issue in corpus.issues if issue.number in kept], changes)


def _is_foreign(record: Issue | Change) -> bool:
    return any(any(foreign_sentences(text, code)) for text, code in _texts(record))


def _texts(record: Issue | Change) -> Iterator[tuple[str, bool]]:
    yield f"{record.title}\n{record.body}", False
    if isinstance(record, Issue):
        yield from ((comment.body, False) for comment in record.comments)
    else:
        yield from ((file.text, True) for file in record.files)
