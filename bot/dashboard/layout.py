"""What every page shares, the set-up pages too: templates, static files and error pages."""

from flask import Blueprint, Flask, render_template
from flask_wtf.csrf import CSRFError
from werkzeug import Response
from werkzeug.exceptions import HTTPException

# One answer for what does not exist and what the person may not see.
_NOT_FOUND = "There is no such page, or GitHub does not give your account access to it."
_STALE_FORM = "This form is out of date, so nothing was changed. Go back, reload the page and try again."


def add_layout(app: Flask) -> None:
    layout = Blueprint("layout", __name__, template_folder="templates", static_folder="static")
    layout.app_errorhandler(HTTPException)(error_page)
    app.register_blueprint(layout)


def error_page(error: HTTPException) -> Response:
    text = _STALE_FORM if isinstance(error, CSRFError) else error.description
    page = render_template("error.html", name=error.name, text=_NOT_FOUND if error.code == 404 else text)
    return Response(page, error.code, error.get_headers())
