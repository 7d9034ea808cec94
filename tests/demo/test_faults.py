"""The fault run in short. `python -m benchmarks.faults` is the whole."""

import pytest

from benchmarks.faults.run import Plan, play

SHORT = Plan(deliveries=60, repositories=1, patience=600)


@pytest.fixture(scope="module")
def undisturbed():
    outcome = play(SHORT)
    assert not outcome.problems
    assert outcome.counts["comments"] and outcome.counts["check runs"]
    return outcome


def test_failures_leave_no_trace_unless_a_safeguard_is_removed(undisturbed):
    outcome = play(SHORT, "sqlite", undisturbed)
    assert not outcome.problems
    assert outcome.states == undisturbed.states
    met = {name for name, count in outcome.failures.items() if count}
    assert met >= {
        "worker killed",
        "web process killed",
        "Redis killed",
        "Redis emptied",
        "database interrupted",
    }
    assert "GitHub 502 after the write" in met

    weakened = play(SHORT, "sqlite", undisturbed, without="look-first")
    assert {"has a comment twice", "has a check run twice"} & set(weakened.problems.values())
