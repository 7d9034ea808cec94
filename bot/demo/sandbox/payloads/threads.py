"""Issues, pull requests, comments and events."""

import zlib
from typing import TYPE_CHECKING

from bot.demo.sandbox.clock import stamp
from bot.demo.sandbox.payloads.accounts import app, identity, links, repository, repository_url, user
from bot.demo.sandbox.world import Json

if TYPE_CHECKING:
    from bot.demo.sandbox.git import Commit
    from bot.demo.sandbox.issues import Comment, Issue, IssueEvent
    from bot.demo.sandbox.pulls import Pull
    from bot.demo.sandbox.repository import Repository

PULL_LINKS = "comments commits diff patch review_comment review_comments statuses"
PULL_RELATIONS = "comments commits html issue review_comment review_comments self statuses"
ASSOCIATIONS = {"admin": "MEMBER", "none": "NONE"}


def label(repo: "Repository", name: str) -> Json:
    return {
        **identity("LA", zlib.crc32(name.encode())),
        "name": name,
        "url": f"{repository_url(repo)}/labels/{name}",
        "color": "ededed",
        "default": False,
        "description": "",
        "archived_at": None,
        "archived_by": None,
    }


def _written(repo: "Repository", text: "Issue | Comment") -> Json:
    through = repo.github.app_of(text.author)
    return {
        "body": text.body,
        "user": user(repo.github, text.author) if text.author else None,
        "author_association": ASSOCIATIONS.get(repo.roles.get(text.author or "", "none"), "COLLABORATOR"),
        "performed_via_github_app": app(repo.github, through) if through else None,
        "created_at": stamp(text.created_at),
        "updated_at": stamp(text.updated_at),
    }


def _issue_url(item: "Issue") -> str:
    return f"{repository_url(item.repo)}/issues/{item.number}"


def _thread(item: "Issue") -> Json:
    assignees = [user(item.github, login) for login in item.assignees]
    return {
        **identity("PR" if item.is_pull else "I", item.id),
        "number": item.number,
        "title": item.title,
        **_written(item.repo, item),
        "state": item.state,
        "closed_at": stamp(item.closed_at),
        "labels": [label(item.repo, name) for name in item.labels],
        "assignee": assignees[0] if assignees else None,
        "assignees": assignees,
        "milestone": None,
        "locked": False,
        "html_url": item.html_url,
    }


def issue(item: "Issue") -> Json:
    """Also a pull request as the issue endpoints give it."""
    fields = _thread(item) | links(_issue_url(item), "comments events labels")
    fields |= {
        "state_reason": item.state_reason,
        "comments": len(item.comments),
        "repository_url": repository_url(item.repo),
    }
    if request := item.repo.pulls.get(item.number):
        address = links(f"{repository_url(item.repo)}/pulls/{item.number}", "diff patch")
        fields["pull_request"] = address | {"html_url": item.html_url, "merged_at": stamp(request.merged_at)}
        fields["draft"] = request.draft
    return fields


def listed_pull(item: "Pull") -> Json:
    """A list leaves out the totals and `merged`."""
    url = f"{repository_url(item.repo)}/pulls/{item.number}"
    return {
        **_thread(item),
        **links(url, PULL_LINKS),
        "user": user(item.github, item.author),
        "issue_url": _issue_url(item),
        "head": _side(item, item.head_repo, item.branch, item.head),
        "base": _side(item, item.repo, item.base, item.base_commit),
        "draft": item.draft,
        "merged_at": stamp(item.merged_at),
        # Until the merge it names a test merge, which no branch holds.
        "merge_commit_sha": item.landed[-1].sha if item.landed else item.head.sha[::-1],
        "auto_merge": None,
        "_links": {name: {"href": url} for name in PULL_RELATIONS.split()},
    }


def pull(item: "Pull") -> Json:
    changes = item.changes
    markers = [line[:1] for change in changes for line in change.patch]
    return listed_pull(item) | {
        "merged": bool(item.merged_at),
        "merged_by": user(item.github, item.merged_by) if item.merged_by else None,
        "mergeable": None,
        "mergeable_state": "unknown",
        "maintainer_can_modify": False,
        "comments": len(item.comments),
        "review_comments": 0,
        "commits": len(item.commits),
        "changed_files": len(changes),
        "additions": markers.count("+"),
        "deletions": markers.count("-"),
    }


def _side(item: "Pull", repo: "Repository | None", branch: str, tip: "Commit") -> Json:
    owner = repo.owner if repo else item.author
    return {
        "label": f"{owner}:{branch}",
        "ref": branch,
        "sha": tip.sha,
        "user": user(item.github, owner),
        "repo": repository(repo) if repo else None,
    }


def comment(item: "Comment") -> Json:
    return {
        **identity("IC", item.id),
        **_written(item.issue.repo, item),
        "url": f"{repository_url(item.issue.repo)}/issues/comments/{item.id}",
        "html_url": f"{item.issue.html_url}#issuecomment-{item.id}",
        "issue_url": _issue_url(item.issue),
    }


def event(item: "IssueEvent") -> Json:
    url = repository_url(item.issue.repo)
    return {
        **identity("E", item.id),
        "event": item.name,
        "actor": user(item.issue.github, item.actor),
        "created_at": stamp(item.moment),
        "commit_id": item.commit_id,
        "commit_url": item.commit_id and f"{url}/commits/{item.commit_id}",
        "url": f"{url}/issues/events/{item.id}",
        "performed_via_github_app": None,
        **item.details,
    }
