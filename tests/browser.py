"""A real browser for any test: Playwright on the system's Chromium."""

import os
import shutil

import pytest

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    if not path:
        pytest.skip("no Chromium on PATH; CHROMIUM can name one")
    playwright = pytest.importorskip("playwright.sync_api")
    # A test's machine may be busy with other tests.
    playwright.expect.set_options(timeout=60_000)
    with (
        playwright.sync_playwright() as driver,
        driver.chromium.launch(executable_path=path, args=QUIET) as chromium,
    ):
        yield chromium


@pytest.fixture
def page(browser):
    """Fails its test if a script raises, or if the page breaks its own Content-Security-Policy."""
    faults = []
    with browser.new_context() as context:
        context.set_default_timeout(60_000)
        opened = context.new_page()
        opened.on("pageerror", lambda error: faults.append(str(error)))
        opened.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        yield opened
    assert not faults
