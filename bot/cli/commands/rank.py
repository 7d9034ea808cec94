from pathlib import Path

import click

from bot.cli.method_options import method_options
from tracebridge.ranking.methods import DEFAULT, METHODS


@click.command()
@click.argument("corpus", type=click.Path(path_type=Path))
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, allow_dash=True),
    default="-",
    help="The JSON Lines file to write.  [default: standard output]",
)
@click.option(
    "--top",
    type=click.IntRange(min=0),
    default=3,
    show_default=True,
    help="Candidates to list per change; 0 lists all.",
)
@click.option(
    "--method", type=click.Choice(METHODS, case_sensitive=False), default=DEFAULT, show_default=True
)
@click.option(
    "--weights",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Weights from `tracebridge train`, in place of the shipped ones.",
)
@click.option("--hindsight", is_flag=True, help="Also use what happened later, such as closings. For audits.")
@click.option("--confidence", type=click.FloatRange(0, 1), help="The score that a suggestion needs.")
@click.option("--reasons", is_flag=True, help="Say why each candidate is listed.")
@method_options
def command(
    corpus: Path,
    output: str,
    top: int,
    method: str,
    weights: Path | None,
    hindsight: bool,
    confidence: float | None,
    reasons: bool,
    vectors: str | None,
    vocabulary: int | None,
    seed: int,
    distance: str,
    topics: int | None,
) -> None:
    """Replay a corpus and rank the open issues for each unlinked change.

    CORPUS is a folder with issues.jsonl and changes.jsonl, as `tracebridge mine` writes it. Each change is
    answered from what existed at its time, one JSON object a line.
    """
    import json
    import sys
    from contextlib import nullcontext

    from tracebridge.evaluation.corpus import CHANGES_FILE, ISSUES_FILE, read_corpus
    from tracebridge.evaluation.replay import answer_row, is_unlinked, replay
    from tracebridge.output.destination import draft_for
    from tracebridge.ranking.registry import make_ranker
    from tracebridge.ranking.weights import read_weights
    from tracebridge.settings import load_settings
    from tracebridge.text.loading import load_analyzer
    from tracebridge.text.prefetch import prefetch

    if method != DEFAULT and (weights or hindsight):
        raise click.UsageError(f"--weights and --hindsight belong to the default method, not to {method}.")
    if Path(output).resolve() in [(corpus / name).resolve() for name in (ISSUES_FILE, CHANGES_FILE)]:
        raise click.UsageError(f"--output {output} would overwrite the corpus.")
    records = read_corpus(corpus)
    analyzer = load_analyzer(load_settings(), vectors=vectors, vocabulary=vocabulary)
    for notice in analyzer.missing:
        click.echo(notice, err=True)
    ranker = make_ranker(
        method,
        analyzer,
        weights=read_weights(weights) if weights else None,
        hindsight=hindsight,
        seed=seed,
        distance=distance,
        topics=topics,
    )
    prefetch(analyzer, records.issues, records.changes)
    answers = replay(
        ranker,
        records.issues,
        records.changes,
        top=top,
        hindsight=hindsight,
        explain=reasons,
        confidence=confidence,
    )
    with (
        nullcontext(output) if output == "-" else draft_for(Path(output)) as target,
        click.open_file(str(target), "w", encoding="utf-8", errors="backslashreplace") as file,
        click.progressbar(
            answers,
            length=sum(map(is_unlinked, records.changes)),
            label="Ranking",
            file=sys.stderr,
            hidden=not sys.stderr.isatty() or (output == "-" and sys.stdout.isatty()),
        ) as progress,
    ):
        for change, answer in progress:
            file.write(json.dumps(answer_row(change, answer), ensure_ascii=False) + "\n")
