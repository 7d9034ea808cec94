"""The two ways to a history, which `audit`, `mine` and `suggest` share: from GitHub, or from files."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from tracebridge.errors import TracebridgeError
from tracebridge.history.clone import common_folder, remote_name
from tracebridge.history.exports.files import Spelling, read_export
from tracebridge.history.reader import Span, read_history
from tracebridge.history.records import History
from tracebridge.history.renames import possible_former_names, with_former_names
from tracebridge.history.snapshot import save_snapshot, snapshot_path
from tracebridge.output.progress import Progress
from tracebridge.settings import Settings

# Without --wait, a longer rate limit ends the run.
SHORT_WAIT_SECONDS = 120


@dataclass(frozen=True)
class Origin:
    """A clone with exported issues, or without them the repository on GitHub."""

    repository: str = ""
    clone: Path | None = None
    issue_files: Sequence[Path] = ()
    spelling: Spelling = field(default_factory=Spelling)
    former_names: Sequence[str] = ()
    wait: bool = False


@contextmanager
def open_history(
    settings: Settings, origin: Origin, span: Span, progress: Progress
) -> Iterator[tuple[History, Path]]:
    """The history and its git folder. What was read is also kept for `suggest`."""
    read = _from_files if origin.issue_files else _from_github
    with read(settings, origin, span, progress) as (history, folder):
        source = common_folder(folder) if origin.issue_files else origin.repository
        save_snapshot(snapshot_path(settings, source), history)
        yield history, folder


def github_token() -> str:
    token = (os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or "").strip()
    if not token:
        raise TracebridgeError(
            "Set GITHUB_TOKEN to a token that may read the repository: export GITHUB_TOKEN=$(gh auth token). "
            "To work offline, pass --git PATH --issues FILE."
        )
    if not (token.isascii() and token.isprintable()):
        raise TracebridgeError("GITHUB_TOKEN holds characters that no token has.")
    return token


def github_cache(settings: Settings) -> Path:
    """Repositories are cached by id, which is unique only within one GitHub."""
    return settings.folder(
        "cache", "github", hashlib.sha256(settings.github_api_url.encode()).hexdigest()[:12]
    )


@contextmanager
def _from_files(
    settings: Settings, origin: Origin, span: Span, progress: Progress
) -> Iterator[tuple[History, Path]]:
    assert origin.clone
    followed = remote_name(origin.clone, settings.web_url)
    progress("Reading issues", 0, None)
    export = read_export(origin.issue_files, origin.repository, origin.spelling)
    history = read_history(
        origin.clone,
        export.tracker,
        repository=export.repository or followed,
        web_url=export.web_url or settings.web_url,
        span=span,
        progress=progress,
    )
    history = with_former_names(history, origin.former_names)
    name = history.repository.lower().partition("/")[2]
    namesakes = [other for other in possible_former_names(history) if other.endswith(f"/{name}")]
    hints = [
        f"References to {other} were not counted. If the repository had that name, pass --former-name {other}"
        for other in namesakes[:1]
    ]
    yield replace(history, gaps=(*export.warnings, *history.gaps, *hints)), origin.clone


@contextmanager
def _from_github(
    settings: Settings, origin: Origin, span: Span, progress: Progress
) -> Iterator[tuple[History, Path]]:
    # PyGithub takes a while to import, and the offline form has no use for it.
    from tracebridge.github.client import Client
    from tracebridge.history.listings import Patience, Postponed
    from tracebridge.history.online import open_source

    client = Client.with_token(settings, github_token())
    ask = Patience(progress, float("inf") if origin.wait else SHORT_WAIT_SECONDS, settings.retry_seconds / 10)
    try:
        with open_source(client, origin.repository, github_cache(settings), ask) as source:
            source.fetch_commits()
            history = read_history(
                source.mirror,
                source.with_rebases(source.read_tracker()),
                repository=source.info.full_name,
                web_url=settings.web_url,
                span=span,
                progress=progress,
            )
            former = [name for name in possible_former_names(history) if source.answers_to(name)]
            history = with_former_names(history, [*origin.former_names, *former])
            yield replace(history, gaps=(*source.gaps, *history.gaps)), source.mirror
    except Postponed as error:
        raise Postponed(f"{error} Run the same command then, or now with --wait.") from None
