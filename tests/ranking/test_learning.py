import json
from dataclasses import replace

import pytest

from tests.ranking.project import filled, history
from tracebridge.errors import TracebridgeError
from tracebridge.evaluation.adaptation import adapt
from tracebridge.evaluation.backtest import backtest
from tracebridge.evaluation.replay import replay
from tracebridge.ranking.weights import Weights, shipped_weights
from tracebridge.text.analyzer import Analyzer


def test_the_backtest_counts_what_the_ranker_would_have_said():
    issues, changes = history(60)
    answers = list(replay(filled([]), issues, changes, asked=lambda change: bool(change.issues)))
    figures = backtest(issues, changes, Analyzer())
    assert figures.questions == len(answers) == 45
    assert 0 < figures.found == sum(answer.suggested == change.issues for change, answer in answers) / 45


def test_without_links_there_is_nothing_to_measure_or_learn():
    issues, changes = history(10)
    result = adapt(issues, [replace(change, issues=()) for change in changes], Analyzer())
    assert (result.weights, result.before.questions, result.before.precision) == (None, 0, None)


def test_adaptation_learns_a_projects_own_habit():
    result = adapt(*history(400, told_by="author"), Analyzer())
    stored = Weights.from_json(json.loads(json.dumps(result.to_json()))["weights"])
    later = history(80, seed=1, told_by="author")
    assert backtest(*later, Analyzer(), weights=stored).first > backtest(*later, Analyzer()).first + 0.2


def test_adaptation_keeps_the_shipped_weights_where_links_teach_nothing():
    issues, changes = history(200, told_by="author")
    assert (
        adapt(issues, [replace(change, author="someone") for change in changes], Analyzer()).weights is None
    )


def test_rejections_make_it_quieter():
    issues, changes = history(160)
    unlinked = [replace(change, issues=()) for change in changes]
    answers = list(replay(filled([]), issues, unlinked))
    weights = adapt(
        issues, [replace(c, rejected=answer.suggested) for c, answer in answers], Analyzer()
    ).weights
    adapted = replay(filled([], weights=weights), issues, unlinked)
    assert sum(len(a.suggested) for _, a in adapted) < sum(len(a.suggested) for _, a in answers) / 2


def test_weights_of_another_version_are_refused():
    data = shipped_weights().to_json()
    del data["models"]["usual"]["weights"]["diff"]
    with pytest.raises(TracebridgeError, match="not those of this version"):
        Weights.from_json(data)
