"""GitHub's pages for a browser: registering an App from a manifest, installing it, and signing in."""

import base64
import hashlib
import json
import secrets
import time
from dataclasses import dataclass
from typing import NoReturn
from urllib.parse import urlencode

from flask import Blueprint, abort, jsonify, make_response, redirect, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug import Response

from bot.demo.sandbox.accounts import App, Token
from bot.demo.sandbox.api.calls import sandbox
from bot.demo.sandbox.hooks import Event
from bot.demo.sandbox.world import Json

USER_TOKEN_SECONDS = 8 * 3600
MOST_CALLBACK_URLS = 10
LONGEST_APP_NAME = 34
# Every App gets these, and none can ask for them.
UNSUBSCRIBABLE = {"installation", "installation_repositories", "github_app_authorization"}
PERMISSION_FOR_EVENT = {
    "issues": "issues",
    "issue_comment": "issues",
    "pull_request": "pull_requests",
    "push": "contents",
    "merge_group": "merge_queues",
    "check_run": "checks",
    "check_suite": "checks",
}

routes = Blueprint("pages", __name__)


@dataclass(frozen=True)
class Grant:
    login: str
    redirect_uri: str
    challenge: str | None


def _reject(text: str, status: int = 422) -> NoReturn:
    abort(make_response(render_template("form.html", title="That did not work", text=text), status))


def _back_to(url: str, **values: object) -> Response:
    query = urlencode({name: value for name, value in values.items() if value is not None})
    return redirect(f"{url}{'&' if '?' in url else '?'}{query}")


def _manifest() -> Json:
    try:
        manifest: Json = json.loads(request.form["manifest"])
    except (KeyError, ValueError):
        _reject("The form field manifest must hold JSON.")
    if not manifest.get("url") or not manifest.get("hook_attributes", {}).get("url"):
        _reject("The manifest needs url and hook_attributes.url.")
    if len(manifest.get("callback_urls", [])) > MOST_CALLBACK_URLS:
        _reject(f"An App has at most {MOST_CALLBACK_URLS} callback URLs.")
    granted = manifest.get("default_permissions", {})
    for event in manifest.get("default_events", []):
        if event in UNSUBSCRIBABLE or PERMISSION_FOR_EVENT.get(event, "metadata") not in {
            "metadata",
            *granted,
        }:
            _reject(f"Default events are not supported by permissions: {event}")
    return manifest


@routes.post("/settings/apps/new", defaults={"owner": "alice"})
@routes.post("/organizations/<owner>/settings/apps/new")
def register(owner: str) -> ResponseReturnValue:
    github, manifest = sandbox(), _manifest()
    if "name" not in request.form:
        return render_template(
            "form.html",
            title=f"Create a GitHub App for {owner}",
            hidden={"manifest": request.form["manifest"]},
            fields={"name": ("GitHub App name", manifest.get("name", ""))},
            button="Create GitHub App",
        )
    if len(request.form["name"]) > LONGEST_APP_NAME:
        _reject(f"The name cannot be longer than {LONGEST_APP_NAME} characters.")
    github.app = App(
        github.next_id(),
        request.form["name"],
        {"metadata": "read"} | manifest.get("default_permissions", {}),
        manifest.get("default_events", []),
        owner,
        manifest.get("callback_urls", []),
        manifest.get("setup_url"),
    )
    if not github.limits.manifest_secret:
        github.app.webhook_secret = ""
    github.registered, github.hooks.target = True, manifest["hook_attributes"]["url"]
    # The ping comes before the App's owner can know the secret.
    github.hooks.send([Event("ping", {"zen": "Sand is patient.", "hook_id": github.app.id}, None)])
    code = secrets.token_hex()
    github.manifest_codes[code] = github.app
    return _back_to(
        manifest.get("redirect_url") or manifest["url"], code=code, state=request.args.get("state")
    )


@routes.route("/apps/<slug>", methods=["GET", "POST"])
@routes.route("/apps/<slug>/installations/new", methods=["GET", "POST"])
@routes.route("/github-apps/<slug>/installations/new", methods=["GET", "POST"])
def install(slug: str) -> ResponseReturnValue:
    github = sandbox()
    if not github.registered or slug != github.app.slug:
        _reject("There is no such App.", 404)
    offered = [repo for repo in github.repositories.values() if not repo.upstream and not repo.installation]
    if request.method == "GET":
        asks = ", ".join(f"{name}: {level}" for name, level in github.app.permissions.items())
        return render_template(
            "form.html", title=f"Install {github.app.name}", text=asks, repositories=offered, button="Install"
        )
    chosen = [repo for repo in offered if str(repo.id) in request.form.getlist("repository")]
    if not chosen:
        _reject("Select at least one repository.")
    for owner in dict.fromkeys(repo.owner for repo in chosen):
        installation = github.install(*(repo for repo in chosen if repo.owner == owner))
    if not github.app.setup_url:
        return render_template("form.html", title=f"{github.app.name} is installed")
    state = request.args.get("state")
    return _back_to(
        github.app.setup_url, installation_id=installation.id, setup_action="install", state=state
    )


@routes.route("/login/oauth/authorize", methods=["GET", "POST"])
def authorize() -> ResponseReturnValue:
    github, asked = sandbox(), request.args
    if asked.get("client_id") != github.app.client_id:
        _reject("There is no App with this client id.", 404)
    redirect_uri = asked.get("redirect_uri") or next(iter(github.app.callback_urls), "")
    if redirect_uri not in github.app.callback_urls:
        _reject("The redirect_uri is not associated with this application.")
    if "code_challenge" in asked and asked.get("code_challenge_method") != "S256":
        _reject("The code_challenge_method must be S256.")
    if request.method == "GET":
        fields = {"login": ("Username", asked.get("login", "alice"))}
        return render_template(
            "form.html", title=f"Sign in to {github.app.name}", fields=fields, button="Authorize"
        )
    code = secrets.token_hex(10)
    github.grants[code] = Grant(request.form["login"], redirect_uri, asked.get("code_challenge"))
    return _back_to(redirect_uri, code=code, state=asked.get("state"))


@routes.post("/login/oauth/access_token")
def access_token() -> Response:
    """A failure has status 200 too, and the answer is a form unless JSON was asked for."""
    answer = _exchange(request.get_json(silent=True) or request.values.to_dict())
    if "application/json" in request.headers.get("Accept", ""):
        return jsonify(answer)
    return Response(urlencode(answer), mimetype="application/x-www-form-urlencoded")


def _exchange(asked: Json) -> Json:
    github, basic = sandbox(), request.authorization
    client = (
        (basic.username, basic.password) if basic else (asked.get("client_id"), asked.get("client_secret"))
    )
    if client != (github.app.client_id, github.app.client_secret):
        return {"error": "incorrect_client_credentials"}
    grant = github.grants.pop(asked.get("refresh_token") or asked.get("code", ""), None)
    digest = hashlib.sha256(asked.get("code_verifier", "").encode()).digest()
    if not grant or grant.challenge not in (None, base64.urlsafe_b64encode(digest).decode().rstrip("=")):
        return {"error": "bad_refresh_token" if "refresh_token" in asked else "bad_verification_code"}
    if asked.get("redirect_uri", grant.redirect_uri) != grant.redirect_uri:
        return {"error": "redirect_uri_mismatch"}
    token = Token(grant.login, signed_in=True, expires=time.time() + USER_TOKEN_SECONDS)
    refresh_token = f"ghr_{secrets.token_hex()}"
    github.grants[refresh_token] = Grant(grant.login, grant.redirect_uri, None)
    return {
        "access_token": github.issue_token("ghu", token),
        "expires_in": USER_TOKEN_SECONDS,
        "refresh_token": refresh_token,
        "token_type": "bearer",
        "scope": "",
    }
