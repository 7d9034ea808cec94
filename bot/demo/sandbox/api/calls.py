"""What every endpoint needs: who calls, what they may do, errors and pages."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar
from urllib.parse import quote, urlencode

from flask import Response, abort, g, jsonify, request

from bot.demo.sandbox.accounts import ROLES, Token
from bot.demo.sandbox.repository import Repository
from bot.demo.sandbox.world import Json

if TYPE_CHECKING:
    from bot.demo.sandbox.server import Sandbox

SANDBOX_KEY = "sandbox.github"
DEFAULT_PAGE_SIZE = 30

Item = TypeVar("Item")


def sandbox() -> "Sandbox":
    github: Sandbox = request.environ[SANDBOX_KEY]
    return github


def caller() -> Token | None:
    token: Token | None = g.get("token")
    return token


def error(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    response = jsonify(message=message, documentation_url=f"{sandbox().web_url}/docs", status=str(status))
    response.status_code = status
    response.headers.update(headers or {})
    return response


def refuse(status: int, message: str, headers: Mapping[str, str] | None = None) -> NoReturn:
    abort(error(status, message, headers))


def found(item: Item | None) -> Item:
    if item is None:
        refuse(404, "Not Found")
    return item


def can_see(repo: Repository, token: Token | None) -> bool:
    return not repo.private or bool(token and token.covers(repo))


def readable(permission: str) -> Repository:
    """The repository of this request. Anybody may read a public one."""
    repo: Repository = g.repo
    token = caller()
    if repo.private and token and token.app and not token.allows(permission, "read"):
        _lacks(permission, "read")
    return repo


def writer(permission: str, role: str = "write") -> Token:
    """The caller, if an App with the permission or a person with the role."""
    repo: Repository = g.repo
    token = caller()
    if not token:
        refuse(401, "Requires authentication")
    if token.app and not (token.covers(repo) and token.allows(permission, "write")):
        _lacks(permission, "write")
    if not token.app and ROLES.index(repo.roles.get(token.login, "none")) < ROLES.index(role):
        refuse(403, "Resource not accessible by personal access token")
    if repo.archived:
        refuse(403, "Repository was archived so is read-only.")
    return token


def _lacks(permission: str, level: str) -> NoReturn:
    needed = {"X-Accepted-GitHub-Permissions": f"{permission}={level}"}
    refuse(403, "Resource not accessible by integration", needed)


def body() -> Json:
    fields = request.get_json(force=True, silent=True) if request.data else {}
    if fields is not None and not isinstance(fields, dict):
        refuse(400, "Body should be a JSON object")
    return fields or {}


def moment(name: str) -> datetime | None:
    try:
        parsed = datetime.fromisoformat(request.args[name]) if name in request.args else None
    except ValueError:
        refuse(422, f"The {name} parameter needs to be in ISO 8601 format: YYYY-MM-DDTHH:MM:SSZ")
    return parsed and parsed.replace(tzinfo=parsed.tzinfo or UTC)


def recent() -> Callable[[datetime], bool]:
    """The test that `since` puts to a time of last update."""
    since, inclusive = moment("since"), sandbox().limits.since_is_inclusive
    return lambda updated: not since or updated > since or (inclusive and updated == since)


def page_size(default: int = DEFAULT_PAGE_SIZE) -> int:
    return max(1, min(request.args.get("per_page", default, int), sandbox().limits.page_size))


def page_number() -> int:
    return max(1, request.args.get("page", 1, int))


def link(relation: str, **changed: object) -> None:
    """Add to the Link header. As on GitHub, it names a repository by its id."""
    path = f"/repositories/{g.repo.id}{g.rest}" if "repo" in g else g.path
    address = f"{sandbox().api_url}{quote(path)}?{urlencode(request.args.to_dict() | changed)}"
    g.setdefault("links", []).append(f'<{address}>; rel="{relation}"')


def page(items: Sequence[Item], size: int | None = None) -> Sequence[Item]:
    size, number = size or page_size(), page_number()
    last = -(-len(items) // size)
    if number > 1:
        link("prev", page=number - 1)
    if number < last:
        link("next", page=number + 1)
        link("last", page=last)
    return items[(number - 1) * size : number * size]


def listing(items: Sequence[Item], as_json: Callable[[Item], Any]) -> list[Any]:
    return [as_json(item) for item in page(items)]
