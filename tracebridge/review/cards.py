"""The entries of the review queue."""

from datetime import datetime
from typing import NamedTuple

from pydantic import BaseModel


class Card(BaseModel):
    """What a reviewer sees of a pair, apart from the issue itself."""

    label: str
    pull: int | None = None
    title: str
    body: str = ""
    author: str = ""
    date: datetime
    paths: tuple[str, ...] = ()
    files: int = 0
    # None where only the issue's discussion, and not the ranker, points to the change.
    score: float | None = None
    confident: bool = False
    reasons: tuple[str, ...] = ()
    # The matching words as each side writes them. One that matches in translation has its English.
    change_words: dict[str, str] = {}
    issue_words: dict[str, str] = {}
    # The other issues proposed for this change.
    rivals: tuple[int, ...] = ()


class Proposal(NamedTuple):
    place: int
    change_id: str
    issue: int
    card: Card
