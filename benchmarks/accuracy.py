"""The default ranker's accuracy, each project scored with weights and a threshold chosen without it.

python -m benchmarks.accuracy [PART...]
"""

import random
import runpy
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import click
import numpy as np

from benchmarks.accuracy_plots import plot_calibration, plot_precision_and_found
from tracebridge.evaluation import training
from tracebridge.evaluation.adaptation import adapt_to
from tracebridge.evaluation.backtest import MAX_EXAMPLES, Outcomes, try_out
from tracebridge.evaluation.corpus import change_from_row, issue_from_row, read_corpus
from tracebridge.evaluation.examples import Example
from tracebridge.evaluation.replay import answer_row, replay
from tracebridge.ranking.learned.features import features_of
from tracebridge.ranking.registry import make_ranker
from tracebridge.ranking.timeline import is_open
from tracebridge.ranking.weights import Weights, write_weights
from tracebridge.settings import load_settings
from tracebridge.text.loading import load_analyzer

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
SCORER = SHARED / "bench" / "score.py"
GROUPS = {
    "spelling": ("title_spelling", "issue_title_spelling"),
    "paths and diff": ("everything", "paths_in_issue", "paths_and_title", "diff"),
    "subject beyond paths": ("subject_in_issue", "issue_subject_in_change"),
    "phrases": ("phrases",),
    "other changes' titles": ("like_other_changes", "answered"),
    "comments": ("comments", "commented", "active"),
    "earlier links": ("claimed", "many_links", "continues", "commit_continues", "linked_paths"),
}
Row = dict[str, Any]


class Rounds:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.analyzer = load_analyzer(load_settings())
        self.paths = {path.name: path for path in sorted((SHARED / "corpora" / "live").iterdir())}
        self.corpora = {name: read_corpus(path) for name, path in self.paths.items()}

    @cached_property
    def projects(self) -> dict[str, training.Project]:
        return {name: training.make_project(corpus, self.analyzer) for name, corpus in self.corpora.items()}

    @cached_property
    def weights(self) -> dict[str, Weights]:
        return {name: training.train(self.others(name)) for name in self.paths}

    def others(self, name: str) -> list[training.Project]:
        return [project for other, project in self.projects.items() if other != name]

    def linked(self, name: str) -> list[Example]:
        return [example for example in self.projects[name].live if example.is_judged]

    def questions(self, name: str) -> list[Example]:
        """The later 70%, as the scorer asks them."""
        linked = self.linked(name)
        return linked[int(0.3 * len(linked)) :]


def usual(rounds: Rounds) -> None:
    """The scorer as it is run by hand, on `tracebridge rank --weights`."""
    rows = {}
    for name, path in rounds.paths.items():
        write_weights(file := rounds.folder / f"without-{name}.json", rounds.weights[name])
        words = score(path, "--", "--weights", file).splitlines()[0].split()
        rows[name] = dict(zip(words[1::2], map(float, words[2::2]), strict=True))
        show({name: rows[name]})
    show({"mean": mean(rows.values())})


def cold(rounds: Rounds) -> None:
    score_in_process(rounds, cold=True, hindsight=False)


def hindsight(rounds: Rounds) -> None:
    score_in_process(rounds, cold=False, hindsight=True)


def paper(rounds: Rounds) -> None:
    """The shipped weights never saw these two projects."""
    click.echo(score(*sorted((SHARED / "corpora" / "paper").iterdir())))


def leak(rounds: Rounds) -> None:
    click.echo(score("--leak-check", *rounds.paths.values()))


def ablation(rounds: Rounds) -> None:
    """Retrained without each group of features, and tried on the backtest's protocol."""
    every = features_of("usual")
    variants = {"all": every} | {f"no {g}": [f for f in every if f not in out] for g, out in GROUPS.items()}
    variants |= {situation: features_of(situation) for situation in ("no authors", "no times", "text alone")}
    for label, features in variants.items():
        rows = []
        for name in rounds.paths:
            model = training.train_model(rounds.others(name), "usual", features)
            threshold = training.train_threshold(rounds.others(name), model)
            questions = rounds.questions(name)
            outcomes = try_out({example.situation: model for example in questions}, questions)
            rows.append(asdict(outcomes.figures(threshold)))
        show({label: mean(rows)})


def plots(rounds: Rounds) -> None:
    outcomes: dict[str, Outcomes] = {
        name: try_out(rounds.weights[name].models, rounds.questions(name)) for name in rounds.paths
    }
    plot_calibration(list(outcomes.values()), rounds.folder / "ranking-calibration.png")
    plot_precision_and_found(outcomes, rounds.folder / "ranking-precision-found.png")
    for threshold in (0.5, 0.6, 0.7, 0.8, 0.9):
        show({f"confidence {threshold}": mean(asdict(each.figures(threshold)) for each in outcomes.values())})


def adaptation(rounds: Rounds) -> None:
    """Adapt to the first half of each project's links, and try the result on the second."""
    for name, start in rounds.weights.items():
        linked = rounds.linked(name)
        half = len(linked) // 2
        adapted = adapt_to(linked[:half][-MAX_EXAMPLES:], start).weights
        for label, weights in (("as shipped", start), ("adapted", adapted)):
            if weights:
                figures = try_out(weights.models, linked[half:]).figures(weights.threshold)
                show({f"{name} {label}": asdict(figures)})


def small(rounds: Rounds) -> None:
    """A new repository with no history: the true issue or not, and the newest others that were open."""
    for size in (1, 5):
        found, alarms = [], []
        for name, corpus in rounds.corpora.items():
            for change in random.Random(0).sample([change for change in corpus.changes if change.issues], 40):
                pool = [issue for issue in reversed(corpus.issues) if is_open(issue, change.created_at)]
                own = [issue for issue in pool if issue.number in change.issues][:1]
                others = [issue for issue in pool if issue.number not in change.issues]
                answers = []
                for issues in (own + others[: size - 1], others[:size]):
                    ranker = make_ranker("default", rounds.analyzer, weights=rounds.weights[name])
                    answers += [
                        answer for _, answer in replay(ranker, issues, [change], asked=lambda _: True)
                    ]
                found.append(bool({*answers[0].suggested} & {*change.issues}))
                alarms.append(bool(answers[1].suggested))
        show({f"{size} open": {"found": np.mean(found), "false_alarm": np.mean(alarms)}})


def sample(rounds: Rounds) -> None:
    """Fifty suggestions on changes that have no link, drawn evenly from all of them, for reading."""
    chance, suggestions = random.Random(4), []
    for name, corpus in rounds.corpora.items():
        ranker = make_ranker("default", rounds.analyzer, weights=rounds.weights[name])
        answers = replay(
            ranker,
            corpus.issues,
            corpus.changes,
            asked=lambda change: not change.issues and chance.random() < 0.3,
        )
        suggestions += [(name, change.id, a.candidates[0]) for change, a in answers if a.suggested]
    for name, change_id, candidate in chance.sample(suggestions, 50):
        click.echo(f"{name} {change_id} {candidate.issue} {candidate.score:.2f}")


def score(*arguments: object) -> str:
    command = [sys.executable, SCORER, "--command", f"'{sys.executable}' -m bot", *arguments]
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout


def score_in_process(rounds: Rounds, *, cold: bool, hindsight: bool) -> None:
    """The scorer's own protocol, but skipping the unlinked changes, which take most of its time."""
    scorer, rows = runpy.run_path(str(SCORER)), {}
    for name, path in rounds.paths.items():
        issues, changes = (scorer["read"](path / f"{file}.jsonl") for file in ("issues", "changes"))
        asked = {change["id"] for change in scorer["questions"](changes)}

        def run(
            _: object, issues: list[Row], changes: list[Row], name: str = name, asked: Any = asked
        ) -> Row:
            ranker = make_ranker(
                "default", rounds.analyzer, weights=rounds.weights[name], hindsight=hindsight
            )
            answers = replay(
                ranker,
                map(issue_from_row, issues),
                map(change_from_row, changes),
                asked=lambda change: change.id in asked and not change.issues,
                top=10,
                hindsight=hindsight,
            )
            silence: Row = {change["id"]: {"suggested": []} for change in changes}
            return silence | {change.id: answer_row(change, answer) for change, answer in answers}

        rows[name] = scorer["live_figures"](run, issues, changes, cold)
        del rows[name]["on-unlinked"]
    show(rows | {"mean": mean(rows.values())})


def mean(rows: Iterable[Row]) -> Row:
    every = list(rows)
    keys = [key for key in every[0] if key != "questions"]
    return {key: np.nanmean(np.array([row[key] for row in every], float)) for key in keys}


def show(rows: Mapping[str, Row]) -> None:
    for name, row in rows.items():
        click.echo(f"{name:28}" + "  ".join(f"{key} {value or 0:.3f}" for key, value in row.items()))


PARTS: dict[str, Callable[[Rounds], None]] = {
    part.__name__: part
    for part in (usual, cold, hindsight, paper, leak, ablation, plots, adaptation, small, sample)
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--output", type=click.Path(file_okay=False, path_type=Path), help="For weights and plots.")
def main(parts: tuple[str, ...], output: Path | None) -> None:
    folder = output or Path(tempfile.mkdtemp(prefix="tracebridge-accuracy-"))
    folder.mkdir(parents=True, exist_ok=True)
    rounds = Rounds(folder)
    for name in parts or PARTS:
        click.echo(f"\n{name}")
        PARTS[name](rounds)
    click.echo(f"\nWeights and plots are in {folder}")


if __name__ == "__main__":
    main()
