"""The tables. Whatever holds a repository's text hangs from its row, and is deleted with it."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)


class Time(TypeDecorator[datetime]):
    """Aware on the way in and out, although SQLite keeps no zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def _key(name: str, kind: Any = BigInteger) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _repository() -> Column[int]:
    return Column("repository_id", ForeignKey("repositories.id", ondelete="CASCADE"), primary_key=True)


def _required(name: str, kind: Any, default: Any = None) -> Column[Any]:
    return Column(name, kind, nullable=False, default=default)


metadata = MetaData()

installations = Table(
    "installations",
    metadata,
    _key("id"),
    _required("account", Text),
    _required("suspended", Boolean, False),
    # The end of a rate limit.
    Column("paused_until", Time),
)

repositories = Table(
    "repositories",
    metadata,
    _key("id"),
    Column("installation_id", ForeignKey("installations.id", ondelete="CASCADE"), nullable=False, index=True),
    _required("full_name", Text),
    _required("private", Boolean),
    _required("default_branch", Text),
    _required("archived", Boolean),
    # Tells a reinstalled repository from the one that a worker may still have cached.
    _required("added_at", Time),
    # Raised by every write that an index must follow.
    _required("revision", BigInteger, 0),
    # GitHub's time at the start of the last whole sync. Null until the first has ended.
    Column("synced_at", Time),
    # Where a sync that is under way has got to.
    Column("sync", JSON(none_as_null=True)),
    # The last good configuration, the repository that it came from, and what is wrong with a newer one.
    _required("config", JSON, {}),
    _required("config_source", Text, ""),
    Column("config_error", JSON(none_as_null=True)),
)

issues = Table(
    "issues",
    metadata,
    _repository(),
    _key("number", Integer),
    _required("revision", BigInteger),
    # A tombstone keeps a late event from bringing the issue back.
    _required("deleted", Boolean, False),
    _required("title", Text, ""),
    _required("body", Text, ""),
    _required("author", Text, ""),
    _required("assignees", JSON, []),
    _required("state_reason", Text, ""),
    Column("created_at", Time),
    Column("updated_at", Time),
    Column("closed_at", Time),
    Index("issues_by_revision", "repository_id", "revision"),
)

comments = Table(
    "comments",
    metadata,
    _repository(),
    _key("number", Integer),
    _key("id"),
    _required("deleted", Boolean, False),
    _required("author", Text),
    _required("body", Text),
    _required("created_at", Time),
    _required("updated_at", Time),
)

# Closings and reopenings.
issue_events = Table(
    "issue_events",
    metadata,
    _repository(),
    _key("number", Integer),
    _key("created_at", Time),
    _key("kind", Text),
)

changes = Table(
    "changes",
    metadata,
    _repository(),
    # "pull-12", or a commit's SHA.
    _key("id", Text),
    _required("revision", BigInteger),
    _required("kind", Text),
    _required("title", Text),
    _required("body", Text),
    _required("author", Text),
    _required("by_bot", Boolean),
    Column("created_at", Time),
    _required("closes", JSON),
    _required("mentions", JSON),
    # Whether it links an issue, here or in a repository that holds this one's issues.
    _required("linked", Boolean),
    Column("paths", JSON(none_as_null=True)),
    _required("head_sha", Text),
    # The pull request that it is, or that a commit later became part of.
    Column("number", Integer),
    # The rest is for pull requests.
    _required("is_open", Boolean, False),
    _required("branch", Text, ""),
    _required("merge_sha", Text, ""),
    Column("updated_at", Time),
    Column("merged_at", Time),
    # Why the latest command was not carried out.
    Column("notice", JSON(none_as_null=True)),
    Index("changes_by_revision", "repository_id", "revision"),
    Index("changes_by_head", "repository_id", "head_sha"),
    Index("changes_by_merge", "repository_id", "merge_sha"),
    Index("changes_by_author", "repository_id", "author", "created_at"),
    Index("changes_open", "repository_id", "is_open", "updated_at"),
)

# Each candidate that a change was ever given.
suggestions = Table(
    "suggestions",
    metadata,
    _repository(),
    _key("change_id", Text),
    _key("issue_repository_id"),
    _key("issue", Integer),
    _required("score", Double),
    # Whether it is in the latest answer, and whether it was ever confident enough for a comment.
    _required("current", Boolean),
    _required("confident", Boolean),
    _required("made_at", Time),
    Index("suggestions_by_issue", "issue_repository_id", "issue"),
)

# No text and no foreign key: decisions outlive a removal until they expire.
decisions = Table(
    "decisions",
    metadata,
    _key("repository_id"),
    _key("change_id", Text),
    _key("issue_repository_id"),
    # 0 stands for every issue.
    _key("issue", Integer),
    _required("accepted", Boolean),
    _required("source", Text),
    _required("actor", Text),
    _required("decided_at", Time),
    Column("expires_at", Time, index=True),
)

# What we have on GitHub. A `github_id` of 0 means nothing yet; null or no row means that we must look.
publications = Table(
    "publications",
    metadata,
    _repository(),
    # A check run's commit, or "comment".
    _key("place", Text),
    _key("change_id", Text),
    Column("github_id", BigInteger),
    _required("digest", Text, ""),
)

translations = Table("translations", metadata, _repository(), _key("key", Text), _required("text", Text))

translation_usage = Table(
    "translation_usage", metadata, _key("day", Date), _required("characters", BigInteger)
)

# What jobs derive from a repository: learned weights, the test map, the audit.
artifacts = Table(
    "artifacts",
    metadata,
    _repository(),
    _key("name", Text),
    _required("value", JSON),
    _required("updated_at", Time),
)

# The latest audit's pairs of change and issue, for review. They go with a deleted issue.
proposals = Table(
    "proposals",
    metadata,
    _repository(),
    _key("issue", Integer),
    _key("change_id", Text),
    _required("place", Integer),
    _required("card", JSON),
    ForeignKeyConstraint(
        ["repository_id", "issue"], ["issues.repository_id", "issues.number"], ondelete="CASCADE"
    ),
    Index("proposals_in_order", "repository_id", "place"),
)

# Who is signed in. The key is a hash of the browser's secret, which also encrypts GitHub's token.
sessions = Table(
    "sessions",
    metadata,
    _key("key", Text),
    _required("login", Text),
    _required("token", Text),
    _required("access", JSON),
    _required("checked_at", Time),
    Column("expires_at", Time, nullable=False, index=True),
)

tasks = Table(
    "tasks",
    metadata,
    _key("key", Text),
    _required("kind", Text),
    _required("queue", Text),
    _required("arguments", JSON),
    Column("installation_id", BigInteger),
    Column("repository_id", BigInteger, index=True),
    # A webhook's payload, until it has been handled.
    Column("body", LargeBinary),
    # waiting, running, parked, or done: a handled delivery is remembered by its key.
    _required("state", Text),
    # Tasks of one lane run one at a time: the running one holds it in a unique column.
    Column("lane", Text),
    Column("held_lane", Text, unique=True),
    # Asked for again while it ran.
    _required("again", Boolean, False),
    # Names the current run, so that a worker which lost its lease changes nothing.
    Column("run", Text),
    _required("attempts", Integer, 0),
    _required("error", Text, ""),
    _required("created_at", Time),
    # When a waiting task may run, a running one's lease ends, or any other came to rest.
    _required("due_at", Time),
    Index("tasks_due", "state", "due_at"),
    Index("tasks_by_lane", "lane", "state", "due_at"),
)
