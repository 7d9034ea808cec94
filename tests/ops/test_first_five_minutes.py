"""From an empty data folder to a linked pull request, in a browser, with the log at DEBUG."""

import re

from playwright.sync_api import expect

from bot.demo.example import VISITOR
from bot.demo.pages import Pages
from tests.ops import story
from tests.ops.running import wait_for
from tests.sandbox.fixtures import checked_sandbox


def test_set_up_installation_suggestion_and_acceptance(start, page, cli):
    with checked_sandbox(registered=False) as github:
        repo = github.create_repository("acme/widgets")
        issue = story.open_issues(repo)
        server = start("serve", "--port=0", environment=github.environment(), log_level="debug")
        github.add_pages(Pages(repo, server.url).blueprint())
        token = server.setup_link.partition("=")[2]
        sent = []
        page.on("request", lambda request: sent.append(f"{request.url} {request.headers}"))

        page.goto(server.setup_link)
        page.get_by_label("Organisation").fill("acme")
        page.get_by_role("button", name="Continue to GitHub").click()
        page.get_by_role("button", name="Create GitHub App").click()
        page.get_by_label("acme/widgets").check()
        page.get_by_role("button", name="Install").click()
        expect(page.get_by_role("heading", name="Installed")).to_be_visible()

        pull = story.open_fix(repo, by=VISITOR)
        assert f"#{issue.number}" in wait_for(lambda: pull.bot_comments)[0].body
        page.goto(pull.html_url)
        page.get_by_role("button", name="Close on merge").click()
        wait_for(lambda: f"Closes #{issue.number}" in pull.body and not pull.bot_comments)

        page.goto(server.url)
        page.get_by_text("Sign in with GitHub").click()
        page.get_by_role("button", name="Authorize").click()
        expect(page.get_by_role("link", name="acme/widgets")).to_be_visible()

        assert page.goto(server.setup_link).status == 410
        doctor = cli("doctor", environment=github.environment())
        assert doctor.exit_code == 0, doctor.output
        assert server.stop() == 0

    log, app = server.output, github.app
    assert sum(token in each for each in sent) == 2, "only the two visits of the link itself"
    assert log.count(token) == 1
    assert " DEBUG " in log
    assert "ERROR" not in log
    opened = next(each.event.guid for each in github.hooks.log if each.event.name == "pull_request")
    assert {"web", "live"} <= set(re.findall(rf" (\w+): delivery:{opened}", log))
    secrets = [app.webhook_secret, app.client_secret, app.private_key.splitlines()[1], *github.tokens]
    assert [secret for secret in secrets if secret in log] == []
    assert not re.search("thumbnail|JPEG|OrientationError|Accountants|code=", log, re.IGNORECASE)
