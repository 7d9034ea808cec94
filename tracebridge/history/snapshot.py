"""The issues and earlier changes that `suggest` answers from: one file, quick to load."""

import hashlib
import tempfile
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from tracebridge.history.corpus import to_corpus
from tracebridge.history.records import History, Work
from tracebridge.records import Change, ChangedFile, Issue
from tracebridge.settings import Settings


@dataclass(frozen=True)
class Snapshot:
    repository: str
    taken_at: datetime
    issues: list[Issue]
    changes: list[Change]
    glossary: dict[str, str] = field(default_factory=dict)


_SNAPSHOT = TypeAdapter(Snapshot)


def snapshot_path(settings: Settings, source: Path | str) -> Path:
    """`source` is a clone's .git folder, or OWNER/NAME on the settings' GitHub."""
    key = str(source) if isinstance(source, Path) else f"{settings.web_url}/{source}".lower()
    name = hashlib.sha256(key.encode(errors="replace")).hexdigest()[:32]
    return settings.folder("cache", "suggest") / f"{name}.json"


def save_snapshot(path: Path, history: History) -> None:
    corpus = to_corpus(history, [_without_diff(work, history) for work in history.work if not work.apart])
    now = datetime.now(UTC)
    undated = history.tracker.closed_undated
    issues = [replace(issue, closed_at=now) if issue.number in undated else issue for issue in corpus.issues]
    snapshot = Snapshot(history.repository, now, issues, corpus.changes, dict(history.glossary))
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.write(_SNAPSHOT.dump_json(snapshot, exclude_defaults=True))
    Path(file.name).replace(path)


def load_snapshot(*paths: Path) -> Snapshot | None:
    """The newest of these that exists and that this version can read."""
    newest = max(filter(Path.exists, paths), key=lambda path: path.stat().st_mtime, default=None)
    try:
        return _SNAPSHOT.validate_json(newest.read_bytes()) if newest else None
    except ValidationError:
        return None


def _without_diff(work: Work, history: History) -> Work:
    """Of an earlier change, a ranker reads no diff, and the paths only where there is a link."""
    files = tuple(ChangedFile(file.path) for file in work.change.files) if work.links(history.tracker) else ()
    return replace(work, change=replace(work.change, files=files, commit_messages=()))
