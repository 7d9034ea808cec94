"""Issues and changes as fields of terms. A term's translation stands beside it."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from itertools import filterfalse, pairwise
from typing import NamedTuple

from tracebridge.ranking.reading import body_of, change_body, title_of
from tracebridge.records import Change, ChangedFile, Issue
from tracebridge.text.analyzer import Analyzer

MAX_COMMENT_CHARACTERS = 2_000
TRANSLATED_DIFF_CHARACTERS = 8_000
# Phrases and spelling are taken from the start of a text, where its subject is; the rest is often a log.
PHRASE_TERMS = 200
SPELLING_CHARACTERS = 600

Terms = Iterable[Hashable]


class IssueFields(NamedTuple):
    title: Terms
    text: Terms
    comments: Terms
    phrases: Terms
    title_spelling: Terms
    linked_paths: Terms


class ChangeFields(NamedTuple):
    title: Terms
    text: Terms
    paths: Terms
    diff: Terms
    everything: Terms
    phrases: Terms
    title_spelling: Terms
    spelling: Terms
    whole_paths: Terms
    # Without the words of the paths: what is done, as against where.
    title_subject: Terms
    subject: Terms


class EarlierChangeFields(NamedTuple):
    title: Terms
    body: Terms
    phrases: Terms
    title_spelling: Terms


class _Prose:
    def __init__(self, analyzer: Analyzer, title: str, body: str, translation: str = "") -> None:
        own_title, own_body = analyzer.terms(title), analyzer.terms(body)
        english_title = analyzer.translate(title)
        english_body = analyzer.translate(f"{title}\n{body}" if translation else body, translation)
        self.title = own_title + english_title.terms
        self.body = own_body + english_body.terms
        # The title counts twice.
        self.text = self.title * 2 + self.body
        self.phrases = map(hash, pairwise((own_title + own_body)[:PHRASE_TERMS]))
        self.title_in_both = " ".join([title, *english_title.words])


def issue_fields(analyzer: Analyzer, issue: Issue, links: list[Change]) -> IssueFields:
    prose = _Prose(analyzer, title_of(issue), body_of(issue), issue.translation)
    comments = (body_of(comment, MAX_COMMENT_CHARACTERS) for comment in issue.comments)
    return IssueFields(
        title=prose.title,
        text=prose.text,
        comments=[term for text in comments for term in _translated(analyzer, text)],
        phrases=prose.phrases,
        title_spelling=_spelling(prose.title_in_both),
        linked_paths=[whole_path(file) for change in links for file in change.files],
    )


def change_fields(analyzer: Analyzer, change: Change, files: tuple[ChangedFile, ...]) -> ChangeFields:
    change = _retitled(change)
    body = change_body(change)
    prose = _Prose(analyzer, title_of(change), body, change.translation)
    path_text = " ".join(file.path for file in files)
    paths = analyzer.terms(path_text)
    diff = analyzer.terms("\n".join(file.text for file in files))
    diff += analyzer.translate(translated_part(files), code=True).terms
    places = set(paths)
    return ChangeFields(
        title=prose.title,
        text=prose.text,
        paths=paths,
        diff=diff,
        everything=prose.title + prose.body + paths + diff,
        phrases=prose.phrases,
        title_spelling=_spelling(prose.title_in_both),
        spelling=_spelling(
            " ".join(
                [
                    prose.title_in_both,
                    body[:SPELLING_CHARACTERS],
                    *analyzer.words(path_text[:SPELLING_CHARACTERS]),
                ]
            )
        ),
        whole_paths=map(whole_path, files),
        title_subject=filterfalse(places.__contains__, prose.title),
        subject=filterfalse(places.__contains__, prose.text),
    )


def earlier_change_fields(analyzer: Analyzer, change: Change) -> EarlierChangeFields:
    change = _retitled(change)
    prose = _Prose(analyzer, title_of(change), body_of(change))
    return EarlierChangeFields(prose.title, prose.body, prose.phrases, _spelling(prose.title_in_both))


def translated_part(files: Iterable[ChangedFile]) -> str:
    return "\n".join(file.text for file in files)[:TRANSLATED_DIFF_CHARACTERS]


def whole_path(file: ChangedFile) -> Hashable:
    return (file.path,)


def _retitled(change: Change) -> Change:
    """GitHub gives every merge commit the same title, and starts its body with the pull request's."""
    if change.kind != "merge" or not change.title.startswith("Merge pull request"):
        return change
    title, _, body = change.body.strip().partition("\n")
    return replace(change, title=title, body=body)


def _translated(analyzer: Analyzer, text: str) -> list[str]:
    return analyzer.terms(text) + analyzer.translate(text).terms


def _spelling(text: str) -> Terms:
    """Each three characters in a row. They match across typos, compounds and wrongly split words."""
    text = f" {' '.join(text.lower().split())} "
    return zip(text, text[1:], text[2:], strict=False)
