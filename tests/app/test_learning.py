"""The task that adapts the ranker to a repository. Whether adapting gains is tested with the ranker."""

from dataclasses import replace

import pytest

from tests.app.shop import comment_of, configure, open_fix, open_shop
from tracebridge.evaluation.adaptation import adapt
from tracebridge.ranking.weights import shipped_weights
from tracebridge.store import artifacts
from workers import catalog, learn
from workers.indexes import WEIGHTS


def link_changes(github, repo, count):
    for number in range(count):
        github.clock.advance(hours=1)
        issue = repo.open_issue(f"Widget{number} overflows", f"See `widget_{number}`.")
        github.clock.advance(hours=1)
        repo.push(f"Bound widget{number}\n\nFixes #{issue.number}", {f"{number}.py": f"widget_{number} = 0"})


def learn_now(app, repo):
    app.services.dispatcher.request(catalog.learn(app.repository(repo)))
    app.settle()


@pytest.fixture
def few_needed(monkeypatch):
    monkeypatch.setattr(learn, "MIN_NEW_EXAMPLES", 2)


def test_past_links_are_backtested_once(app, github):
    repo = open_shop(github)
    link_changes(github, repo, learn.MIN_NEW_EXAMPLES + 2)
    app.install(repo)
    learned = app.read(artifacts.get, repo.id, learn.LEARNED)
    assert learned["examples"] == learn.MIN_NEW_EXAMPLES + 2
    assert learned["before"]["questions"] > 10 and learned["before"]["first"] > 0.9
    github.requests.clear()
    learn_now(app, repo)
    assert not github.requests


def test_learned_weights_decide_until_learning_is_turned_off(app, github, monkeypatch, few_needed):
    def never_sure(*arguments):
        return replace(adapt(*arguments), weights=shipped_weights().model_copy(update={"threshold": 1.0}))

    repo = open_shop(github)
    app.install(repo)
    pull = open_fix(repo)
    link_changes(github, repo, 2)
    app.settle()
    assert comment_of(pull)
    monkeypatch.setattr(learn, "adapt", never_sure)
    learn_now(app, repo)
    pull.push("More", {"shop/more.py": "pass"})
    app.settle()
    assert comment_of(pull) is None
    configure(app, repo, "learn: false")
    pull.push("Again", {"shop/again.py": "pass"})
    app.settle()
    assert comment_of(pull)


def test_weights_that_show_no_gain_any_more_are_dropped(app, github, shop, few_needed):
    with app.database.write() as connection:
        artifacts.put(connection, shop.id, WEIGHTS, shipped_weights().to_json(), app.now())
    link_changes(github, shop, 2)
    app.settle()
    learn_now(app, shop)
    assert app.read(artifacts.get, shop.id, WEIGHTS) is None


def test_a_rejection_is_learned_from_and_a_lost_diff_stops_nothing(
    app, github, shop, monkeypatch, few_needed
):
    given = []
    monkeypatch.setattr(learn, "adapt", lambda *arguments: given.extend(arguments[1]) or adapt(*arguments))
    link_changes(github, shop, 1)
    pull = open_fix(shop, fork=True)
    app.settle()
    github.faults.add("GET .*/commits/", 422, times=None)
    pull.comment("/tracebridge dismiss 1", by="bob")
    app.settle()
    judged = [(one.rejected, bool(one.files)) for one in given if one.issues or one.rejected]
    assert sorted(judged) == [((), False), ((1,), True)]
