"""What every page shares, the set-up pages too: templates, static files, headers and error pages."""

from flask import Blueprint, Flask, render_template, request
from flask_wtf.csrf import CSRFError
from werkzeug import Response
from werkzeug.exceptions import HTTPException

from tracebridge.settings import Settings

CALLBACK_PATH = "/auth/callback"

# One answer for what does not exist and what the person may not see.
_NOT_FOUND = "There is no such page, or GitHub does not give your account access to it."
_STALE_FORM = "This form is out of date, so nothing was changed. Go back, reload the page and try again."


def add_layout(app: Flask, settings: Settings) -> None:
    policy = (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
        f"form-action 'self' {settings.web_url}; base-uri 'none'; frame-ancestors 'none'"
    )
    layout = Blueprint("layout", __name__, template_folder="templates", static_folder="static")

    @layout.after_app_request
    def protect(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = policy
        response.headers["X-Content-Type-Options"] = "nosniff"
        # Not no-referrer: under HTTPS the CSRF check wants our own pages' referrer.
        response.headers["Referrer-Policy"] = "same-origin"
        if request.endpoint != "layout.static":
            response.headers["Cache-Control"] = "no-store"
        return response

    layout.app_errorhandler(HTTPException)(error_page)
    app.register_blueprint(layout)


def error_page(error: HTTPException) -> Response:
    text = _STALE_FORM if isinstance(error, CSRFError) else error.description
    page = render_template("error.html", name=error.name, text=_NOT_FOUND if error.code == 404 else text)
    return Response(page, error.code, error.get_headers())
