import os
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bot.cli.history_options import make_origin, origin_options, warn, weights_option
from tracebridge.errors import TracebridgeError

if TYPE_CHECKING:
    from tracebridge.history.snapshot import Snapshot
    from tracebridge.settings import Settings

# After this long, the hook lets the commit go on without suggestions.
HOOK_SECONDS = 5


@click.command()
@click.argument("arguments", metavar="[COMMIT | BRANCH | RANGE]", nargs=-1)
@click.option("--message", "-m", default="", help="The message that the staged changes will get.")
@click.option("--top", type=click.IntRange(min=1), default=3, show_default=True, help="Issues to list.")
@click.option("--format", "form", type=click.Choice(["table", "json"], case_sensitive=False), default="table")
@click.option("--refresh", is_flag=True, help="First bring the cached issues up to date from GitHub.")
@click.option("--install-hook", is_flag=True, help="Suggest in the editor at each commit of this clone.")
@click.option("--hook", is_flag=True, help="Run as git's prepare-commit-msg hook, with its arguments.")
@origin_options
@weights_option
def command(arguments: tuple[str, ...], hook: bool, **options: Any) -> None:
    """Suggest the issue of the staged changes, a commit or a branch.

    It answers from cached issues: those of the last audit, of --issues FILE, or of --refresh.
    """
    folder = options["clone"] or Path()
    if hook:
        _run_hook(folder, arguments, options)
    elif len(arguments) > 1:
        raise click.UsageError("Name one commit, branch or range.")
    else:
        _run(folder, "".join(arguments), options)


def _run(folder: Path, revision: str, options: dict[str, Any]) -> None:
    from tracebridge.audit.advice import advise, as_json, as_text
    from tracebridge.history.hook import install_hook
    from tracebridge.history.pending import named_change, staged_change
    from tracebridge.output.destination import write_output
    from tracebridge.settings import load_settings
    from tracebridge.text.loading import download_vectors

    settings = load_settings()
    change = named_change(folder, revision) if revision else staged_change(folder, options["message"])
    if options["install_hook"]:
        click.echo(f"Installed {click.format_filename(install_hook(folder))}")
    reads = options["refresh"] or options["issue_files"]
    if reads:
        _read_issues(settings, folder, options)
    if reads or options["install_hook"]:
        # Answering never downloads, and the hook has no time to prepare dictionaries.
        download_vectors(settings)
    snapshot = _cached(settings, folder, options["repo"])
    if not snapshot:
        advice = (
            "No issues are cached for this clone. Run with --refresh (needs GITHUB_TOKEN) or --issues FILE."
        )
        if not options["install_hook"]:
            raise TracebridgeError(advice)
        warn([advice])
    elif revision or change.files or change.title:
        found = advise(change, snapshot, settings, options["top"], options["weights"])
        write_output(as_json(found) if options["form"] == "json" else as_text(found), None)
        warn(found.notes)
    elif reads:
        click.echo(f"Issues cached: {len(snapshot.issues):,}", err=True)
    elif not options["install_hook"]:
        raise TracebridgeError("Nothing is staged. Stage a change, or name a commit or a branch.")


def _read_issues(settings: "Settings", folder: Path, options: dict[str, Any]) -> None:
    from tracebridge.history.clone import remote_name
    from tracebridge.history.reader import NOTHING
    from tracebridge.history.sources import open_history
    from tracebridge.output.progress import progress_bars

    name = ""
    if not options["issue_files"] and not (name := options["repo"] or remote_name(folder, settings.web_url)):
        raise TracebridgeError(f"This clone has no remote on {settings.web_url}. Pass --repo OWNER/NAME.")
    origin = make_origin(settings, options, name)
    with progress_bars() as progress, open_history(settings, origin, NOTHING, progress) as (history, _):
        warn(history.gaps)


def _cached(settings: "Settings", folder: Path, name: str | None) -> "Snapshot | None":
    from tracebridge.history.clone import common_folder, remote_name, repository_name
    from tracebridge.history.snapshot import load_snapshot, snapshot_path

    name = repository_name(name, settings.web_url) if name else remote_name(folder, settings.web_url)
    return load_snapshot(snapshot_path(settings, common_folder(folder)), snapshot_path(settings, name))


def _run_hook(folder: Path, arguments: tuple[str, ...], options: dict[str, Any]) -> None:
    """Whatever goes wrong or takes long, the message stays as it was and the commit goes on."""
    edited: list[bytes] = []

    def edit() -> None:
        try:
            edited.extend(_with_suggestions(folder, arguments, options))
        except Exception as error:
            print(f"tracebridge: no suggestions ({error})", file=sys.stderr)

    worker = threading.Thread(target=edit, daemon=True)
    worker.start()
    worker.join(HOOK_SECONDS)
    if worker.is_alive():
        # An ordinary exit could wait for, or crash in, a library that the thread is loading.
        os._exit(0)
    if edited:
        with suppress(OSError):
            draft = Path(f"{arguments[0]}.tracebridge")
            draft.write_bytes(edited[0])
            draft.replace(arguments[0])


def _with_suggestions(folder: Path, arguments: tuple[str, ...], options: dict[str, Any]) -> list[bytes]:
    from tracebridge.history.clone import configuration
    from tracebridge.history.hook import open_draft

    path, source, sha = (*arguments, "", "", "")[:3]
    # Bytes that are not UTF-8 must come back as they were.
    text = Path(path).read_bytes().decode(errors="surrogateescape")
    draft = open_draft(text, source, configuration(folder), os.environ.get("GIT_EDITOR", ""))
    if not draft:
        return []

    from tracebridge.audit.advice import advise, as_comments
    from tracebridge.github.items import storable
    from tracebridge.history.pending import staged_change
    from tracebridge.settings import load_settings

    settings = load_settings()
    if not (snapshot := _cached(settings, folder, options["repo"])):
        return []
    change = staged_change(folder, storable(draft.message), amend=sha == "HEAD")
    comments = as_comments(advise(change, snapshot, settings, options["top"], options["weights"]))
    return [draft.with_comments(comments).encode(errors="surrogateescape")] if comments else []
