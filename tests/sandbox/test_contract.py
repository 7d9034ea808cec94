"""The sandbox agrees with GitHub's description and real payloads, and the check that says so can fail."""

import json

import pytest
import yaml

from bot.demo.sandbox import Sandbox, payloads
from bot.demo.sandbox.accounts import Token
from tests.sandbox.clients import Client, as_app, as_installation
from tests.sandbox.contract import Contract, description
from tests.shared import ROOT, SHARED, needs_shared


def live_a_little(github, repo):
    """Causes every kind of webhook."""
    other = github.create_repository("acme/gadgets")
    github.install(other)
    issue = repo.open_issue("Crash", "It crashes", labels=["bug"], assignees=["bob"])
    issue.comment("Me too").edit("Me three")
    issue.comment("Gone", by=None)
    issue.edit(title="Crash on start")
    issue.assign("alice")
    issue.label("urgent")
    issue.close()
    issue.reopen()
    repo.open_issue("Elsewhere", None, by=None).transfer(other)
    pull = repo.open_pull("Stop the crash", "See #1", {"a.py": "x = 1\n", "logo.png": b"\0"}, labels=["bug"])
    pull.push("More", {"a.py": None, "b.py": "x = 1\n"})
    pull.link(issue)
    pull.enqueue()
    repo.open_pull("From a fork", files={"c.py": "y\n"}, fork=True).delete_fork()
    repo.open_pull("Merged", files={"d.py": "z\n"}).merge()
    repo.rename("widgets2")
    repo.rename("widgets")
    return pull


@needs_shared
def test_every_described_operation_is_served_as_described(github, repo):
    pull = live_a_little(github, repo)
    app, api, sha = as_app(github), as_installation(repo), pull.head.sha
    person = Client(github, github.issue_token("ghu", Token("alice", signed_in=True)))
    base, delivery = f"/repositories/{repo.id}", github.hooks.log[0].id
    github.manifest_codes["code"] = github.app

    run = api.send("POST", f"{base}/check-runs", {"name": "n", "head_sha": sha}).json()["id"]
    comment = api.send("POST", f"{base}/issues/{pull.number}/comments", {"body": "Hello"}).json()["id"]
    assert api.status("PATCH", f"{base}/check-runs/{run}", {"conclusion": "neutral"}) == 200
    assert api.status("PATCH", f"{base}/issues/comments/{comment}", {"body": "Again"}) == 200
    assert api.status("PATCH", f"{base}/pulls/{pull.number}", {"body": "New"}) == 200
    paths = (
        f"/check-runs/{run} /collaborators/bob/permission /commits /commits/{sha} /commits/{sha}/pulls "
        f"/commits/{sha}/check-runs /compare/main...{sha} /contents/README.md /contents/ /issues?state=all "
        "/issues/comments /issues/events /issues/1 /issues/1/comments /issues/1/timeline /pulls?state=all "
        "/pulls/3 /pulls/4 /pulls/5 /pulls/3/commits /pulls/3/files"
    )
    for path in ["", *paths.split()]:
        assert api.get(base + path)
    assert api.status("DELETE", f"{base}/issues/comments/{comment}") == 204
    assert api.get("/installation/repositories") and api.get("/rate_limit")
    for path in ("", "/installations", f"/installations/{repo.installation.id}", "/hook/deliveries"):
        assert app.get(f"/app{path}")
    assert app.get(f"/app/hook/deliveries/{delivery}") and app.get("/repos/acme/widgets/installation")
    assert app.status("POST", f"/app/hook/deliveries/{delivery}/attempts") == 202
    assert Client(github).status("POST", "/app-manifests/code/conversions") == 201
    for path in ("", "/installations", f"/installations/{repo.installation.id}/repositories"):
        assert person.get(f"/user{path}")

    described = {(method, path) for path, methods in description()["paths"].items() for method in methods}
    assert github.observers[0].operations == described


@needs_shared
def test_webhooks_have_the_fields_that_real_ones_always_have(github, repo):
    pull = live_a_little(github, repo)
    button = {"label": "Go", "description": "Go on", "identifier": "go"}
    fields = {"name": "n", "head_sha": pull.head.sha, "conclusion": "neutral", "actions": [button]}
    as_installation(repo).send("POST", f"/repositories/{repo.id}/check-runs", fields)
    pull.check.click("go")
    github.hooks.flush()

    compared = set()
    for event in (delivery.event for delivery in github.hooks.log):
        files = (SHARED / "reference" / "webhook-examples" / event.name).glob("*.json")
        examples = [json.loads(file.read_bytes()) for file in files]
        if alike := [set(each) for each in examples if each.get("action") == event.action]:
            assert set.intersection(*alike) - {"organization"} <= set(event.payload), event
            assert set(event.payload) - {"installation"} <= set().union(*examples), event
            compared.add(event.name)
    assert len(compared) == 10


@needs_shared
@pytest.mark.parametrize(
    ("method", "path", "fields", "complaint"),
    [
        ("GET", "/issues?state=any", None, "state cannot be any"),
        ("GET", "/pulls?since=2024-01-01", None, "unknown parameter since"),
        ("GET", "/stars", None, "no such operation"),
        ("POST", "/check-runs", {"name": "n"}, "'head_sha' is a required property"),
        ("POST", "/issues/1/comments", {"body": "b", "quiet": True}, "unknown field quiet"),
        ("GET", "/issues/1", None, "response $: 'title' is a required property"),
    ],
)
def test_the_contract_notices_a_breach(monkeypatch, method, path, fields, complaint):
    whole = payloads.issue
    monkeypatch.setattr(
        payloads, "issue", lambda item: {k: v for k, v in whole(item).items() if k != "title"}
    )
    with Sandbox() as github:
        github.observers.append(contract := Contract())
        github.create_repository("acme/widgets").open_issue("Crash")
        Client(github, github.token()).send(method, f"/repos/acme/widgets{path}", fields)
    assert any(complaint in violation for violation in contract.violations), contract.violations


def test_the_app_has_only_what_the_manifest_asks_for(github):
    manifest = yaml.safe_load((ROOT / "app.yml").read_text())
    assert github.app.permissions == manifest["default_permissions"]
    assert github.app.events == manifest["default_events"]
