import json
import sys
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from bot.cli.main import main
from tests.shared import SHARED, needs_gensim, needs_shared
from tests.text.translation_server import KEY, translation_server
from tracebridge.evaluation.corpus import Corpus, write_corpus
from tracebridge.evaluation.languages import pruned
from tracebridge.evaluation.metrics import average_precision
from tracebridge.evaluation.statistics import difference
from tracebridge.records import Change, ChangedFile, Issue


def day(number):
    return datetime(2030, 1, 1, tzinfo=UTC) + timedelta(days=number)


ISSUES = [
    Issue(1, "内存泄漏", created_at=day(0)),
    Issue(2, "Login page is slow", created_at=day(0)),
    Issue(3, "Add dark theme", created_at=day(0)),
    Issue(4, "Speed up the login page", created_at=day(9)),
]
CHANGES = [
    Change("a", "pull", "Plug the memory leak", created_at=day(1), issues=(1,)),
    Change("b", "pull", "Speed up the login page", created_at=day(2), issues=(2,)),
    Change("c", "pull", "Tidy up", created_at=day(3)),
]


@pytest.fixture
def corpus(tmp_path):
    write_corpus(tmp_path / "small", ISSUES, CHANGES)
    return tmp_path / "small"


def evaluate(*arguments):
    return CliRunner().invoke(main, ["evaluate", "--vectors", "none", *map(str, arguments)])


@given(
    st.lists(st.tuples(st.integers(0, 5), st.booleans()), min_size=1).filter(
        lambda rows: any(r for _, r in rows)
    )
)
def test_average_precision_agrees_with_scikit_learn_also_on_ties(rows):
    scores, right = map(np.array, zip(*rows, strict=True))
    expected = average_precision_score(right, scores)
    assert average_precision(scores, right, right.sum()) == pytest.approx(expected)
    assert average_precision(scores, right, 2 * right.sum()) == pytest.approx(expected / 2)


def test_six_wins_in_six_are_significant():
    test = difference([2, 4, 6, 8, 10, 12], [1, 2, 3, 4, 5, 6])
    assert (test.mean, test.p, test.d) == pytest.approx((3.5, 2 / 64, 3.5 / np.sqrt((14 + 3.5) / 2)))
    assert (difference([1, 1], [1, 1]).p, difference([1, 1], [1, 1]).d) == (1, None)
    assert difference([1], [2]) is None


def test_figures_split_by_time_heuristic_and_by_language(corpus):
    report = json.loads(evaluate(corpus, "-m", "vsm,vsm-tr", "--json").stdout)
    [small] = report["corpora"]
    plain, translated = small["methods"]["vsm"], small["methods"]["vsm-tr"]
    assert (small["questions"], small["cross_language"]) == (2, 1)
    assert (plain["same_hit@1"], plain["cross_hit@1"], translated["cross_hit@1"]) == (1, 0, 1)
    assert plain["mrr"] == plain["map"] == pytest.approx((1 / 3 + 1) / 2)
    # Issue 4 repeats change b's title, but was opened later.
    assert translated["ap"] == 1 > translated["ap_untimed"]
    assert [(pair["first"], pair["second"]) for pair in report["comparisons"]] == [("vsm-tr", "vsm")]


def test_without_gensim_its_methods_are_left_out_or_refused_by_name(corpus, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    result = evaluate(corpus)
    assert "Without gensim, lsi and lda are left out" in result.stderr
    assert "vsm-tr" in result.stdout
    for arguments in (["rank", "--method=lsi"], ["tests", "--method=doc2vec"]):
        refused = CliRunner().invoke(main, [*arguments, str(corpus)])
        assert refused.exit_code == 1
        assert "needs gensim" in refused.stderr


@needs_gensim
@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml")])
def test_table_json_and_plot_come_from_one_run(corpus, tmp_path, suffix, start):
    result = evaluate(corpus, "--json", tmp_path / "out.json", "--plot", tmp_path / f"plot.{suffix}")
    assert "weg and clg are left out" in result.stderr
    assert "small: 4 issues, 2 linked changes, 1 across languages" in result.stdout
    assert "lda-tr" in result.stdout
    assert "lda-tr" in json.loads((tmp_path / "out.json").read_text())["mean"]
    assert (tmp_path / f"plot.{suffix}").read_bytes().startswith(start)


def test_pruning_keeps_links_with_foreign_text_at_either_end():
    commented = Change("d", "commit", "Theme", files=(ChangedFile("a.js", "x(); // 深色"),), issues=(3,))
    kept = pruned(Corpus(ISSUES, [replace(CHANGES[0], issues=(1, 2)), *CHANGES[1:], commented]))
    assert {change.id: change.issues for change in kept.changes} == {"a": (1,), "d": (3,)}
    assert [issue.number for issue in kept.issues] == [1, 3]


def test_merges_and_lost_links_are_warned_of(tmp_path):
    changes = [replace(change, kind="merge", issues=(*change.issues, 99)) for change in CHANGES]
    write_corpus(tmp_path, ISSUES, changes)
    warnings = evaluate(tmp_path, "-m", "vsm").stderr
    assert "only tie a merge to its own pull request" in warnings
    assert "3 of its links name issues that it lacks" in warnings


def test_a_named_service_translates_the_corpus(corpus, monkeypatch):
    with translation_server() as server:
        server.english["内存泄漏"] = "Nothing alike"
        for name, value in {"": "libretranslate", "_URL": server.url, "_KEY": KEY}.items():
            monkeypatch.setenv(f"TRACEBRIDGE_TRANSLATOR{name}", value)
        report = json.loads(evaluate(corpus, "-m", "vsm-tr", "--json").stdout)
    assert server.batches == [["内存泄漏"]]
    assert report["mean"]["vsm-tr"]["cross_hit@1"] == 0


@pytest.mark.parametrize(
    ("changes", "options", "cause"),
    [
        (CHANGES, ["-m", "clg"], "needs word vectors"),
        (CHANGES, ["-m", "bm25"], "'bm25' is not one of"),
        (CHANGES, ["--plot", "plot.docx"], "must end in"),
        (CHANGES, ["--json", "absent/out.json"], "no folder absent"),
        (CHANGES[2:], [], "nothing to measure"),
        (CHANGES[1:], ["--prune"], "leaves nothing"),
    ],
)
def test_what_cannot_be_done_is_said_before_measuring(tmp_path, changes, options, cause):
    write_corpus(tmp_path, ISSUES, changes)
    result = evaluate(tmp_path, *options)
    assert result.exit_code != 0
    assert cause in result.stderr


@needs_shared
def test_vsm_reaches_the_authors_figure_on_canal():
    result = evaluate(SHARED / "corpora/paper/canal", "-m", "vsm", "--json")
    assert json.loads(result.stdout)["mean"]["vsm"]["ap_untimed"] >= 0.12
