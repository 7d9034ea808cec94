"""What every ranking method offers to the App, the audit and the replay."""

from collections.abc import Collection
from datetime import datetime
from typing import Protocol

from tracebridge.records import Answer, Change, Issue


class Ranker(Protocol):
    """One repository's index, updated in place.

    An answer depends on what the ranker holds, never on the order in which that arrived.
    """

    def put_issue(self, issue: Issue) -> None:
        """Add the issue, or replace the one with its number."""

    def remove_issue(self, number: int) -> None:
        """Forget the issue, if it is held."""

    def put_change(self, change: Change) -> None:
        """Add or replace an earlier change, linked or not.

        The App keeps no diffs, and knows paths only for linked changes, so a ranker reads just the id,
        kind, title, body, author, time and links, and the paths where there are links.
        """

    def rank(
        self,
        change: Change,
        at: datetime | None,
        *,
        top: int = 3,
        also_open: Collection[int] = (),
        exclude: Collection[int] = (),
        confidence: float | None = None,
        explain: bool = True,
    ) -> Answer:
        """Score the change against the issues open at `at`, or against all of them without a time.

        `top` 0 lists every candidate. `also_open` issues count although they are closed, and `exclude`
        ones are neither listed nor suggested. `confidence` replaces the method's own threshold for a
        suggestion. An earlier `put_change` of this same change has no effect on its answer.
        """
