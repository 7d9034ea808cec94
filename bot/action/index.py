"""A repository's issues and earlier changes, kept in the Actions cache and brought up to date."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import timedelta
from functools import partial

from tracebridge.diffs import changed_files, readable_files
from tracebridge.github.client import every
from tracebridge.github.errors import NotFound, Unprocessable
from tracebridge.github.items import pull_id
from tracebridge.github.repository import RepositoryApi
from tracebridge.history.cache import Shelf
from tracebridge.history.online import Source
from tracebridge.history.records import Tracker
from tracebridge.records import Change, ChangedFile, Issue
from tracebridge.references import Reference, change_references, find_references, links_among

# The Action's token has 1,000 requests an hour, which all of a repository's workflows share.
RELIST_AFTER = timedelta(days=7)
MAX_EVENT_PAGES = 30
MAX_COMMIT_PAGES = 3
MAX_CHANGES_WITH_PATHS = 100


def read_index(source: Source) -> tuple[Collection[Issue], list[Change]]:
    tracker = source.read_tracker(RELIST_AFTER, MAX_EVENT_PAGES)
    changes = [
        replace(change, issues=links_among(references, tracker.issues.__contains__).issues)
        for change, references in (*_pulls(source, tracker), *_direct_commits(source, tracker))
    ]
    return tracker.issues.values(), _with_paths(source, changes)


def _pulls(source: Source, tracker: Tracker) -> Iterator[tuple[Change, list[Reference]]]:
    name, host = source.info.full_name, source.api.client.settings.web_host
    for number, pull in tracker.pulls.items():
        references = change_references(pull.title, pull.body, (), name, host)
        references += [Reference(issue, True) for issue in tracker.closing.get(number, ())]
        yield Change(pull_id(number), "pull", pull.title, pull.body, pull.author, pull.created_at), references


def _direct_commits(source: Source, tracker: Tracker) -> Iterator[tuple[Change, list[Reference]]]:
    """The latest on the default branch's own line, other than those for which a pull request stands."""
    name, host = source.info.full_name, source.api.client.settings.web_host
    merged = {pull.merge_commit for pull in tracker.pulls.values()}
    following = None
    for commit in every(lambda cursor: source.ask(partial(source.api.commits, cursor)), MAX_COMMIT_PAGES):
        if following in (None, commit.sha):
            following = next(iter(commit.parents), "")
            if len(commit.parents) < 2 and commit.sha not in merged:
                yield commit.as_change(), find_references(commit.message, name, host, markdown=False)


def _with_paths(source: Source, changes: list[Change]) -> list[Change]:
    shelf = Shelf(source.database, "paths", tuple[str, ...])
    paths = shelf.items()
    linked = sorted((c for c in changes if c.issues), key=lambda c: c.created_at or source.api.client.now)
    for change in linked[-MAX_CHANGES_WITH_PATHS:]:
        if change.id not in paths:
            paths[change.id] = source.ask(partial(_paths, source.api, change))
            shelf.save({change.id: paths[change.id]})
    return [replace(change, files=tuple(map(ChangedFile, paths.get(change.id, ())))) for change in changes]


def _paths(api: RepositoryApi, change: Change) -> tuple[str, ...]:
    try:
        if change.kind == "pull":
            files = readable_files(changed_files(api.pull_patches(int(change.id.removeprefix("pull-")))))
        else:
            files = readable_files(api.commit(change.id).files)
    except (NotFound, Unprocessable):
        return ()
    return tuple(file.path for file in files)
