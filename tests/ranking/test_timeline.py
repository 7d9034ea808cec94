from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.ranking.project import day
from tracebridge.ranking.timeline import Timeline, is_open
from tracebridge.records import Issue

REOPENED = Issue(1, "", created_at=day(1), closed_at=day(9), closed_spells=((day(3), day(5)),))


@pytest.mark.parametrize(
    ("when", "expected"),
    [(0.9, False), (1, True), (3, True), (4, False), (5, True), (9, True), (9.1, False)],
)
def test_both_ends_and_reopenings_count(when, expected):
    timeline = Timeline()
    timeline.put(REOPENED)
    assert is_open(REOPENED, day(when)) is expected
    assert timeline.candidates(day(when)).tolist() == [1] * expected


def test_an_unknown_time_rules_nothing_out():
    assert is_open(Issue(1, ""), day(0))
    assert is_open(REOPENED, None)


def test_also_open_and_exclude():
    timeline = Timeline()
    for number in (1, 2, 3):
        timeline.put(replace(REOPENED, number=number))
    assert timeline.candidates(day(4), also_open=[2, 3, 99], exclude=[3, 98]).tolist() == [2]


@given(st.lists(st.tuples(st.integers(1, 8), st.none() | st.integers(0, 5))), st.integers(0, 8))
def test_puts_and_removals_leave_what_a_dictionary_would_hold(steps, when):
    timeline, held = Timeline(), {}
    for number, opened in steps:
        if opened is None:
            timeline.remove(number)
            held.pop(number, None)
        else:
            held[number] = Issue(number, "title", created_at=day(opened), closed_at=day(opened + 2))
            timeline.put(held[number])
    assert timeline.candidates(day(when)).tolist() == sorted(n for n in held if is_open(held[n], day(when)))
    assert timeline.characters == len("title") * len(held)
