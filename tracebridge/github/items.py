"""GitHub's JSON, from the API or a webhook, as our own records. All its text enters through here."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from tracebridge.diffs import changed_files
from tracebridge.records import Change, ChangedFile, Issue

Json = dict[str, Any]

# PostgreSQL stores no NUL, and nothing can encode half a surrogate pair.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Installation:
    id: int
    account: str
    suspended: bool
    permissions: dict[str, str]


@dataclass(frozen=True, slots=True)
class Repository:
    id: int
    full_name: str
    private: bool
    # Empty in the short form that installation events carry.
    default_branch: str = ""
    archived: bool = False


@dataclass(frozen=True, slots=True)
class ListedIssue:
    """An entry of the issue list, which holds pull requests too."""

    issue: Issue
    updated_at: datetime
    is_pull: bool


@dataclass(frozen=True, slots=True)
class IssueComment:
    id: int
    number: int
    body: str
    author: str
    by_bot: bool
    # The App that wrote it, or 0.
    app_id: int
    created_at: datetime
    updated_at: datetime


@dataclass(frozen=True, slots=True)
class IssueEvent:
    number: int
    kind: str
    created_at: datetime
    # The commit that closed the issue, if one did.
    commit: str = ""


@dataclass(frozen=True, slots=True)
class Pull:
    number: int
    title: str
    body: str
    author: str
    by_bot: bool
    labels: tuple[str, ...]
    draft: bool
    head_sha: str
    branch: str
    from_fork: bool
    base_branch: str
    base_repository: Repository
    created_at: datetime
    updated_at: datetime
    closed_at: datetime | None
    merged_at: datetime | None
    # Empty before the merge, when GitHub's value is a throwaway.
    merge_sha: str
    is_open: bool
    # True totals, which lists of pull requests leave out.
    commit_count: int
    file_count: int
    comment_count: int

    def as_change(self, files: tuple[ChangedFile, ...] = (), messages: tuple[str, ...] = ()) -> Change:
        return Change(
            id=pull_id(self.number),
            kind="pull",
            title=self.title,
            body=self.body,
            author=self.author,
            created_at=self.created_at,
            files=files,
            branch=self.branch,
            commit_messages=messages,
        )


@dataclass(frozen=True, slots=True)
class Commit:
    sha: str
    message: str
    # The account's login, else the name in git.
    author: str
    by_bot: bool
    committed_at: datetime | None
    parents: tuple[str, ...]
    files: tuple[ChangedFile, ...]

    def as_change(self) -> Change:
        title, _, body = self.message.partition("\n")
        return Change(
            id=self.sha,
            kind="merge" if len(self.parents) > 1 else "commit",
            title=title.strip(),
            body=body.strip(),
            author=self.author,
            created_at=self.committed_at,
            files=self.files,
        )


@dataclass(frozen=True, slots=True)
class HookDelivery:
    id: int
    guid: str
    event: str
    action: str
    status_code: int
    delivered_at: datetime

    @property
    def succeeded(self) -> bool:
        return 200 <= self.status_code < 300


def pull_id(number: int) -> str:
    return f"pull-{number}"


def storable(text: str | None) -> str:
    return _UNSTORABLE.sub("\ufffd", text or "")


def parse_installation(data: Json) -> Installation:
    account = data.get("account") or {}
    name = account.get("login") or account.get("slug") or ""
    return Installation(data["id"], name, bool(data.get("suspended_at")), data.get("permissions", {}))


def parse_repository(data: Json) -> Repository:
    return Repository(
        id=data["id"],
        full_name=data["full_name"],
        private=data["private"],
        default_branch=data.get("default_branch") or "",
        archived=data.get("archived", False),
    )


def parse_issue(data: Json) -> ListedIssue:
    updated_at = _time(data["updated_at"])
    # The state decides, as a reopened issue may keep its closed_at.
    closed = data.get("state") == "closed"
    issue = Issue(
        number=data["number"],
        title=storable(data["title"]),
        body=storable(data.get("body")),
        author=login(data.get("user")),
        created_at=_time(data["created_at"]),
        closed_at=(_maybe_time(data.get("closed_at")) or updated_at) if closed else None,
        state_reason=data.get("state_reason") or "",
        assignees=tuple(login(user) for user in data.get("assignees") or () if user),
    )
    return ListedIssue(issue, updated_at, "pull_request" in data)


def parse_comment(data: Json) -> IssueComment:
    return IssueComment(
        id=data["id"],
        number=int(data["issue_url"].rpartition("/")[2]),
        body=storable(data.get("body")),
        author=login(data.get("user")),
        by_bot=is_bot(data.get("user")),
        app_id=(data.get("performed_via_github_app") or {}).get("id", 0),
        created_at=_time(data["created_at"]),
        updated_at=_time(data["updated_at"]),
    )


def parse_event(data: Json) -> IssueEvent:
    number = (data.get("issue") or {}).get("number", 0)
    return IssueEvent(number, data["event"], _time(data["created_at"]), data.get("commit_id") or "")


def parse_pull(data: Json) -> Pull:
    head, base = data["head"], data["base"]
    return Pull(
        number=data["number"],
        title=storable(data["title"]),
        body=storable(data.get("body")),
        author=login(data.get("user")),
        by_bot=is_bot(data.get("user")),
        labels=tuple(storable(label["name"]) for label in data.get("labels") or ()),
        draft=bool(data.get("draft")),
        head_sha=head["sha"],
        branch=storable(head["ref"]),
        from_fork=(head.get("repo") or {}).get("id") != base["repo"]["id"],
        base_branch=storable(base["ref"]),
        base_repository=parse_repository(base["repo"]),
        created_at=_time(data["created_at"]),
        updated_at=_time(data["updated_at"]),
        closed_at=_maybe_time(data.get("closed_at")),
        merged_at=_maybe_time(data.get("merged_at")),
        merge_sha=(data.get("merged_at") and data.get("merge_commit_sha")) or "",
        is_open=data["state"] == "open",
        commit_count=data.get("commits", 0),
        file_count=data.get("changed_files", 0),
        comment_count=data.get("comments", 0),
    )


def parse_patch(data: Json) -> tuple[str, str]:
    """A file's path and hunks. A binary or very large file has none."""
    return storable(data["filename"]), storable(data.get("patch"))


def parse_commit(data: Json) -> Commit:
    git = data["commit"]
    author = login(data.get("author")) or storable((git.get("author") or {}).get("name"))
    return Commit(
        sha=data["sha"],
        message=storable(git["message"]),
        author=author,
        by_bot=is_bot(data.get("author")) or author.endswith("[bot]"),
        committed_at=_git_time((git.get("committer") or {}).get("date")),
        parents=tuple(parent["sha"] for parent in data["parents"]),
        files=changed_files(dict(map(parse_patch, data.get("files") or ()))),
    )


def parse_delivery(data: Json) -> HookDelivery:
    return HookDelivery(
        data["id"],
        data["guid"],
        data["event"],
        data.get("action") or "",
        data["status_code"],
        _time(data["delivered_at"]),
    )


def login(user: Json | None) -> str:
    return storable((user or {}).get("login"))


def is_bot(user: Json | None) -> bool:
    return (user or {}).get("type") == "Bot" or login(user).endswith("[bot]")


def _time(text: str) -> datetime:
    return datetime.fromisoformat(text).astimezone(UTC)


def _git_time(text: str | None) -> datetime | None:
    """Whoever makes a commit chooses its date, which may lie past the year 9999."""
    try:
        return _maybe_time(text)
    except (ValueError, OverflowError):
        return None


def _maybe_time(text: str | None) -> datetime | None:
    return _time(text) if text else None
