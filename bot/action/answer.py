"""The verdict on a pull request, from the same decisions as the App's."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property, partial

from bot.action.index import read_index
from tracebridge.config import Config, skip_reason
from tracebridge.errors import TracebridgeError
from tracebridge.github.client import Client
from tracebridge.github.errors import Forbidden, NotFound
from tracebridge.github.items import Repository
from tracebridge.github.repository import RepositoryApi
from tracebridge.history.listings import Patience
from tracebridge.history.online import open_source
from tracebridge.history.sources import github_cache
from tracebridge.pulls import PullState
from tracebridge.ranking.methods import DEFAULT
from tracebridge.ranking.ranker import Ranker
from tracebridge.ranking.registry import make_ranker
from tracebridge.text.analyzer import Analyzer
from tracebridge.text.loading import load_analyzer
from tracebridge.text.prefetch import prefetch
from tracebridge.verdict import Note, Tracker, Verdict, find_links, find_suggestions

# Of the numbers that a pull request names, so many are looked up.
MAX_LOOKUPS = 30


class Answerer:
    def __init__(self, client: Client, repository: Repository, config: Config, ask: Patience) -> None:
        self.config = config
        self.notes: list[Note] = []
        self._client, self._ask = client, ask
        self._repositories = [repository]
        for name in {name.lower() for name in config.issue_repositories} - {repository.full_name.lower()}:
            if other := self._public(name):
                self._repositories.append(other)
            else:
                self.notes.append(Note("tracker_unavailable", {"repository": name}))
        self._trackers = [
            Tracker(
                one.id,
                one.full_name,
                partial(self._titles, one),
                partial(self.ranker, one),
                own=one is repository,
            )
            for one in self._repositories
        ]

    def links(self, state: PullState) -> Verdict:
        """Needs no index, so it is right even while that is being built."""
        verdict = find_links(self._trackers, state.references, state.sidebar or ())
        return replace(verdict, skipped=skip_reason(self.config.skip, state.subject))

    def suggest(self, state: PullState) -> Verdict:
        prefetch(self._analyzer, [state.change])
        trackers = [replace(one, english_title=self._analyzer.english_title) for one in self._trackers]
        return Verdict(
            suggestions=find_suggestions(trackers, state.change, self._client.now, self.config.confidence)
        )

    def update_indexes(self) -> None:
        for repository in self._repositories:
            self.ranker(repository)

    def ranker(self, repository: Repository) -> Ranker:
        cache = github_cache(self._client.settings)
        with open_source(self._client, repository.full_name, cache, self._ask) as source:
            issues, changes = read_index(source)
        prefetch(self._analyzer, (issue for issue in issues if not issue.closed_at))
        ranker = self._empty_ranker()
        for issue in issues:
            ranker.put_issue(issue)
        for change in changes:
            ranker.put_change(change)
        return ranker

    @cached_property
    def _analyzer(self) -> Analyzer:
        analyzer = load_analyzer(self._client.settings, self.config.glossary)
        if analyzer.missing:
            self.notes.append(Note("vectors_missing"))
        return analyzer

    def _empty_ranker(self) -> Ranker:
        try:
            return make_ranker(self.config.method, self._analyzer)
        except TracebridgeError:
            self.notes.append(Note("method_unavailable", {"method": self.config.method}))
            self.config = self.config.model_copy(update={"method": DEFAULT})
            return make_ranker(DEFAULT, self._analyzer)

    def _titles(self, repository: Repository, numbers: Collection[int]) -> Mapping[int, str]:
        """From GitHub itself, so that an issue deleted since it was indexed is never named."""
        api = RepositoryApi(self._client, repository.full_name, repository.id)
        found = (self._ask(partial(api.issue, number)) for number in sorted(numbers)[-MAX_LOOKUPS:])
        return {one.issue.number: one.issue.title for one in found if one and not one.is_pull}

    def _public(self, name: str) -> Repository | None:
        try:
            other = self._ask(RepositoryApi(self._client, name).info)
        except (NotFound, Forbidden):
            return None
        return None if other.private else other
