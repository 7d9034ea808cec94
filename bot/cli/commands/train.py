from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from tracebridge.evaluation.backtest import Figures


@click.command()
@click.argument("corpora", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    default="weights.json",
    show_default=True,
    help="The file to write, for `tracebridge rank --weights`.",
)
@click.option(
    "--adapt",
    is_flag=True,
    help="Adapt the shipped weights to one corpus, as the App does, if a backtest shows a gain.",
)
def command(corpora: tuple[Path, ...], output: Path, adapt: bool) -> None:
    """Train the default ranker on the known links of CORPORA.

    Each corpus is a folder with issues.jsonl and changes.jsonl, as `tracebridge mine` writes it.
    """
    from tracebridge.evaluation import adaptation, training
    from tracebridge.evaluation.backtest import try_out
    from tracebridge.evaluation.corpus import read_corpus
    from tracebridge.ranking.weights import shipped_weights, write_weights
    from tracebridge.settings import load_settings
    from tracebridge.text.loading import load_analyzer
    from tracebridge.text.prefetch import prefetch

    if adapt and len(corpora) > 1:
        raise click.UsageError("--adapt takes one corpus.")
    if not output.parent.is_dir():
        raise click.BadParameter(f"there is no folder {output.parent}", param_hint="--output")
    records = [read_corpus(folder) for folder in corpora]
    analyzer = load_analyzer(load_settings())
    for corpus in records:
        prefetch(analyzer, corpus.issues, corpus.changes)
    if adapt:
        result = adaptation.adapt(records[0].issues, records[0].changes, analyzer)
        click.echo(f"shipped: {_line(result.before)}\nadapted: {_line(result.after)}")
        if result.weights is None:
            click.echo("The backtest shows no clear gain, so the shipped weights stay.")
        weights = result.weights or shipped_weights()
    else:
        projects = []
        for folder, corpus in zip(corpora, records, strict=True):
            click.echo(f"Replaying {folder}", err=True)
            projects.append(training.make_project(corpus, analyzer))
        weights = training.train(projects)
        click.echo("On the training data, which flatters the weights:")
        for folder, project in zip(corpora, projects, strict=True):
            click.echo(f"{folder}: {_line(try_out(weights.models, project.live).figures(weights.threshold))}")
    write_weights(output, weights)
    click.echo(f"Wrote {output}. A suggestion needs a probability of {weights.threshold:.2f}.")


def _line(figures: "Figures") -> str:
    precision = "no suggestions" if figures.precision is None else f"precision {figures.precision:.0%}"
    return (
        f"{figures.questions} links, first {figures.first:.0%}, found {figures.found:.0%}, {precision}, "
        f"false alarms {figures.false_alarm:.0%}"
    )
