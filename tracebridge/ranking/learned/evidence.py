"""All that speaks for or against each candidate, as one table."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from tracebridge.diffs import readable_files
from tracebridge.ranking.index import Index, Snapshot
from tracebridge.ranking.learned import context, fields
from tracebridge.ranking.learned.features import FEATURES, situation_of
from tracebridge.ranking.learned.likeness import MATCHES, Likeness, rarity
from tracebridge.ranking.terms import Bags, Floats
from tracebridge.ranking.timeline import seconds
from tracebridge.records import Change, ChangedFile, Issue
from tracebridge.text.analyzer import Analyzer


@dataclass(frozen=True, slots=True)
class Evidence:
    # A row for each candidate, and a column for each of FEATURES.
    table: Floats
    situation: str
    snapshot: Snapshot
    files: tuple[ChangedFile, ...]
    query: Bags
    idf: Floats
    # The change's own time in seconds, or NaN.
    moment: float


class EvidenceIndex(Index):
    def __init__(self, analyzer: Analyzer, *, hindsight: bool = False) -> None:
        super().__init__(hindsight=hindsight)
        self.analyzer = analyzer

    def issue_fields(self, issue: Issue, links: list[Change]) -> fields.IssueFields:
        return fields.issue_fields(self.analyzer, issue, links)

    def earlier_change_fields(self, change: Change) -> fields.EarlierChangeFields:
        return fields.earlier_change_fields(self.analyzer, change)

    def evidence(
        self,
        change: Change,
        at: datetime | None,
        also_open: Collection[int] = (),
        exclude: Collection[int] = (),
    ) -> Evidence | None:
        snapshot = self.snapshot(change, at, also_open, exclude)
        if snapshot is None:
            return None
        files = readable_files(change.files)
        query = Bags(fields.change_fields(self.analyzer, change, files), self.vocabulary, query=True)
        idf = rarity(snapshot)
        likeness = Likeness(snapshot, query, idf)
        moment = seconds(change.created_at or at)
        columns = {name: likeness.measure(match) for name, match in MATCHES.items()}
        columns |= context.time_and_people(change, snapshot, moment, likeness.to_earlier_titles())
        columns |= context.involvement(change, snapshot, moment)
        columns |= context.links(change, snapshot, moment)
        if self.hindsight:
            columns |= context.closing(snapshot, moment)
        table = np.zeros((len(snapshot.entries), len(FEATURES)), np.float32)
        for place, name in enumerate(FEATURES):
            table[:, place] = columns.get(name, 0)
        situation = situation_of(
            times=not math.isnan(moment) and any(entry.issue.created_at for entry in snapshot.entries),
            authors=bool(change.author) and any(entry.issue.author for entry in snapshot.entries),
            hindsight=self.hindsight,
        )
        return Evidence(table, situation, snapshot, files, query, idf, moment)
