"""How much of a change or an issue a reviewer is shown."""

from dataclasses import dataclass, replace

from tracebridge.records import Comment, Issue
from tracebridge.text.segments import visible

MAX_BODY_CHARACTERS = 3000
MAX_COMMENT_CHARACTERS = 600
# The last ones, which tell how the issue ended.
MAX_COMMENTS = 5


@dataclass(frozen=True)
class IssueExcerpt:
    body: str
    comments: tuple[Comment, ...]


def excerpt(markdown: str, most: int = MAX_BODY_CHARACTERS) -> str:
    """Without the hidden instructions of a template."""
    text = visible(markdown).strip()
    return text if len(text) <= most else f"{text[:most]} …"


def issue_excerpt(issue: Issue) -> IssueExcerpt:
    comments = (
        replace(comment, body=excerpt(comment.body, MAX_COMMENT_CHARACTERS))
        for comment in issue.comments[-MAX_COMMENTS:]
    )
    return IssueExcerpt(excerpt(issue.body), tuple(comments))
