"""How alike a change's fields are to each candidate's."""

import math
from typing import Literal, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from tracebridge.ranking.index import Snapshot
from tracebridge.ranking.learned.fields import ChangeFields, IssueFields
from tracebridge.ranking.terms import Bags, Floats

# Counts from a young repository say little, so they are shrunk as if it had this many more texts.
IMAGINED_TEXTS = 20
# Half a rare word: keeps a one-word title from being wholly matched by chance.
UNMATCHED = 0.5


class Match(NamedTuple):
    ours: str
    theirs: str
    # The cosine; the weight of the shared terms; or their share of the change's or the issue's field.
    measure: Literal["cosine", "shared", "of ours", "of theirs", "of theirs beyond paths"]
    # The first bit of likeness says more than the last.
    root: bool = False


MATCHES = {
    "everything": Match("everything", "text", "cosine", root=True),
    "text": Match("text", "text", "cosine"),
    "phrases": Match("phrases", "phrases", "shared"),
    "title_in_issue": Match("title", "text", "of ours", root=True),
    "subject_in_issue": Match("title_subject", "text", "of ours", root=True),
    "issue_subject_in_change": Match("subject", "title", "of theirs beyond paths"),
    "title_spelling": Match("title_spelling", "title_spelling", "cosine", root=True),
    "issue_title_spelling": Match("spelling", "title_spelling", "of theirs", root=True),
    "paths_in_issue": Match("paths", "text", "of ours"),
    "paths_and_title": Match("paths", "title", "cosine"),
    "diff": Match("diff", "text", "cosine"),
    "comments": Match("text", "comments", "cosine"),
    "linked_paths": Match("whole_paths", "linked_paths", "cosine"),
}


def rarity(snapshot: Snapshot) -> Floats:
    """Inverse document frequency, from 0 to 1.

    A term is as common as it is among issues or among changes, whichever is more. So the words of either
    template count for nothing, without anyone naming the template.
    """
    issues = snapshot.issues + IMAGINED_TEXTS
    changes = max(issues, len(snapshot.changes) + IMAGINED_TEXTS)
    share = np.maximum((snapshot.in_issues + 0.5) / issues, (snapshot.in_changes + 0.5) / changes)
    return np.divide(np.log(share), math.log(0.5 / issues), dtype=np.float32)


class Likeness:
    """Every field of the change against every field of every candidate, in two sparse products."""

    def __init__(self, snapshot: Snapshot, query: Bags, idf: Floats) -> None:
        self._snapshot, self._squared = snapshot, np.square(idf)
        shape = len(snapshot.entries), len(IssueFields._fields)
        matrix, squared = snapshot.matrix, self._squared
        self._their_norms = np.sqrt(_with(matrix, np.square(matrix.data)) @ squared).reshape(shape)
        self._presence = _with(matrix, np.ones_like(matrix.data))
        self._their_weights = (self._presence @ squared).reshape(shape)

        ours = len(ChangeFields._fields)
        field, weights = np.repeat(np.arange(ours), query.sizes), squared[query.ids]
        self._our_norms = np.sqrt(np.bincount(field, np.square(query.frequencies) * weights, ours))
        self._our_weights = np.bincount(field, weights, ours)

        terms, column = np.unique(query.ids, return_inverse=True)
        table = np.zeros((len(terms), ours), np.float32)
        table[column, field] = query.frequencies * weights
        shared = matrix[:, terms]
        self._products = (shared @ table).reshape(*shape, ours)
        table[column, field] = weights
        shared.data[:] = 1
        self._shared = (shared @ table).reshape(*shape, ours)

    def measure(self, match: Match) -> Floats:
        return np.sqrt(self._plain(match)) if match.root else self._plain(match)

    def _plain(self, match: Match) -> Floats:
        ours, theirs = ChangeFields._fields.index(match.ours), IssueFields._fields.index(match.theirs)
        if match.measure == "cosine":
            products: Floats = self._products[:, theirs, ours]
            lengths: Floats = self._their_norms[:, theirs] * float(self._our_norms[ours])
            return products / (lengths + 1e-6)
        shared: Floats = self._shared[:, theirs, ours]
        if match.measure == "shared":
            return np.log1p(shared)
        if match.measure == "of ours":
            return shared / (float(self._our_weights[ours]) + UNMATCHED)
        whole: Floats = self._their_weights[:, theirs]
        if match.measure == "of theirs beyond paths":
            whole = whole - self._shared[:, theirs, ChangeFields._fields.index("paths")]
        return shared / (whole + UNMATCHED)

    def to_earlier_titles(self) -> Floats:
        """How much of each candidate's title, a row each, is in the title of each recent change."""
        titles = [bags.ids[: bags.sizes[0]] for bags in self._snapshot.change_bags]
        ids = np.concatenate([np.zeros(0, np.int32), *titles])
        terms, column = np.unique(ids, return_inverse=True)
        table = np.zeros((len(terms), len(titles)), np.float32)
        table[column, np.repeat(np.arange(len(titles)), list(map(len, titles)))] = self._squared[ids]
        shared = self._presence[:: len(IssueFields._fields)][:, terms]
        products: Floats = shared @ table
        whole: Floats = self._their_weights[:, :1]
        return products / (whole + UNMATCHED)


def _with(matrix: csr_array, data: Floats) -> csr_array:
    return csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)
