import json
import re

import pytest
from click.testing import CliRunner

from bot.cli.main import main
from tests.app.shop import FIX
from tests.dashboard.visitors import ON_BOTH_DATABASES, SHOP, owed, pair, run_audit
from tracebridge.store import audits, repositories
from workers.runner import MAX_ATTEMPTS

# What a worker that has just started asks first.
FIRST_REQUEST = "POST .*/access_tokens"


@pytest.mark.parametrize(**ON_BOTH_DATABASES)
def test_an_audit_runs_on_request_shows_its_progress_and_leaves_no_clone(app, github, alice):
    assert "No report yet" in alice.read(SHOP)
    assert alice.get(f"{SHOP}/audit/export/csv").status_code == 404
    alice.post(f"{SHOP}/audit")
    assert "waits for its turn" in alice.read(SHOP)
    seen = []

    def look_and_ask_again():
        seen.append(alice.read(f"{SHOP}/audit/progress"))
        alice.post(f"{SHOP}/audit")

    app.restart()
    github.faults.add(FIRST_REQUEST, look_and_ask_again)
    github.requests.clear()
    assert app.step().startswith("audit")
    assert "Fetching commits" in seen[0]
    assert owed(app) == []
    assert list((app.settings.data_dir / "scratch").iterdir()) == []
    assert github.writes == []
    assert "Link coverage: 25.0%" in alice.read(SHOP)
    assert "data-poll" not in alice.get(f"{SHOP}/audit/progress").text


@pytest.mark.parametrize("seconds", [0, 60], ids=["fast-forward", "rebase"])
def test_the_app_and_the_command_give_the_same_report(app, github, shop, alice, seconds):
    github.clock.set(github.clock.now())
    rebased = shop.open_pull(
        "Orders as CSV", "Part of #3", {"shop/orders.py": "csv"}, message="Write the rows"
    )
    rebased.push("Write the header", {"shop/header.py": "header"})
    github.clock.advance(seconds=seconds)
    rebased.merge("rebase")
    by_hand = shop.open_pull("Longer timeout", "As in #99", {"shop/upload.py": "timeout"})
    by_hand.link(shop.issues[5])
    by_hand.merge("merge")
    app.settle()
    run_audit(app, shop)
    environment = {"TRACEBRIDGE_GITHUB_API_URL": github.api_url, "TRACEBRIDGE_VECTORS": "none"}
    environment["GITHUB_TOKEN"] = github.token()
    result = CliRunner().invoke(main, ["audit", "acme/shop", "--format", "json"], env=environment)
    assert result.exit_code == 0, result.output
    assert alice.report() == json.loads(result.stdout)
    assert len(alice.unit(f"pull-{rebased.number}")["commits"]) == 2


def test_an_empty_repository_has_an_empty_report(app, github, visitor):
    empty = github.create_repository("acme/shop", files={})
    app.install(empty)
    run_audit(app, empty)
    alice = visitor("alice")
    assert "The repository has no commits" in alice.read(SHOP)
    assert "No changes yet" in alice.read("/")
    assert "Nothing left to review" in alice.read(f"{SHOP}/review")


def test_a_failing_audit_keeps_the_last_report_tells_writers_why_and_can_be_run_again(
    app, github, audited, alice, visitor
):
    github.faults.add("GIT ", 500, times=None)
    alice.post(f"{SHOP}/audit")
    app.run()
    assert "will be tried again" in alice.read(SHOP)
    for _ in range(MAX_ATTEMPTS):
        app.skipped += owed(app)[0].due_at - app.now()
        app.wait(1)
    (parked,) = app.tasks("parked")
    cause = " ".join(parked.error.split())
    assert f"The latest audit failed. {cause}" in alice.read(SHOP)
    assert cause not in visitor("rita").read(SHOP)
    assert "Link coverage: 25.0%" in alice.read(SHOP)
    github.faults.clear()
    alice.post(f"{SHOP}/audit")
    app.settle()
    assert "failed" not in alice.read(SHOP)


def test_a_repository_removed_during_its_audit_gets_nothing_stored(app, github, shop):
    def remove():
        with app.database.write() as connection:
            repositories.remove(connection, shop.id, app.now())

    app.restart()
    github.faults.add(FIRST_REQUEST, remove)
    run_audit(app, shop)
    assert app.read(audits.made_at, shop.id) is None


def test_findings_are_paged_and_filtered(app, shop, alice):
    for number in range(30):
        shop.push(f"Tidy corner {number}", {f"notes/{number}.txt": "tidy"})
    app.settle()
    run_audit(app, shop)
    unlinked = f"{SHOP}/audit/findings/unlinked"
    first, last = alice.read(f"{unlinked}?q=TIDY+corner"), alice.read(f"{unlinked}?q=tidy&page=99")
    assert ("1 to 25 of 30" in first, "26 to 30 of 30" in last, FIX in first) == (True, True, False)
    assert sorted(map(int, re.findall(r"Tidy corner (\d+)", first + last))) == list(range(30))
    assert 'href="?q=tidy&amp;page=2"' in alice.get(f"{unlinked}?q=tidy&page=-3").text
    assert alice.get(f"{SHOP}/audit/findings/other").status_code == 404


def test_each_figure_on_the_audit_page_is_the_length_of_its_list(app, shop, alice):
    shop.push("Tidy up, see #99", {"notes.txt": "tidy"})
    shop.issues[3].close()
    app.settle()
    run_audit(app, shop)
    alice.decide("confirm", pair(shop, shop.branches["main"].parents[0].sha, 4))
    figures = re.findall(r'href="([^"]+/findings/\w+)"><b>(\d+)', alice.get(SHOP).text)
    assert [int(figure) for _, figure in figures] == [3, 2, 1, 1, 2]
    assert [alice.get(url).text.count("<tr>") - 1 for url, _ in figures] == [3, 2, 1, 1, 2]


def test_exports_download_under_the_repositorys_name(audited, alice):
    for form, extension in [("html", "html"), ("csv", "csv"), ("markdown", "md"), ("json", "json")]:
        disposition = alice.get(f"{SHOP}/audit/export/{form}").headers["Content-Disposition"]
        assert re.fullmatch(rf"attachment; filename=acme-shop-audit-[\d-]{{10}}\.{extension}", disposition)
    assert alice.get(f"{SHOP}/audit/export/table").status_code == 404
