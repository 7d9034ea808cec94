"""The App's own registration on GitHub: creating it from a manifest, and its webhook's settings."""

from dataclasses import dataclass
from urllib.parse import quote

from tracebridge.credentials import Credentials
from tracebridge.github.app import AppApi
from tracebridge.github.client import Client
from tracebridge.settings import Settings


@dataclass(frozen=True)
class Registration:
    # The webhook secret is empty if GitHub made none.
    credentials: Credentials
    page_url: str


def new_app_url(settings: Settings, organisation: str) -> str:
    owner = f"/organizations/{quote(organisation, safe='')}" if organisation else ""
    return f"{settings.web_url}{owner}/settings/apps/new"


def convert_manifest(settings: Settings, code: str) -> Registration:
    """Works once for each code, within an hour."""
    path = f"/app-manifests/{quote(code, safe='')}/conversions"
    app = Client.with_token(settings, "").write("POST", path)
    credentials = Credentials(
        app_id=app["id"],
        private_key=app["pem"],
        webhook_secret=app.get("webhook_secret") or "",
        client_id=app["client_id"],
        client_secret=app["client_secret"],
    )
    return Registration(credentials, app["html_url"])


def webhook_url(app: AppApi) -> str:
    return str(app.client.get("/app/hook/config").get("url") or "")


def send_webhook_secret(app: AppApi) -> None:
    app.client.write("PATCH", "/app/hook/config", {"secret": app.credentials.webhook_secret})
