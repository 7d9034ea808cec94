import csv
import json
from functools import cache
from pathlib import Path

import pytest

from tests.shared import SHARED, needs_shared
from tracebridge.text import latin
from tracebridge.text.detection import LONGEST_SENTENCE, detect, foreign_sentences
from tracebridge.text.shares import language_shares, main_language


@pytest.mark.parametrize(
    ("sentence", "language"),
    [
        ("PagerUtils offset的bug", "zh"),
        ("無法連線到資料庫", "zh"),
        ("ログインできません", "ja"),
        ("検索機能", "ja"),
        ("ﾛｸﾞｲﾝ", "ja"),
        ("login 실패", "ko"),
        ("Der Export bricht bei grossen Dateien ab", "de"),
        ("Anmeldung fehlgeschlagen", "de"),
        ("Rechnungsexport langsam", "de"),
        ("It crashes when I open the Rechnungsansicht", "de"),
        ("Fix für getUserName timeout", "de"),
        ("Ошибка при запуске", "ru"),
        ("Le bouton ne fonctionne pas avec mon mot de passe", "fr"),
        ("No se puede guardar el archivo cuando está abierto", "es"),
    ],
)
def test_foreign_and_mixed_sentences_are_found(sentence, language):
    assert detect(sentence) == language


@pytest.mark.parametrize(
    "sentence",
    [
        "fix ecmult_gen ctx init in secp256k1_ec_pubkey_serialize",
        "impl cfg dbg utils nvcc cuda onnx",
        "Add profiler modules and linker flags",
        "Fix mobilenet ssd",
        "The der parser may die under the MIT license",
        "Thanks to Jürgen and André for the café example",
        "λ = b/a mod π",
        "Rename `用户名` to `name`",
        "Ｆｕｌｌ ｗｉｄｔｈ，  ｔｅｘｔ 🎉",
        "Add de and es locales",
        "",
    ],
)
def test_english_and_identifiers_are_not(sentence):
    assert detect(sentence) is None


def test_only_the_foreign_sentences_of_a_text_are_taken():
    text = "<!-- 请描述问题 -->\nIt crashes. Das passiert nicht immer.\n```\nrun(1); // 第二次\n```"
    found = [(text.strip(), language) for text, language in foreign_sentences(text)]
    assert found == [("Das passiert nicht immer.", "de"), ("第二次", "zh")]


def test_a_diff_is_read_for_comments_and_strings():
    diff = 'x = load("설정 파일")\nreturn x  # Wert wird nicht geprueft\nlet und = nicht(1);'
    assert [language for _, language in foreign_sentences(diff, code=True)] == ["ko", "de"]


def test_a_heading_in_kanji_belongs_to_the_japanese_around_it():
    assert {language for _, language in foreign_sentences("# 背景\nレポートが開けない")} == {"ja"}


def test_langdetect_is_asked_about_few_sentences_of_a_long_text(monkeypatch):
    asked = []
    monkeypatch.setattr(latin, "_ask_langdetect", lambda text: asked.append(text) or "fr")
    text = "Le bouton ne fonctionne pas.\n" * 100 + "The button does not work."
    assert [language for _, language in foreign_sentences(text)] == ["fr"] * 100
    assert len(asked) == latin.MOST_ASKED


def test_an_endless_sentence_comes_in_pieces():
    assert [len(text) for text, _ in foreign_sentences("错" * 2500)] == [LONGEST_SENTENCE] * 2 + [500]


def test_shares_count_foreign_words_and_not_the_english_between_them():
    shares = language_shares(
        ["server crashes daily", "server 崩溃", "Passwort für server vergessen", "저장 실패"]
    )
    assert shares.terms == 10
    assert shares.fractions() == {"de": 0.2, "ko": 0.2, "zh": 0.1}
    assert language_shares([]).fractions() == {}


def test_a_texts_main_language_is_that_of_its_title_or_of_much_of_its_prose():
    assert main_language("训练失败", "A long log in English follows here") == "zh"
    assert (
        main_language("Crash", "保存文件的时候程序崩溃\n```\nmany words of log output in a fence\n```")
        == "zh"
    )
    assert (
        main_language("Crash on save", "Saving large files crashes the editor every time.\n谢谢大家") == "en"
    )


@needs_shared
def test_model_labelled_sentences_of_the_corpora():
    """The labels are a model's. They point into the corpora, whose text is not ours to copy."""

    @cache
    def lines(corpus, file):
        return (SHARED / "corpora" / corpus / f"{file}.jsonl").read_bytes().splitlines()

    foreign, english = [], []
    with Path(__file__).with_name("detection_labels.tsv").open() as labels:
        for label in csv.DictReader(labels, delimiter="\t"):
            record = json.loads(lines(label["corpus"], label["file"])[int(label["line"]) - 1])
            language = detect(record[label["field"]][int(label["start"]) : int(label["end"])])
            (english if label["language"] == "en" else foreign).append(language is not None)
    print(
        f"called foreign: {sum(foreign)} of {len(foreign)} foreign, {sum(english)} of {len(english)} English"
    )
    assert len(foreign) + len(english) >= 200
    assert sum(foreign) >= 0.95 * len(foreign)
    assert sum(english) < 0.01 * len(english)
