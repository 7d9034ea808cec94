"""The sandbox's state as the JSON of GitHub's REST API and webhooks."""

from bot.demo.sandbox.payloads.accounts import (
    app,
    envelope,
    installation,
    repository,
    repository_name,
    user,
)
from bot.demo.sandbox.payloads.code import check_run, check_suite, commit, file, push, pushed_commit
from bot.demo.sandbox.payloads.threads import comment, event, issue, label, listed_pull, pull

__all__ = [
    "app",
    "check_run",
    "check_suite",
    "comment",
    "commit",
    "envelope",
    "event",
    "file",
    "installation",
    "issue",
    "label",
    "listed_pull",
    "pull",
    "push",
    "pushed_commit",
    "repository",
    "repository_name",
    "user",
]
