"""A history as the ranker takes it: links as numbers, and no reference left in any text."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from urllib.parse import urlsplit

from tracebridge.evaluation.corpus import Corpus
from tracebridge.history.records import History, Work
from tracebridge.ranking.timeline import is_open
from tracebridge.records import Change, ChangedFile, Issue
from tracebridge.references import erase_references


def to_corpus(history: History, work: list[Work] | None = None) -> Corpus:
    """All issues, and all work unless `work` names some. A link to an issue that was not open is left out."""
    erase = partial(erase_references, repository=history.repository, host=host_of(history))
    issues = [_issue(issue, erase) for issue in history.tracker.issues.values()]
    return Corpus(
        issues, [_change(each, history, erase) for each in (history.work if work is None else work)]
    )


def host_of(history: History) -> str:
    return urlsplit(history.url).netloc or "github.com"


def _issue(issue: Issue, erase: Callable[[str], str]) -> Issue:
    comments = tuple(replace(comment, body=erase(comment.body)) for comment in issue.comments)
    return replace(issue, title=erase(issue.title), body=erase(issue.body), comments=comments)


def _change(work: Work, history: History, erase: Callable[[str], str]) -> Change:
    change, issues = work.change, history.tracker.issues
    return replace(
        change,
        title=erase(change.title).strip(),
        body=erase(change.body).strip(),
        commit_messages=tuple(map(erase, change.commit_messages)),
        # A changelog names the issue too.
        files=tuple(ChangedFile(file.path, erase(file.text)) for file in change.files),
        issues=tuple(n for n in work.links(history.tracker).issues if is_open(issues[n], change.created_at)),
        rejected=(),
    )
