import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from tracebridge.errors import TracebridgeError
from tracebridge.ranking.paper import gvsm
from tracebridge.ranking.paper.topics import hellinger
from tracebridge.ranking.registry import make_ranker
from tracebridge.records import Change, Issue
from tracebridge.text.analyzer import Analyzer
from tracebridge.text.vector_files import find_vectors

METHODS = [model + suffix for model in ("lsi", "lda", "weg", "clg") for suffix in ("", "-tr")]
VECTORS = {
    "crash": (1, 0, 0),
    "abort": (0.8, 0.6, 0),
    "崩溃": (0.6, 0, 0.8),
    "login": (0, 1, 0),
    "page": (0, 0.6, -0.8),
}
SUBJECTS = ["crash abort signal", "login password token", "page font colour", "export invoice report"]
START = datetime(2030, 1, 1, tzinfo=UTC)


@pytest.fixture(scope="module")
def analyzer(tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors") / "small.vec"
    rows = [" ".join(map(str, [word, *vector])) for word, vector in VECTORS.items()]
    path.write_text("\n".join([f"{len(rows)} 3", *rows]), encoding="utf-8")
    return Analyzer(find_vectors(str(path)))


def filled(method, analyzer, issues, **options):
    ranker = make_ranker(method, analyzer, **{"topics": 4, **options})
    for issue in issues:
        ranker.put_issue(issue)
    return ranker


def scores(ranker, title, at=None, **options):
    answer = ranker.rank(Change("c", "pull", title, created_at=at), at, top=0, **options)
    return {candidate.issue: candidate.score for candidate in answer.candidates}


def history(count):
    chance = random.Random(0)
    return [
        Issue(n, " ".join(chance.choices(SUBJECTS[n % 4].split(), k=6)), created_at=START + timedelta(days=n))
        for n in range(1, count + 1)
    ]


@pytest.mark.parametrize("method", ["weg", "clg"])
def test_gvsm_is_equation_7_written_out(analyzer, method):
    texts = ["crash crash login", "崩溃 page", "zzz abort", "login zzz page"]
    change = "abort abort zzz 崩溃 page"
    vocabulary = [*VECTORS, "zzz"]
    known = {word: vector for word, vector in VECTORS.items() if method == "clg" or word.isascii()}
    g = np.array(
        [
            [np.dot(known[s], known[t]) if {s, t} <= known.keys() else s == t for t in vocabulary]
            for s in vocabulary
        ]
    )
    idf = np.array([np.log(5 / (sum(word in text.split() for text in texts) + 0.5)) for word in vocabulary])

    def tfidf(text):
        return idf * [1 + np.log(count) if (count := text.split().count(word)) else 0 for word in vocabulary]

    b = tfidf(change)
    expected = {n: a @ g @ b / np.sqrt(a @ a) / np.sqrt(b @ b) for n, a in enumerate(map(tfidf, texts), 1)}
    ranker = filled(method, analyzer, [Issue(n, text) for n, text in enumerate(texts, 1)])
    assert scores(ranker, change) == pytest.approx(expected, abs=2e-3)


def test_only_clg_or_translation_crosses_languages(analyzer):
    issues = [Issue(1, "崩溃"), Issue(2, "page"), Issue(3, "login")]
    found = {
        method: scores(filled(method, analyzer, issues), "crash")[1] > 0.1
        for method in ("weg", "weg-tr", "clg", "lsi", "lsi-tr")
    }
    assert found == {"weg": False, "weg-tr": True, "clg": True, "lsi": False, "lsi-tr": True}


@pytest.mark.parametrize("method", ["lsi-tr", "weg-tr"])
def test_a_corpus_own_translation_is_used(analyzer, method):
    issues = [Issue(1, "崩溃", translation="meltdown"), Issue(2, "崩溃"), Issue(3, "login")]
    found = scores(filled(method, analyzer, issues), "meltdown")
    assert found[1] > 0.3 > found[2]


@pytest.mark.parametrize("method", ["weg", "clg-tr"])
def test_vectors_are_required(method):
    with pytest.raises(TracebridgeError, match="needs word vectors"):
        make_ranker(method, Analyzer())


@pytest.mark.parametrize(
    ("method", "distance"), [*((m, "cosine") for m in METHODS), ("lda", "hellinger"), ("lsi", "hellinger")]
)
def test_the_subject_is_found_with_its_words_as_the_reason(analyzer, method, distance):
    ranker = filled(method, analyzer, history(40), distance=distance)
    best = ranker.rank(Change("c", "pull", "Export the invoices"), None).candidates[0]
    assert best.issue % 4 == 3
    assert set(best.reasons[0].terms) <= {"export", "invoice"}


@pytest.mark.parametrize("method", METHODS)
def test_an_answer_depends_neither_on_the_future_nor_on_the_order_of_arrival(analyzer, method):
    issues, at = history(60), START + timedelta(days=30)
    expected = scores(filled(method, analyzer, issues[:30]), "login crash", at)
    ranker = filled(method, analyzer, [*(replace(i, title="old words") for i in issues), Issue(0, "gone")])
    scores(ranker, "page font", at)
    ranker.remove_issue(0)
    for issue in reversed(issues):
        ranker.put_issue(issue)
    scores(ranker, "export", START + timedelta(days=55))
    assert scores(ranker, "login crash", at) == pytest.approx(expected, abs=1e-4)


def test_gvsm_answers_alike_after_its_table_starts_afresh(analyzer, monkeypatch):
    issues = [replace(issue, closed_at=issue.created_at + timedelta(days=1)) for issue in history(20)]
    days = [START + timedelta(days=n) for n in range(1, 21)]
    expected = [scores(filled("clg", analyzer, issues), "crash page", at) for at in days]
    monkeypatch.setattr(gvsm, "MOST_ROWS", 1)
    ranker = filled("clg", analyzer, issues)
    assert [scores(ranker, "crash page", at) for at in days] == expected


def test_a_method_whose_scores_say_little_suggests_only_when_given_a_confidence(analyzer):
    ranker, change = (
        filled("clg", analyzer, [Issue(1, "crash"), Issue(2, "login")]),
        Change("c", "pull", "crash"),
    )
    assert ranker.rank(change, None).suggested == ()
    assert ranker.rank(change, None, confidence=0.9).suggested == (1,)


def test_the_seed_decides_lda(analyzer):
    one, again, other = (
        scores(filled("lda", analyzer, history(20), seed=s), "login crash") for s in (1, 1, 2)
    )
    assert one == again != other


@pytest.mark.parametrize("method", ["lsi", "lda", "clg"])
def test_empty_repositories_and_texts_get_no_suggestion(analyzer, method):
    assert scores(filled(method, analyzer, []), "crash") == {}
    assert scores(filled(method, analyzer, [Issue(1, "")]), "crash") == {1: 0}
    assert scores(filled(method, analyzer, [Issue(1, "crash")]), "") == {1: 0}


@pytest.mark.parametrize("method", ["lsi", "clg"])
def test_closed_and_excluded_issues_are_no_candidates(analyzer, method):
    issues = [Issue(1, "crash", closed_at=START), Issue(2, "crash"), Issue(3, "login")]
    ranker, at = filled(method, analyzer, issues), START + timedelta(days=1)
    assert scores(ranker, "crash", at).keys() == {2, 3}
    assert scores(ranker, "crash", at, also_open=[1], exclude=[2]).keys() == {1, 3}


def test_hellinger_is_the_textbook_distance():
    p, q = np.array([0.5, 0.3, 0.2]), np.array([0.1, 0.1, 0.8])
    distance = np.sqrt(((np.sqrt(p) - np.sqrt(q)) ** 2).sum() / 2)
    assert hellinger(np.array([p, q]), q) == pytest.approx([1 - distance, 1], abs=1e-3)
