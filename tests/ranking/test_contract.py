"""What the App relies on in any ranker: an answer is a function of what existed at its time."""

import random
from dataclasses import replace

import pytest

from tests.ranking.project import FIX, ISSUES, day, filled, history, scores
from tracebridge.evaluation.replay import replay
from tracebridge.ranking import index
from tracebridge.ranking.registry import estimated_bytes
from tracebridge.records import Answer, ChangedFile, Comment

pytestmark = pytest.mark.parametrize("method", ["default", "vsm", "vsm-tr"])


def test_the_matching_issue_is_suggested(method):
    answer = filled(method=method).rank(FIX, day(30))
    assert answer.suggested == (2,)
    assert len(answer.candidates) == 3
    assert answer.candidates[0].reasons


def test_options(method):
    ranker = filled([*ISSUES[2:], replace(ISSUES[1], closed_at=day(20))], method=method)
    assert sorted(scores(ranker.rank(FIX, day(30), top=0))) == [3, 4, 5]
    assert ranker.rank(FIX, day(30), also_open=[2]).suggested == (2,)
    assert ranker.rank(FIX, None).suggested == (2,)
    assert ranker.rank(FIX, day(10), confidence=1).suggested == ()
    assert 2 not in scores(ranker.rank(FIX, day(10), exclude=[2]))
    assert ranker.rank(FIX, day(10), explain=False).candidates[0].reasons == ()
    assert ranker.rank(FIX, day(0)) == Answer()


def test_a_replay_agrees_with_a_restart_that_loads_everything_in_any_order(method, monkeypatch):
    # Small enough that the windows slide and the vocabulary is swept.
    monkeypatch.setattr(index, "RECENT_ISSUES", 8)
    monkeypatch.setattr(index, "RECENT_CHANGES", 8)
    monkeypatch.setattr(index, "SWEEP_FROM_TERMS", 10)
    issues, changes = history(70)
    answers = list(replay(filled([], method=method), issues, changes, asked=lambda _: True, explain=True))
    as_stored = [replace(c, files=tuple(ChangedFile(f.path) for f in c.files if c.issues)) for c in changes]
    chance = random.Random(0)
    for change, answer in answers[::7]:
        restarted = filled(chance.sample(issues, 70), chance.sample(as_stored, 70), method)
        assert restarted.rank(change, change.created_at) == answer


def test_the_future_counts_for_nothing(method):
    issues, changes = history(40)
    change, now = changes[20], changes[20].created_at
    twin = replace(change, id="a", issues=(20,))
    past = [
        replace(
            issue,
            closed_at=issue.closed_at if issue.closed_at < now else None,
            comments=tuple(comment for comment in issue.comments if comment.created_at <= now),
        )
        for issue in issues
        if issue.created_at <= now
    ]
    knowing = filled(issues, [*changes, twin], method)
    knowing.rank(changes[-1], changes[-1].created_at)
    assert knowing.rank(change, now) == filled(past, changes[:20], method).rank(change, now)


def test_a_change_is_no_evidence_for_itself_but_is_for_the_next(method):
    linked, follower = replace(FIX, issues=(2,)), replace(FIX, id="pull-11", created_at=day(31))
    ranker = filled(changes=[linked], method=method)
    expected = filled(changes=[linked], method=method).rank(follower, day(31))
    for _ in range(2):
        assert ranker.rank(FIX, day(31)) == filled(method=method).rank(FIX, day(31))
        assert ranker.rank(follower, day(31)) == expected


def test_edits_and_removals_take_effect(method):
    follower = replace(FIX, id="pull-11", created_at=day(31))
    ranker = filled(changes=[replace(FIX, issues=(1,))], method=method)
    ranker.rank(follower, day(31))
    edited = replace(ISSUES[3], title=FIX.title, comments=(Comment("The header again", "fay", day(9)),))
    ranker.put_issue(edited)
    ranker.remove_issue(2)
    ranker.remove_issue(77)
    ranker.put_change(FIX)
    fresh = filled([ISSUES[0], ISSUES[2], edited, ISSUES[4]], [FIX], method)
    assert ranker.rank(follower, day(31), top=0) == fresh.rank(follower, day(31), top=0)


def test_generated_files_and_references_change_nothing(method):
    lock = ChangedFile("yarn.lock", "thumbnails blurry retina " * 50)
    noisy = replace(FIX, body=FIX.body + " #3 <!-- webhook retries -->", files=(*FIX.files, lock))
    ranker = filled(method=method)
    assert ranker.rank(noisy, day(30)) == ranker.rank(FIX, day(30))


@pytest.mark.parametrize("text", ["", "\0\ud800", "的", "a" * 100_000, "x " * 50_000], ids=range(5))
def test_odd_text_gets_an_answer(method, text):
    issues = [replace(issue, title=text, body=text) for issue in ISSUES[:2]]
    change = replace(FIX, title=text, body=text, branch=text, files=(ChangedFile(text, text),))
    answer = filled(issues, [replace(change, id="earlier", created_at=day(9))], method).rank(change, day(30))
    assert len(answer.candidates) == 2
    assert all(0 <= score <= 1 for score in scores(answer).values())


def test_the_size_estimate_follows_what_is_held(method):
    ranker = filled(method=method)
    before = estimated_bytes(ranker)
    ranker.put_issue(replace(ISSUES[0], number=9, body="x" * 10_000))
    assert estimated_bytes(ranker) > before + 10_000
    ranker.remove_issue(9)
    assert estimated_bytes(ranker) == before
