"""The App, through webhooks, queue and workers, answers as `rank` does."""

import json
import random
import subprocess
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from click.testing import CliRunner

from bot.cli.main import main
from tests.demo.running import demo_command, operators_environment
from tracebridge.evaluation.corpus import write_corpus
from tracebridge.records import Change, ChangedFile, Comment, Issue

WORDS = (
    "cache parser socket layout widget cursor schema plugin router 图片 密码 订单 locale buffer thread kernel"
)
START = datetime(2022, 5, 1, tzinfo=UTC)


def made_up_history():
    """Ten linked changes and two more, with words in common, and closings in the very second of a change."""
    chance, issues, changes = random.Random(1), [], []
    for number in range(1, 13):
        words, opened = chance.sample(WORDS.split(), 4), START + timedelta(days=number)
        changed, later = opened + timedelta(days=2), opened + timedelta(days=30)
        remarks = tuple(Comment(f"Also {chance.choice(words)}", "dana", at) for at in (changed, later))
        issue = Issue(
            number, f"{words[0]} {words[1]} fails", " ".join(words), "carol", opened, comments=remarks
        )
        spell = (opened + timedelta(hours=1), opened + timedelta(hours=30))
        issues.append(
            [issue, replace(issue, closed_at=changed), replace(issue, closed_spells=(spell,))][number % 3]
        )
        kind = "commit" if number > 4 and number % 2 else "pull"
        files = (ChangedFile(f"src/{words[0]}.py", "\n".join(words[1:])),)
        author, links = "helper[bot]" if number == 8 else "bob", (number,) if number <= 10 else ()
        title = f"Repair {words[0]} {words[1]}" if number != 11 else "Tidy up"
        changes.append(Change(f"{kind}-{number}", kind, title, words[2], author, changed, files, links))
    return issues, changes


def rows(text):
    return [json.loads(line) for line in text.splitlines()]


def test_first_answers_are_those_of_rank(tmp_path):
    issues, changes = made_up_history()
    write_corpus(tmp_path / "whole", issues, changes)
    write_corpus(
        tmp_path / "hidden", issues, changes[:3] + [replace(each, issues=()) for each in changes[3:]]
    )
    command = demo_command("--once", "--corpus", tmp_path / "whole", "--output", tmp_path / "answers")
    environment = operators_environment(tmp_path) | {"TRACEBRIDGE_VECTORS": "none"}

    demo = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=900)

    assert demo.returncode == 0, demo.stderr
    ranked = rows(CliRunner().invoke(main, ["rank", str(tmp_path / "hidden"), "--vectors", "none"]).stdout)
    played = rows((tmp_path / "answers").read_text())
    assert [(row["change"], row["suggested"]) for row in played] == [
        (row["change"], row["suggested"]) for row in ranked
    ]
    for ours, theirs in zip(played, ranked, strict=True):
        # A check run leaves out the weakest candidates.
        for one, other in zip(ours["candidates"], theirs["candidates"], strict=False):
            assert one == pytest.approx(other, abs=1e-4), ours["change"]
    links = {change.id: list(change.issues) for change in changes}
    verdicts = [row["suggested"] == links[row["change"]] for row in ranked if row["suggested"]]
    assert {row["change"].partition("-")[0] for row in ranked if row["suggested"]} == {"commit", "pull"}
    assert demo.stdout.splitlines()[-1] == f"changes 12 suggestions {len(verdicts)} right {sum(verdicts)}"
    assert not (tmp_path / "operators-data").exists()
    assert not list((tmp_path / "temporary").iterdir())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--corpus", "."], "--corpus needs --once"),
        (["--once", "--output", "answers"], "--output needs --corpus"),
        (["--once", "--corpus", "nowhere"], "nowhere is not a corpus"),
    ],
)
def test_a_mistake_is_named_before_anything_starts(options, message):
    result = CliRunner().invoke(main, ["demo", *options])
    assert result.exit_code and message in result.stderr
