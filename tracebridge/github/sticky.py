"""The one comment that we keep on a pull request."""

from collections.abc import Callable
from contextlib import suppress

from tracebridge.github.errors import NotFound
from tracebridge.github.items import IssueComment
from tracebridge.github.repository import RepositoryApi

MARKER = "<!-- tracebridge -->"


def find_comment(
    api: RepositoryApi, number: int, by_us: Callable[[IssueComment], bool]
) -> IssueComment | None:
    # Anyone can paste the marker, so the author counts too.
    return next((found for found in api.comments_on(number) if MARKER in found.body and by_us(found)), None)


def set_comment(api: RepositoryApi, number: int, comment_id: int, body: str | None) -> int:
    """Create, edit or, without a body, remove the comment. An id of 0, given or returned, means none."""
    if comment_id:
        with suppress(NotFound):
            if body is None:
                api.delete_comment(comment_id)
            else:
                api.update_comment(comment_id, body)
                return comment_id
    return 0 if body is None else api.create_comment(number, body)
