"""Signed webhooks, and the log from which they can be redelivered. GitHub never resends by itself."""

import hmac
import itertools
import json
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from urllib.parse import urlencode

import requests

from bot.demo.sandbox.clock import Clock

ANSWER_SECONDS = 10
LARGEST_PAYLOAD = 25 * 1024 * 1024
NO_ANSWER = 0

Receiver = Callable[[dict[str, str], bytes], int]


@dataclass(frozen=True, eq=False)
class Event:
    name: str
    payload: dict[str, Any] = field(repr=False)
    installation_id: int | None
    guid: str = field(default_factory=lambda: str(uuid.uuid4()))

    @property
    def action(self) -> str | None:
        return self.payload.get("action")


@dataclass(frozen=True)
class Delivery:
    id: int
    event: Event
    status_code: int
    redelivery: bool
    moment: datetime

    @property
    def succeeded(self) -> bool:
        return 200 <= self.status_code < 300


class Hooks:
    def __init__(self, secret: Callable[[], str], clock: Clock) -> None:
        self.target: str | Receiver | None = None
        self.form_encoded = False
        self.log: list[Delivery] = []
        self.held: list[Event] = []
        self._secret, self._clock = secret, clock
        self._holding = False
        # Too large for 32 bits, and for a float.
        self._ids = itertools.count(2**60 + 1)
        self._under_way = 0
        self._quiet = threading.Condition()

    def hold(self) -> None:
        """Collect events in `held`, where they can be dropped, repeated or reordered."""
        self._holding = True

    def release(self) -> None:
        self._holding = False
        events, self.held = self.held, []
        self.send(events)

    @contextmanager
    def dropped(self, logged: bool = True) -> Iterator[None]:
        """Events fail as if the receiver were down. Unless `logged`, they are never sent at all."""
        self.flush()
        target, self.target, start = self.target, None, len(self.log)
        try:
            yield
        finally:
            self.flush()
            self.target = target
            if not logged:
                del self.log[start:]

    def send(self, events: Sequence[Event]) -> None:
        for event in events:
            if self._holding:
                self.held.append(event)
            else:
                self.deliver(event)

    def send_later(self, work: Callable[[], object]) -> None:
        """Deliver without holding up an API response. `flush` waits for it."""
        with self._quiet:
            self._under_way += 1

        def run() -> None:
            try:
                work()
            finally:
                with self._quiet:
                    self._under_way -= 1
                    self._quiet.notify_all()

        threading.Thread(target=run, daemon=True).start()

    def flush(self) -> None:
        """Wait for the echoes of API calls that have been answered."""
        with self._quiet:
            self._quiet.wait_for(lambda: not self._under_way, timeout=6 * ANSWER_SECONDS)

    def redeliver(self, delivery: Delivery) -> None:
        self.deliver(delivery.event, redelivery=True)

    def deliver(self, event: Event, redelivery: bool = False) -> Delivery | None:
        headers, body = self.request(event)
        if len(body) > LARGEST_PAYLOAD:
            return None
        status = self._post(headers, body)
        delivery = Delivery(next(self._ids), event, status, redelivery, self._clock.now())
        self.log.append(delivery)
        return delivery

    def request(self, event: Event) -> tuple[dict[str, str], bytes]:
        # A lone surrogate has no UTF-8 form, and so becomes a JSON escape.
        body = json.dumps(event.payload, ensure_ascii=False).encode(errors="backslashreplace")
        if self.form_encoded:
            body = urlencode({"payload": body}).encode()
        headers = {
            "Content-Type": "application/x-www-form-urlencoded" if self.form_encoded else "application/json",
            "User-Agent": "GitHub-Hookshot/sandbox",
            "X-GitHub-Event": event.name,
            "X-GitHub-Delivery": event.guid,
        }
        if secret := self._secret():
            headers["X-Hub-Signature-256"] = "sha256=" + hmac.digest(secret.encode(), body, "sha256").hex()
        return headers, body

    def _post(self, headers: dict[str, str], body: bytes) -> int:
        target = self.target
        if not isinstance(target, str):
            return target(headers, body) if target else NO_ANSWER
        with requests.Session() as session:
            # A proxy in the environment has no business with loopback.
            session.trust_env = False
            try:
                return session.post(
                    target, data=body, headers=headers, timeout=ANSWER_SECONDS, allow_redirects=False
                ).status_code
            except requests.RequestException:
                return NO_ANSWER
