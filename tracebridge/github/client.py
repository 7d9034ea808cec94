"""Requests to GitHub through PyGithub, as plain JSON, with no hidden retry and no sleep on a rate limit."""

import json
import logging
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, Generic, TypeVar
from urllib.parse import urlsplit

import requests
from github import Github
from github.Requester import Requester

from tracebridge.github.errors import (
    Forbidden,
    GitHubError,
    NotFound,
    RateLimited,
    Suspended,
    Unavailable,
    Unprocessable,
)
from tracebridge.settings import Settings

API_VERSION = "2022-11-28"
PER_PAGE = 100
TIMEOUT_SECONDS = 20

# At its DEBUG level PyGithub would log tokens and whole issues.
logging.getLogger("github.Requester").disabled = True

T = TypeVar("T")
Json = dict[str, Any]


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    # Where the listing goes on, or None at its end. It can be stored, to resume later.
    next: str | None


def every(read: Callable[[str | None], Page[T]], max_pages: int = 10_000) -> Iterator[T]:
    """The items of all pages of a listing."""
    cursor = None
    for _ in range(max_pages):
        page = read(cursor)
        yield from page.items
        if (cursor := page.next) is None:
            return


class Client:
    """Not thread-safe, as PyGithub is not: make one for each thread, after any fork."""

    def __init__(
        self, settings: Settings, token: Callable[[], str], on_rejected: Callable[[], None] | None = None
    ) -> None:
        self.settings = settings
        self.token = token
        self._on_rejected = on_rejected
        self._rest = _requester(settings.github_api_url, settings.seconds_between_writes)
        # Its own requester, because PyGithub would pace queries as if they were writes.
        self._graphql = _requester(settings.graphql_url, 0)
        # GitHub's clock at the latest response: the one that issues' times are on.
        self.now = datetime.now(UTC)

    @classmethod
    def with_token(cls, settings: Settings, token: str) -> "Client":
        return cls(settings, lambda: token)

    def get(self, path: str, **query: Any) -> Any:
        return self._send(self._rest, "GET", path, query)[1]

    def write(self, verb: str, path: str, body: Json | None = None) -> Any:
        return self._send(self._rest, verb, path, {}, body)[1]

    def page(
        self, path: str, cursor: str | None, parse: Callable[[Json], T], key: str = "", **query: Any
    ) -> Page[T]:
        """One page: the first, or the one that GitHub's Link header named. `key` unwraps an object."""
        query = {} if cursor else {"per_page": PER_PAGE, **query}
        headers, data = self._send(self._rest, "GET", cursor or path, query)
        links = requests.utils.parse_header_links(headers.get("link", ""))
        following = next((link["url"] for link in links if link.get("rel") == "next"), None)
        return Page([parse(item) for item in (data.get(key, []) if key else data)], following)

    def graphql(self, query: str, **variables: Any) -> Json:
        body = {"query": query, "variables": variables}
        headers, answer = self._send(self._graphql, "POST", self.settings.graphql_url, {}, body)
        # GraphQL reports failures with status 200.
        for error in answer.get("errors") or []:
            if error.get("type") in ("RATE_LIMITED", "RATE_LIMIT"):
                raise _rate_limited(headers)
            message = f"GitHub refused a GraphQL query: {error.get('message')}"
            # A timeout has no type. A node that we may not read has one, and leaves the rest good.
            if not error.get("type") and not error.get("extensions"):
                raise Unavailable(message)
            if not answer.get("data"):
                raise GitHubError(message)
        data: Json = answer["data"]
        return data

    def scarce_until(self, share: float) -> float | None:
        """When the quota is renewed, if less than this share of it is left."""
        remaining, limit = self._rest.rate_limiting
        renewal = self._rest.rate_limiting_resettime
        return renewal if limit > 0 and remaining < limit * share and renewal > time.time() else None

    def _send(
        self, requester: Requester, verb: str, url: str, query: Json, body: Json | None = None
    ) -> tuple[Json, Any]:
        what = f"{verb} {urlsplit(url).path}"
        given = {name: value for name, value in query.items() if value is not None}
        sent = {"Accept": "application/vnd.github+json"}
        if token := self.token():
            sent["Authorization"] = f"Bearer {token}"
        try:
            status, headers, text = requester.requestJson(verb, url, given, sent, body)
        except requests.RequestException as error:
            host = urlsplit(requester.base_url).netloc
            raise Unavailable(f"No answer from {host} to {what} ({type(error).__name__})") from None
        if "date" in headers:
            self.now = parsedate_to_datetime(headers["date"])
        # PyGithub neither follows nor reports a 307, which would lose a write in silence.
        if status >= 300:
            raise self._after_refusal(_error(what, status, headers, text))
        try:
            return headers, json.loads(text) if text else None
        except ValueError:
            raise Unavailable(f"The answer to {what} is not JSON: is this GitHub's API URL?") from None

    def _after_refusal(self, error: GitHubError) -> GitHubError:
        # A token keeps the permissions that it was made with, so a new one may have more.
        if self._on_rejected and (error.status == 401 or isinstance(error, Forbidden)):
            self._on_rejected()
            return Unavailable(str(error), 401) if error.status == 401 else error
        return error


def _requester(url: str, seconds_between_writes: float) -> Requester:
    return Github(
        base_url=url,
        user_agent="tracebridge",
        api_version=API_VERSION,
        timeout=TIMEOUT_SECONDS,
        # The default repeats a POST ten times, which posts duplicates. Callers retry whole jobs.
        retry=None,
        seconds_between_requests=0,
        seconds_between_writes=seconds_between_writes,
    ).requester


def _error(what: str, status: int, headers: Mapping[str, str], text: str) -> GitHubError:
    try:
        said = str(json.loads(text)["message"])[:200]
    except (ValueError, TypeError, KeyError):
        said = "no reason given"
    message = f"GitHub answered {status} to {what}: {said}"
    spent = "retry-after" in headers or headers.get("x-ratelimit-remaining") == "0"
    if status == 429 or (status == 403 and (spent or "rate limit" in said.lower())):
        return _rate_limited(headers)
    if status == 403:
        needed = headers.get("x-accepted-github-permissions")
        kind = Suspended if "suspended" in said.lower() else Forbidden
        return kind(f"{message} (it needs {needed})" if needed else message, status)
    if status in (404, 410):
        return NotFound(message, status)
    if status in (406, 409, 422):
        return Unprocessable(message, status)
    return (Unavailable if status >= 500 else GitHubError)(message, status)


def _rate_limited(headers: Mapping[str, str]) -> RateLimited:
    now = time.time()
    if headers.get("retry-after", "").isdigit():
        return RateLimited(now + int(headers["retry-after"]))
    if headers.get("x-ratelimit-remaining") == "0" and "x-ratelimit-reset" in headers:
        return RateLimited(max(now + 1, float(headers["x-ratelimit-reset"])))
    return RateLimited(now + 60, is_guess=True)
