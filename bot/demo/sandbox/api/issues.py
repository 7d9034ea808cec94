"""Issues, comments and events."""

from collections.abc import Iterable
from typing import TypeVar

from flask import Blueprint, request

from bot.demo.sandbox import payloads
from bot.demo.sandbox.api import calls
from bot.demo.sandbox.api.calls import caller, found, listing, readable, refuse, sandbox
from bot.demo.sandbox.clock import stamp
from bot.demo.sandbox.issues import Comment, Issue
from bot.demo.sandbox.payloads.accounts import repository_url
from bot.demo.sandbox.world import Json

LONGEST_BODY = 65536
TOO_DEEP = "Pagination with the page parameter is not supported for large datasets."

Thread = TypeVar("Thread", bound=Issue)

routes = Blueprint("issues", __name__)


def in_order(items: Iterable[Thread], direction: str) -> list[tuple[tuple[int, int], Thread]]:
    """Filtered by state and sorted as the query asks, each with its place in that order."""
    state, by_update = request.args.get("state", "open"), request.args.get("sort") == "updated"
    sign = 1 if request.args.get("direction", direction) == "asc" else -1
    placed = (
        (
            (sign * int((item.updated_at if by_update else item.created_at).timestamp()), sign * item.number),
            item,
        )
        for item in items
        if state in ("all", item.state)
    )
    return sorted(placed, key=lambda pair: pair[0])


@routes.get("/issues")
def list_issues() -> list[Json]:
    """Pull requests are listed too. The next link has a cursor, and there is no last link."""
    repo, is_recent, size = readable("issues"), calls.recent(), calls.page_size()
    items = [*repo.issues.values(), *repo.pulls.values()]
    placed = in_order((item for item in items if is_recent(item.updated_at)), "desc")
    if cursor := request.args.get("after"):
        after = tuple(map(int, cursor.split("_")))
        placed = [pair for pair in placed if pair[0] > after]
    elif (skipped := (calls.page_number() - 1) * size) >= sandbox().limits.deep_paging:
        refuse(422, TOO_DEEP)
    else:
        placed = placed[skipped:]
    if len(placed) > size:
        calls.link("next", page=calls.page_number() + 1, after="_".join(map(str, placed[size - 1][0])))
    return [payloads.issue(item) for _, item in placed[:size]]


def _item(number: int) -> Issue:
    repo = readable("issues")
    if number in repo.departed:
        successor = repo.departed[number] or refuse(410, "This issue was deleted")
        if calls.can_see(successor.repo, caller()):
            rest = request.path.rpartition(str(number))[2]
            address = f"{repository_url(successor.repo)}/issues/{successor.number}{rest}"
            refuse(301, "Moved Permanently", {"Location": address})
    return found(repo.item(number))


@routes.get("/issues/<int:number>")
def get_issue(number: int) -> Json:
    return payloads.issue(_item(number))


@routes.get("/issues/events")
def list_events() -> list[Json]:
    """Newest first, with no way to ask for recent ones only."""
    events = readable("issues").events[::-1]
    return listing(events, lambda event: payloads.event(event) | {"issue": payloads.issue(event.issue)})


@routes.get("/issues/<int:number>/events")
def list_issue_events(number: int) -> list[Json]:
    item = _item(number)
    return listing([event for event in item.repo.events if event.issue is item], payloads.event)


@routes.get("/issues/<int:number>/timeline")
def timeline(number: int) -> list[Json]:
    item, github = _item(number), sandbox()
    entries = [payloads.event(event) for event in item.repo.events if event.issue is item]
    for comment in item.comments:
        author = payloads.user(github, comment.author)
        entries.append(payloads.comment(comment) | {"event": "commented", "actor": author, "user": author})
    for (source, target), backlink in github.cross_references.items():
        if target is item and isinstance(source, Issue):
            entries.append(
                {"event": "cross-referenced", "actor": payloads.user(github, backlink.actor)}
                | dict.fromkeys(["created_at", "updated_at"], stamp(backlink.moment))
                | {"source": {"type": "issue", "issue": payloads.issue(source)}}
            )
    return listing(sorted(entries, key=lambda entry: str(entry["created_at"])), dict)


@routes.get("/issues/comments")
def list_all_comments() -> list[Json]:
    is_recent, sort = calls.recent(), request.args.get("sort")
    if (calls.page_number() - 1) * calls.page_size() >= sandbox().limits.comment_paging:
        refuse(422, "In order to keep the API fast for everyone, pagination is limited for this resource.")
    comments = [comment for comment in readable("issues").comments.values() if is_recent(comment.updated_at)]
    # Without `sort`, `direction` is ignored.
    if sort:
        comments.sort(key=lambda each: (each.updated_at if sort == "updated" else each.created_at, each.id))
        if request.args.get("direction", "desc") == "desc":
            comments.reverse()
    return listing(comments, payloads.comment)


@routes.get("/issues/<int:number>/comments")
def list_comments(number: int) -> list[Json]:
    is_recent = calls.recent()
    return listing([each for each in _item(number).comments if is_recent(each.updated_at)], payloads.comment)


def checked_body() -> str:
    text = calls.body().get("body")
    if not isinstance(text, str) or not text.strip():
        refuse(422, "Validation Failed: body cannot be blank")
    if len(text) > LONGEST_BODY:
        refuse(422, f"Validation Failed: body is too long (maximum is {LONGEST_BODY} characters)")
    return text


def _commenter(item: Issue, author: str | None) -> str:
    """Write access to issues does not reach a pull request. People need a role only for others' words."""
    token = caller()
    role = "none" if token and author in (None, token.login) else "write"
    return calls.writer("pull_requests" if item.is_pull else "issues", role).login


def _comment(comment_id: int) -> Comment:
    return found(readable("issues").comments.get(comment_id))


@routes.post("/issues/<int:number>/comments")
def create_comment(number: int) -> tuple[Json, int]:
    item = _item(number)
    author = _commenter(item, None)
    return payloads.comment(item.comment(checked_body(), author)), 201


@routes.get("/issues/comments/<int:comment_id>")
def get_comment(comment_id: int) -> Json:
    return payloads.comment(_comment(comment_id))


@routes.patch("/issues/comments/<int:comment_id>")
def edit_comment(comment_id: int) -> Json:
    comment = _comment(comment_id)
    editor = _commenter(comment.issue, comment.author)
    comment.edit(checked_body(), editor)
    return payloads.comment(comment)


@routes.delete("/issues/comments/<int:comment_id>")
def delete_comment(comment_id: int) -> tuple[str, int]:
    comment = _comment(comment_id)
    comment.delete(_commenter(comment.issue, comment.author))
    return "", 204
