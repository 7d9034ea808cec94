"""python -m benchmarks.faults"""

import itertools
import sys
from collections import Counter
from pathlib import Path

import click

from benchmarks.faults.run import Outcome, Plan, play
from benchmarks.faults.weakened import SAFEGUARDS
from tests.app.servers import postgres_programs
from tracebridge.output.progress import progress_bars

DATABASES = ("sqlite", "postgresql")
PROBLEMS_SHOWN = 20


@click.command()
@click.option("--deliveries", type=click.IntRange(1, 100_000), default=Plan.deliveries, show_default=True)
@click.option("--seed", default=Plan.seed, show_default=True)
@click.option("--database", "databases", type=click.Choice(DATABASES), multiple=True, help="[default: both]")
@click.option("--without", type=click.Choice(list(SAFEGUARDS)), help="Remove a safeguard: the run must fail.")
@click.option(
    "--patience", default=Plan.patience, show_default=True, help="Seconds that a phase may take to settle."
)
@click.option(
    "--logs", type=click.Path(exists=True, file_okay=False, path_type=Path), help="Keep the logs here."
)
def main(
    deliveries: int,
    seed: int,
    databases: tuple[str, ...],
    without: str | None,
    patience: float,
    logs: Path | None,
) -> None:
    """Do the same work undisturbed and under failures, and compare what GitHub shows."""
    databases = databases or DATABASES
    if "postgresql" in databases and not postgres_programs():
        raise click.UsageError("PostgreSQL is not installed: install it, or pass --database sqlite.")
    plan = Plan(deliveries, seed, patience=patience, logs=logs)
    with progress_bars() as progress:
        expected = play(plan, progress=progress)
        if not _report("Undisturbed", expected):
            sys.exit(1)
        passed = [
            _report(f"Disturbed, on {each}", play(plan, each, expected, without, progress))
            for each in databases
        ]
    sys.exit(not all(passed))


def _report(title: str, outcome: Outcome) -> bool:
    def listed(counts: Counter[str]) -> str:
        return ", ".join(f"{name} {count:,}" for name, count in sorted(counts.items()) if count) or "none"

    verdict = f"FAILED with {len(outcome.problems)} problems" if outcome.problems else "passed"
    print(f"{title}: {verdict} after {len(outcome.states)} phases")
    print(f"  Work: {listed(outcome.counts)}\n  Failures: {listed(outcome.failures)}")
    for name, problem in itertools.islice(outcome.problems.items(), PROBLEMS_SHOWN):
        print(f"  - {name} {problem}")
    sys.stdout.flush()
    return not outcome.problems


main()
