"""A repository's history, from its git folder and its tracker."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import groupby
from pathlib import Path
from urllib.parse import urlsplit

from tracebridge.config import PATH as CONFIG_PATH
from tracebridge.config import Config, ConfigError, parse_config
from tracebridge.history.commits import Commit, read_commits, resolve_range, shallow_edge
from tracebridge.history.git import GitError, git
from tracebridge.history.grouping import group
from tracebridge.history.patches import combined, commit_files
from tracebridge.history.records import History, Pull, Tracker, Work
from tracebridge.output.progress import Progress, no_progress


@dataclass(frozen=True)
class Span:
    """The part of a history to examine. Both times are included."""

    revisions: str = ""
    since: datetime | None = None
    until: datetime | None = None


EARLIEST = datetime.min.replace(tzinfo=UTC)
# For a caller that wants only the links, and no diffs beyond theirs.
NOTHING = Span(since=datetime.max.replace(tzinfo=UTC))


def read_history(
    folder: Path,
    tracker: Tracker,
    *,
    repository: str = "",
    web_url: str = "https://github.com",
    span: Span | None = None,
    progress: Progress = no_progress,
) -> History:
    """Only work that is examined or linked gets its files."""
    span = span or Span()
    progress("Reading commits", 0, None)
    bounds = resolve_range(folder, span.revisions)
    commits = read_commits(folder, filter(None, [bounds.tip]))
    in_range: Collection[str] = commits
    if bounds.base:
        in_range = set(git(folder, "rev-list", f"{bounds.base}..{bounds.tip}", "--").split())
    work = [
        _narrowed(each, in_range, span)
        for each in group(commits, tracker, repository, urlsplit(web_url).netloc)
    ]
    # The commits show pull requests that an export lacks.
    seen = {each.pull: Pull(each.pull) for each in work if each.pull}
    tracker = replace(tracker, pulls={**seen, **tracker.pulls})
    edge = shallow_edge(folder) & commits.keys()

    # A range, or a period, that lies wholly after the edge is all there.
    cut_off = any(sha in in_range and (span.since or EARLIEST) <= commits[sha].committed_at for sha in edge)

    starts = [span.since, *(commits[sha].committed_at for sha in edge)]
    if bounds.base:
        starts.append(_committed_at(folder, bounds.base))
    ends = [span.until]
    if bounds.tip and not bounds.open_ended:
        ends.append(commits[bounds.tip].committed_at)
    until = min(filter(None, ends), default=None)
    work, unread = _with_files(folder, work, tracker, edge, progress)
    config, problems = _configuration(folder, bounds.tip)
    return History(
        tracker,
        tuple(work),
        repository,
        url=f"{web_url}/{repository}" if repository else "",
        revisions=span.revisions,
        tip=bounds.tip or "",
        since=max(filter(None, starts), default=None),
        until=until,
        shallow=cut_off,
        glossary=config.glossary,
        gaps=(*_gaps(commits, tracker, cut_off, until), *unread, *problems),
    )


def _narrowed(work: Work, in_range: Collection[str], span: Span) -> Work:
    parts = tuple(part for part in work.parts if part.sha in in_range)
    in_time = (span.since or work.landed_at) <= work.landed_at <= (span.until or work.landed_at)
    return replace(work, parts=parts) if parts and in_time else replace(work, examined=False)


def _with_files(
    folder: Path, work: Sequence[Work], tracker: Tracker, edge: Collection[str], progress: Progress
) -> tuple[list[Work], list[str]]:
    """The work with its files, and what of them could not be read."""
    places = {
        part.sha: place
        for place, each in enumerate(work)
        if each.examined or each.links(tracker)
        for part in each.parts
        if not part.is_merge and part.sha not in edge
    }

    def read(text: bool) -> list[Work]:
        filled = list(work)
        found = enumerate(commit_files(folder, places, text=text), 1)
        # A work's commits come together, so only those of one are held apart at a time.
        for place, grouped in groupby(found, key=lambda item: places[item[1][0]]):
            commits = list(grouped)
            change = replace(work[place].change, files=combined(files for _, (_, files) in commits))
            filled[place] = replace(work[place], change=change)
            progress("Reading diffs", commits[-1][0], len(places))
        return filled

    try:
        return read(text=True), []
    except GitError:
        gap = "The clone lacks the contents of some files, as a partial clone does, so only paths were read."
        return read(text=False), [gap]


def _configuration(folder: Path, tip: str | None) -> tuple[Config, list[str]]:
    """The repository's own settings, and what the audit could not take from them."""
    if not tip or not git(folder, "ls-tree", "--full-tree", tip, "--", CONFIG_PATH):
        return Config(), []
    try:
        config = parse_config(git(folder, "show", "--no-textconv", f"{tip}:{CONFIG_PATH}", "--").encode())
    except ConfigError as error:
        return Config(), [f"The repository's glossary was not used. {error}"]
    return config, [f"The issues of {name} were not read." for name in config.issue_repositories]


def _committed_at(folder: Path, sha: str) -> datetime:
    return read_commits(folder, [sha], walk=False)[sha].committed_at


def _gaps(
    commits: Mapping[str, Commit], tracker: Tracker, shallow: bool, until: datetime | None
) -> Iterator[str]:
    if not commits:
        yield "The repository has no commits."
        return
    if shallow:
        yield (
            "This is a shallow clone: earlier commits, and the issues closed before its first commit, were "
            "not examined. Run git fetch --unshallow, or check out with fetch-depth: 0."
        )
    if not tracker.complete and not until:
        # People close issues by hand for some days after the fix.
        settled = max(commit.committed_at for commit in commits.values()) + timedelta(days=7)
        if late := sum(
            bool(issue.closed_at and issue.closed_at > settled) for issue in tracker.issues.values()
        ):
            yield f"Issues closed over a week after the newest commit: {late}. Is the clone up to date?"
