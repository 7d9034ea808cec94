"""The App with a translation service, which is a stand-in on loopback."""

import pytest
import requests
from sqlalchemy import func, select

from tests.app.shop import comment_of, configure, open_fix, open_shop
from tests.text.translation_server import KEY, translation_server
from tracebridge.store import tables, translations
from tracebridge.text import loading
from tracebridge.text.analyzer import MOST_CHARACTERS_SENT
from workers import indexes, translate

# No glossary knows what the service makes of these.
TITLE, ENGLISH = "结算时优惠被扣了两次", "Zorblax voucher deducted twice at checkout"
FIX = "Stop deducting the zorblax voucher twice at checkout"
HOUR = 3600


@pytest.fixture
def service():
    with translation_server() as server:
        server.english[TITLE] = ENGLISH
        yield server
    end_pause()


@pytest.fixture
def app(make_app, github, service):
    return make_app(github, translator="libretranslate", translator_url=service.url, translator_key=KEY)


def end_pause():
    """The pause after a failure is on the real clock."""
    loading._client.cache_clear()


def sent(service):
    return [sentence for batch in service.batches for sentence in batch]


def open_voucher_fix(repo):
    return repo.open_pull(FIX, files={"zorblax/voucher.py": "def deduct(voucher): ..."}, fork=True)


def test_a_title_is_shown_in_both_languages(app, shop):
    issue = shop.open_issue(TITLE)
    pull = open_voucher_fix(shop)
    app.settle()
    assert pull.check.title == f"Likely issue: #{issue.number}"
    assert f"{TITLE} ({ENGLISH})" in comment_of(pull)
    assert f"{TITLE} ({ENGLISH})" in pull.check.summary


def test_nothing_is_paid_for_twice_and_neither_english_nor_closed_issues_at_all(app, github, service):
    repo = open_shop(github)
    repo.open_issue(TITLE)
    repo.open_issue("这个问题早就关闭了").close()
    app.install(repo)
    pull = open_fix(repo, body="修复优惠券重复计算的问题")
    app.settle()
    app.restart()
    pull.push("More", {"shop/more.py": "pass"})
    app.wait(7 * HOUR)
    assert {TITLE, "修复优惠券重复计算的问题"} <= set(sent(service))
    assert len(sent(service)) == len(set(sent(service))) == 4


def test_a_failure_is_said_in_the_check_and_made_up_for(app, shop, service):
    issue = shop.open_issue(TITLE)
    service.replies = [(403, {}, {})]
    pull = open_voucher_fix(shop)
    app.settle()
    assert "The translation service failed" in pull.check.summary
    assert KEY not in pull.check.summary and service.url not in pull.check.summary
    end_pause()
    app.wait(61)
    pull.comment("/tracebridge recheck", by="alice")
    app.settle()
    assert pull.check.title == f"Likely issue: #{issue.number}"
    assert ENGLISH in pull.check.summary and "failed" not in pull.check.summary


def test_a_language_that_the_service_lacks_holds_up_no_other(app, github, service, monkeypatch):
    monkeypatch.setattr(translate, "ISSUES_A_TURN", 2)
    monkeypatch.setattr(indexes, "MAX_TRANSLATED_LIVE", 1)
    service.refuses = lambda sentences, source: source == "ko"
    repo = open_shop(github)
    for title in (TITLE, "Dark mode", "로그인 화면이 열리지 않습니다"):
        repo.open_issue(title)
    app.install(repo)
    assert TITLE in sent(service)
    service.refuses = lambda sentences, source: False
    end_pause()
    app.wait(HOUR)
    assert "로그인 화면이 열리지 않습니다" in sent(service)
    assert not [task for task in app.tasks() if task.kind == "translate"]


def test_a_change_is_read_in_translation_against_another_repositorys_issues(app, github, service):
    tracker, code = open_shop(github, "acme/tracker"), github.create_repository("acme/code")
    issue = tracker.open_issue("Zorblax quux frobnicates")
    tracker.open_issue("A newer issue")
    title = "熊猫在竹林里睡觉"
    service.english[title] = issue.title
    app.install(tracker, code)
    configure(app, code, "issue_repositories: [acme/tracker]")
    pull = code.open_pull(title, files={"a.py": "pass"}, fork=True)
    app.settle()
    assert pull.check.title.endswith(f"acme/tracker#{issue.number}")
    assert sent(service).count(title) == 1


def test_no_more_of_a_change_is_sent_than_the_ranker_reads(app, shop, service):
    def comments(file):
        return "".join(f"# 第{file}个文件的第{line}行说明了优惠券的计算方法\n" for line in range(100))

    service.batches.clear()
    open_fix(shop, files={f"{file}.py": comments(file) for file in range(10)}, fork=True)
    app.settle()
    assert 1000 < sum(map(len, sent(service))) <= MOST_CHARACTERS_SENT


def test_a_service_that_was_never_reached_costs_no_budget(app, shop, monkeypatch):
    def unreachable(*arguments, **options):
        raise requests.ConnectTimeout

    spent = select(func.sum(tables.translation_usage.c.characters))
    before = app.read(lambda connection: connection.scalar(spent))
    monkeypatch.setattr(requests, "post", unreachable)
    pull = open_fix(shop, body=TITLE, fork=True)
    app.settle()
    assert "could not be reached" in pull.check.summary
    assert app.read(lambda connection: connection.scalar(spent)) == before


def test_removal_deletes_the_translations(app, github):
    repo = open_shop(github)
    installation = app.install(repo)
    assert app.read(translations.count, repo.id)
    installation.uninstall()
    app.settle()
    assert not app.read(translations.count, repo.id)
