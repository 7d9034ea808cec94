import hashlib
import hmac
import json
import uuid

import pytest

from bot.webhook import MAX_BODY_BYTES, is_signed
from tests.app.shop import comment_of, open_fix
from tests.shared import SHARED, needs_shared
from tracebridge.store import issues

EVENT = b'{"action": "opened", "installation": {"id": 1}}'


def send(app, body, event="issues", **headers):
    digest = hmac.new(app.github.app.webhook_secret.encode(), body, hashlib.sha256).hexdigest()
    signed = {"X-Hub-Signature-256": f"sha256={digest}", "X-GitHub-Delivery": str(uuid.uuid4())}
    return app.post({**signed, "X-GitHub-Event": event, "Content-Type": "application/json", **headers}, body)


def test_githubs_test_vector():
    digest = "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    assert is_signed("It's a Secret to Everybody", b"Hello, World!", f"sha256={digest}")


def test_what_is_refused(app):
    for signature in ("", "sha256=00", "sha256=é"):
        assert send(app, EVENT, **{"X-Hub-Signature-256": signature}) == 401
    for broken in (b"{", b"", b"[]", b"\xff", b"[" * 100_000):
        assert send(app, broken) == 400
    assert send(app, b" " * (MAX_BODY_BYTES + 1)) == 413
    assert app.tasks() == []


def test_without_a_secret_nothing_is_accepted(make_app, github):
    app = make_app(github, webhook_secret=None)
    github.app.webhook_secret = ""
    assert send(app, EVENT) == 401


def test_it_stores_and_enqueues_an_id_without_calling_github(app, github):
    assert send(app, EVENT.ljust(MAX_BODY_BYTES), **{"X-GitHub-Delivery": "abc-1"}) == 202
    assert [task.key for task in app.tasks()] == ["delivery:abc-1"]
    assert [job.args for job in app.services.dispatcher.queues["live"].jobs] == [["delivery:abc-1"]]
    assert not github.requests


def test_unknown_and_odd_events_get_2xx(app):
    for event, body in [
        ("ping", b"{}"),
        ("invented", EVENT),
        ("issues", b'{"action": [], "installation": 3}'),
    ]:
        assert send(app, body, event) == 200
    assert send(app, EVENT, **{"X-GitHub-Delivery": "../ odd"}) == 202


def test_form_encoding(app, github, shop):
    github.hooks.form_encoded = True
    issue = shop.open_issue("图片 & 100% + more")
    pull = open_fix(shop)
    app.settle()
    assert comment_of(pull)
    assert app.read(issues.titles, shop.id, [issue.number]) == {issue.number: "图片 & 100% + more"}


@needs_shared
@pytest.mark.parametrize("ours", [False, True])
def test_real_payloads(app, github, shop, ours):
    """As they are, and then as if they were about a repository that we serve."""
    pull = open_fix(shop)
    app.settle()
    installation = {"id": app.repository(shop).installation_id}
    examples = sorted((SHARED / "reference/webhook-examples").glob("*/*.json"))
    assert len(examples) > 100
    for example in examples:
        payload = json.loads(example.read_bytes())
        if ours and "repository" in payload and not example.parent.name.startswith("installation"):
            payload["repository"] |= {"id": shop.id, "full_name": shop.full_name}
            payload["installation"] = installation
            payload.get("pull_request", {})["number"] = pull.number
        elif "installation" in payload:
            payload["installation"]["id"] += 10**9
        assert send(app, json.dumps(payload).encode(), example.parent.name) in (200, 202)
        app.run()
    assert [task.error for task in app.tasks() if task.kind == "delivery"] == []
    assert len(pull.check_runs) == 1
