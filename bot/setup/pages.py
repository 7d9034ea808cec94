"""GitHub's manifest flow. The printed link admits a browser, and the pages close once the App exists."""

import hmac
import json
import logging
import secrets
import threading
from dataclasses import replace

from flask import Blueprint, abort, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from bot.addresses import external_url
from bot.setup import manifest
from bot.setup.link import read_token, revoke_token
from tracebridge.credentials import load_credentials, save_credentials
from tracebridge.errors import TracebridgeError
from tracebridge.github.app import AppApi
from tracebridge.github.errors import GitHubError, NotFound, Unprocessable
from tracebridge.github.registration import convert_manifest, new_app_url, send_webhook_secret
from tracebridge.settings import Settings

log = logging.getLogger(__name__)


def setup_routes(settings: Settings) -> Blueprint:
    pages = SetupPages(settings)
    routes = Blueprint(
        "setup",
        __name__,
        template_folder="templates",
        static_folder="static",
        static_url_path="/setup/static",
    )
    routes.before_app_request(pages.front_page)
    routes.get("/setup")(pages.form)
    routes.post("/setup")(pages.hand_over)
    routes.get("/setup/callback")(pages.finish)
    routes.get("/installed")(pages.installed)
    return routes


class SetupPages:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._finishing = threading.Lock()

    def front_page(self) -> ResponseReturnValue | None:
        if request.path == "/" and not self._is_set_up():
            return render_template("setup/waiting.html")
        return None

    def form(self) -> ResponseReturnValue:
        if _matches(request.args.get("token", ""), read_token(self.settings)) and not self._is_set_up():
            # The session's key derives from the token, so this lasts exactly as long as the link.
            session.setdefault("setup", secrets.token_urlsafe(24))
            # At once, so that the token leaves the address bar.
            return redirect(url_for(".form"))
        self._admit()
        guess = external_url(self.settings)
        return self._form_page(guess if manifest.can_reach(self.settings.web_url, guess) else "")

    def hand_over(self) -> ResponseReturnValue:
        """GitHub takes a manifest only from the browser, so this page posts it."""
        state = self._admit()
        typed = request.form.get("address", "")
        try:
            organisation = manifest.parse_organisation(request.form.get("organisation", ""))
            public_root = manifest.parse_public_root(typed, self.settings.web_url)
        except TracebridgeError as error:
            return self._form_page(typed, str(error)), 400
        # The browser must come back to where its cookie is, whatever a proxy has made of the Host.
        origin = request.origin if request.origin not in (None, "null") else request.host_url.rstrip("/")
        fields = manifest.build_manifest(organisation, public_root, f"{origin}{request.script_root}")
        action = f"{new_app_url(self.settings, organisation)}?state={state}"
        return render_template("setup/hand_over.html", action=action, manifest=json.dumps(fields))

    def finish(self) -> ResponseReturnValue:
        with self._finishing:
            state = self._admit()
            if not _matches(request.args.get("state", ""), state) or not request.args.get("code"):
                abort(403, "This answer from GitHub is not for a set-up that this browser began.")
            try:
                registration = convert_manifest(self.settings, request.args["code"])
            except GitHubError as error:
                return _failure_page(error)
            made = registration.credentials
            secret = made.webhook_secret or secrets.token_hex(32)
            save_credentials(self.settings, replace(made, webhook_secret=secret))
            revoke_token(self.settings)
        log.info("App %d is registered", made.app_id)
        install_url = f"{registration.page_url}/installations/new"
        if not self._share_secret(made.webhook_secret):
            return render_template("setup/secret.html", install_url=install_url)
        return redirect(install_url)

    def installed(self) -> ResponseReturnValue:
        """GitHub adds an installation's id, which anyone can forge. The signed webhook tells us instead."""
        if not self._is_set_up():
            abort(404)
        return render_template("setup/installed.html")

    def _is_set_up(self) -> bool:
        return load_credentials(self.settings).has_app

    def _admit(self) -> str:
        """The state that ties GitHub's answer to this browser."""
        if self._is_set_up():
            abort(410, "This instance is set up, so the set-up page has closed.")
        if "setup" not in session:
            abort(403, "Open the set-up link that tracebridge printed when it started, in this browser.")
        return str(session["setup"])

    def _form_page(self, address: str, problem: str = "") -> str:
        return render_template(
            "setup/form.html",
            github=self.settings.web_url,
            app=manifest.read_app_file(),
            organisation=request.form.get("organisation", ""),
            address=address,
            problem=problem,
        )

    def _share_secret(self, on_github: str) -> bool:
        """GitHub may have made no webhook secret, and the operator's setting overrides one that it made."""
        credentials = load_credentials(self.settings)
        try:
            if credentials.webhook_secret != on_github:
                send_webhook_secret(AppApi(self.settings, credentials))
        except GitHubError as error:
            log.error("GitHub does not have the webhook secret: %s", error)
            return False
        return True


def _failure_page(error: GitHubError) -> ResponseReturnValue:
    # Not the error's own message, which quotes the code. That is still worth the App's private key.
    cause = f"status {error.status}" if error.status else "no answer"
    log.error("GitHub did not hand over the App's credentials (%s)", cause)
    expired = isinstance(error, NotFound | Unprocessable)
    return render_template("setup/failed.html", expired=expired, cause=cause), 400 if expired else 502


def _matches(given: str, secret: str) -> bool:
    return bool(secret) and hmac.compare_digest(given.encode(errors="replace"), secret.encode())
