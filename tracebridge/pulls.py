"""Reading all that an answer to a pull request needs, in three requests."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from tracebridge import config
from tracebridge.diffs import changed_files, readable_files
from tracebridge.github.errors import GitHubError, RateLimited, Unavailable, Unprocessable
from tracebridge.github.items import Pull
from tracebridge.github.repository import RepositoryApi
from tracebridge.records import Change
from tracebridge.references import Reference, change_references
from tracebridge.verdict import IssueKey, Note

# Of all commit messages together. Markdown made to be slow takes a second for each 64,000.
MAX_MESSAGES_CHARACTERS = 1_000_000

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class PullState:
    pull: Pull
    change: Change
    commit_shas: tuple[str, ...]
    references: list[Reference]
    # None if GitHub kept failing on it.
    sidebar: tuple[IssueKey, ...] | None
    patches: dict[str, str]
    subject: config.Subject
    # What could not be read.
    notes: tuple[Note, ...]


def read_pull(api: RepositoryApi, pull: Pull, make_do: bool = False) -> PullState:
    """With `make_do`, for a caller that has tried often enough, a part that fails is done without."""

    def part(read: Callable[[int], T]) -> T | None:
        try:
            return read(pull.number)
        except (Unprocessable, Unavailable) as error:
            if isinstance(error, Unavailable) and not make_do:
                raise
            return None

    commits, patches = part(api.pull_commits) or [], part(api.pull_patches) or {}
    share = MAX_MESSAGES_CHARACTERS // max(1, len(commits))
    # A merge's message speaks of the branch that was merged in, not of this work.
    messages = tuple(commit.message[:share] for commit in commits if len(commit.parents) < 2)
    whole = len(patches) >= pull.file_count
    notes = {
        Note("files_cut", {"read": len(patches), "total": pull.file_count}): not whole,
        Note("commits_cut", {"read": len(commits), "total": pull.commit_count}): len(commits)
        < pull.commit_count,
        Note("config_pending", {"path": config.PATH}): config.PATH in patches and pull.is_open,
    }
    return PullState(
        pull=pull,
        change=pull.as_change(readable_files(changed_files(patches)), messages),
        commit_shas=tuple(commit.sha for commit in commits),
        references=change_references(
            pull.title, pull.body, messages, api.full_name, api.client.settings.web_host
        ),
        sidebar=part(partial(_sidebar, api)),
        patches=patches,
        subject=config.Subject(
            author=pull.author,
            by_bot=pull.by_bot,
            branches=(pull.branch, pull.base_branch),
            paths=list(patches) if whole else (),
            labels=pull.labels,
            draft=pull.draft,
        ),
        notes=tuple(note for note, applies in notes.items() if applies),
    )


def _sidebar(api: RepositoryApi, number: int) -> tuple[IssueKey, ...]:
    try:
        return api.sidebar(number)
    except (RateLimited, Unavailable):
        raise
    except GitHubError:
        return ()  # an Enterprise Server may lack the field
