from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bot.cli.history_options import origin_and_span, origin_options, span_options, warn, weights_option

if TYPE_CHECKING:
    from tracebridge.audit.report import Report
    from tracebridge.history.records import History
    from tracebridge.output.progress import Progress
    from tracebridge.settings import Settings
    from tracebridge.testlinks.testmap import TestMap

FORMATS = ("table", "json", "csv", "markdown", "html")
_BY_SUFFIX = {".json": "json", ".csv": "csv", ".md": "markdown", ".html": "html", ".htm": "html"}


def _percent(context: click.Context, option: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    with suppress(ValueError):
        if 0 <= (percent := float(text.removesuffix("%"))) <= 100:
            return percent
    raise click.BadParameter(f"{text!r} is not a number between 0 and 100.")


@click.command()
@origin_options
@span_options
@click.option(
    "--format",
    "form",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="[default: from the name of --output, else table]",
)
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="The file to write.")
@click.option(
    "--fail-under", metavar="PERCENT", callback=_percent, help="Exit with 1 if link coverage is lower."
)
@weights_option
def command(
    form: str | None, output: Path | None, fail_under: float | None, weights: Path | None, **options: Any
) -> None:
    """Report changes with no issue, issues with no change, and what belongs together.

    \b
    tracebridge audit OWNER/REPO                      from GitHub, with GITHUB_TOKEN
    tracebridge audit --git PATH --issues FILE        offline
    tracebridge audit OWNER/REPO v1.0..v1.1 -o audit.html

    What is read from GitHub is cached: after a rate limit or Ctrl-C, the same command goes on.
    """
    from tracebridge.audit.core import audit
    from tracebridge.audit.formats import render
    from tracebridge.audit.wording import headline
    from tracebridge.history.sources import open_history
    from tracebridge.output.destination import check_destination, write_output
    from tracebridge.output.progress import progress_bars
    from tracebridge.ranking.weights import read_weights
    from tracebridge.settings import load_settings
    from tracebridge.text.loading import load_analyzer

    settings = load_settings()
    origin, span = origin_and_span(settings, options)
    check_destination(output)
    if output and any(output.exists() and output.samefile(path) for path in origin.issue_files):
        raise click.UsageError("--output would overwrite the file of issues.")
    chosen = read_weights(weights) if weights else None
    with progress_bars() as progress:
        with open_history(settings, origin, span, progress) as (history, folder):
            history, test_map = _with_tests(history, folder, settings, progress)
        analyzer = load_analyzer(settings, glossary=history.glossary)
        report = audit(history, analyzer, weights=chosen, test_map=test_map, progress=progress)
    write_output(
        render(report, form or _BY_SUFFIX.get(output.suffix.lower() if output else "", "table")), output
    )
    warn(report.scope.gaps)
    if output:
        click.echo(f"{headline(report)}\nWrote {click.format_filename(output)}", err=True)
    if fail_under is not None:
        _gate(report, fail_under)


def _with_tests(
    history: "History", folder: Path, settings: "Settings", progress: "Progress"
) -> tuple["History", "TestMap | None"]:
    from dataclasses import replace

    from tracebridge.errors import TracebridgeError
    from tracebridge.testlinks.mapping import map_revision

    if not history.tip:
        return history, None
    progress("Linking tests to code", 0, None)
    try:
        return history, map_revision(folder, history.tip, settings.folder("cache"))
    except TracebridgeError as error:
        return replace(history, gaps=(*history.gaps, f"Tests were not linked to code: {error}")), None


def _gate(report: "Report", least: float) -> None:
    from tracebridge.audit.wording import percent

    # What a shallow clone hides could be anything, so it must not pass a gate.
    if report.scope.shallow:
        raise click.ClickException("--fail-under cannot judge a range that a shallow clone cuts off.")
    if report.coverage.percent is not None and report.coverage.percent < least:
        raise click.ClickException(f"Link coverage is {percent(report.coverage.percent)}, under {least:g}%.")
