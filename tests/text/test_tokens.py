import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracebridge.text.memo import Memo
from tracebridge.text.tokens import identifiers, split_identifier, terms, words, written_forms


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("getUserName", "get user name"),
        ("parseHTTPHeader_v2", "parse http header v 2"),
        ("MAX_RETRY_COUNT", "max retry count"),
        ("listURLs", "list urls"),
        ("URLsToFetch", "urls to fetch"),
        ("größeÄndern", "größe ändern"),
        ("__init__", "init"),
    ],
)
def test_identifiers_split_into_their_parts(name, parts):
    assert split_identifier(name) == parts.split()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("crashes", "crashing"),
        ("ＡＰＩ　ｔｉｍｅｏｕｔ", "API timeout"),
        ("user_id", "userId"),
        ("登錄頁面崩潰", "登录页面崩溃"),
        ("ﾕｰｻﾞｰ", "ユーザ"),
        ("設定を変更する", "設定の変更"),
        ("로그인을 저장합니다", "로그인 저장"),
        ("디스플레이가", "디스플레이"),
        ("Übersetzungen", "U\u0308bersetzung"),
        ("ошибки", "ошибка"),
        ("v1.2.3", "1.2.3"),
        ("5c2ed38d2ff74ebe1ae1", "5c2ed38"),
    ],
)
def test_forms_of_the_same_words_give_the_same_terms(one, other):
    assert terms(one) == terms(other) != []


def test_a_name_meets_its_lower_case_spelling():
    assert set(terms("mysql")) < set(terms("MySQL"))
    assert identifiers("use MySQL here") == terms("mysql")


def test_scripts_are_told_apart_without_spaces():
    assert words("使用MySQL时连接超时") == ["使用", "sql", "连接", "超时"]


def test_vowel_signs_stay_in_their_word():
    assert words("नमस्ते दुनिया") == ["नमस्ते", "दुनिया"]


def test_stop_words_and_encoded_data_give_no_terms():
    assert terms("this is the 的 了 und nicht 있습니다 " + "QUJD" * 50) == []


def test_a_term_leads_back_to_the_word_as_first_written():
    assert set(written_forms("Crashes, then crashing on 頁面").values()) == {"Crashes", "頁面"}


@given(st.text(st.characters() | st.sampled_from("aB_1. 中文アあ가를\ud800")))
def test_every_term_has_a_written_form(text):
    assert set(terms(text)) == written_forms(text).keys()
    assert all(term and term == "".join(term.split()) for term in terms(text))


def test_a_memo_stays_bounded():
    memo = Memo(str.upper, size=10)
    assert [memo[f"k{n}"] for n in range(25)][-1] == "K24"
    assert memo["x" * 500] == "X" * 500
    assert len(memo) <= 10
    assert "x" * 500 not in memo
