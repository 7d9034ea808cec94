"""The HTML report in a real browser."""

from tests.audit.test_formats import HOSTILE, report_of
from tracebridge.audit.formats import render


def show(page, tmp_path, report):
    (tmp_path / "audit.html").write_text(render(report, "html"), encoding="utf-8")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "audit.html").as_uri())
    return requests


def test_tables_sort_filter_and_grow(page, tmp_path):
    show(page, tmp_path, report_of(days=range(40)))
    listing = page.locator(".listing", has=page.get_by_role("table", name="Traceability matrix"))
    changes = listing.locator("tbody td:nth-child(2)")
    assert changes.count() == 25
    listing.get_by_role("button", name="Show more").click()
    assert changes.count() == 39
    for first in ("PR 6:", "PR 44:"):
        listing.get_by_role("button", name="Change").press("Enter")
        assert changes.first.inner_text().startswith(first)
    listing.get_by_role("searchbox").fill("ＥＸＰＯＲＴ 17:")
    assert changes.all_inner_texts() == ["PR 17: Export"]
    assert page.locator("svg rect.linked").count() == 4


def test_it_loads_nothing_shows_titles_as_text_and_fits_a_phone(page, tmp_path):
    page.set_viewport_size({"width": 360, "height": 700})
    assert len(show(page, tmp_path, report_of(HOSTILE + "x" * 200))) == 1
    assert page.locator("img").count() == 0
    assert "<img src=x onerror=alert(1)>" in page.locator("main").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
