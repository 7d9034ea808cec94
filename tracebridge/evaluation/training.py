"""Training weights that work on day one in a repository that they have never seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tracebridge.errors import TracebridgeError
from tracebridge.evaluation.backtest import try_out
from tracebridge.evaluation.corpus import Corpus
from tracebridge.evaluation.examples import Example, make_examples
from tracebridge.evaluation.fitting import choose_threshold, fit_model
from tracebridge.ranking.learned.features import FEATURES, HINDSIGHT, SITUATIONS, features_of
from tracebridge.ranking.weights import DECISION_INPUTS, Model, Weights
from tracebridge.text.analyzer import Analyzer

LEAST_LINKS = 50
# Most changes have no issue, and the decision learns that from a sample of the unlinked ones.
UNLINKED_PER_LINK = 4
MAX_UNLINKED = 2000
# A project's say grows with its links to this power, so that the largest does not set the habits of all.
SAY = 0.4


@dataclass(frozen=True, slots=True)
class Project:
    live: list[Example]
    hindsight: list[Example]


def make_project(corpus: Corpus, analyzer: Analyzer) -> Project:
    unlinked = min(MAX_UNLINKED, UNLINKED_PER_LINK * sum(bool(change.issues) for change in corpus.changes))
    live, hindsight = (
        list(make_examples(corpus.issues, corpus.changes, analyzer, hindsight=hindsight, unlinked=unlinked))
        for hindsight in (False, True)
    )
    return Project(live, hindsight)


def train(projects: Sequence[Project]) -> Weights:
    models = {situation: train_model(projects, situation) for situation in SITUATIONS}
    return Weights(threshold=train_threshold(projects, models["usual"]), models=models)


def train_model(projects: Sequence[Project], situation: str, features: Sequence[str] | None = None) -> Model:
    groups = _examples(projects, situation)
    if (links := sum(e.linked.any() and len(e.table) > 1 for group in groups for e in group)) < LEAST_LINKS:
        raise TracebridgeError(
            f"Training needs {LEAST_LINKS} changes, with time and author, that are linked to one of several "
            f"open issues, and there are {links}. `--adapt` starts from the shipped weights and needs fewer."
        )
    counts = np.array([sum(example.is_judged for example in group) for group in groups])
    importance = np.repeat(counts ** (SAY - 1) * counts.sum() / (counts**SAY).sum(), list(map(len, groups)))
    assumed = {name: float(FEATURES[name].assumed) for name in features or features_of(situation)}
    prior = Model(
        weights=assumed, typical=dict.fromkeys(assumed, 0), rival=0, decision=(0,) * DECISION_INPUTS
    )
    examples = [example for group in groups for example in group]
    return fit_model(examples, importance, prior, adapting=False)


def train_threshold(projects: Sequence[Project], usual: Model) -> float:
    return choose_threshold([try_out({"usual": usual}, group) for group in _examples(projects, "usual")])


def _examples(projects: Sequence[Project], situation: str) -> list[list[Example]]:
    """By project, the examples that have every fact that the situation has. Its model ignores the rest."""
    facts = SITUATIONS[situation]
    groups = (project.hindsight if HINDSIGHT in facts else project.live for project in projects)
    usable = (
        [replace(e, situation=situation) for e in group if SITUATIONS[e.situation] >= facts]
        for group in groups
    )
    return [group for group in usable if any(example.is_judged for example in group)]
