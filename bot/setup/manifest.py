"""app.yml, and the manifest that this instance makes of it."""

import ipaddress
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import yaml

from bot.addresses import CALLBACK_PATH, WEBHOOK_PATH
from tracebridge.errors import TracebridgeError

LONGEST_APP_NAME = 34
LONGEST_ADDRESS = 500
_PACKAGE = Path(__file__).parents[1]


def read_app_file() -> dict[str, Any]:
    """A wheel has it in the package, and a checkout at its root."""
    path = _PACKAGE / "app.yml" if (_PACKAGE / "app.yml").exists() else _PACKAGE.parent / "app.yml"
    fields: dict[str, Any] = yaml.safe_load(path.read_bytes())
    return fields


def build_manifest(organisation: str, public_root: str, browser_root: str) -> dict[str, Any]:
    """The roots differ on a laptop, where GitHub comes through a tunnel and the browser does not."""
    fields = read_app_file()
    # A name must be unique on GitHub, whose page lets the person change this one.
    name = f"{fields['name']}-{organisation}" if organisation else fields["name"]
    return fields | {
        "name": name[:LONGEST_APP_NAME].rstrip("-"),
        "url": public_root,
        "hook_attributes": {"url": public_root + WEBHOOK_PATH, "active": True},
        "redirect_url": f"{browser_root}/setup/callback",
        "setup_url": f"{browser_root}/installed",
        "callback_urls": [root + CALLBACK_PATH for root in dict.fromkeys([public_root, browser_root])],
    }


def parse_organisation(typed: str) -> str:
    """Empty for a personal account. People also type `@acme`, or paste the address of its page."""
    name = typed.strip().rstrip("/").rpartition("/")[2].removeprefix("@")
    if name and not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,38}", name):
        raise TracebridgeError("Give the organisation's name as it stands in its address on GitHub.")
    return name


def parse_public_root(typed: str, github_url: str) -> str:
    """The instance's root, from an address that may lack its scheme or end in /webhook."""
    address = typed.strip().rstrip("/").removesuffix(WEBHOOK_PATH)
    address = address if "://" in address else f"https://{address}"
    try:
        parts = urlsplit(address)
        is_url = parts.scheme in ("http", "https") and parts.port != 0
    except ValueError:
        is_url = False
    if not is_url or not parts.hostname or len(address) > LONGEST_ADDRESS or re.search(r"[\s?#@]", address):
        raise TracebridgeError("Give an address such as https://tracebridge.example.com.")
    if not can_reach(github_url, address):
        raise TracebridgeError(
            f"GitHub cannot reach {parts.hostname}. Give the address of a reverse proxy or a tunnel "
            "that leads here."
        )
    return parts.geturl()


def can_reach(github_url: str, address: str) -> bool:
    """As far as the names tell. Enterprise Server may well share a private network with us."""
    github, host = urlsplit(github_url).hostname or "", urlsplit(address).hostname or ""
    if _is_loopback(host):
        return _is_loopback(github)
    is_cloud = github == "github.com" or github.endswith(".ghe.com")
    return not (is_cloud and (ip := _ip(host)) and not ip.is_global)


def _is_loopback(host: str) -> bool:
    ip = _ip(host)
    return ip.is_loopback or ip.is_unspecified if ip else host.rpartition(".")[2] == "localhost"


def _ip(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
