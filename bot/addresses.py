"""Where GitHub and browsers reach this instance."""

from collections.abc import Iterable
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import request

from tracebridge.settings import Settings

WEBHOOK_PATH = "/webhook"
CALLBACK_PATH = "/auth/callback"


def external_url(settings: Settings, path: str = "") -> str:
    return (settings.public_url or request.url_root.rstrip("/")) + path


def at_public_url(app: WSGIApplication, public_url: str) -> WSGIApplication:
    """Take the scheme and path prefix from the setting, so that no proxy's header has to be trusted."""
    public = urlsplit(public_url)

    def located(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ.get("HTTP_HOST", "").lower() == public.netloc.lower():
            environ["wsgi.url_scheme"] = public.scheme
        environ["SCRIPT_NAME"] = public.path
        # Some proxies strip the prefix and some do not.
        if (environ["PATH_INFO"] + "/").startswith(public.path + "/"):
            environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix(public.path)
        return app(environ, start_response)

    return located
