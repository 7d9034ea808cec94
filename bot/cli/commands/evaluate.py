from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bot.cli.method_options import method_options
from tracebridge.errors import TracebridgeError
from tracebridge.ranking.methods import DEFAULT, METHODS

if TYPE_CHECKING:
    from tracebridge.evaluation.comparison import Exam

PLOT_SUFFIXES = (".png", ".svg", ".pdf")


def _methods(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[str]:
    choice = click.Choice(METHODS, case_sensitive=False)
    names = (name.strip() for group in given for name in group.split(","))
    return list(dict.fromkeys(choice.convert(name, option, context) for name in names if name))


def _writable(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    """Checked before minutes of measuring, not after."""
    if path and not path.parent.is_dir():
        raise click.BadParameter(f"there is no folder {path.parent}")
    if path and option.name == "plot" and path.suffix.lower() not in PLOT_SUFFIXES:
        raise click.BadParameter(f"the name must end in {', '.join(PLOT_SUFFIXES)}")
    return path


@click.command()
@click.argument("corpora", metavar="CORPUS...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--method",
    "--methods",
    "-m",
    "methods",
    multiple=True,
    callback=_methods,
    help=f"One or more of {', '.join(METHODS)}.  [default: all]",
)
@click.option(
    "--prune", is_flag=True, help="As in the paper, keep only what is linked and touches foreign text."
)
@click.option(
    "--json",
    "json_file",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    is_flag=False,
    flag_value="-",
    callback=_writable,
    help="Write every figure to this file; without one, print JSON in place of the tables.",
)
@click.option(
    "--plot",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=_writable,
    help="Draw the comparison to a PNG, SVG or PDF file.",
)
@click.option(
    "--questions",
    type=click.IntRange(min=1),
    default=2000,
    show_default=True,
    help="Ask about at most this many linked changes of a corpus, the latest.",
)
@method_options
def command(
    corpora: tuple[Path, ...],
    methods: list[str],
    prune: bool,
    json_file: Path | None,
    plot: Path | None,
    questions: int,
    vectors: str | None,
    vocabulary: int | None,
    **model: Any,
) -> None:
    """Compare ranking methods on the known links of one or more corpora.

    CORPUS is a folder with issues.jsonl and changes.jsonl, as `tracebridge mine` writes it. Each linked
    change is ranked without its link. All methods on a few thousand issues take minutes, mostly for lda.
    """
    import json
    import sys
    from functools import partial
    from itertools import product

    from tracebridge.evaluation.comparison import compare, measure
    from tracebridge.evaluation.tables import as_json, as_text
    from tracebridge.optional import has_gensim
    from tracebridge.output.destination import write_output
    from tracebridge.ranking.registry import make_ranker
    from tracebridge.settings import load_settings
    from tracebridge.text.loading import load_analyzer
    from tracebridge.text.prefetch import prefetch

    exams = _exams(corpora, prune, questions)
    analyzer = load_analyzer(load_settings(), vectors=vectors, vocabulary=vocabulary)
    if not methods:
        methods = list(METHODS)
        for need, is_met, models in (
            ("word vectors", bool(analyzer.vectors), ("weg", "clg")),
            ("gensim", has_gensim(), ("lsi", "lda")),
        ):
            if not is_met:
                methods = [method for method in methods if not method.startswith(models)]
                click.echo(f"Without {need}, {' and '.join(models)} are left out.", err=True)
    rankers = {method: partial(make_ranker, method, analyzer, **model) for method in methods}
    for new_ranker in rankers.values():
        new_ranker()  # one that cannot run says so now
    for problem in analyzer.missing:
        click.echo(problem, err=True)
    if any(method == DEFAULT or method.endswith("-tr") for method in methods):
        for exam in exams:
            prefetch(analyzer, exam.corpus.issues, (c for c in exam.corpus.changes if c.id in exam.asked))

    with click.progressbar(
        list(product(exams, methods)),
        label="Measuring",
        item_show_func=lambda step: f"{step[0].name} {step[1]}" if step else "",
        show_eta=False,
        file=sys.stderr,
        hidden=not sys.stderr.isatty(),
    ) as steps:
        results = [measure(exam, method, rankers[method]) for exam, method in steps]
    comparisons = compare(results)

    if json_file != Path("-"):
        click.echo(as_text(exams, results, comparisons))
    if json_file:
        figures = json.dumps(as_json(exams, results, comparisons), indent=2)
        write_output(figures, None if json_file == Path("-") else json_file)
    if plot:
        from tracebridge.evaluation.plot import save_plot

        save_plot(results, plot)


def _exams(folders: tuple[Path, ...], prune: bool, questions: int) -> list["Exam"]:
    from tracebridge.evaluation.comparison import set_exam
    from tracebridge.evaluation.corpus import read_corpus

    exams = []
    distinct = list({folder.resolve(): None for folder in folders})
    for folder in distinct:
        namesakes = sum(other.name == folder.name for other in distinct)
        name = click.format_filename(folder, shorten=namesakes == 1)
        exam = set_exam(name, read_corpus(folder), prune=prune, most_questions=questions)
        for warning in exam.warnings if exam.asked else ["No link touches foreign text, so it is left out."]:
            click.echo(f"Warning: {name}: {warning}", err=True)
        exams += [exam] if exam.asked else []
    if not exams:
        raise TracebridgeError("--prune leaves nothing to measure.")
    return exams
