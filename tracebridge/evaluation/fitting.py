"""Fitting a model and a threshold to examples."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from tracebridge.evaluation.backtest import Outcomes
from tracebridge.evaluation.examples import Example
from tracebridge.ranking.learned.features import FEATURES
from tracebridge.ranking.learned.model import Doubles, standing, strength_of_the_rest, strengths
from tracebridge.ranking.weights import Model

# How hard weights are pulled towards the prior's, per standard deviation of their feature.
PULL = 100
# A feature that hardly varies in the examples is pulled as if it varied this much.
LEAST_SPREAD = 0.05
DECISION_PULL = 20
LEAST_DECISION_SPREAD = 0.3
# An unlinked change is no proof of "no issue": people are taken to write this share of the true links.
LINKED_IF_RIGHT = 0.5
# The App keeps no unlinked changes to adapt to. A link with its issue deleted stands in for this many.
DELETED_WHEN_ADAPTING = 2
# The imagined rival is as strong as all the wrong candidates together are in this share of examples.
RIVAL_QUANTILE = 0.25
# What a threshold must reach on the examples, and the range that it is taken from.
LEAST_PRECISION = 0.95
MOST_FALSE_ALARMS = 0.065
# Known links would allow a lower one, but they flatter: below 0.7, fewer than half of the suggestions
# for changes that nobody linked are right, and those are the ones that people see.
THRESHOLDS = np.arange(70, 100) / 100
DECIMALS = 4

Loss = Callable[[Doubles], tuple[float, Doubles]]


def fit_model(examples: Sequence[Example], importance: Doubles, prior: Model, *, adapting: bool) -> Model:
    """A model with the prior's features. When `adapting`, all of it stays near the prior."""
    linked = np.array([example.linked.any() for example in examples])
    questions = [example for example in examples if example.linked.any()]
    model = _fit_strengths(questions, importance[linked], prior) if questions else prior
    if adapting:
        model = model.model_copy(update={"typical": prior.typical})
        # The rival keeps its distance from an ordinary issue.
        shift = sum((model.weights[name] - prior.weights[name]) * x for name, x in prior.typical.items())
        rival = prior.rival + shift
    else:
        rests = [strength_of_the_rest(strengths(model, e.table)) for e in questions if len(e.table) > 1]
        rival = float(np.quantile(rests, RIVAL_QUANTILE))
    model = model.model_copy(update={"rival": round(rival, DECIMALS)})
    return _fit_decision(examples, importance, model, adapting=adapting)


def choose_threshold(projects: Sequence[Outcomes]) -> float:
    """The lowest that keeps the projects' mean precision and false alarms within bounds."""
    for threshold in THRESHOLDS.tolist():
        figures = [outcomes.figures(threshold) for outcomes in projects]
        precisions = [each.precision for each in figures if each.precision is not None] or [1]
        alarms = [each.false_alarm for each in figures]
        if np.mean(precisions) >= LEAST_PRECISION and np.mean(alarms) <= MOST_FALSE_ALARMS:
            break
    return float(threshold)


def _fit_strengths(examples: Sequence[Example], importance: Doubles, prior: Model) -> Model:
    """A softmax over each change's candidates, which should put its mass on any of the linked ones."""
    names = list(prior.weights)
    table = np.concatenate([example.table for example in examples])[:, [[*FEATURES].index(n) for n in names]]
    table = table.astype(float, order="C")
    linked = np.flatnonzero(np.concatenate([example.linked for example in examples]))
    sizes = [len(example.table) for example in examples]
    starts, owner = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(sizes)), sizes)

    def loss(weights: Doubles) -> tuple[float, Doubles]:
        strength = table @ weights
        odds = np.exp(np.maximum(strength - np.maximum.reduceat(strength, starts)[owner], -200))
        whole, right = np.add.reduceat(odds, starts), np.bincount(owner[linked], odds[linked])
        slope = odds * (importance / whole)[owner]
        slope[linked] -= odds[linked] * (importance / right)[owner[linked]]
        return float(importance @ np.log(whole / right)), slope @ table

    spread = np.maximum(table.std(axis=0), LEAST_SPREAD)
    weights = _minimum(loss, np.array([*prior.weights.values()]), spread, PULL)
    typical = table.mean(axis=0).round(DECIMALS).tolist()
    return prior.model_copy(
        update={
            "weights": dict(zip(names, weights, strict=True)),
            "typical": dict(zip(names, typical, strict=True)),
        }
    )


def _fit_decision(examples: Sequence[Example], importance: Doubles, model: Model, *, adapting: bool) -> Model:
    """A logistic regression for "the best is right", which also learns from changes without a link."""
    cases = [
        (*case[:-1], case[-1] * count)
        for example, count in zip(examples, importance, strict=True)
        for case in _cases(example, model, DELETED_WHEN_ADAPTING if adapting else 1)
    ]
    if not cases:
        return model
    table, right, shown, weight = map(np.array, zip(*cases, strict=True))

    def loss(decision: Doubles) -> tuple[float, Doubles]:
        chance = expit(table @ decision).clip(1e-12, 1 - 1e-12)
        likelihood = np.where(right, chance, 1 - shown * chance)
        slope = np.where(right, -1, shown) * chance * (1 - chance) / likelihood
        return float(-weight @ np.log(likelihood)), weight * slope @ table

    spread = np.maximum(table.std(axis=0), LEAST_DECISION_SPREAD)
    decision = _minimum(loss, np.array(model.decision), spread, DECISION_PULL if adapting else 1)
    return model.model_copy(update={"decision": tuple(decision)})


def _cases(example: Example, model: Model, deleted: float) -> Iterator[tuple[Doubles, bool, float, float]]:
    """The inputs, whether the best was linked, the chance that it would be if it were right, and a count."""
    strength = strengths(model, example.table)
    best, inputs = strength.argmax(), standing(model, example.table, strength)
    if example.linked.any():
        yield inputs, bool(example.linked[best]), 1, 1
        if len(others := example.without_its_issues().table):
            yield standing(model, others, strength[~example.linked]), False, 1, deleted
    elif example.rejected[best]:
        yield inputs, False, 1, 1
    elif not example.is_judged:
        yield inputs, False, LINKED_IF_RIGHT, 1


def _minimum(loss: Loss, prior: Doubles, spread: Doubles, pull: float) -> list[float]:
    """The weights that minimise the loss plus their squared, standardised distance from the prior."""

    def penalised(step: Doubles) -> tuple[float, Doubles]:
        value, slope = loss(prior + step / spread)
        return value + pull * float(step @ step) / 2, slope / spread + pull * step

    step = minimize(penalised, np.zeros(len(prior)), jac=True, method="L-BFGS-B").x
    return [round(weight, DECIMALS) for weight in (prior + step / spread).tolist()]
