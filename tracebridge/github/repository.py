"""Everything that we read from one repository, and the little that we write to it."""

import base64
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any
from urllib.parse import quote

from tracebridge.github import items
from tracebridge.github.client import Client, Json, Page, every
from tracebridge.github.errors import NotFound, Unprocessable
from tracebridge.github.items import Commit, IssueComment, IssueEvent, ListedIssue, Pull, Repository

# Of GitHub's 3,000 files a pull request, we read this many pages of 100.
MAX_FILE_PAGES = 10

_CLOSING = "closingIssuesReferences(first:50){nodes{number repository{databaseId}}}"
_SIDEBAR = (
    "query($owner:String!,$name:String!,$number:Int!){repository(owner:$owner,name:$name)"
    f"{{pullRequest(number:$number){{{_CLOSING}}}}}}}"
)
_SIDEBARS = (
    "query($owner:String!,$name:String!,$after:String){repository(owner:$owner,name:$name)"
    "{pullRequests(first:100,after:$after,orderBy:{field:UPDATED_AT,direction:DESC})"
    f"{{pageInfo{{hasNextPage endCursor}} nodes{{number updatedAt {_CLOSING}}}}}}}}}"
)


@dataclass(frozen=True, slots=True)
class Sidebar:
    """The issues that GitHub itself shows as closed by a pull request, as (repository id, number)."""

    number: int
    updated_at: datetime
    issues: tuple[tuple[int, int], ...]


class RepositoryApi:
    """Listings take the `next` of the page before, or None for the first page."""

    def __init__(self, client: Client, full_name: str, repository_id: int | None = None) -> None:
        self.client = client
        self.full_name = full_name
        # An id survives a rename; the old name may come to mean another repository.
        self._root = f"/repositories/{repository_id}" if repository_id else f"/repos/{quote(full_name)}"

    def info(self) -> Repository:
        return items.parse_repository(self.client.get(self._root))

    def file(self, path: str) -> bytes | None:
        """A file on the default branch. GitHub sends no content for one over 1 MB."""
        try:
            data = self.client.get(f"{self._root}/contents/{quote(path)}")
        except NotFound:
            return None
        if not isinstance(data, dict) or "content" not in data:
            return None
        if data.get("encoding") != "base64":
            raise Unprocessable(f"{path} is too large to read")
        return base64.b64decode(data["content"])

    def may_write(self, user: str) -> bool:
        try:
            data = self.client.get(f"{self._root}/collaborators/{quote(user, safe='')}/permission")
        except NotFound:
            return False
        return data["permission"] in ("admin", "write")

    # Issues

    def issues(
        self, cursor: str | None, since: datetime | None = None, state: str = "all"
    ) -> Page[ListedIssue]:
        """Issues and pull requests, least recently updated first."""
        return self._updated_since("issues", cursor, items.parse_issue, since, state=state)

    def comments(self, cursor: str | None, since: datetime | None = None) -> Page[IssueComment]:
        """Least recently updated first. Deep paging ends in `Unprocessable`: go on with a later `since`."""
        return self._updated_since("issues/comments", cursor, items.parse_comment, since)

    def events(self, cursor: str | None) -> Page[IssueEvent]:
        """Events of every kind, newest first."""
        return self.client.page(f"{self._root}/issues/events", cursor, items.parse_event)

    def issue(self, number: int) -> ListedIssue | None:
        """None if it never existed, was deleted, or now lives in another repository."""
        try:
            data = self.client.get(f"{self._root}/issues/{number}")
        except NotFound:
            return None
        # PyGithub follows a transfer in silence. Another name may also be a rename that we have not seen.
        home = "/".join(data["repository_url"].lower().split("/")[-2:])
        here = home == self.full_name.lower() or home == self.info().full_name.lower()
        return items.parse_issue(data) if here and data["number"] == number else None

    # Pull requests

    def pulls(self, cursor: str | None) -> Page[Pull]:
        """Most recently updated first."""
        query = {"state": "all", "sort": "updated", "direction": "desc"}
        return self.client.page(f"{self._root}/pulls", cursor, items.parse_pull, **query)

    def pull(self, number: int) -> Pull:
        return items.parse_pull(self.client.get(f"{self._root}/pulls/{number}"))

    def pull_commits(self, number: int) -> list[Commit]:
        """GitHub lists at most 250."""
        return list(self._all(f"pulls/{number}/commits", items.parse_commit))

    def pull_patches(self, number: int) -> dict[str, str]:
        """Each file's hunks by its path."""
        return dict(self._all(f"pulls/{number}/files", items.parse_patch, max_pages=MAX_FILE_PAGES))

    def sidebar(self, number: int) -> tuple[tuple[int, int], ...]:
        repository = self._query(_SIDEBAR, number=number)
        return _closing(repository.get("pullRequest") or {})

    def sidebars(self, cursor: str | None) -> Page[Sidebar]:
        """Most recently updated first."""
        listing = self._query(_SIDEBARS, after=cursor)["pullRequests"]
        found = [
            Sidebar(node["number"], datetime.fromisoformat(node["updatedAt"]), _closing(node))
            for node in listing["nodes"]
            if node
        ]
        return Page(found, listing["pageInfo"]["endCursor"] if listing["pageInfo"]["hasNextPage"] else None)

    def description(self, number: int) -> str:
        """Exactly as GitHub holds it, for writing back."""
        return self.client.get(f"{self._root}/pulls/{number}")["body"] or ""

    def set_description(self, number: int, body: str) -> None:
        self.client.write("PATCH", f"{self._root}/pulls/{number}", {"body": body})

    # Commits

    def commits(
        self, cursor: str | None, since: datetime | None = None, head: str | None = None
    ) -> Page[Commit]:
        """The history of `head` or the default branch, newest first, without files."""
        try:
            path = f"{self._root}/commits"
            return self.client.page(path, cursor, items.parse_commit, since=_stamp(since), sha=head)
        except Unprocessable as error:
            if error.status != 409:
                raise
            return Page([], None)  # an empty repository

    def commit(self, sha: str) -> Commit:
        """With its first 300 files."""
        return items.parse_commit(self.client.get(f"{self._root}/commits/{quote(sha, safe='')}"))

    def commits_between(self, base: str, head: str, max_pages: int) -> Iterator[Commit]:
        """Oldest first."""
        path = f"compare/{quote(base)}...{quote(head)}"
        return (replace(c, files=()) for c in self._all(path, items.parse_commit, "commits", max_pages))

    def pulls_of_commit(self, sha: str) -> list[Pull]:
        return list(self._all(f"commits/{quote(sha, safe='')}/pulls", items.parse_pull, max_pages=1))

    # What we publish

    def comments_on(self, number: int) -> Iterator[IssueComment]:
        return self._all(f"issues/{number}/comments", items.parse_comment)

    def create_comment(self, number: int, body: str) -> int:
        return int(self.client.write("POST", f"{self._root}/issues/{number}/comments", {"body": body})["id"])

    def update_comment(self, comment_id: int, body: str) -> None:
        self.client.write("PATCH", f"{self._root}/issues/comments/{comment_id}", {"body": body})

    def delete_comment(self, comment_id: int) -> None:
        self.client.write("DELETE", f"{self._root}/issues/comments/{comment_id}")

    def check_runs(self, sha: str, name: str, app_id: int) -> dict[str, int]:
        """The ids of our check runs on a commit, by their external id."""
        path = f"commits/{quote(sha, safe='')}/check-runs"
        runs = self._all(path, dict, "check_runs", check_name=name, app_id=app_id, filter="all")
        return {run["external_id"]: run["id"] for run in runs}

    def create_check_run(self, sha: str, fields: Json) -> int:
        return int(self.client.write("POST", f"{self._root}/check-runs", {"head_sha": sha, **fields})["id"])

    def update_check_run(self, check_id: int, fields: Json) -> None:
        self.client.write("PATCH", f"{self._root}/check-runs/{check_id}", fields)

    def _all(self, path: str, parse: Any, key: str = "", max_pages: int = 100, **query: Any) -> Iterator[Any]:
        url = f"{self._root}/{path}"
        return every(lambda cursor: self.client.page(url, cursor, parse, key, **query), max_pages)

    def _updated_since(
        self, path: str, cursor: str | None, parse: Any, since: datetime | None, **query: str
    ) -> Page[Any]:
        order = {"sort": "updated", "direction": "asc", **query}
        return self.client.page(f"{self._root}/{path}", cursor, parse, since=_stamp(since), **order)

    def _query(self, query: str, **variables: Any) -> Json:
        owner, _, name = self.full_name.partition("/")
        repository: Json | None = self.client.graphql(query, owner=owner, name=name, **variables)[
            "repository"
        ]
        if repository is None:
            raise NotFound(f"GitHub's GraphQL API does not know {self.full_name}")
        return repository


def _closing(pull: Json) -> tuple[tuple[int, int], ...]:
    # A node is null where we may not read the issue.
    nodes = (pull.get("closingIssuesReferences") or {}).get("nodes") or ()
    return tuple((node["repository"]["databaseId"], node["number"]) for node in nodes if node)


def _stamp(time: datetime | None) -> str | None:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ") if time else None
