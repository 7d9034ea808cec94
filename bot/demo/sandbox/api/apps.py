"""The App, its installations and deliveries, and the signed-in user."""

import time
from datetime import UTC, datetime

from flask import Blueprint, g, request

from bot.demo.sandbox import payloads
from bot.demo.sandbox.accounts import ROLES, Token
from bot.demo.sandbox.api.calls import body, caller, found, link, listing, page_size, refuse, sandbox
from bot.demo.sandbox.clock import stamp
from bot.demo.sandbox.hooks import Delivery
from bot.demo.sandbox.installations import Installation
from bot.demo.sandbox.payloads.accounts import LONG_AGO
from bot.demo.sandbox.repository import Repository
from bot.demo.sandbox.world import Json

TOKEN_SECONDS = 3600
REDELIVERY_DAYS = 3
ROLE_FOR = {"pull": "read", "triage": "triage", "push": "write", "maintain": "maintain", "admin": "admin"}

routes = Blueprint("apps", __name__)


def as_app() -> None:
    if not g.is_app:
        refuse(401, "A JSON web token could not be decoded")


@routes.get("/app")
def get_app() -> Json:
    as_app()
    github = sandbox()
    return payloads.app(github, github.app) | {"installations_count": len(github.installations)}


@routes.post("/app-manifests/<code>/conversions")
def convert_manifest(code: str) -> tuple[Json, int]:
    github = sandbox()
    app = found(github.manifest_codes.pop(code, None))
    secrets = {"client_secret": app.client_secret, "webhook_secret": app.webhook_secret or None}
    return payloads.app(github, app) | secrets | {"pem": app.private_key}, 201


@routes.get("/app/installations")
def list_installations() -> list[Json]:
    as_app()
    return listing(list(sandbox().installations.values()), payloads.installation)


@routes.get("/app/installations/<int:installation_id>")
def get_installation(installation_id: int) -> Json:
    as_app()
    return payloads.installation(found(sandbox().installations.get(installation_id)))


@routes.post("/app/installations/<int:installation_id>/access_tokens")
def mint_token(installation_id: int) -> tuple[Json, int]:
    as_app()
    github, asked = sandbox(), body()
    installation = found(github.installations.get(installation_id))
    if installation.suspended_at:
        refuse(403, "This installation has been suspended")
    token = Token(github.app.login, github.app, dict(installation.permissions), installation)
    # An empty set of permissions means all of them.
    if not all(token.allows(*wanted) for wanted in asked.get("permissions", {}).items()):
        refuse(422, "The permissions requested are not granted to this installation.")
    token.permissions = asked.get("permissions") or token.permissions
    if named := [*asked.get("repository_ids", []), *asked.get("repositories", [])]:
        token.only = [repo for repo in installation.repositories if repo.id in named or repo.name in named]
        if len(token.only) < len(named):
            refuse(422, "There is at least one repository that does not exist or is not accessible.")
    token.expires = time.time() + TOKEN_SECONDS
    expiry = stamp(datetime.fromtimestamp(token.expires, UTC))
    return {
        "token": github.issue_token("ghs", token),
        "expires_at": expiry,
        "permissions": token.permissions,
    }, 201


@routes.get("/installation/repositories")
def installation_repositories() -> Json:
    token = caller()
    if not token or not token.installation:
        refuse(403, "You must authenticate with an installation access token.")
    repos = [repo for repo in token.installation.repositories if token.covers(repo)]
    return {"total_count": len(repos), "repositories": listing(repos, payloads.repository)}


@routes.route("/app/hook/config", methods=["GET", "PATCH"])
def hook_config() -> Json:
    as_app()
    app, hooks, changed = sandbox().app, sandbox().hooks, body()
    app.webhook_secret = changed.get("secret", app.webhook_secret)
    hooks.target = changed.get("url", hooks.target)
    url = hooks.target if isinstance(hooks.target, str) else ""
    return {"url": url, "content_type": "form" if hooks.form_encoded else "json", "insecure_ssl": "0"}


def _delivery(delivery: Delivery) -> Json:
    failure = f"Invalid HTTP Response: {delivery.status_code}" if delivery.status_code else "timed out"
    return {
        "id": delivery.id,
        "guid": delivery.event.guid,
        "delivered_at": stamp(delivery.moment),
        "redelivery": delivery.redelivery,
        "duration": 0.1,
        "status": "OK" if delivery.succeeded else failure,
        "status_code": delivery.status_code,
        "event": delivery.event.name,
        "action": delivery.event.action,
        "installation_id": delivery.event.installation_id,
        "repository_id": delivery.event.payload.get("repository", {}).get("id"),
    }


def _kept_deliveries() -> list[Delivery]:
    as_app()
    now = sandbox().clock.now()
    return [each for each in reversed(sandbox().hooks.log) if (now - each.moment).days < REDELIVERY_DAYS]


@routes.get("/app/hook/deliveries")
def list_deliveries() -> list[Json]:
    cursor, size = request.args.get("cursor", 2**63, int), page_size()
    # A delivery that got no answer passes neither filter.
    codes = {"success": range(200, 400), "failure": range(400, 600)}.get(
        request.args.get("status", ""), range(600)
    )
    deliveries = [each for each in _kept_deliveries() if each.id < cursor and each.status_code in codes]
    if len(deliveries) > size:
        link("next", cursor=deliveries[size - 1].id)
    return [_delivery(each) for each in deliveries[:size]]


def _find_delivery(delivery_id: int) -> Delivery:
    return found(next((each for each in _kept_deliveries() if each.id == delivery_id), None))


@routes.get("/app/hook/deliveries/<int:delivery_id>")
def get_delivery(delivery_id: int) -> Json:
    delivery = _find_delivery(delivery_id)
    sent = {"headers": sandbox().hooks.request(delivery.event)[0], "payload": delivery.event.payload}
    return _delivery(delivery) | {"request": sent, "response": {"headers": None, "payload": None}}


@routes.post("/app/hook/deliveries/<int:delivery_id>/attempts")
def redeliver(delivery_id: int) -> tuple[Json, int]:
    hooks, delivery = sandbox().hooks, _find_delivery(delivery_id)
    hooks.send_later(lambda: hooks.redeliver(delivery))
    return {}, 202


@routes.get("/rate_limit")
def rate_limit() -> Json:
    token = caller()
    holder = token and (token.installation or token.login)
    core, graphql = (
        {"limit": quota.limit, "remaining": quota.remaining, "reset": quota.reset, "used": quota.used}
        for quota in (sandbox().faults.quota((holder, is_graphql)) for is_graphql in (False, True))
    )
    return {"rate": core, "resources": {"core": core, "graphql": graphql, "search": core}}


def _person() -> Token:
    token = caller()
    if not token:
        refuse(401, "Requires authentication")
    if token.app:
        refuse(403, "Resource not accessible by integration")
    return token


@routes.get("/user")
def get_user() -> Json:
    return {
        **payloads.user(sandbox(), _person().login),
        **dict.fromkeys(["bio", "blog", "company", "email", "hireable", "location", "name"]),
        **dict.fromkeys(["followers", "following", "public_gists", "public_repos"], 0),
        **dict.fromkeys(["created_at", "updated_at"], LONG_AGO),
    }


def _open_to_user(installation: Installation) -> list[Repository]:
    token = _person()
    if not token.signed_in:
        refuse(403, "You must authenticate with an access token authorized to a GitHub App.")
    return [repo for repo in installation.repositories if token.covers(repo)]


def with_permissions(repo: Repository, login: str) -> Json:
    rank = ROLES.index(repo.roles.get(login, "read"))
    permissions = {name: rank >= ROLES.index(role) for name, role in ROLE_FOR.items()}
    return payloads.repository(repo) | {"permissions": permissions}


@routes.get("/user/installations")
def user_installations() -> Json:
    _person()
    visible = [each for each in sandbox().installations.values() if _open_to_user(each)]
    return {"total_count": len(visible), "installations": listing(visible, payloads.installation)}


@routes.get("/user/installations/<int:installation_id>/repositories")
def user_repositories(installation_id: int) -> Json:
    repos = found(_open_to_user(found(sandbox().installations.get(installation_id))) or None)
    login = _person().login
    return {
        "total_count": len(repos),
        "repositories": listing(repos, lambda repo: with_permissions(repo, login)),
    }
