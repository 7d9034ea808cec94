"""Changes that an issue's own discussion names, as in "fixed by #12" or "done in 3f2a9c1"."""

import re
from collections import defaultdict
from collections.abc import Iterator

from tracebridge.history.corpus import host_of
from tracebridge.history.records import History, Work
from tracebridge.records import Issue
from tracebridge.references import find_references

_SHORT = 7
_SHA = re.compile(rf"(?<![0-9A-Za-z])[0-9a-f]{{{_SHORT},64}}(?![0-9A-Za-z])")


def named_by(history: History) -> dict[str, tuple[int, ...]]:
    """For the id of each change that is named, the issues that name it and that it could have resolved."""
    pulls = {work.pull: work for work in history.work if work.pull}
    commits = {part.sha[:_SHORT]: (part.sha, work) for work in history.work for part in work.parts}
    naming = defaultdict(set)
    for issue in history.tracker.issues.values():
        for text in _discussion(issue):
            # The parser of references knows the addresses of issues, which share their numbers with these.
            references = find_references(
                text.replace("/pull/", "/issues/"), history.repository, host_of(history)
            )
            named = [pulls[ref.number] for ref in references if not ref.repository and ref.number in pulls]
            for start in _SHA.findall(text):
                sha, work = commits.get(start[:_SHORT], ("", None))
                if work and sha.startswith(start):
                    named.append(work)
            for work in named:
                if _could_resolve(work, issue):
                    naming[work.change.id].add(issue.number)
    return {change: tuple(sorted(numbers)) for change, numbers in naming.items()}


def _discussion(issue: Issue) -> Iterator[str]:
    yield issue.body
    yield from (comment.body for comment in issue.comments)


def _could_resolve(work: Work, issue: Issue) -> bool:
    # A change that landed before the issue was opened is named as its cause, or as the version in use.
    after_opening = not issue.created_at or issue.created_at <= work.landed_at
    return after_opening and (
        not issue.closed_at or (work.change.created_at or work.landed_at) <= issue.closed_at
    )
