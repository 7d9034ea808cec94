"""Evidence from outside the text: when, who, and what is linked already."""

import math
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracebridge.ranking.index import RECENT_CHANGES, Snapshot
from tracebridge.ranking.timeline import seconds
from tracebridge.records import Change, Comment

Column = NDArray[Any]

HOUR = 3600
DAY = 24 * HOUR
WEEK = 7 * DAY
# Stands for never, and for a time that is not known.
AGES = 3000.0 * DAY
SLOWEST_PACE = WEEK

# GitHub's own "123-some-title", and "issue-123" and the like; not "patch-1", "python-3" or a date.
_BRANCH_NUMBER = re.compile(
    r"(?:^|/)(\d{1,9})(?:$|[-_][^\W\d])|(?<![a-z])(?:issues?|gh|fix(?:es)?|bug)[-_/#]{0,2}(\d{1,9})(?![\d.])",
    re.IGNORECASE,
)


def distance(times: Iterable[float], moment: float) -> Column:
    """Seconds from the change, before or after: an issue may be opened for a pull request that is waiting."""
    gaps: Column = np.abs(np.fromiter(times, float) - moment)
    return np.fmin(gaps, AGES)


def nearness(gap: Column, half: float) -> Column:
    """1 for no gap, a half at `half`, and then falling slowly."""
    return 1 / (1 + gap / half)


def nearest(events: Iterable[Comment | Change], moment: float) -> float:
    return min([AGES, *[abs(event.created_at.timestamp() - moment) for event in events if event.created_at]])


def time_and_people(change: Change, snapshot: Snapshot, moment: float, titles: Column) -> dict[str, Column]:
    """`titles` says how much of each candidate's title is in that of each recent change."""
    entries, recent, author = snapshot.entries, snapshot.changes, change.author or None
    age = distance([entry.opened for entry in entries], moment)
    own = np.array([entry.issue.author == author for entry in entries], float)
    times = np.array([other.created_at.timestamp() if other.created_at else -math.inf for other in recent])
    by_author = np.array([other.author == author for other in recent], bool)
    # Commits come at another pace than pull requests.
    peers = np.array([other.kind == "pull" for other in recent], bool) == (change.kind == "pull")
    since, own_since = (
        len(t) - t.searchsorted(moment - age) for t in (times[peers], times[peers & by_author])
    )
    # Where little history is known, an old issue must not pass for one that nothing has followed.
    since = np.maximum(since, np.minimum(age / SLOWEST_PACE, RECENT_CHANGES))
    by_others_since = np.where(by_author, -math.inf, times) >= (moment - age)[:, None]
    return {
        "age": np.log1p(age / DAY),
        "changes_since": np.log1p(since),
        "next_change": (peers & by_author).any() / (1 + own_since),
        "own": own,
        "own_fresh": own * nearness(age, HOUR),
        "own_next_change": own / (1 + own_since),
        "like_other_changes": titles.sum(axis=1) * (10 / max(20, len(recent))),
        "answered": (titles * by_others_since).max(axis=1, initial=0),
    }


def involvement(change: Change, snapshot: Snapshot, moment: float) -> dict[str, Column]:
    size, author = len(snapshot.entries), change.author or None
    commented, quiet = np.zeros(size), np.full(size, AGES)
    for place, entry in enumerate(snapshot.entries):
        if comments := entry.issue.comments:
            quiet[place] = nearest(comments, moment)
            commented[place] = author in [comment.author for comment in comments]
    named = [int(one or other) for one, other in _BRANCH_NUMBER.findall(change.branch)]
    return {
        "active": nearness(quiet, DAY),
        "commented": commented,
        "assigned": np.array([author in entry.issue.assignees for entry in snapshot.entries]),
        "branch": np.isin(snapshot.numbers, named) if named else np.zeros(size),
    }


def links(change: Change, snapshot: Snapshot, moment: float) -> dict[str, Column]:
    count, own = np.zeros(len(snapshot.entries)), np.full(len(snapshot.entries), AGES)
    for place, entry in enumerate(snapshot.entries):
        if entry.links:
            count[place] = len(entry.links)
            if mine := [other for other in entry.links if other.author == change.author]:
                own[place] = nearest(mine, moment)
    continues = nearness(own, DAY)
    return {
        "claimed": count > 0,
        "many_links": np.log(np.maximum(count, 1)),
        "continues": continues,
        # Commits on one issue come in a series, while a pull request is mostly the whole of the work.
        "commit_continues": continues * (change.kind == "commit"),
    }


def closing(snapshot: Snapshot, moment: float) -> dict[str, Column]:
    """For hindsight alone."""
    gap = distance((seconds(entry.issue.closed_at) for entry in snapshot.entries), moment)
    return {"closed_soon": nearness(gap, WEEK), "stayed_open": np.log1p(np.minimum(gap, 365 * DAY) / DAY)}
