"""Users, repositories, the App and its installations."""

from typing import TYPE_CHECKING

from bot.demo.sandbox.accounts import App
from bot.demo.sandbox.clock import stamp
from bot.demo.sandbox.world import Json, World

if TYPE_CHECKING:
    from bot.demo.sandbox.installations import Installation
    from bot.demo.sandbox.repository import Repository

LONG_AGO = "2020-01-01T00:00:00Z"
USER_LINKS = (
    "avatar events followers following gists organizations received_events repos starred subscriptions"
)
REPOSITORY_LINKS = (
    "archive assignees blobs branches collaborators comments commits compare contents contributors "
    "deployments downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events "
    "issues keys labels languages merges milestones notifications pulls releases stargazers statuses "
    "subscribers subscription tags teams trees"
)
REPOSITORY_COUNTS = (
    "forks forks_count network_count open_issues open_issues_count size stargazers_count subscribers_count "
    "watchers watchers_count"
)
REPOSITORY_EXTRAS = {
    **dict.fromkeys(REPOSITORY_COUNTS.split(), 0),
    **dict.fromkeys(["description", "homepage", "language", "license", "mirror_url"]),
    **dict.fromkeys(
        ["disabled", "has_discussions", "has_downloads", "has_pages", "has_projects", "has_wiki"], False
    ),
    "has_issues": True,
}


def links(url: str, names: str) -> Json:
    """Addresses that the description requires and that nothing here follows."""
    return {"url": url} | {f"{name}_url": f"{url}/{name}" for name in names.split()}


def identity(kind: str, number: int) -> Json:
    return {"id": number, "node_id": f"{kind}_{number}"}


def user(github: World, login: str | None, kind: str = "User") -> Json:
    """Where GitHub must name a deleted account, it names ghost."""
    login = login or "ghost"
    return {
        "login": login,
        **identity("U", github.account_id(login)),
        "type": "Bot" if login.endswith("[bot]") else kind,
        "site_admin": False,
        "gravatar_id": "",
        "html_url": f"{github.web_url}/{login}",
        **links(f"{github.api_url}/users/{login}", USER_LINKS),
    }


def repository_name(repo: "Repository") -> Json:
    """All that installation events say of a repository."""
    return identity("R", repo.id) | {"name": repo.name, "full_name": repo.full_name, "private": repo.private}


def repository_url(repo: "Repository") -> str:
    return f"{repo.github.api_url}/repos/{repo.full_name}"


def repository(repo: "Repository") -> Json:
    return {
        **repository_name(repo),
        "owner": user(repo.github, repo.owner, "User" if repo.owner in repo.roles else "Organization"),
        "visibility": "private" if repo.private else "public",
        "default_branch": repo.default_branch,
        "archived": repo.archived,
        "fork": bool(repo.upstream),
        "created_at": stamp(repo.created_at),
        "updated_at": stamp(repo.pushed_at),
        "pushed_at": stamp(repo.pushed_at),
        "html_url": repo.html_url,
        **dict.fromkeys(["clone_url", "git_url", "ssh_url", "svn_url"], repo.clone_url),
        **links(repository_url(repo), REPOSITORY_LINKS),
        **REPOSITORY_EXTRAS,
    }


def app(github: World, which: App) -> Json:
    return {
        **identity("A", which.id),
        "slug": which.slug,
        "name": which.name,
        "client_id": which.client_id,
        "owner": user(github, which.owner, "Organization"),
        "description": None,
        "external_url": github.web_url,
        "html_url": f"{github.web_url}/apps/{which.slug}",
        "permissions": dict(which.permissions),
        "events": list(which.events),
        "created_at": LONG_AGO,
        "updated_at": LONG_AGO,
    }


def installation(which: "Installation") -> Json:
    github = which.github
    kind = "Organization" if github.is_organisation(which.owner) else "User"
    return {
        "id": which.id,
        "app_id": github.app.id,
        "app_slug": github.app.slug,
        "account": user(github, which.owner, kind),
        "target_id": github.account_id(which.owner),
        "target_type": kind,
        "repository_selection": "selected",
        "permissions": dict(which.permissions),
        "events": list(github.app.events),
        "single_file_name": None,
        "created_at": stamp(which.created_at),
        "updated_at": stamp(which.created_at),
        "suspended_at": stamp(which.suspended_at),
        "suspended_by": user(github, "alice") if which.suspended_at else None,
        "access_tokens_url": f"{github.api_url}/app/installations/{which.id}/access_tokens",
        "repositories_url": f"{github.api_url}/installation/repositories",
        "html_url": f"{github.web_url}/settings/installations/{which.id}",
    }


def envelope(repo: "Repository", receiver: "Installation", sender: str | None) -> Json:
    """What every event of a repository carries."""
    return {
        "repository": repository(repo),
        "sender": user(repo.github, sender),
        "installation": identity("I", receiver.id),
    }
