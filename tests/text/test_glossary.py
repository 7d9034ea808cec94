import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracebridge.text import dictionaries
from tracebridge.text.analyzer import Analyzer
from tracebridge.text.tokens import terms


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("导出报表时内存泄漏", "export report memory leak"),
        ("匯出報表時頁面崩潰", "report page crash"),
        ("数据集里有空指针", "dataset null pointer"),
        ("医院的地址", "hospital address"),
        ("エラーメッセージが読み込めない", "error message load"),
        ("サーバの検索結果が遅すぎる", "server search result slow"),
        ("비밀번호를 변경하면 값이 사라집니다", "password change value disappear"),
        ("검색결과에서 시간 초과가 납니다", "search result timeout"),
        ("Die Anmeldeseite stuerzt ab", "login page crash"),
        ("Datenbankverbindungen werden nicht geschlossen", "database connection close"),
        ("Er speichert die Rechnungen nicht", "save invoice"),
    ],
)
def test_foreign_text_gains_english_terms_without_any_download(text, english):
    assert set(terms(english)) <= set(Analyzer().translate(text).terms)


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("학생이 병원에 갑니다", "student hospital"),
        ("Die Schule ist nicht hier", "school"),
        ("Файл на сервере", "file server"),
    ],
)
def test_vectors_stand_in_for_a_dictionary(model, text, english):
    assert not set(terms(english)) & set(Analyzer().translate(text).terms)
    assert set(terms(english)) <= set(Analyzer(model).translate(text).terms)


@pytest.mark.parametrize("text", ["Fix the die roll in war mode", "<!-- 请填写标题 -->", "ブログ", "블로그"])
def test_nothing_is_made_up_for_english_templates_or_chance_syllables(text):
    assert Analyzer().translate(text).terms == []


def test_a_pair_names_the_word_as_written():
    assert Analyzer().translate("頁面").pairs == {"page": ("頁面", "page")}
    assert Analyzer().translate("오류가").pairs == {"error": ("오류", "error")}


def test_comments_in_a_diff_are_read():
    assert "retri" in Analyzer().translate("call();  // 重试", code=True).terms


def test_a_repositorys_own_glossary_overrules_the_rest():
    analyzer = Analyzer(
        glossary={"飞桨": "paddle", "订单": "ticket", "Rote Liste": "blocklist", "ab": "testing", " ": "x"}
    )
    assert analyzer.translate("飛槳的订单").terms == ["paddl", "ticket"]
    assert analyzer.translate("Update the rote liste").pairs == {"blocklist": ("rote liste", "blocklist")}
    assert analyzer.translate("a table of abbreviations").terms == []


def test_a_given_translation_adds_only_what_is_new():
    translated = Analyzer().translate("Pool 启动失败", given="Pool startup misfires")
    assert translated.pairs == {"startup": ("启动", "startup"), "misfir": ("misfires", "misfires")}


def test_every_software_term_has_its_five_columns():
    rows = dictionaries.SOFTWARE_TERMS.read_text(encoding="utf-8").splitlines()
    assert {row.count("|") for row in rows if not row.startswith("#")} == {4}


def test_jmdict_is_read_commonest_entry_first(tmp_path):
    with closing(sqlite3.connect(tmp_path / "jamdict.db")) as jmdict:
        jmdict.executescript("""
            CREATE TABLE Sense (ID, idseq); CREATE TABLE SenseGloss (sid, lang, text);
            CREATE TABLE Kanji (ID, idseq, text); CREATE TABLE KJP (kid);
            CREATE TABLE Kana (ID, idseq, text); CREATE TABLE KNP (kid);
            INSERT INTO Sense VALUES (1, 10), (2, 20);
            INSERT INTO SenseGloss VALUES (1, 'eng', 'rare sense'), (2, 'eng', 'letter (mail)');
            INSERT INTO Kanji VALUES (1, 10, '手紙'), (2, 20, '手紙'); INSERT INTO KJP VALUES (2);
            INSERT INTO Kana VALUES (1, 20, 'てがみ');
        """)
    assert list(dictionaries.jmdict_entries(tmp_path / "jamdict.db")) == [
        ("手纸", "letter"),
        ("手纸", "rare sense"),
    ]


@given(st.text(st.characters() | st.sampled_from([*"İß 中文アあ가를\n\ud800"])), st.booleans())
def test_any_text_can_be_translated(text, code):
    translated = Analyzer(glossary={"i": "one", "中": "mid"}).translate(f"und nicht {text}", code=code)
    assert translated.pairs.keys() == set(translated.terms)
