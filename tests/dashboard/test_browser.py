import csv
import re

import pytest

from tests.app.shop import FIX, ISSUE, configure
from tests.dashboard.visitors import SHOP, run_audit
from tests.ops.running import serving

expect = pytest.importorskip("playwright.sync_api").expect

PAGES = ["", "/review", "/suggestions", "/decisions", "/audit/findings/unlinked", "/audit/findings/matrix"]


@pytest.fixture
def site(web, github):
    with serving(web) as url:
        github.app.callback_urls.append(f"{url}/auth/callback")
        yield url


def sign_in(page, url, login):
    page.goto(url)
    page.get_by_role("link", name="Sign in with GitHub").click()
    page.get_by_label("Username").fill(login)
    page.get_by_role("button", name="Authorize").click()
    page.wait_for_url(url)


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def test_from_sign_in_through_audit_and_review_by_keyboard_to_an_export(app, site, shop, page):
    sign_in(page, f"{site}/", "alice")
    page.get_by_role("link", name="acme/shop").click()
    page.get_by_role("button", name="Run the audit").click()
    expect(page.get_by_text("The audit waits for its turn")).to_be_visible()
    app.settle()
    # Nobody reloads: the page follows the audit by itself.
    page.get_by_role("link", name=re.compile(r"Review \d")).click()
    page.wait_for_url("**/review")
    change, last = page.get_by_label("The change"), page.get_by_role("status").last
    expect(change).to_contain_text(FIX)
    expect(page.get_by_label("The issue").locator("mark").first).to_have_text("Coupon")
    press(page, "j")
    expect(change).to_contain_text("Accept a long password")
    press(page, "k")
    press(page, "r")
    expect(last).to_contain_text("You rejected PR 6")
    press(page, "a")
    expect(last).to_contain_text("You confirmed")
    press(page, "u")
    press(page, "u")
    expect(change).to_contain_text(FIX)
    press(page, "a")
    expect(last).to_contain_text("You confirmed PR 6")

    page.get_by_role("link", name="Audit", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    with download.value.path().open(encoding="utf-8-sig") as file:
        reviewed = [row for row in csv.DictReader(file) if row["Reviewed by"]]
    assert [(row["Issue title"], row["Link"], row["Reviewed by"]) for row in reviewed] == [
        (ISSUE[0], "confirmed in review", "alice")
    ]
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_text("You are signed out")).to_be_visible()
    page.goto(f"{site}{SHOP}")
    expect(page.get_by_role("link", name="Sign in with GitHub")).to_be_visible()


def test_a_held_key_a_browser_shortcut_and_typing_decide_nothing(site, audited, page):
    sign_in(page, f"{site}{SHOP}/review", "alice")
    page.evaluate(
        "addEventListener('submit', (event) => { event.preventDefault(); sent.push(event.submitter.value) });"
        "sent = []"
    )
    for key in ("Control+a", "Alt+a"):
        page.keyboard.press(key)
    for _ in range(3):
        page.keyboard.down("r")
    # As with an input method switched on.
    page.dispatch_event("body", "keydown", {"key": "Process", "code": "KeyA"})
    assert page.evaluate("sent") == ["reject", "confirm"]
    page.goto(f"{site}{SHOP}/audit/findings/unlinked")
    page.keyboard.type("/password")
    press(page, "Enter")
    expect(page.get_by_role("row")).to_have_count(2)


def test_someone_without_access_sees_nothing_of_a_repository(site, audited, page):
    sign_in(page, f"{site}/", "sam")
    expect(page.get_by_text("No repositories yet")).to_be_visible()
    for path in [*PAGES, "/audit/export/html"]:
        assert page.goto(f"{site}{SHOP}{path}").status == 404
        assert "shop" not in page.content()


def test_review_works_without_scripts(site, audited, browser):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        sign_in(page, f"{site}{SHOP}/review", "bob")
        page.get_by_role("button", name="Accept").click()
        expect(page.get_by_text("You confirmed")).to_be_visible()


def test_peoples_text_stays_text_and_no_page_is_wider_than_a_phone(app, site, shop, page):
    text = f'=1+1 </td><img src="x" id="made"><script>alert(1)</script> {{{{ 7*7 }}}} {"wide" * 30}'
    configure(app, shop, "confidence: 0.2")
    issue = shop.open_issue(text, text, by="bob")
    issue.comment(text, by="bob")
    for name in ("one", "two"):
        pull = shop.open_pull(text, text, {f'{name}<img id="made">{"wide" * 30}.py': text}, by="bob")
        app.settle()
        pull.merge("squash")
    issue.close()
    app.settle()
    run_audit(app, shop)
    page.set_viewport_size({"width": 360, "height": 700})
    sign_in(page, f"{site}{SHOP}/suggestions", "alice")
    page.get_by_role("button", name="Accept").first.click()
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    for path in PAGES:
        page.goto(f"{site}{SHOP}{path}")
        assert (path, page.locator("#made, main script").count()) == (path, 0)
        assert (path, page.evaluate("document.documentElement.scrollWidth")) == (path, 360)
        if path:
            expect(page.get_by_role("main")).to_contain_text(text)
