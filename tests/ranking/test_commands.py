import json

import pytest
from click.testing import CliRunner

from bot.cli.main import main
from tests.ranking.project import CHORE, FIX, ISSUES, history
from tests.text.translation_server import KEY, translation_server
from tracebridge.evaluation.corpus import write_corpus
from tracebridge.ranking.weights import read_weights, shipped_weights


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("TRACEBRIDGE_VECTORS", "none")
    monkeypatch.chdir(tmp_path)
    write_corpus(tmp_path / "small", ISSUES, [FIX, CHORE])
    return lambda line: CliRunner().invoke(main, line.split())


def rows(text):
    return [json.loads(line) for line in text.splitlines()]


def test_rank_writes_a_line_for_each_unlinked_change(run, tmp_path):
    assert run("rank small --output out.jsonl --top 0").exit_code == 0
    fix, chore = rows((tmp_path / "out.jsonl").read_text())
    assert (fix["change"], fix["suggested"], len(fix["candidates"])) == ("pull-9", [2], 5)
    assert (chore["change"], chore["suggested"]) == ("pull-10", [])


def test_rank_gives_reasons_when_asked(run):
    assert "CSV" in " ".join(rows(run("rank small --reasons").stdout)[0]["candidates"][0]["reasons"])


def test_rank_uses_the_translation_service_that_the_operator_names(run, monkeypatch):
    before = rows(run("rank small --top 0").stdout)[1]["candidates"]
    with translation_server() as server:
        server.english[ISSUES[2].title] = CHORE.title
        for name, value in (("", "deepl"), ("_URL", server.url), ("_KEY", KEY)):
            monkeypatch.setenv(f"TRACEBRIDGE_TRANSLATOR{name}", value)
        after = rows(run("rank small").stdout)[1]["candidates"]
    assert before[0]["issue"] != after[0]["issue"] == 3


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("rank nowhere", "is not a corpus"),
        ("rank small --weights small/issues.jsonl", "is not JSON"),
        ("rank small --method vsm --hindsight", "belong to the default method"),
        ("rank small --output small/changes.jsonl", "would overwrite"),
        ("rank small --output no/such.jsonl", "no/such.jsonl"),
        ("train small", "Training needs 50 changes"),
        ("train small small --adapt", "one corpus"),
        ("train small --output no/such.json", "there is no folder"),
    ],
)
def test_a_mistake_is_named(run, line, cause):
    result = run(line)
    assert result.exit_code != 0
    assert cause in result.stderr


def test_trained_weights_serve_rank(run, tmp_path):
    write_corpus(tmp_path / "past", *history(120, told_by="author"))
    issues, changes = history(40, seed=1, told_by="author")
    write_corpus(tmp_path / "new", issues, changes)
    assert run("train past").exit_code == 0
    authors = {record.author: record.number for record in issues[-10:]}
    last = rows(run("rank new --weights weights.json").stdout)[-1]
    assert last["candidates"][0]["issue"] == authors[changes[-1].author]


def test_adapting_without_a_gain_writes_the_shipped_weights(run, tmp_path):
    assert "no clear gain" in run("train small --adapt").stdout
    assert read_weights(tmp_path / "weights.json") == shipped_weights()
