"""Signing in through GitHub, and out again."""

import hmac
import secrets
from urllib.parse import urlencode

from flask import abort, flash, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from bot.addresses import CALLBACK_PATH, external_url
from bot.dashboard import inputs
from bot.dashboard.access import SECRET, Site, sign_out
from tracebridge.credentials import load_credentials
from tracebridge.github.client import Client
from tracebridge.github.errors import GitHubError
from tracebridge.github.person import SignIn, read_access, read_login
from tracebridge.store import sessions
from tracebridge.store.sessions import Person

_ATTEMPT = "sign-in attempt"


def welcome(site: Site) -> ResponseReturnValue:
    credentials = load_credentials(site.settings)
    # On the public address, however this page was reached: GitHub returns there, and the cookie must too.
    query = urlencode({"next": request.args.get("next", "")})
    start_url = external_url(site.settings, f"/auth/start?{query}")
    return render_template("welcome.html", start_url=start_url, credentials=credentials)


def start(site: Site) -> ResponseReturnValue:
    state, verifier = secrets.token_urlsafe(), secrets.token_urlsafe(48)
    session[_ATTEMPT] = [state, verifier, inputs.next_page(url_for(".home"))]
    return redirect(_flow(site).url(state, verifier))


def callback(site: Site) -> ResponseReturnValue:
    state, verifier, next_page = session.pop(_ATTEMPT, ("", "", ""))
    if not state or not hmac.compare_digest(state.encode(), request.args.get("state", "").encode()):
        return _refused("This sign-in did not start in this browser, or was used already. Please try again.")
    if "code" not in request.args:
        return _refused("The sign-in was not authorized on GitHub.")
    try:
        token = _flow(site).token(request.args["code"], verifier)
        client = Client.with_token(site.settings, token)
        person = Person(read_login(client), token, read_access(client), site.dispatcher.clock())
    except GitHubError as error:
        return _refused(f"{error}.")
    sign_out(site)
    # A CSRF token that someone knew before the sign-in is worth nothing after it.
    session.pop("csrf_token", None)
    with site.database.write() as connection:
        session[SECRET] = sessions.start(connection, person)
    return redirect(next_page)


def leave(site: Site) -> ResponseReturnValue:
    sign_out(site)
    flash("You are signed out.")
    return redirect(url_for(".home"), 303)


def _flow(site: Site) -> SignIn:
    credentials = load_credentials(site.settings)
    if not (credentials.client_id and credentials.client_secret):
        abort(redirect(url_for(".home")))
    return SignIn(site.settings, credentials, external_url(site.settings, CALLBACK_PATH))


def _refused(reason: str) -> ResponseReturnValue:
    flash(reason, "bad")
    return redirect(url_for(".home"))
