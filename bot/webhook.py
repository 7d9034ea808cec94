"""POST /webhook: verify, store, enqueue and answer, without calling GitHub."""

import hashlib
import hmac
import json
import logging
import re
from typing import Any
from urllib.parse import parse_qs

from flask import Blueprint, request
from sqlalchemy.exc import SQLAlchemyError

from tracebridge.credentials import load_credentials
from tracebridge.settings import Settings
from workers import catalog
from workers.dispatch import Dispatcher
from workers.events import is_wanted

log = logging.getLogger(__name__)

# GitHub sends nothing larger.
MAX_BODY_BYTES = 25 * 1024 * 1024

Reply = tuple[dict[str, str], int]


def webhook_routes(settings: Settings, dispatcher: Dispatcher) -> Blueprint:
    routes = Blueprint("webhook", __name__)

    @routes.post("/webhook")
    def receive() -> Reply:
        secret = load_credentials(settings).webhook_secret
        if not secret:
            return {"error": "No webhook secret is set, so nothing is accepted."}, 401
        request.max_content_length = MAX_BODY_BYTES + 1
        # Without a declared length, Werkzeug cuts the body at the limit and does not complain.
        if (request.content_length or 0) > MAX_BODY_BYTES or len(body := request.get_data()) > MAX_BODY_BYTES:
            return {"error": "The body is larger than GitHub's limit of 25 MB."}, 413
        if not is_signed(secret, body, request.headers.get("X-Hub-Signature-256", "")):
            return {"error": "The signature is missing or does not match the webhook secret."}, 401
        # The signature covers a form as it was sent. curl calls plain JSON a form too.
        if body.startswith(b"payload="):
            body = parse_qs(body.decode("latin-1")).get("payload", [""])[0].encode()
        return _accept(dispatcher, request.headers.get("X-GitHub-Event", ""), body)

    return routes


def is_signed(secret: str, body: bytes, signature: str) -> bool:
    expected = "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
    # As bytes: compare_digest raises on a string that is not ASCII.
    return hmac.compare_digest(expected.encode(), signature.encode(errors="replace"))


def _accept(dispatcher: Dispatcher, event: str, body: bytes) -> Reply:
    try:
        payload = json.loads(body)
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        return {"error": "The body is not a JSON object."}, 400
    installation_id = _id(payload.get("installation"))
    if not installation_id or not is_wanted(event, payload):
        return {"status": "ignored"}, 200
    guid = request.headers.get("X-GitHub-Delivery", "")
    if not re.fullmatch(r"[A-Za-z0-9-]{1,100}", guid):
        guid = hashlib.sha256(body).hexdigest()
    task = catalog.delivery(guid, event, installation_id, _id(payload.get("repository")))
    try:
        is_new = dispatcher.request_once(task, body)
    except SQLAlchemyError as error:
        # GitHub notes the failure, and the catch-up asks for the delivery again.
        log.error("%s could not be stored (%s)", task.key, type(error).__name__)
        return {"error": "The database is unavailable or full."}, 503
    return {"status": "queued" if is_new else "already received"}, 202


def _id(thing: Any) -> int | None:
    number = thing.get("id") if isinstance(thing, dict) else None
    return number if isinstance(number, int) and 0 < number < 2**63 else None
