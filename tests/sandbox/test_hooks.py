import json
from urllib.parse import parse_qs

import pytest

from bot.demo.sandbox.hooks import Event
from tests.sandbox.clients import as_app, as_installation


@pytest.fixture
def received(github, repo):
    seen = []

    def receive(headers, body):
        seen.append((headers, body))
        return 202

    github.hooks.target = receive
    return seen


def names(received):
    return [(headers["X-GitHub-Event"], json.loads(body).get("action")) for headers, body in received]


def pushes(received):
    return [json.loads(body) for headers, body in received if headers["X-GitHub-Event"] == "push"]


def test_the_signature_covers_the_body_as_sent(github):
    github.app.webhook_secret = "It's a Secret to Everybody"
    event = Event("ping", {"zen": "字"}, None)
    headers, body = github.hooks.request(event)
    # From `openssl dgst -sha256 -hmac`.
    assert (
        headers["X-Hub-Signature-256"]
        == "sha256=4374a763507e9f343e60df762b85416e39b2cd09525d094916b0b60fe1dad730"
    )
    github.hooks.form_encoded = True
    assert parse_qs(github.hooks.request(event)[1].decode()) == {"payload": [body.decode()]}
    github.app.webhook_secret = ""
    assert "X-Hub-Signature-256" not in github.hooks.request(event)[0]


def test_the_apps_own_writes_echo(github, repo, received):
    pull, api = repo.open_pull("Fix", fork=True), as_installation(repo)
    api.send("POST", f"/repositories/{repo.id}/issues/{pull.number}/comments", {"body": "Hi"})
    github.hooks.flush()
    assert names(received) == [("pull_request", "opened"), ("issue_comment", "created")]


def test_pushes_of_every_kind(github, repo, received):
    github.limits.push_commits = 1
    first = repo.commit("First", {"a": "a"})
    repo.move("topic", repo.commit("Second", {"b": "b"}, first, by=None))
    repo.move("main", first)
    repo.move("topic", repo.commit("Rewritten", {"c": "c"}))
    repo.tag("v1")
    repo.delete_branch("topic")

    new, known, forced, tag, deletion = pushes(received)
    assert (new["created"], new["before"], len(new["commits"])) == (True, "0" * 40, 1)
    assert "username" not in new["head_commit"]["author"]
    assert isinstance(new["repository"]["created_at"], int)
    assert (known["forced"], known["commits"][0]["distinct"], forced["forced"]) == (False, False, True)
    assert (tag["ref"], tag["commits"]) == ("refs/tags/v1", [])
    assert (deletion["deleted"], deletion["head_commit"]) == (True, None)


def test_a_keyword_in_a_commit_closes_only_on_the_default_branch(repo):
    issue = repo.open_issue("Crash")
    commit = repo.push("Fixes #1", {"a": "a"}, branch="topic")
    assert issue.state == "open"
    repo.move("main", commit)
    assert (issue.state, repo.events[-1].commit_id) == ("closed", commit.sha)


def test_held_events_can_be_reordered_and_repeated(github, repo, received):
    github.hooks.hold()
    repo.open_issue("Crash").close()
    assert not received
    github.hooks.held = github.hooks.held[::-1] * 2
    github.hooks.release()
    assert names(received) == [("issues", "closed"), ("issues", "opened")] * 2


def test_a_failed_delivery_is_sent_again_only_on_request_and_for_three_days(github, repo, received):
    with github.hooks.dropped():
        repo.open_issue("Missed")
    with github.hooks.dropped(logged=False):
        repo.open_issue("Never sent")
    app = as_app(github)
    failed, _ = (page[0] for page in app.pages("/app/hook/deliveries", per_page=1))
    assert (failed["event"], failed["status_code"], received) == ("issues", 0, [])
    assert app.get("/app/hook/deliveries", status="failure") == []

    assert app.status("POST", f"/app/hook/deliveries/{failed['id']}/attempts") == 202
    github.hooks.flush()
    assert [headers["X-GitHub-Delivery"] for headers, _ in received] == [failed["guid"]]
    github.clock.advance(days=3)
    assert app.status("POST", f"/app/hook/deliveries/{failed['id']}/attempts") == 404


def test_silence_where_github_is_silent(github, repo, received):
    issue, pull = repo.open_issue("Crash"), repo.open_pull("Fix")
    received.clear()
    pull.link(issue)
    issue.edit(body="x" * 26 * 1024 * 1024)
    repo.installation.suspend()
    pull.edit(title="Unheard")
    repo.installation.unsuspend()
    repo.transfer("strangers")
    assert names(received) == [("installation", "suspend"), ("installation", "unsuspend")]
