"""The three forms of the demo: in a browser, once in a terminal, and over a corpus."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click
from rich.console import Console
from rich.markdown import Markdown
from rich.panel import Panel
from rich.text import Text

from bot.addresses import CALLBACK_PATH
from bot.demo import example
from bot.demo.answers import answer_to
from bot.demo.corpus import Player, hide_later_links
from bot.demo.pages import Pages
from bot.demo.sandbox import Pull, Repository
from bot.demo.stage import Stage, open_stage
from bot.server.private_redis import with_running_redis
from tracebridge.evaluation.corpus import Corpus, read_corpus, write_rows
from tracebridge.evaluation.replay import answer_row
from tracebridge.output.progress import progress_bars
from tracebridge.records import Answer
from tracebridge.store import repositories
from tracebridge.text.loading import download_vectors
from workers import catalog
from workers.dispatch import Dispatcher


def in_browser(port: int) -> None:
    with _running(port) as stage:
        repo = _example(stage)
        with stage.database.read() as connection:
            known = repositories.get(connection, repo.id)
        if known:
            # What half a day's catch-up and a click in the dashboard would have brought.
            dispatcher = Dispatcher(with_running_redis(stage.settings), stage.database)
            dispatcher.request(catalog.sync(known), catalog.audit(known))
        stage.github.app.callback_urls.append(stage.url + CALLBACK_PATH)
        stage.github.add_pages(Pages(repo, f"{stage.url}/").blueprint())
        click.echo(f"The demo is at {stage.github.web_url}/")
        click.echo("Ctrl-C stops it and deletes all that it made.", err=True)
        while True:
            stage.check_alive()
            time.sleep(0.5)


def once() -> None:
    console, results = Console(), []
    with _running() as stage:
        repo = _example(stage)
        for proposal in example.proposals():
            pull = proposal.open_pull(repo)
            stage.settle()
            results.append((answer_to(stage, repo, pull), (proposal.meant_for or 0,)))
            _print_pull(console, pull, proposal.about)
    click.echo(_tally(results))


def over_corpus(folder: Path, output: Path | None) -> None:
    corpus = read_corpus(folder)
    shown = Corpus(corpus.issues, hide_later_links(corpus.changes))
    played = []
    with _running() as stage, progress_bars() as progress:
        for change, answer in Player(stage, shown).play():
            played.append((change, answer))
            progress("Playing the changes", len(played), len(shown.changes))
    if output:
        write_rows(output, (answer_row(change, answer) for change, answer in played if not change.issues))
    links = {change.id: change.issues for change in corpus.changes}
    hidden = [
        (answer, links[change.id]) for change, answer in played if links[change.id] and not change.issues
    ]
    unlinked = [answer for change, answer in played if not links[change.id]]
    click.echo(f"With their links hidden: {_tally(hidden)}")
    offered = sum(bool(answer.suggested) for answer in unlinked)
    click.echo(
        f"With no known link, so never counted as right: changes {len(unlinked)} suggestions {offered}"
    )
    click.echo(_tally([(answer, links[change.id]) for change, answer in played]))


@contextmanager
def _running(port: int = 0) -> Iterator[Stage]:
    with open_stage(port) as stage:
        # Here and first, so that a download shows its progress and no answer is given without it.
        click.echo("Preparing the dictionaries and word vectors...", err=True)
        download_vectors(stage.settings)
        click.echo("Starting a sandbox GitHub, and the server with its queue and workers...", err=True)
        with stage.serving():
            yield stage


def _example(stage: Stage) -> Repository:
    click.echo(f"Installing the App on {example.NAME}, a made-up repository...", err=True)
    return example.build(stage.github, stage.settle)


def _print_pull(console: Console, pull: Pull, about: str) -> None:
    console.print(
        Text.assemble("\n", (f"Pull request #{pull.number}: {pull.title}", "bold"), f" (belongs to {about})")
    )
    posts = [("Comment", comment.body) for comment in pull.bot_comments]
    posts += [(f"Check run: {run.title}", run.summary) for run in pull.check_runs]
    for title, text in posts:
        # A terminal has no line breaks within a table's cell.
        console.print(
            Panel(Markdown(text.replace("<br>", "; ")), title=Text(title), title_align="left", width=100)
        )


def _tally(results: Sequence[tuple[Answer, tuple[int, ...]]]) -> str:
    """From each answer and the issues that would be right."""
    verdicts = [issue in right for answer, right in results for issue in answer.suggested]
    return f"changes {len(results)} suggestions {len(verdicts)} right {sum(verdicts)}"
