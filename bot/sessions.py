"""Signed cookies whose key every web process works out alike, from what they all must hold anyway."""

import hmac
import secrets

from flask import Flask, Request, request
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface

from bot.setup.link import read_token
from tracebridge.credentials import load_credentials
from tracebridge.errors import TracebridgeError
from tracebridge.settings import Settings

# Machines call these, and need no session.
_SESSIONLESS = frozenset({"/webhook", "/healthz", "/readyz", "/metrics"})
_PROCESS_SECRET = secrets.token_hex()


def derive_key(settings: Settings, purpose: str) -> bytes:
    """Read anew for each use, so that it changes when set-up ends or the App's key is replaced."""
    # One machine may have the key from a file, and another from a variable with other line ends.
    private_key = "".join(load_credentials(settings).private_key.split())
    secret = private_key or read_token(settings) or _PROCESS_SECRET
    return hmac.digest(secret.encode(), purpose.encode(), "sha256")


class Sessions(SecureCookieSessionInterface):
    def open_session(self, app: Flask, request: Request) -> SecureCookieSession | None:
        try:
            return None if request.path in _SESSIONLESS else super().open_session(app, request)
        except TracebridgeError:
            # The credentials cannot be read. The page will find that out too, and can say so.
            return None

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure

    def get_cookie_path(self, app: Flask) -> str:
        return request.script_root or "/"


class KeyedFlask(Flask):
    session_interface = Sessions()

    def __init__(self, import_name: str, settings: Settings) -> None:
        super().__init__(import_name, static_folder=None)
        self._settings = settings
        self.config.update(SESSION_COOKIE_NAME="tracebridge", SESSION_COOKIE_SAMESITE="Lax")

    @property
    def secret_key(self) -> bytes:  # type: ignore[override]
        return derive_key(self._settings, "session")
