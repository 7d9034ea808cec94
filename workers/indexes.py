"""Each repository's ranker, kept warm and brought up to date from the rows written since its last use."""

import logging
from collections import OrderedDict
from dataclasses import dataclass

from tracebridge.config import Config
from tracebridge.errors import TracebridgeError
from tracebridge.ranking.methods import DEFAULT
from tracebridge.ranking.ranker import Ranker
from tracebridge.ranking.registry import estimated_bytes, make_ranker
from tracebridge.ranking.weights import Weights
from tracebridge.settings import Settings
from tracebridge.store import artifacts, changes, issues, repositories
from tracebridge.store.database import Database
from tracebridge.store.repositories import RepositoryRow
from tracebridge.store.translations import StoredTranslations
from tracebridge.text.analyzer import Analyzer
from tracebridge.text.loading import load_analyzer

log = logging.getLogger(__name__)

WEIGHTS = "weights"
MAX_INDEXES = 100
MAX_BYTES = 500_000_000
# A live event waits for a service to translate this many new issues; the bulk queue does the rest.
MAX_TRANSLATED_LIVE = 30


@dataclass
class Index:
    # All that the ranker was built from, apart from the rows.
    recipe: tuple[object, ...]
    ranker: Ranker
    analyzer: Analyzer
    method: str
    revision: int = 0
    # Why a translation service could not do the latest issues, if so.
    untranslated: str = ""


class Indexes:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings = settings
        self._database = database
        self._held: OrderedDict[tuple[int, str], Index] = OrderedDict()

    def analyzer(self, repository: RepositoryRow) -> Analyzer:
        glossary = Config.model_validate(repository.config).glossary
        cache = StoredTranslations(self._database, repository.id)
        return load_analyzer(self._settings, glossary, cache, download=False)

    def weights(self, repository: RepositoryRow) -> Weights | None:
        """What the repository has learned, or None for the shipped weights."""
        with self._database.read() as connection:
            saved = artifacts.get(connection, repository.id, WEIGHTS)
        if not saved or not Config.model_validate(repository.config).learn:
            return None
        try:
            return Weights.from_json(saved)
        except TracebridgeError:
            return None  # learned by another version; they are learned again in time

    def current(self, repository: RepositoryRow, method: str) -> Index:
        analyzer = self.analyzer(repository)
        config = Config.model_validate(repository.config)
        with self._database.read() as connection:
            learned_at = artifacts.updated_at(connection, repository.id, WEIGHTS)
        recipe = (repository.added_at, config.glossary, config.learn, learned_at, analyzer.missing)
        # Out of the cache while it changes, so that a failure halfway leaves nothing wrong behind.
        index = self._held.pop((repository.id, method), None)
        if index is None or index.recipe != recipe:
            index = self._new(repository, method, analyzer, recipe)
        self._catch_up(index, repository.id)
        self._held[repository.id, method] = index
        self._evict()
        return index

    def _new(
        self, repository: RepositoryRow, method: str, analyzer: Analyzer, recipe: tuple[object, ...]
    ) -> Index:
        try:
            return Index(
                recipe, make_ranker(method, analyzer, weights=self.weights(repository)), analyzer, method
            )
        except TracebridgeError as error:
            if method == DEFAULT:
                raise
            log.warning("Repository %s gets the default method: %s", repository.id, error)
            return self._new(repository, DEFAULT, analyzer, recipe)

    def _catch_up(self, index: Index, repository_id: int) -> None:
        index.untranslated = ""
        with self._database.read() as connection:
            latest = repositories.get(connection, repository_id)
            if latest is None or latest.revision == index.revision:
                return
            written, deleted = issues.changed_since(connection, repository_id, index.revision)
            history = changes.history(connection, repository_id, index.revision)
        if index.analyzer.service:
            newest = sorted((one for one in written if not one.closed_at), key=lambda one: -one.number)
            texts = [text for one in newest[:MAX_TRANSLATED_LIVE] for text in (one.title, one.body)]
            index.untranslated = index.analyzer.fetch(texts).problem
        for number in deleted:
            index.ranker.remove_issue(number)
        for issue in written:
            index.ranker.put_issue(issue)
        for change in history:
            index.ranker.put_change(change)
        index.revision = latest.revision

    def _evict(self) -> None:
        while len(self._held) > 1 and (
            len(self._held) > MAX_INDEXES
            or sum(estimated_bytes(one.ranker) for one in self._held.values()) > MAX_BYTES
        ):
            self._held.popitem(last=False)
