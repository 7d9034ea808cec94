"""The features of the default ranker: the reason that each stands for, and the facts that it needs."""

from typing import NamedTuple

TIMES, AUTHORS, HINDSIGHT = "times", "authors", "hindsight"
# Each has a model of its own, so that a missing fact is not mistaken for evidence against every issue.
SITUATIONS = {
    "usual": {TIMES, AUTHORS},
    "no authors": {TIMES},
    "no times": {AUTHORS},
    "text alone": set(),
    "hindsight": {HINDSIGHT, TIMES, AUTHORS},
    "hindsight, no authors": {HINDSIGHT, TIMES},
}


class Feature(NamedTuple):
    # The kind of Reason; empty for a feature that only ever speaks against an issue.
    reason: str
    needs: tuple[str, ...] = ()
    # Training starts from this weight, and keeps it if no corpus shows the feature.
    assumed: float = 0


FEATURES = {
    "everything": Feature("words"),
    "text": Feature("words"),
    "phrases": Feature("words"),
    "title_in_issue": Feature("words"),
    "subject_in_issue": Feature("words"),
    "issue_subject_in_change": Feature("words"),
    "title_spelling": Feature("title"),
    "issue_title_spelling": Feature("title"),
    "paths_in_issue": Feature("paths"),
    "paths_and_title": Feature("paths"),
    "diff": Feature("diff"),
    "comments": Feature("comments"),
    "like_other_changes": Feature(""),
    "answered": Feature("", (TIMES,)),
    "age": Feature("recent", (TIMES,)),
    "changes_since": Feature("recent", (TIMES,)),
    "next_change": Feature("recent", (TIMES, AUTHORS)),
    "active": Feature("active", (TIMES,)),
    "own": Feature("own", (AUTHORS,)),
    "own_fresh": Feature("own", (TIMES, AUTHORS)),
    "own_next_change": Feature("own", (TIMES, AUTHORS)),
    "commented": Feature("commented", (AUTHORS,)),
    "assigned": Feature("assigned", (AUTHORS,), assumed=1.5),
    "branch": Feature("branch", assumed=4),
    "claimed": Feature("continues"),
    "many_links": Feature("continues"),
    "continues": Feature("continues", (TIMES, AUTHORS)),
    "commit_continues": Feature("continues", (TIMES, AUTHORS)),
    "linked_paths": Feature("same-files"),
    "closed_soon": Feature("closed", (HINDSIGHT, TIMES)),
    "stayed_open": Feature("closed", (HINDSIGHT, TIMES)),
}

# The features of the best candidate that also bear on whether the change has an issue at all.
DECIDING = ("answered", "subject_in_issue")


def situation_of(*, times: bool, authors: bool, hindsight: bool) -> str:
    known = {TIMES: times, AUTHORS: authors, HINDSIGHT: hindsight and times}
    return next(name for name, facts in SITUATIONS.items() if facts == set(filter(known.get, known)))


def features_of(situation: str) -> list[str]:
    return [name for name, feature in FEATURES.items() if SITUATIONS[situation].issuperset(feature.needs)]
