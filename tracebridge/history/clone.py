"""What a local clone says about itself."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from tracebridge.errors import TracebridgeError
from tracebridge.history.git import git

_NAME = re.compile(r"[\w-]{1,39}/[\w.-]{1,100}", re.ASCII)


def repository_name(text: str, web_url: str) -> str:
    """OWNER/NAME from that, or from the repository's address."""
    if name := _name_in(text.strip(), web_url):
        return name
    raise TracebridgeError(
        f"{text!r} is not OWNER/NAME or the address of a repository on {urlsplit(web_url).netloc}. "
        "For a local clone, use --git PATH --issues FILE."
    )


def remote_name(folder: Path, web_url: str) -> str:
    """The repository on this GitHub that the clone follows, or "". A fork's issues are upstream."""
    settings = configuration(folder)
    urls = (settings.get(f"remote.{remote}.url", "") for remote in ("upstream", "origin"))
    return next(filter(None, (_name_in(url, web_url) for url in urls if ":" in url)), "")


def configuration(folder: Path) -> dict[str, str]:
    """Git's settings, with section and key in lower case."""
    entries = (entry.partition("\n") for entry in git(folder, "config", "--list", "-z").split("\0"))
    return {key: value for key, _, value in entries}


def common_folder(folder: Path) -> Path:
    """The .git folder, which all of a clone's work trees share."""
    return (folder / git(folder, "rev-parse", "--git-common-dir")).resolve()


def _name_in(text: str, web_url: str) -> str:
    host = re.escape(urlsplit(web_url).hostname or "")
    # Any scheme, a user, a port, and the suffix of an SSH alias such as github.com-work.
    address = re.match(
        rf"(?:\w+://)?(?:[^@/]+@)?(?:www\.)?{host}(?:-\w+)?(?::\d+/|[:/])", text, re.IGNORECASE
    )
    name = text[address.end() if address else 0 :].rstrip("/").removesuffix(".git")
    return name if _NAME.fullmatch(name) and name.partition("/")[2] not in (".", "..") else ""
