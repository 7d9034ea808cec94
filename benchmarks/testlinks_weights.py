"""Fit the default method's weights, and measure each project with weights fitted on the others.

python -m benchmarks.testlinks_weights CHECKOUTS LINKS_CSV [--write]
"""

import csv
import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import click
import numpy as np
from scipy.optimize import minimize

from benchmarks.testlinks_checkouts import LABELLED, OTHERS, PAPER, checkout, print_row
from tracebridge.testlinks.cache import load_facts
from tracebridge.testlinks.class_evidence import ClassEvidence
from tracebridge.testlinks.class_links import ClassLinker
from tracebridge.testlinks.conventions import Convention
from tracebridge.testlinks.evaluation import evaluate
from tracebridge.testlinks.function_evidence import FunctionEvidence
from tracebridge.testlinks.function_links import function_links
from tracebridge.testlinks.hiding import hide_names
from tracebridge.testlinks.linking import Result, paused_collector
from tracebridge.testlinks.links import Links
from tracebridge.testlinks.model import NONE, WEIGHTS_FILE, Evidence, Weights
from tracebridge.testlinks.project import Project, Scope
from tracebridge.testlinks.usage import Usages

PENALTY = 0.3
# A project counts for less with each test past this many, so that the largest does not decide alone.
FULL_SIZE = 100
# How much a test counts when it is shown again without its subject, to learn when to be unsure.
WITHOUT_SUBJECT = 0.1
Truth = dict[tuple[str, str], set[tuple[str, str]]]


class Question(NamedTuple):
    """Candidates, and which of them are right. Where none is, the answer is "none of these"."""

    candidates: list[Evidence]
    right: list[bool]
    weight: float = 1


def fit(questions: Iterable[Question]) -> dict[str, float]:
    """Conditional logistic regression; with one candidate in each question, the ordinary kind."""
    rows, answers, groups, weights = [], [], [], []
    for place, question in enumerate(questions):
        right = [*question.right, not any(question.right)]
        rows += [*question.candidates, {NONE: 1}]
        answers += [item / sum(right) for item in right]
        groups += [place] * len(right)
        weights.append(question.weight)
    names = sorted({name for row in rows for name in row})
    matrix = np.array([[row.get(name, 0) for name in names] for row in rows], float)
    group, weight, answer = np.array(groups), np.array(weights), np.array(answers)
    penalty = np.array([PENALTY * (name != NONE) for name in names])

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        scores = matrix @ values
        totals = np.bincount(group, np.exp(scores))
        error = weight[group] * (np.exp(scores) / totals[group] - answer)
        cost = weight @ np.log(totals) - (weight[group] * answer) @ scores + penalty @ values**2 / 2
        return cost, matrix.T @ error + penalty * values

    # Wording is all that is left when a test calls nothing, a case that the labels hardly hold.
    bounds = [(0.5 if name == "text" else None, None) for name in names]
    fitted = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", bounds=bounds).x
    return {name: round(float(value), 2) for name, value in zip(names, fitted, strict=True)}


class HiddenProject:
    def __init__(self, sources: dict[str, bytes], cache: Path | None) -> None:
        self.usages = Usages(Project(load_facts(sources, cache)))
        self.hidden = hide_names(sources, self.usages)
        self.blind = Usages(Project(load_facts(self.hidden.sources, cache)))
        self.questions = list(self._questions())

    def _questions(self) -> Iterable[Question]:
        convention, source = Convention(self.usages.project), ClassEvidence(self.blind)
        subjects = {test: convention.targets(self.hidden.original(test)) for test in self.blind.tests}
        judged = {test: {unit.path for unit in units} for test, units in subjects.items() if units}
        weight = min(1, FULL_SIZE / len(judged)) ** 0.5
        for test, paths in judged.items():
            found = source.of(test)
            right = [file.path in paths for file in found]
            # Many projects write no comment above a test class, so each test is also shown without it.
            bare = [
                {name: value for name, value in item.items() if "comment" not in name}
                for item in found.values()
            ]
            for candidates in (list(found.values()), bare):
                yield Question(candidates, right, weight / 2)
                wrong = [item for item, is_right in zip(candidates, right, strict=True) if not is_right]
                yield Question(wrong, [False] * len(wrong), weight / 2 * WITHOUT_SUBJECT)

    def result(self, weights: Weights) -> Result:
        return Result(self.usages, self.hidden.restore(ClassLinker(self.blind, weights).links()))


class LabelledProject:
    def __init__(self, sources: dict[str, bytes], truth: Truth, weights: Weights, cache: Path | None) -> None:
        self.truth, self.usages = truth, Usages(Project(load_facts(sources, cache)))
        self.class_links = ClassLinker(self.usages, weights).links()
        source = FunctionEvidence(self.usages, self.class_links)
        self.questions = [
            Question([evidence], [_key(function) in truth[_key(case)]])
            for case in source.cases
            if _key(case) in truth
            for function, evidence in source.of(case).items()
        ]

    def links(self, weights: Weights) -> Links:
        return function_links(self.usages, self.class_links, weights)


def _key(scope: Scope) -> tuple[str, str]:
    return scope.path, scope.name


def _average_precision(ranked: list[tuple[str, str]], right: set[tuple[str, str]]) -> float:
    ranks = [rank for rank, key in enumerate(dict.fromkeys(ranked), 1) if key in right]
    return sum(found / rank for found, rank in enumerate(ranks, 1)) / len(right)


def _class_level(checkouts: Path, cache: Path | None) -> tuple[Weights, dict[str, Weights]]:
    projects = {name: HiddenProject(checkout(checkouts, name), cache) for name in (*PAPER, *OTHERS)}
    shipped = fit(question for project in projects.values() for question in project.questions)
    held_out = {}
    print_row(
        "Names hidden",
        "Judged",
        "Top-1",
        "Top-2",
        "Top-5",
        "Confident",
        "Precision",
        "Top-1, shipped weights",
    )
    for name, project in projects.items():
        held_out[name] = fit(
            item for other in projects.values() if other is not project for item in other.questions
        )
        scores = evaluate(project.result(held_out[name]))
        tops = scores.top_1, scores.top_2, scores.top_5
        own = evaluate(project.result(shipped)).top_1
        print_row(name, scores.judged, *tops, scores.confident, scores.confident_precision, own)
    return shipped, held_out


def _function_level(
    checkouts: Path, links_csv: Path, class_weights: dict[str, Weights], cache: Path | None
) -> Weights:
    truths: dict[str, Truth] = defaultdict(lambda: defaultdict(set))
    with links_csv.open(newline="") as file:
        for row in csv.DictReader(file):
            truths[row["repository"]][row["test_path"], row["test_name"]].add(
                (row["code_path"], row["code_name"])
            )
    projects = {
        name: LabelledProject(
            checkout(checkouts, LABELLED[name]), truth, class_weights[name.split("/")[1]], cache
        )
        for name, truth in truths.items()
    }
    precisions, sure = defaultdict(list), defaultdict(list)
    for name, project in projects.items():
        weights = fit(item for other in projects.values() if other is not project for item in other.questions)
        links = {_key(case): found for case, found in project.links(weights).items()}
        for test, right in project.truth.items():
            found = links.get(test, [])
            for label in (name, "all"):
                precisions[label].append(_average_precision([_key(link.code) for link in found], right))
                sure[label] += [_key(link.code) in right for link in found if link.confident]
    print_row("Functions", "Tests", "MAP", "Confident links", "Precision")
    for name in (*projects, "all"):
        print_row(
            name, len(precisions[name]), mean(precisions[name]), len(sure[name]), float(mean(sure[name]))
        )
    return fit(question for project in projects.values() for question in project.questions)


@click.command(help=__doc__)
@click.argument("checkouts", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("links_csv", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--cache", type=click.Path(exists=True, file_okay=False, path_type=Path), help="Keep facts here."
)
@click.option("--write", is_flag=True, help="Replace the shipped weights.")
def main(checkouts: Path, links_csv: Path, cache: Path | None, write: bool) -> None:
    with paused_collector():
        shipped, held_out = _class_level(checkouts, cache)
        weights = {"class": shipped, "function": _function_level(checkouts, links_csv, held_out, cache)}
    if write:
        WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    main()
