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
    return np.fmin(np.abs(np.fromiter(times, float) - moment), AGES)


def nearness(gap: Column, half: float) -> Column:
    """1 for no gap, a half at `half`, and then falling slowly."""
    return 1 / (1 + gap / half)


def nearest(events: Iterable[Comment | Change], moment: float) -> float:
    gaps = (abs(event.created_at.timestamp() - moment) for event in events if event.created_at)
    return min(AGES, min(gaps, default=AGES))


def time_and_people(change: Change, snapshot: Snapshot, moment: float) -> dict[str, Column]:
    issues = [entry.issue for entry in snapshot.entries]
    age = distance((seconds(issue.created_at) for issue in issues), moment)
    author = change.author or None
    own = np.array([issue.author == author for issue in issues], float)
    # Commits come at another pace than pull requests.
    peers = [other for other in snapshot.changes if (other.kind == "pull") == (change.kind == "pull")]
    own_peers = [other for other in peers if other.author == author]
    # Where little history is known, an old issue must not pass for one that nothing has followed.
    since = np.maximum(_count_since(peers, moment - age), np.minimum(age / SLOWEST_PACE, RECENT_CHANGES))
    own_since = _count_since(own_peers, moment - age)
    commented, quiet = np.zeros(len(issues)), np.full(len(issues), AGES)
    for place, issue in enumerate(issues):
        if issue.comments:
            quiet[place] = nearest(issue.comments, moment)
            commented[place] = any(comment.author == author for comment in issue.comments)
    named = [int(one or other) for one, other in _BRANCH_NUMBER.findall(change.branch)]
    return {
        "age": np.log1p(age / DAY),
        "changes_since": np.log1p(since),
        "next_change": bool(own_peers) / (1 + own_since),
        "active": nearness(quiet, DAY),
        "own": own,
        "own_fresh": own * nearness(age, HOUR),
        "own_next_change": own / (1 + own_since),
        "commented": commented,
        "assigned": np.array([author in issue.assignees for issue in issues]),
        "branch": np.isin(snapshot.numbers, named) if named else np.zeros(len(issues)),
    }


def links(change: Change, snapshot: Snapshot, moment: float) -> dict[str, Column]:
    count, own = np.zeros(len(snapshot.entries)), np.full(len(snapshot.entries), AGES)
    for place, entry in enumerate(snapshot.entries):
        if entry.links:
            count[place] = len(entry.links)
            if mine := [other for other in entry.links if other.author == change.author]:
                own[place] = nearest(mine, moment)
    return {"claimed": count > 0, "many_links": np.log(np.maximum(count, 1)), "continues": nearness(own, DAY)}


def closing(snapshot: Snapshot, moment: float) -> dict[str, Column]:
    """For hindsight alone."""
    gap = distance((seconds(entry.issue.closed_at) for entry in snapshot.entries), moment)
    return {"closed_soon": nearness(gap, WEEK), "stayed_open": np.log1p(np.minimum(gap, 365 * DAY) / DAY)}


def _count_since(changes: list[Change], times: Column) -> Column:
    return len(changes) - np.searchsorted([seconds(other.created_at, -math.inf) for other in changes], times)
