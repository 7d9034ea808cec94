"""A repository's tracker and commits, read from GitHub into a cache that later runs bring up to date."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from functools import partial
from operator import attrgetter
from pathlib import Path

from filelock import FileLock

from tracebridge.github import items
from tracebridge.github.client import Client
from tracebridge.github.errors import GitHubError, NotFound, Unavailable
from tracebridge.github.repository import RepositoryApi, Sidebar
from tracebridge.history.cache import Shelf, open_cache
from tracebridge.history.git import git
from tracebridge.history.listings import Listing, Patience
from tracebridge.history.rebases import rebased_titles, with_titles
from tracebridge.history.records import Pull, Tracker
from tracebridge.history.remote import Remote
from tracebridge.records import Comment
from tracebridge.spells import closed_spells

# Deleted and transferred issues show only by their absence from a full listing.
RELIST_AFTER = timedelta(days=1)
_STATE_EVENTS = ("closed", "reopened")
_SIDEBAR_EVENTS = ("connected", "disconnected")
_number, _updated = attrgetter("number"), attrgetter("updated_at")


@contextmanager
def open_source(client: Client, name: str, cache: Path, ask: Patience) -> Iterator["Source"]:
    """The repository, held for this process alone. Each GitHub needs a `cache` folder of its own."""
    try:
        info = ask(RepositoryApi(client, name).info)
    except NotFound:
        raise NotFound(f"GitHub has no repository {name} that this token may read.", 404) from None
    folder = cache / str(info.id)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(folder / "lock"), open_cache(folder / "tracker.sqlite") as database:
        yield Source(RepositoryApi(client, info.full_name, info.id), info, folder, database, ask)


class Source:
    def __init__(
        self,
        api: RepositoryApi,
        info: items.Repository,
        folder: Path,
        database: sqlite3.Connection,
        ask: Patience,
    ) -> None:
        self.api, self.info, self.ask = api, info, ask
        self.mirror = folder / "git"
        self.database = database
        self.gaps: list[str] = []
        self._remote = Remote(f"{api.client.settings.web_url}/{info.full_name}.git", api.client.token())
        self._issues = Shelf(database, "issues", items.ListedIssue)
        self._comments = Shelf(database, "comments", items.IssueComment)
        self._events = Shelf(database, "events", items.IssueEvent)
        self._pulls = Shelf(database, "pulls", items.Pull)
        self._sidebars = Shelf(database, "sidebars", Sidebar)
        self._titles = Shelf(database, "titles", tuple[str, ...])

    def fetch_commits(self) -> None:
        """Call before `read_tracker`, so that whatever the commits refer to is listed."""
        self.ask.progress("Fetching commits", 0, None)
        if self._remote.refs(self.mirror, "HEAD"):
            self._remote.fetch(
                self.mirror, ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"], "--prune"
            )
        git(self.mirror, "symbolic-ref", "HEAD", f"refs/heads/{self.info.default_branch}")

    def read_tracker(self, relist_after: timedelta = RELIST_AFTER, event_pages: int | None = None) -> Tracker:
        self._update(relist_after, event_pages)
        comments = defaultdict(list)
        for comment in sorted(self._comments.items().values(), key=attrgetter("created_at", "id")):
            comments[comment.number].append(Comment(comment.body, comment.author, comment.created_at))
        events = defaultdict(list)
        for event in self._events.items().values():
            if event.kind in _STATE_EVENTS:
                events[event.number].append((event.created_at, event.kind))
        issues = {
            (number := listed.issue.number): replace(
                listed.issue, comments=tuple(comments[number]), closed_spells=closed_spells(events[number])
            )
            for listed in sorted(self._issues.items().values(), key=attrgetter("issue.number"))
        }
        pulls = {pull.number: _as_pull(pull) for pull in sorted(self._pulls.items().values(), key=_number)}
        closing = {
            sidebar.number: frozenset(number for home, number in sidebar.issues if home == self.info.id)
            for sidebar in self._sidebars.items().values()
        }
        return Tracker(issues, pulls, closing, complete=True)

    def with_rebases(self, tracker: Tracker) -> Tracker:
        known = {int(number): titles for number, titles in self._titles.items().items()}
        # After a fast-forward, nothing in git shows where a pull request began.
        unread = [
            p.number
            for p in self._pulls.items().values()
            if p.merge_sha == p.head_sha and p.number not in known
        ]
        for done, number in enumerate(unread):
            self.ask.progress("Reading fast-forwarded pull requests", done, len(unread))
            commits = self.ask(partial(self.api.pull_commits, number))
            known[number] = tuple(commit.as_change().title for commit in commits if len(commit.parents) < 2)
            self._titles.save({str(number): known[number]})
        new = rebased_titles(self._remote, self.mirror, tracker, known, self.ask.progress)
        self._titles.save({str(number): titles for number, titles in new.items()})
        return with_titles(tracker, {**known, **new})

    def answers_to(self, name: str) -> bool:
        """GitHub redirects a former name, until someone takes it."""
        try:
            return self.ask(RepositoryApi(self.api.client, name).info).id == self.info.id
        except Unavailable:
            raise
        except GitHubError:
            return False

    def _update(self, relist_after: timedelta, event_pages: int | None) -> None:
        now, api, ask = self.api.client.now, self.api, self.ask
        if now - (self._issues.position.begun or now) > relist_after:
            self._issues.clear()
        issues = Listing("Reading issues", self._issues, _issue_key, _updated, ask)
        comments = Listing("Reading comments", self._comments, _comment_key, _updated, ask)
        pulls = Listing("Reading pull requests", self._pulls, _number, _updated, ask)
        events = Listing("Reading issue events", self._events, _event_key, attrgetter("created_at"), ask)
        issues.read_oldest_first(api.issues, now)
        comments.read_oldest_first(api.comments, now)
        pulls.read_newest_first(api.pulls)
        events.read_newest_first(api.events, event_pages)
        if self._events.position.cut:
            self.gaps.append("GitHub does not list the oldest issue events, so early reopenings are unknown.")
        if self._pulls.position.cut:
            self.gaps.append("GitHub does not list the oldest pull requests, so their numbers look broken.")
        self._update_sidebars()

    def _update_sidebars(self) -> None:
        # A link made by hand may leave the pull request's time of update as it was. Only an event shows it.
        seen = Shelf(self.database, "sidebar events", int)
        count = {"count": sum(event.kind in _SIDEBAR_EVENTS for event in self._events.items().values())}
        if count != seen.items():
            self._sidebars.clear()
            seen.save(count)
        listing = Listing("Reading sidebar links", self._sidebars, _number, _updated, self.ask)
        try:
            listing.read_newest_first(self.api.sidebars)
        except Unavailable:
            raise
        except GitHubError as error:
            self.gaps.append(f"Links made in the sidebar of pull requests could not be read: {error}")


def _as_pull(listed: items.Pull) -> Pull:
    return Pull(
        number=listed.number,
        title=listed.title,
        body=listed.body,
        author=listed.author,
        created_at=listed.created_at,
        merged_at=listed.merged_at,
        merge_commit=listed.merge_sha,
        branch=listed.branch,
        by_bot=listed.by_bot,
    )


def _issue_key(listed: items.ListedIssue) -> int | None:
    return None if listed.is_pull else listed.issue.number


def _comment_key(comment: items.IssueComment) -> int | None:
    return None if comment.by_bot else comment.id


def _event_key(event: items.IssueEvent) -> str | None:
    wanted = event.kind in (*_STATE_EVENTS, *_SIDEBAR_EVENTS)
    return f"{event.number} {event.kind} {event.created_at}" if wanted else None
