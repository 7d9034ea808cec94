"""`tracebridge demo` in a real browser."""

import signal
import subprocess

import pytest

from bot.demo import example
from bot.demo.stage import answers
from tests.demo.running import demo_command, operators_environment

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture
def address(tmp_path):
    environment = operators_environment(tmp_path)
    with subprocess.Popen(demo_command(), env=environment, stdout=subprocess.PIPE, text=True) as demo:
        try:
            url = demo.stdout.readline().split()[-1]
            yield url
        finally:
            demo.send_signal(signal.SIGINT)
    assert demo.returncode == 0
    assert not answers(url)
    assert not list((tmp_path / "temporary").glob("tracebridge-demo-*"))


def test_a_visit(page, address):
    """One test, since starting the demo costs more than all the rest."""
    check, comment = page.get_by_label("Check run"), page.locator(".by-bot")
    chinese, japanese, korean, german, stray = example.proposals()

    def open_pull(proposal):
        page.goto(address)
        page.get_by_label(f"Open: {proposal.pull}").click()

    open_pull(stray)
    expect(check).to_contain_text("No likely issue")
    expect(comment).to_have_count(0)
    # The Korean one last: each earlier change weakens a match, and this one has room to spare.
    for proposal in (chinese, japanese, german, korean):
        open_pull(proposal)
        expect(check.locator("tbody tr").first).to_contain_text(f"#{proposal.meant_for} ")
        if proposal is chinese:
            expect(check).to_contain_text("tests/test_photos.py")
            expect(check).to_contain_text("shop/pages.py")
    expect(comment).to_contain_text("배송 주소에 우편번호가 빠져 있습니다")

    check.get_by_role("button", name="Close on merge").click()
    expect(check).to_contain_text(f"Linked to #{korean.meant_for}")
    expect(comment).to_have_count(0)

    page.goto(address)
    expect(page.locator("header")).to_contain_text("made-up")
    page.get_by_label("Title").fill("<img src=x> Add a dark theme")
    page.get_by_role("textbox", name="File").fill("../shop//theme.css")
    page.get_by_role("button", name="Create pull request").click()
    expect(page.locator("h1")).to_contain_text("<img src=x>")
    expect(page.locator(".diff")).to_contain_text("shop/theme.css")
    page.get_by_label("Add a comment").fill("/tracebridge link 18")
    page.get_by_role("button", name="Comment").click()
    expect(check).to_contain_text("Linked to #18")

    page.get_by_role("link", name="Dashboard").click()
    page.get_by_text("Sign in with GitHub").click()
    page.get_by_role("button", name="Authorize").click()
    expect(page.locator("main")).to_contain_text(example.NAME)
