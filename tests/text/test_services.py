import socket
from datetime import date
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.text.translation_server import KEY, chat, translation_server
from tracebridge.errors import TracebridgeError
from tracebridge.ranking.reading import body_of, title_of
from tracebridge.ranking.registry import make_ranker
from tracebridge.records import Change, Issue
from tracebridge.settings import Settings
from tracebridge.text.analyzer import MOST_CHARACTERS_SENT, Analyzer
from tracebridge.text.cache import FileCache
from tracebridge.text.client import Client
from tracebridge.text.loading import load_analyzer, probe
from tracebridge.text.service import Fetched, Service, mask, unmask
from tracebridge.text.translators import DeepL, make_translator

SERVICES = ["libretranslate", "deepl", "google", "openai"]


@pytest.fixture
def server():
    with translation_server() as running:
        yield running


def settings(name, url, key=KEY):
    url += "/v1" if name == "openai" else ""
    return Settings(
        translator=name, translator_url=url, translator_key=key, translator_model="m", vectors="none"
    )


@pytest.fixture
def world():
    return SimpleNamespace(slept=[], now=0, day=date(2030, 1, 1))


@pytest.fixture
def connect(server, world, tmp_path):
    def analyzer(name="deepl", budget=100_000, key=KEY, url=server.url):
        client = Client(make_translator(settings(name, url, key)), world.slept.append, lambda: world.now)
        return Analyzer(service=Service(client, FileCache(tmp_path / "cache"), budget, lambda: world.day))

    return analyzer


def many(count):
    return [f"第{number}个错误" for number in range(count)]


@pytest.mark.parametrize("name", SERVICES)
def test_only_foreign_sentences_are_sent_and_code_is_kept(server, name):
    server.english["调用 {0} 时 {1} 崩溃了。"] = "{1} blows up in a call to {0}."
    analyzer = load_analyzer(settings(name, server.url))
    title = "Help! 调用 getUser() 时 `pool.take` 崩溃了。"
    assert analyzer.english_title(title) is None
    assert analyzer.fetch([title, "All English.\n```\nsecret = 1\n```"]) == Fetched()
    assert server.batches == [["调用 {0} 时 {1} 崩溃了。"]]
    assert analyzer.english_title(title) == "Help! `pool.take` blows up in a call to getUser()."
    assert analyzer.translate(title).terms == ["blow", "up", "call"]
    assert analyzer.english_title("All English.") is None


@pytest.mark.parametrize("name", SERVICES)
def test_batches_keep_to_the_limits_and_nothing_is_paid_for_twice(server, connect, name):
    texts = many(300) + [chr(0x4E00 + n) * 900 for n in range(30)]
    assert connect(name).fetch(texts + texts).complete
    assert sorted(sentence for batch in server.batches for sentence in batch) == sorted(texts)
    assert server.requests == len(server.batches) < 50
    assert max(len("".join(batch)) for batch in server.batches) <= 5000
    assert connect(name).fetch(texts).complete
    assert server.requests == len(server.batches) < 50 and sum(map(len, server.batches)) == len(texts)


def test_a_ranker_finds_the_translation_of_a_text_with_references(server, connect):
    server.english["导出"] = "zebra"
    analyzer, issue = connect(), Issue(1, "导出 #12", "见 https://github.com/a/b/issues/3 的崩溃 Fixes #4")
    analyzer.fetch([issue.title, issue.body])
    assert analyzer.translate(title_of(issue)).terms == ["zebra"]
    assert analyzer.translate(body_of(issue)).terms == ["translat"]


def test_a_long_text_is_sent_in_part_and_the_glossary_reads_the_rest(server, connect):
    analyzer, text = connect(), "\n".join([*many(2000), "内存泄漏"])
    analyzer.fetch([text])
    assert sum(len(sentence) for batch in server.batches for sentence in batch) <= MOST_CHARACTERS_SENT
    assert {"translat", "leak"} <= set(analyzer.translate(text).terms)


@pytest.mark.parametrize("status", [429, 500, 529])
def test_a_busy_service_is_tried_again(server, connect, world, status):
    server.replies = [(status, {}, {}), (status, {}, {"Retry-After": "3"})]
    assert connect().fetch(["崩溃"]).complete
    assert world.slept == [0.5, 3]


@pytest.mark.parametrize(
    ("name", "reply", "problem"),
    [
        ("deepl", (456, {}, {}), "quota is spent"),
        ("google", (403, {"error": {"message": "Daily Limit Exceeded"}}, {}), "quota is spent"),
        ("openai", (429, {"error": {"code": "insufficient_quota"}}, {}), "quota is spent"),
        ("libretranslate", (403, {}, {}), "refused the key"),
        ("deepl", (429, {}, {"Retry-After": "120"}), "busy"),
        ("deepl", (307, {}, {"Location": "/v2/translate"}), "not at the address"),
        ("google", (200, "<html>", {}), "not its API's"),
    ],
)
def test_after_a_failure_the_glossary_answers_and_the_service_gets_a_rest(
    server, connect, world, name, reply, problem
):
    server.replies = [reply]
    analyzer = connect(name, budget=2)
    for _ in range(2):
        fetched = analyzer.fetch(["崩溃"])
        assert not fetched.complete
        assert problem in fetched.problem
    assert server.requests == 1
    assert analyzer.translate("崩溃").terms == ["crash"]
    world.now += 3601
    assert analyzer.fetch(["崩溃"]).complete
    assert analyzer.translate("崩溃").terms == ["translat"]


def test_an_unreachable_or_silent_service_is_a_problem_without_its_address(connect, monkeypatch):
    monkeypatch.setattr(DeepL, "timeout", 0.05)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        assert connect(url=url).fetch(["崩溃"]) == Fetched(False, "DeepL could not be reached")
        silent.listen()
        assert connect(url=url).fetch(["崩溃"]) == Fetched(False, "DeepL did not answer in time")


@pytest.mark.parametrize("name", SERVICES)
def test_a_wrong_key_costs_few_requests_and_spoils_nothing(server, connect, name):
    assert "key" in connect(name, key="wrong").fetch(many(200)).problem
    assert server.requests <= 2
    assert not probe(settings(name, server.url, "wrong"))[-1].ok
    analyzer = connect(name)
    assert analyzer.fetch(many(1)).complete
    assert analyzer.english_title(many(1)[0]) == "translated"
    assert probe(settings(name, server.url))[-1].detail.endswith("translates zh, ja, ko, de")


def test_a_servers_own_limit_is_met_by_halving_and_one_bad_sentence_is_left_out(server, connect):
    server.refuses = lambda sentences, source: len(sentences) > 3 or "第5个错误" in sentences
    analyzer = connect("libretranslate")
    assert analyzer.fetch(many(10)).complete
    assert [number for number, text in enumerate(many(10)) if not analyzer.english_title(text)] == [5]
    asked = server.requests
    analyzer.fetch(many(10))
    assert server.requests == asked


def test_a_language_that_the_server_lacks_does_not_stop_the_others(server, connect):
    server.refuses = lambda sentences, source: source == "ko"
    analyzer = connect("libretranslate")
    assert "lacks the language ko" in analyzer.fetch(["저장 실패", "崩溃"]).problem
    assert analyzer.translate("저장 실패\n崩溃").terms == ["save", "fail", "failur", "translat"]


@pytest.mark.parametrize("reply", [chat(None), chat('["cut', "length"), chat('["only one"]'), chat("[1, 2]")])
def test_a_models_broken_answer_is_asked_for_again_in_halves(server, connect, reply):
    server.replies = [(200, reply, {})]
    analyzer = connect("openai")
    assert analyzer.fetch(many(2)).complete
    assert [analyzer.english_title(text) for text in many(2)] == ["translated"] * 2


def test_a_reply_is_one_bounded_line_of_text(server, connect):
    server.english["崩溃"] = "a\x00\ud800\n\x1b b" + "c" * 10_000
    analyzer = connect()
    analyzer.fetch(["崩溃"])
    assert analyzer.english_title("崩溃").startswith("a bccc")
    assert len(analyzer.english_title("崩溃")) < 200


def test_a_first_sync_leaves_half_of_the_days_budget_to_pull_requests(server, connect, world):
    def spent():
        return sum(len(sentence) for batch in server.batches for sentence in batch)

    analyzer = connect(budget=100)
    assert analyzer.fetch(many(100), urgent=False) == Fetched(False, "the day's translation budget is spent")
    assert spent() == 50
    assert analyzer.fetch(["崩溃"]).complete
    assert not analyzer.fetch(many(100)).complete
    assert 95 <= spent() <= 100
    world.day = date(2030, 1, 2)
    assert analyzer.fetch(many(25)).complete


@pytest.mark.parametrize(
    ("values", "endpoint"),
    [
        ({"translator_key": "k:fx"}, "https://api-free.deepl.com/v2/translate"),
        ({"translator_key": "k"}, "https://api.deepl.com/v2/translate"),
        (
            {"translator_key": "k", "translator_url": "http://127.0.0.1:9/v2/"},
            "http://127.0.0.1:9/v2/translate",
        ),
        (
            {"translator_key": "k", "translator_url": "http://127.0.0.1:9/v2/translate"},
            "http://127.0.0.1:9/v2/translate",
        ),
    ],
)
def test_the_address_follows_from_the_settings(values, endpoint):
    assert make_translator(Settings(translator="deepl", **values)).endpoint == endpoint


def test_a_self_hosted_service_has_no_default_address():
    with pytest.raises(TracebridgeError, match="TRANSLATOR_URL and TRACEBRIDGE_TRANSLATOR_MODEL"):
        make_translator(Settings(translator="openai"))


@given(
    st.lists(
        st.sampled_from(["{0}", "{1}", "a_b", "x.y()", "`c`", "http://h/p", "错", " ", "Wort", "{", "}"])
    )
)
def test_masking_loses_nothing(pieces):
    assert unmask(*mask("".join(pieces))) == "".join(pieces)


# The pitfalls of the paper's section 4.3.3. In each, the translations alone would choose issue 2.
@pytest.mark.parametrize("method", ["default", "vsm-tr"])
@pytest.mark.parametrize(
    "texts",
    [
        pytest.param(
            [("启动卡顿", "start lags"), ("启动很卡顿", "startup stutters"), ("开始按钮", "start button")],
            id="one word, two translations",
        ),
        pytest.param(
            [("修正台账", "correct the record"), ("台账有误", "record has mistakes"), ("记录", "record")],
            id="a specific word becomes a common one",
        ),
        pytest.param(
            [("看一看入口", "take a look entry"), ("看一看没了", "it is not there"), ("条目", "entry")],
            id="a feature's name becomes stop words",
        ),
    ],
)
def test_original_terms_survive_translation(server, connect, method, texts):
    server.english = dict(texts)
    analyzer = connect()
    analyzer.fetch(server.english)

    def first(change, *titles):
        ranker = make_ranker(method, analyzer)
        for number, title in enumerate([*titles, "unrelated words", "more of those"], 1):
            ranker.put_issue(Issue(number, title))
        return ranker.rank(Change("c", "commit", change), None).candidates[0].issue

    assert first(*server.english.values()) == 2
    assert first(*server.english) == 1
