"""The way of every API request: authentication, quota, faults, the endpoint, headers and the log."""

import contextlib
import math
import socket
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

import jwt
from flask import Response, g, make_response, request
from werkzeug.exceptions import HTTPException

from bot.demo.sandbox.accounts import signing_key
from bot.demo.sandbox.api.calls import caller, can_see, error, refuse, sandbox
from bot.demo.sandbox.faults import Fault, Quota
from bot.demo.sandbox.hooks import Event

LONGEST_JWT_SECONDS = 600
SECONDARY_LIMIT = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again."


@dataclass(frozen=True)
class Exchange:
    method: str
    # Without the /api/v3 of an Enterprise Server.
    path: str
    query: dict[str, str]
    status: int
    # The login behind the token, "app" for a JWT, or None.
    actor: str | None
    body: Any = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    injected: bool = False


def serve(endpoint: Callable[..., Any], arguments: dict[str, Any]) -> Response:
    github = sandbox()
    g.path = request.path.removeprefix(github.api_prefix).replace("/api/graphql", "/graphql")
    secret = request.headers.get("Authorization", "").partition(" ")[2]
    g.token = token = github.tokens.get(secret)
    fault = github.faults.strike(f"{request.method} {g.path}", token.installation if token else None)
    events: list[Event] = []
    response = failure = _inject(fault) if fault and not fault.after else None
    if response is None:
        with github.acting(events.extend):
            response = _answer(endpoint, arguments, secret)
    if fault and fault.after:
        failure = _inject(fault)
        response = failure or response
    if events:
        github.hooks.send_later(lambda: github.hooks.send(events))
    _log(response, injected=failure is not None)
    return response


def _answer(endpoint: Callable[..., Any], arguments: dict[str, Any], secret: str) -> Response:
    token = caller()
    holder = token and (token.installation or token.login)
    quota = sandbox().faults.quota((holder, g.path == "/graphql"))
    counted = False
    try:
        _authenticate(secret)
        counted = not g.is_app and g.path != "/rate_limit"
        if counted and not quota.remaining:
            return _spent(quota)
        response = _redirect_or_enter(arguments) or make_response(endpoint(**arguments))
    except HTTPException as refusal:
        response = refusal.response if isinstance(refusal.response, Response) else error(400, "Bad Request")
    if links := g.get("links"):
        response.headers["Link"] = ", ".join(links)
    if request.method == "GET" and response.status_code == 200:
        response.add_etag(weak=True)
        if response.headers["ETag"] == request.headers.get("If-None-Match"):
            response, counted = Response(status=304, headers={"ETag": response.headers["ETag"]}), False
    quota.used += counted
    response.headers.update(_quota_headers(quota))
    return response


def _authenticate(secret: str) -> None:
    token = caller()
    g.is_app = not token and secret.count(".") == 2
    if g.is_app:
        _check_jwt(secret)
    elif secret and (not token or token.expired):
        refuse(401, "Bad credentials")
    elif token and token.installation and token.installation.suspended_at:
        refuse(403, "This installation has been suspended")


def _check_jwt(secret: str) -> None:
    github = sandbox()
    try:
        claims = jwt.decode(secret, signing_key().public_key(), ["RS256"], {"require": ["exp", "iat", "iss"]})
    except jwt.InvalidTokenError as problem:
        refuse(401, f"A JSON web token could not be decoded: {problem}")
    if not request.headers["Authorization"].lower().startswith("bearer "):
        refuse(401, "Bad credentials")
    if claims["exp"] > time.time() + LONGEST_JWT_SECONDS:
        refuse(401, "'Expiration time' claim ('exp') is too far in the future")
    if not github.registered or str(claims["iss"]) not in (str(github.app.id), github.app.client_id):
        refuse(404, "Integration not found")


def _redirect_or_enter(arguments: dict[str, Any]) -> Response | None:
    """Finds the repository that the path names. A former name redirects."""
    github = sandbox()
    if "repository_id" in arguments:
        name, repo = None, github.repositories.get(arguments.pop("repository_id"))
    elif "repository_name" in arguments:
        name = f"{arguments.pop('owner')}/{arguments.pop('repository_name')}".lower()
        repo = github.names.get(name)
    else:
        return None
    if g.is_app and not g.path.endswith("/installation"):
        refuse(401, "Bad credentials")
    if not repo or not (g.is_app or can_see(repo, caller())):
        refuse(404, "Not Found")
    g.repo, g.rest = repo, "".join(f"/{part}" for part in g.path.split("/")[4 if name else 3 :])
    if name in (None, repo.full_name.lower()):
        return None
    address = f"{github.api_url}/repositories/{repo.id}{quote(g.rest)}?{request.query_string.decode()}"
    return error(
        301 if request.method == "GET" else 307, "Moved Permanently", {"Location": address.rstrip("?")}
    )


def _quota_headers(quota: Quota) -> dict[str, str]:
    values = {"Limit": quota.limit, "Remaining": quota.remaining, "Used": quota.used, "Reset": quota.reset}
    resource = "graphql" if g.path == "/graphql" else "core"
    return {f"X-RateLimit-{name}": str(value) for name, value in (values | {"Resource": resource}).items()}


def _spent(quota: Quota) -> Response:
    message = "API rate limit exceeded"
    if g.path != "/graphql":
        return error(403, message, _quota_headers(quota))
    # GraphQL says so with status 200.
    return make_response({"errors": [{"type": "RATE_LIMITED", "message": message}]}, _quota_headers(quota))


def _inject(fault: Fault) -> Response | None:
    match fault.kind:
        case int(status):
            return error(status, "Server Error" if status >= 500 else "Refused")
        case "rate-limit":
            return _spent(Quota(5000, math.ceil(time.time() + fault.seconds), 5000))
        case "secondary":
            return error(403, SECONDARY_LIMIT, {"Retry-After": str(math.ceil(fault.seconds))})
        case "secondary-429":
            return error(429, SECONDARY_LIMIT)
        case "timeout" | "disconnect":
            sandbox().stopping.wait(fault.seconds if fault.kind == "timeout" else 0)
            with contextlib.suppress(OSError):
                request.environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
            return error(504, "Nobody receives this")
        case str(unknown):
            raise ValueError(f"Unknown fault: {unknown}")
        case happen:
            happen()
            return None


def _log(response: Response, injected: bool) -> None:
    github, token = sandbox(), caller()
    exchange = Exchange(
        request.method,
        g.path,
        request.args.to_dict(),
        response.status_code,
        token.login if token else "app" if g.get("is_app") else None,
        request.get_json(force=True, silent=True),
        {name: value for name, value in request.headers if name != "Authorization"},
        injected,
    )
    github.requests.append(exchange)
    for observe in github.observers:
        observe(exchange, response)
