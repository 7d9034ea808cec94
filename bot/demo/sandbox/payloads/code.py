"""Commits, files, pushes and checks."""

from datetime import timedelta, timezone
from typing import TYPE_CHECKING

from bot.demo.sandbox import git
from bot.demo.sandbox.clock import stamp
from bot.demo.sandbox.git import Commit, FileChange
from bot.demo.sandbox.payloads.accounts import app, identity, repository, repository_url, user
from bot.demo.sandbox.world import Json

if TYPE_CHECKING:
    from bot.demo.sandbox.checks import CheckRun
    from bot.demo.sandbox.repository import Repository

# A push gives times as git has them, in the committer's zone.
COMMITTER_ZONE = timezone(timedelta(hours=9))


def commit(repo: "Repository", item: Commit) -> Json:
    url = f"{repository_url(repo)}/commits"
    person = {"name": item.name, "email": item.email, "date": stamp(item.moment)}
    account = user(repo.github, item.author) if item.author else None
    return {
        "sha": item.sha,
        "node_id": f"C_{item.sha}",
        "commit": {
            "message": item.message,
            "author": person,
            "committer": person,
            "comment_count": 0,
            "tree": {"sha": item.tree.sha, "url": f"{repository_url(repo)}/git/trees/{item.tree.sha}"},
            "url": f"{repository_url(repo)}/git/commits/{item.sha}",
        },
        "author": account,
        "committer": account,
        "parents": [{"sha": parent.sha, "url": f"{url}/{parent.sha}"} for parent in item.parents],
        "url": f"{url}/{item.sha}",
        "html_url": f"{repo.html_url}/commit/{item.sha}",
        "comments_url": f"{url}/{item.sha}/comments",
    }


def file(repo: "Repository", change: FileChange) -> Json:
    markers, patch = [line[:1] for line in change.patch], "\n".join(change.patch)
    fields: Json = {
        "filename": change.path,
        "status": change.status,
        "sha": change.after.sha if change.after else None,
        "additions": markers.count("+"),
        "deletions": markers.count("-"),
        "changes": markers.count("+") + markers.count("-"),
        **dict.fromkeys(["blob_url", "raw_url", "contents_url"], f"{repo.html_url}/blob/HEAD/{change.path}"),
    }
    if 0 < len(patch.encode()) <= repo.github.limits.patch_bytes:
        fields["patch"] = patch
    if change.previous_path:
        fields["previous_filename"] = change.previous_path
    return fields


def pushed_commit(repo: "Repository", item: Commit, distinct: bool) -> Json:
    person = {"name": item.name, "email": item.email, "username": item.author}
    if not item.author:
        person = {"name": item.name, "email": None}
    changes = item.changes[: repo.github.limits.pull_files]
    return {
        "id": item.sha,
        "tree_id": item.tree.sha,
        "distinct": distinct,
        "message": item.message,
        "timestamp": item.moment.astimezone(COMMITTER_ZONE).isoformat(),
        "url": f"{repo.html_url}/commit/{item.sha}",
        "author": person,
        "committer": person,
        "added": [change.path for change in changes if change.status in ("added", "renamed")],
        "modified": [change.path for change in changes if change.status == "modified"],
        "removed": [
            change.previous_path or change.path
            for change in changes
            if change.status in ("removed", "renamed")
        ],
    }


def push(
    repo: "Repository",
    ref: str,
    before: Commit | None,
    after: Commit | None,
    commits: list[Commit],
    seen: set[Commit],
    by: str | None,
) -> Json:
    old, new = (each.sha if each else git.NO_COMMIT for each in (before, after))
    # In this event alone, two of the repository's times are numbers.
    epochs = {"created_at": int(repo.created_at.timestamp()), "pushed_at": int(repo.pushed_at.timestamp())}
    listed = commits[: repo.github.limits.push_commits]
    return {
        "ref": ref,
        "before": old,
        "after": new,
        "created": not before,
        "deleted": not after,
        "forced": bool(before and after and git.between([after], before)),
        "base_ref": None,
        "compare": f"{repo.html_url}/compare/{old[:12]}...{new[:12]}",
        "commits": [pushed_commit(repo, each, each not in seen) for each in listed],
        "head_commit": pushed_commit(repo, after, after not in seen) if after else None,
        "pusher": {"name": by or "ghost", "email": None},
        "repository": repository(repo) | epochs,
    }


def _pulls_at(repo: "Repository", head: Commit) -> list[Json]:
    """A fork's pull request is never listed."""
    place = {"id": repo.id, "name": repo.name, "url": repository_url(repo)}
    return [
        {
            "id": pull.id,
            "number": pull.number,
            "url": f"{repository_url(repo)}/pulls/{pull.number}",
            "head": {"ref": pull.branch, "sha": pull.head.sha, "repo": place},
            "base": {"ref": pull.base, "sha": pull.base_commit.sha, "repo": place},
        }
        for pull in repo.open_pulls()
        if pull.head is head and not pull.is_fork
    ]


def check_suite(repo: "Repository", head: Commit) -> Json:
    return {
        **identity("CS", head.serial + 1),
        "head_sha": head.sha,
        "head_branch": next((name for name, tip in repo.branches.items() if tip is head), None),
        "status": "queued",
        "conclusion": None,
        "pull_requests": _pulls_at(repo, head),
        "app": app(repo.github, repo.github.app),
    }


def check_run(run: "CheckRun") -> Json:
    """The buttons are not given back."""
    url, suite = f"{repository_url(run.repo)}/check-runs/{run.id}", check_suite(run.repo, run.commit)
    return {
        **identity("CR", run.id),
        "name": run.name,
        "head_sha": run.commit.sha,
        "external_id": run.external_id,
        "status": run.status,
        "conclusion": run.conclusion,
        "started_at": stamp(run.started_at),
        "completed_at": stamp(run.completed_at),
        "output": {
            "title": run.title or None,
            "summary": run.summary or None,
            "text": run.text or None,
            "annotations_count": len(run.annotations),
            "annotations_url": f"{url}/annotations",
        },
        "url": url,
        "html_url": run.html_url,
        "details_url": run.details_url or None,
        "check_suite": suite,
        "pull_requests": suite["pull_requests"],
        "app": app(run.github, run.app),
    }
