"""Every address of the dashboard. A view of a repository is reached only through the access check."""

import gc
from collections.abc import Callable
from functools import partial, wraps

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from bot.addresses import CALLBACK_PATH
from bot.dashboard import audits, home, inputs, review, signin, suggestions
from bot.dashboard.access import Site, admit, signed_in
from bot.dashboard.marking import marked
from tracebridge.audit import wording
from tracebridge.output.figures import probability
from tracebridge.output.terminal import one_line
from tracebridge.settings import Settings
from workers.dispatch import Dispatcher

View = Callable[..., ResponseReturnValue]

_OF_SITE: list[tuple[str, str, View]] = [
    ("GET", "/", home.home),
    ("GET", "/auth/start", signin.start),
    ("GET", CALLBACK_PATH, signin.callback),
    ("POST", "/auth/leave", signin.leave),
]
_OF_REPOSITORY: list[tuple[str, str, View]] = [
    ("GET", "", audits.audit),
    ("POST", "/audit", audits.start_audit),
    ("GET", "/audit/progress", audits.progress),
    ("GET", "/audit/findings/<key>", audits.findings),
    ("GET", "/audit/export/<form>", audits.export),
    ("GET", "/review", review.queue),
    ("GET", "/decisions", review.history),
    ("POST", "/decisions", review.decide),
    ("POST", "/decisions/undo", review.undo),
    ("GET", "/suggestions", suggestions.suggestions),
]


def dashboard_routes(settings: Settings, dispatcher: Dispatcher) -> Blueprint:
    """The app must have the layout and CSRF protection."""
    # A large report is a million small objects. At the default pace, most of the time to build one
    # goes to looking through them for garbage again and again.
    gc.set_threshold(50_000)
    site = Site(settings, dispatcher)
    routes = Blueprint("dashboard", __name__)
    for method, path, view in _OF_SITE:
        routes.add_url_rule(path, view_func=wraps(view)(partial(view, site)), methods=[method])
    for method, path, view in _OF_REPOSITORY:
        guarded = wraps(view)(partial(_guarded, site, view))
        routes.add_url_rule(f"/r/<owner>/<name>{path}", view_func=guarded, methods=[method])
    for text_filter in (marked, one_line, probability, wording.percent, wording.day, wording.count):
        routes.add_app_template_filter(text_filter, f"as_{text_filter.__name__}")
    routes.add_app_template_global(inputs.here)
    return routes


def _guarded(site: Site, view: View, owner: str, name: str, **values: str) -> ResponseReturnValue:
    if person := signed_in(site):
        return view(admit(site, person, f"{owner}/{name}".replace("\0", " ")), **values)
    if request.method == "POST":
        flash("Your sign-in has ended, so nothing was changed.", "bad")
    back = request.form.get("next") if request.method == "POST" else inputs.here()
    return redirect(url_for(".home", next=back), 303)
