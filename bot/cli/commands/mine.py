from pathlib import Path
from typing import Any

import click

from bot.cli.history_options import origin_and_span, origin_options, span_options, warn


@click.command()
@origin_options
@span_options
@click.option(
    "--output",
    "-o",
    metavar="FOLDER",
    type=click.Path(file_okay=False, path_type=Path),
    default="corpus",
    show_default=True,
    help="The folder to write issues.jsonl and changes.jsonl to.",
)
def command(output: Path, **options: Any) -> None:
    """Write a corpus from a repository, to evaluate or train on its own history.

    \b
    tracebridge mine OWNER/REPO -o corpus               from GitHub, with GITHUB_TOKEN
    tracebridge mine --git PATH --issues FILE -o corpus   offline

    Links are the references that people wrote to an issue that was open at the time. All references are
    then erased from the text.
    """
    from tracebridge.evaluation.corpus import CHANGES_FILE, ISSUES_FILE, write_corpus
    from tracebridge.history.corpus import to_corpus
    from tracebridge.history.sources import open_history
    from tracebridge.output.progress import progress_bars
    from tracebridge.settings import load_settings

    settings = load_settings()
    origin, span = origin_and_span(settings, options)
    written = {(output / name).resolve() for name in (ISSUES_FILE, CHANGES_FILE)}
    if any(path.resolve() in written for path in origin.issue_files):
        raise click.UsageError("--output would overwrite the file of issues.")
    with progress_bars() as progress, open_history(settings, origin, span, progress) as (history, _):
        progress("Erasing references", 0, None)
        corpus = to_corpus(
            history, [work for work in history.work if work.examined and work.apart != "merge"]
        )
    write_corpus(output, corpus.issues, corpus.changes)
    warn(history.gaps)
    linked = sum(bool(change.issues) for change in corpus.changes)
    click.echo(
        f"Wrote {len(corpus.issues):,} issues and {len(corpus.changes):,} changes ({linked:,} linked) "
        f"to {click.format_filename(output)}"
    )
