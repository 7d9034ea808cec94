"""From an issue's closings and reopenings to the spells in which it was closed."""

from collections.abc import Iterable
from datetime import datetime


def closed_spells(events: Iterable[tuple[datetime, str]]) -> tuple[tuple[datetime, datetime], ...]:
    """Each (closed, reopened), from (time, kind) in any order. Other kinds of event are ignored."""
    spells, closed = [], None
    for time, kind in sorted(events):
        if kind == "closed":
            closed = closed or time
        elif kind == "reopened" and closed:
            spells.append((closed, time))
            closed = None
    return tuple(spells)
