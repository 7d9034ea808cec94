"""`--help` and `evaluate` as whole processes.

python -m benchmarks.commands
"""

import statistics
import tempfile
from pathlib import Path

from benchmarks.audit import CORPORA, TIMES, measure, repeated
from tracebridge.evaluation.corpus import read_corpus, write_corpus


def median_seconds(*arguments: str) -> float:
    return statistics.median(measure(*arguments).seconds for _ in range(5))


def main() -> None:
    ours, bare = median_seconds("-m", "bot", "--help"), median_seconds("-c", "import click")
    print(f"--help: {ours:.2f} s, {ours / bare:.1f}x a process that imports click")
    corpus, costs = read_corpus(CORPORA / "zh-paddlecloud"), []
    for times in (1, TIMES):
        with tempfile.TemporaryDirectory() as folder:
            longer = repeated(corpus, times, backlog_grows=False)
            write_corpus(Path(folder), longer.issues, longer.changes)
            costs.append(measure("-m", "bot", "evaluate", folder, "-m", "default,vsm"))
    usual, tenfold = costs
    print(f"evaluate: {usual}, on ten times the history {tenfold}, {tenfold.seconds / usual.seconds:.1f}x")


if __name__ == "__main__":
    main()
