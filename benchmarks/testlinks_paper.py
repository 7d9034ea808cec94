"""Tables II to IV of the test-to-code embedding paper, and its joint corpus: top-1, top-2 and top-5.

python -m benchmarks.testlinks_paper CHECKOUTS
"""

from pathlib import Path

import click

from benchmarks.testlinks_checkouts import PAPER, checkout, print_row
from tracebridge.testlinks.cache import load_facts
from tracebridge.testlinks.evaluation import evaluate
from tracebridge.testlinks.linking import Method, Result, find_links
from tracebridge.testlinks.paper.methods import Tree, embed, rank
from tracebridge.testlinks.project import Project
from tracebridge.testlinks.usage import Usages

RUNS = {
    "II, IDENT": Method("doc2vec"),
    "II, SRC": Method("doc2vec", representation="src"),
    "II, AST": Method("doc2vec", representation="ast"),
    "IV, LSI": Method("lsi"),
    "III, IDENT and API documentation": Method("doc2vec", api_docs=True),
}


@click.command(help=__doc__)
@click.argument("checkouts", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--cache", type=click.Path(exists=True, file_okay=False, path_type=Path), help="Keep vectors here."
)
def main(checkouts: Path, cache: Path | None) -> None:
    sources = {name: checkout(checkouts, name) for name in PAPER}
    print_row("Table", "Project", "Judged", "Top-1", "Top-2", "Top-5")
    for title, method in RUNS.items():
        # The paper found no API documentation for Mondrian.
        for name in PAPER[:-1] if method.api_docs else PAPER:
            _report(title, name, find_links(sources[name], method, cache))
    usages = {name: Usages(Project(load_facts(files, cache))) for name, files in sources.items()}
    trees = {
        name: Tree(sources[name], item.project, list(item.tests), item.project.code_units)
        for name, item in usages.items()
    }
    vectors = embed(list(trees.values()), "doc2vec", "ident", "class", False, cache)
    for name, tree in trees.items():
        _report("Joint corpus, IDENT", name, Result(usages[name], rank(tree, vectors, "doc2vec", 5)))


def _report(title: str, name: str, result: Result) -> None:
    scores = evaluate(result)
    print_row(title, name, scores.judged, scores.top_1, scores.top_2, scores.top_5)


if __name__ == "__main__":
    main()
