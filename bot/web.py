"""The web application. It loads no model and no numerical library."""

import logging
import re

from flask import Flask, Response, request
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFProtect
from sqlalchemy.exc import SQLAlchemyError
from werkzeug.exceptions import BadGateway, ServiceUnavailable

from bot.addresses import WEBHOOK_PATH, at_public_url
from bot.dashboard.layout import add_layout, error_page
from bot.dashboard.routes import dashboard_routes
from bot.health import health_routes
from bot.intake import Intake
from bot.metrics import metrics_routes
from bot.sessions import KeyedFlask
from bot.setup.pages import setup_routes
from bot.webhook import webhook_routes
from tracebridge.errors import TracebridgeError
from tracebridge.github.errors import GitHubError
from tracebridge.settings import Settings
from tracebridge.store.database import Database

log = logging.getLogger(__name__)

# The webhook has a limit of its own.
MAX_FORM_BYTES = 1024 * 1024

SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    # No path or query ever leaves in a Referer: they hold the set-up token and private repositories' names.
    "Referrer-Policy": "strict-origin",
    "Cache-Control": "no-store",
}


def create_app(settings: Settings) -> Flask:
    """Call it in the process that will serve, after any fork. The tables must be up to date."""
    app = KeyedFlask("bot", settings)
    app.config.update(
        MAX_CONTENT_LENGTH=MAX_FORM_BYTES,
        # The strict check compares the Referer with a Host that a proxy may have rewritten.
        WTF_CSRF_SSL_STRICT=False,
        WTF_CSRF_TIME_LIMIT=None,
    )
    dispatcher = app.extensions["dispatcher"] = Intake(settings, Database(settings))
    app.register_blueprint(CSRFProtect(app).exempt(webhook_routes(settings, dispatcher)))
    app.register_blueprint(health_routes(settings, dispatcher))
    app.register_blueprint(metrics_routes(settings, dispatcher))
    app.register_blueprint(setup_routes(settings))
    add_layout(app)
    app.register_blueprint(dashboard_routes(settings, dispatcher))
    app.after_request(_secure)
    app.after_request(_log_request)
    app.register_error_handler(TracebridgeError, _known_failure)
    app.register_error_handler(SQLAlchemyError, _database_failure)
    if settings.public_url:
        app.wsgi_app = at_public_url(app.wsgi_app, settings.public_url)  # type: ignore[method-assign,assignment]
    return app


def _secure(response: Response) -> Response:
    for name, value in SECURITY_HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def _log_request(response: Response) -> Response:
    if request.path == WEBHOOK_PATH and request.method == "POST":
        level = logging.INFO if response.status_code < 400 else logging.WARNING
        guid, event = _plain_header("X-GitHub-Delivery"), _plain_header("X-GitHub-Event")
        log.log(level, "delivery:%s (%s) is answered with %d", guid, event, response.status_code)
    else:
        # The rule and not the path, which holds whatever the visitor typed.
        log.debug("%s %s is answered with %d", request.method, request.url_rule, response.status_code)
    return response


def _plain_header(name: str) -> str:
    value = request.headers.get(name, "")
    return value if re.fullmatch(r"[A-Za-z0-9_-]{1,100}", value) else "unknown"


def _known_failure(error: TracebridgeError) -> ResponseReturnValue:
    log.error("%s failed: %s", request.url_rule, error)
    if isinstance(error, GitHubError):
        return error_page(BadGateway(str(error)))
    # Other messages name files and settings, which are the operator's business.
    return error_page(ServiceUnavailable("This instance has a fault. Its log names the cause."))


def _database_failure(error: SQLAlchemyError) -> ResponseReturnValue:
    log.error("%s failed", request.url_rule, exc_info=error)
    return error_page(ServiceUnavailable("The database is not answering. Try again in a moment."))
