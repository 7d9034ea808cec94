"""Cloning and fetching over HTTP. Git itself answers, from objects that are written out on demand."""

import gzip
import os
import subprocess
import zlib
from pathlib import Path

from flask import Blueprint, Response, abort, request

from bot.demo.sandbox.api.calls import can_see, sandbox
from bot.demo.sandbox.git import GitObject
from bot.demo.sandbox.repository import Repository

SERVICE = "git-upload-pack"
CONFIG = "[core]\nbare = true\n[uploadpack]\nallowFilter = true\nallowAnySHA1InWant = true\n"

routes = Blueprint("git", __name__, url_prefix="/<owner>/<name>.git")


@routes.get("/info/refs")
def advertise(owner: str, name: str) -> Response:
    if request.args.get("service") != SERVICE:
        abort(403)
    repo, github = _repository(owner, name), sandbox()
    with github.acting():
        _write_out(repo, github.git_folder(repo))
    banner = (
        b""
        if "version=2" in request.headers.get("Git-Protocol", "")
        else b"001e# service=git-upload-pack\n0000"
    )
    return Response(
        banner + _upload_pack(repo, b"", "--advertise-refs"),
        mimetype=f"application/x-{SERVICE}-advertisement",
    )


@routes.post(f"/{SERVICE}")
def upload(owner: str, name: str) -> Response:
    wants = gzip.decompress(request.get_data()) if request.content_encoding == "gzip" else request.get_data()
    return Response(_upload_pack(_repository(owner, name), wants), mimetype=f"application/x-{SERVICE}-result")


def _repository(owner: str, name: str) -> Repository:
    """GitHub takes a token as the password of Basic authentication, and never as a bearer."""
    github, login = sandbox(), request.authorization
    token = (
        github.tokens.get(login.password or login.username or "") if login and login.type == "basic" else None
    )
    fault = github.faults.strike(f"GIT {request.path}", token.installation if token else None)
    if fault:
        abort(fault.kind if isinstance(fault.kind, int) else 503)
    repo = github.names.get(f"{owner}/{name}".lower())
    valid = token and not token.expired and not (token.installation and token.installation.suspended_at)
    if not valid and (login or not repo or repo.private):
        abort(Response("Invalid username or token.", 401, {"WWW-Authenticate": 'Basic realm="GitHub"'}))
    if not repo or not can_see(repo, token):
        abort(404)
    if repo.private and token and token.app and not token.allows("contents", "read"):
        abort(403)
    return repo


def _write_out(repo: Repository, folder: Path) -> None:
    refs = repo.refs()
    waiting: list[GitObject] = list(refs.values())
    while waiting:
        item = waiting.pop()
        path = folder / "objects" / item.sha[:2] / item.sha[2:]
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(zlib.compress(item.stored(), 1))
            waiting += item.children()
    for part in ("objects", "refs"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    files = {
        "config": CONFIG,
        "HEAD": f"ref: refs/heads/{repo.default_branch}\n",
        "packed-refs": "".join(f"{commit.sha} {ref}\n" for ref, commit in refs.items()),
    }
    # Another fetch may be reading them.
    for name, text in files.items():
        (folder / "new").write_text(text, encoding="utf-8")
        (folder / "new").replace(folder / name)


def _upload_pack(repo: Repository, wants: bytes, *options: str) -> bytes:
    command = ["git", "upload-pack", "--stateless-rpc", *options, str(sandbox().git_folder(repo))]
    environment = {"PATH": os.environ["PATH"], "GIT_PROTOCOL": request.headers.get("Git-Protocol", "")}
    return subprocess.run(command, input=wants, capture_output=True, env=environment, check=False).stdout
