"""The part of a record's text that says what it is about.

References are erased: a number that two texts share is no likeness, and links are found elsewhere.
"""

from tracebridge.records import Change, Comment, Issue
from tracebridge.references import erase_references
from tracebridge.text.segments import visible

# GitHub allows 256 characters in a title and 65,536 in a body, where logs fill them.
MAX_TITLE_CHARACTERS = 500
MAX_BODY_CHARACTERS = 20_000


def title_of(record: Issue | Change) -> str:
    return erase_references(record.title[:MAX_TITLE_CHARACTERS])


def body_of(record: Issue | Change | Comment, limit: int = MAX_BODY_CHARACTERS) -> str:
    return erase_references(visible(record.body)[:limit])


def change_body(change: Change) -> str:
    """The body, and whatever the branch's name and the commit messages add to it."""
    body = body_of(change)
    if not change.branch and not change.commit_messages:
        return body
    said = {line.strip() for line in f"{change.title}\n{change.body}".splitlines()}
    messages = "\n".join(change.commit_messages)[:MAX_BODY_CHARACTERS]
    lines = dict.fromkeys(line.strip() for line in [change.branch, *messages.splitlines()])
    return body + "\n" + erase_references("\n".join(line for line in lines if line not in said))
