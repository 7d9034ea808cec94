"""The repository itself, its commits and its files."""

import base64

from flask import Blueprint, Response, g, request

from bot.demo.sandbox import git, payloads
from bot.demo.sandbox.api import calls
from bot.demo.sandbox.api.apps import as_app, with_permissions
from bot.demo.sandbox.api.calls import caller, found, listing, readable, refuse, sandbox
from bot.demo.sandbox.git import Commit, GitObject, Tree
from bot.demo.sandbox.payloads.accounts import repository_url
from bot.demo.sandbox.repository import Repository
from bot.demo.sandbox.world import Json

LARGEST_INLINE_FILE = 1024 * 1024
LEGACY_PERMISSIONS = {"maintain": "write", "triage": "read"}

routes = Blueprint("code", __name__)


@routes.get("")
def get_repository() -> Json:
    repo, token = readable("metadata"), caller()
    return with_permissions(repo, token.login) if token and not token.app else payloads.repository(repo)


@routes.get("/installation")
def get_installation() -> Json:
    as_app()
    return payloads.installation(found(g.repo.installation))


@routes.get("/collaborators/<login>/permission")
def get_permission(login: str) -> Json:
    repo, token = readable("metadata"), caller()
    if not token or not token.covers(repo):
        refuse(403, "Must have push access to view collaborator permission.")
    role = repo.roles.get(login, "none")
    if role == "none" and not repo.private:
        role = "read"
    account = payloads.user(repo.github, login) | {"role_name": role}
    return {"permission": LEGACY_PERMISSIONS.get(role, role), "role_name": role, "user": account}


def resolve(repo: Repository, ref: str, status: int = 422) -> Commit:
    if not repo.branches:
        refuse(409, "Git Repository is empty.")
    return repo.resolve(ref) or refuse(status, f"No commit found for SHA: {ref}")


@routes.get("/commits")
def list_commits() -> list[Json]:
    repo, is_recent, until = readable("contents"), calls.recent(), calls.moment("until")
    path = request.args.get("path", "")
    commits = [
        commit
        for commit in reversed(git.between([], resolve(repo, request.args.get("sha", "HEAD"), 404)))
        if is_recent(commit.moment)
        and (not until or commit.moment <= until)
        and (not path or any(change.path.startswith(path) for change in commit.changes))
    ]
    return listing(commits, lambda commit: payloads.commit(repo, commit))


@routes.get("/commits/<path:ref>")
def get_commit(ref: str) -> Json:
    """Each page of files repeats the commit."""
    repo, limits = readable("contents"), sandbox().limits
    commit = resolve(repo, ref)
    size = calls.page_size() if "per_page" in request.args else limits.commit_files
    changes = calls.page(commit.changes[: limits.pull_files], min(size, limits.commit_files))
    return payloads.commit(repo, commit) | {"files": [payloads.file(repo, change) for change in changes]}


@routes.get("/commits/<sha>/pulls")
def list_commit_pulls(sha: str) -> list[Json]:
    """The merged pull request that brought the commit, or open ones that hold it, but no open fork's."""
    repo = readable("pull_requests")
    commit = resolve(repo, sha)
    merged = [pull for pull in repo.pulls.values() if commit in pull.landed]
    pulls = merged or [pull for pull in repo.open_pulls() if not pull.is_fork and commit in pull.commits]
    return listing(pulls, payloads.listed_pull)


@routes.get("/compare/<path:basehead>")
def compare(basehead: str) -> Json:
    repo, limits = readable("contents"), sandbox().limits
    base, head = (resolve(repo, ref, 404) for ref in basehead.partition("...")[::2])
    common = git.merge_base(base, head) or refuse(404, "No common ancestor")
    ahead, behind = git.between([base], head), git.between([head], base)
    paged = "page" in request.args or "per_page" in request.args
    fields: Json = {
        "status": ["identical", "ahead", "behind", "diverged"][bool(ahead) + 2 * bool(behind)],
        "ahead_by": len(ahead),
        "behind_by": len(behind),
        "total_commits": len(ahead),
        "base_commit": payloads.commit(repo, base),
        "merge_base_commit": payloads.commit(repo, common),
        "commits": [
            payloads.commit(repo, each)
            for each in (calls.page(ahead) if paged else ahead[-limits.pull_commits :])
        ],
        "url": f"{repository_url(repo)}/compare/{basehead}",
        **dict.fromkeys(
            ["html_url", "permalink_url", "diff_url", "patch_url"], f"{repo.html_url}/compare/{basehead}"
        ),
    }
    if calls.page_number() == 1:
        changes = git.changes_since(base, head)[: limits.commit_files]
        fields["files"] = [payloads.file(repo, change) for change in changes]
    return fields


@routes.get("/contents/", defaults={"path": ""})
@routes.get("/contents/<path:path>")
def get_contents(path: str) -> Json | list[Json] | Response:
    repo = readable("contents")
    entry = found(found(repo.resolve(request.args.get("ref", "HEAD"))).tree.find(path))
    if isinstance(entry, Tree):
        return [_entry(repo, f"{path}/{name}".lstrip("/"), child) for name, child in entry.entries.items()]
    if "raw" in request.headers.get("Accept", ""):
        return Response(entry.content, mimetype="application/vnd.github.raw")
    if len(entry.content) > LARGEST_INLINE_FILE:
        return _entry(repo, path, entry) | {"encoding": "none", "content": ""}
    return _entry(repo, path, entry) | {
        "encoding": "base64",
        "content": base64.encodebytes(entry.content).decode(),
    }


def _entry(repo: Repository, path: str, entry: GitObject) -> Json:
    url, is_folder = f"{repository_url(repo)}/contents/{path}", isinstance(entry, Tree)
    return {
        "type": "dir" if is_folder else "file",
        "name": path.rpartition("/")[2],
        "path": path,
        "sha": entry.sha,
        "size": 0 if is_folder else len(entry.content),
        "url": url,
        **dict.fromkeys(["git_url", "html_url", "download_url"]),
        "_links": {"self": url, "git": None, "html": None},
    }
