"""Finding a change's links and suggestions, among the issues that its repository may be shown."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

from tracebridge import config
from tracebridge.config import Config
from tracebridge.github.items import pull_id
from tracebridge.messages import Style
from tracebridge.ranking.learned.fields import translated_part
from tracebridge.ranking.ranker import Ranker
from tracebridge.ranking.reading import change_body, title_of
from tracebridge.records import Change
from tracebridge.references import Reference
from tracebridge.store import changes, issues, repositories
from tracebridge.store.repositories import RepositoryRow
from tracebridge.verdict import IssueKey, Note, Tracker, Verdict, find_links, find_suggestions
from workers import catalog
from workers.job import Job

# Referenced numbers that we have not heard of are asked for: their event may still be on its way.
MAX_LOOKUPS = 5


def may_show(tracker: RepositoryRow, shown_in: str, is_private: bool) -> bool:
    """We cannot compare who reads two private repositories, so the one with the issues must agree."""
    trusted = (name.lower() for name in Config.model_validate(tracker.config).share_issues_with)
    return not tracker.private or (is_private and shown_in.lower() in trusted)


class Answerer:
    """For one task. It gathers the notes that the check run should carry."""

    def __init__(self, job: Job, is_private: bool) -> None:
        self._job = job
        self._method = job.config.method
        self._notes = _config_notes(job.repository)
        self.trackers = [self._tracker(job.repository)]
        for name in dict.fromkeys(name.lower() for name in job.config.issue_repositories):
            with job.database.read() as connection:
                other = repositories.named(connection, job.repository.installation_id, name)
            # One note for both, so that it does not tell whether a private repository exists.
            if other is None or not may_show(other, job.repository.full_name, is_private):
                self._notes.append(Note("tracker_unavailable", {"repository": name}))
            elif other.id != job.repository.id:
                job.wait_for_sync(other)
                self.trackers.append(self._tracker(other))

    def links(self, references: Sequence[Reference], sidebar: Collection[IssueKey] = ()) -> Verdict:
        named = [reference.number for reference in references if not reference.repository]
        self._look_up([*(number for where, number in sidebar if where == self._job.repository.id), *named])
        return find_links(self.trackers, references, sidebar)

    def suggest(
        self, change: Change, also_open: Collection[IssueKey] = (), rejected: Collection[IssueKey] = ()
    ) -> Verdict:
        job = self._job
        analyzer = job.services.indexes.analyzer(job.repository)
        # As the ranker reads them, so that nothing is sent, and paid for, that it would not use.
        prose, diff = [title_of(change), change_body(change)], translated_part(change.files)
        if problem := analyzer.fetch(prose).problem or analyzer.fetch([diff], code=True).problem:
            self._notes.append(Note("translation_failed", {"problem": problem}))
        if analyzer.service and len(self.trackers) > 1:
            # Another repository's ranker reads only its own translations.
            english = analyzer.translate(f"{change.title}\n{change.body}").words
            change = replace(change, translation=" ".join(english))
        if analyzer.missing:
            self._notes.append(Note("vectors_missing"))
        now = job.api.client.now
        return Verdict(
            suggestions=find_suggestions(
                self.trackers, change, now, job.config.confidence, also_open, rejected
            )
        )

    def with_notes(self, verdict: Verdict, *notes: Note) -> Verdict:
        by_kind = {(note.kind, note.values.get("repository")): note for note in (*notes, *self._notes)}
        return replace(verdict, notes=tuple(by_kind.values()))

    def style(self, **options: bool) -> Style:
        in_force = self._job.config.model_copy(update={"method": self._method})
        return Style(in_force, self._job.services.settings.web_url, **options)

    def _tracker(self, repository: RepositoryRow) -> Tracker:
        own = repository.id == self._job.repository.id
        return Tracker(
            repository_id=repository.id,
            full_name=repository.full_name,
            titles=partial(self._titles, repository.id),
            ranker=partial(self._ranker, repository),
            english_title=self._job.services.indexes.analyzer(repository).english_title,
            own=own,
            discreet=repository.private and not own,
        )

    def _titles(self, repository_id: int, numbers: Collection[int]) -> Mapping[int, str]:
        with self._job.database.read() as connection:
            return issues.titles(connection, repository_id, numbers)

    def _ranker(self, repository: RepositoryRow) -> Ranker:
        wanted = self._job.config.method
        index = self._job.services.indexes.current(repository, wanted)
        if index.method != wanted:
            self._method = index.method
            self._notes.append(Note("method_unavailable", {"method": wanted}))
        if index.untranslated:
            self._notes.append(Note("translation_failed", {"problem": index.untranslated}))
            self._job.request(
                catalog.translate(repository), delay=self._job.services.settings.retry_seconds * 6
            )
        return index.ranker

    def _look_up(self, numbers: Sequence[int]) -> None:
        job = self._job
        with job.database.read() as connection:
            known = issues.existing(connection, job.repository.id, numbers)
            pulls = changes.by_id(connection, job.repository.id, [pull_id(number) for number in numbers])
        unknown = [
            number
            for number in dict.fromkeys(numbers)
            if number not in known and pull_id(number) not in pulls
        ]
        if found := [issue for number in unknown[:MAX_LOOKUPS] if (issue := job.api.issue(number))]:
            with job.database.write() as connection:
                issues.save(connection, job.repository.id, found)


def _config_notes(repository: RepositoryRow) -> list[Note]:
    if repository.config_error:
        return [Note("config_error", {"path": config.PATH, **repository.config_error})]
    if repository.config_source:
        return [Note("config_used", {"path": config.PATH, "repository": repository.config_source})]
    return []
