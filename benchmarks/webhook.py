"""Durably acknowledging webhooks, beside a bare Flask route that checks the signature and enqueues to RQ.

    python -m benchmarks.webhook [--deliveries N] [--rounds N] [--database-url URL]

Both run under gunicorn's threaded worker on one Redis, and get the same pull-request payload, each time on a
new connection as from GitHub. They take turns, and the median of the rounds' ratios is printed.
"""

import hmac
import os
import secrets
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import click
import redis
import rq
from flask import Flask, request

from bot.demo.sandbox import Sandbox
from bot.server.private_redis import redis_command, socket_url
from bot.server.supervisor import Child, Program, stop
from tracebridge.output.terminal import text_table

SENDERS = (1, 8, 32)


def bare_app() -> Flask:
    app = Flask("bare")
    queue = rq.Queue("bare", redis.Redis.from_url(os.environ["TRACEBRIDGE_REDIS_URL"]), serializer="json")
    secret = os.environ["TRACEBRIDGE_WEBHOOK_SECRET"]

    @app.post("/webhook")
    def receive() -> tuple[str, int]:
        if not hmac.compare_digest(_sign(secret, request.get_data()), request.headers["X-Hub-Signature-256"]):
            return "", 401
        # Only the id, which is the least that a route could enqueue.
        queue.enqueue_call("handle", (request.headers["X-GitHub-Delivery"],))
        return "", 202

    return app


@click.command(help=__doc__)
@click.option("--deliveries", default=400, show_default=True, help="In each round.")
@click.option("--rounds", default=7, show_default=True)
@click.option("--database-url", help="A PostgreSQL database that may be filled with junk.  [default: SQLite]")
def main(deliveries: int, rounds: int, database_url: str | None) -> None:
    secret, body, rows = secrets.token_hex(), _payload(), []
    with _servers(secret, database_url) as ports:
        for senders in SENDERS:
            # The first round warms both up.
            rates = [
                [_rate(port, secret, body, deliveries, senders) for port in ports] for _ in range(rounds + 1)
            ]
            bare, ours = (statistics.median(column) for column in zip(*rates[1:], strict=True))
            ratios = sorted(second / first for first, second in rates[1:])
            ratio = f"{statistics.median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})"
            rows.append((senders, f"{bare:.0f}", f"{ours:.0f}", ratio))
    click.echo(
        f"{len(body) / 1000:.0f} kB deliveries, stored in {'PostgreSQL' if database_url else 'SQLite'}"
    )
    click.echo(text_table(("senders", "bare route, a second", "tracebridge", "ratio (target 0.5)"), rows))


def _payload() -> bytes:
    with Sandbox() as github:
        repo = github.create_repository("acme/widgets")
        github.install(repo)
        repo.open_pull(
            "Retry uploads that time out", "Uploads now back off. " * 40, files={"upload.py": "pass\n"}
        )
        event = next(each.event for each in github.hooks.log if each.event.name == "pull_request")
        return github.hooks.request(event)[1]


@contextmanager
def _servers(secret: str, database_url: str | None) -> Iterator[tuple[int, int]]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        children = [Child(Program("Redis", redis_command(folder / "redis.sock")))]
        stack.callback(stop, children)
        environment = {
            name: value for name, value in os.environ.items() if not name.startswith("TRACEBRIDGE_")
        } | {
            "TRACEBRIDGE_DATA_DIR": str(folder),
            "TRACEBRIDGE_DATABASE_URL": database_url or "",
            "TRACEBRIDGE_REDIS_URL": socket_url(folder / "redis.sock"),
            "TRACEBRIDGE_WEBHOOK_SECRET": secret,
            "TRACEBRIDGE_GITHUB_API_URL": "http://127.0.0.1:9",
        }
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        bare = [
            sys.executable,
            "-m",
            "gunicorn",
            "--threads=32",
            "--log-level=warning",
            "--no-control-socket",
        ]
        bare += [f"--bind=fd://{listener.fileno()}", "benchmarks.webhook:bare_app()"]
        children.append(Child(Program("The bare route", bare, environment, [listener.fileno()])))
        # As it ships, with a log line for each delivery.
        log = stack.enter_context((folder / "log").open("w"))
        command = [sys.executable, "-m", "bot", "web", "--port=0"]
        ours = stack.enter_context(
            subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=log)
        )
        stack.callback(ours.terminate)
        assert ours.stdout
        if not (listening := ours.stdout.readline()):
            raise click.ClickException((folder / "log").read_text())
        yield listener.getsockname()[1], int(listening.rpartition(b":")[2])


def _rate(port: int, secret: str, body: bytes, deliveries: int, senders: int) -> float:
    head = (
        "POST /webhook HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Type: application/json\r\n"
        f"Content-Length: {len(body)}\r\nX-GitHub-Event: pull_request\r\n"
        f"X-Hub-Signature-256: {_sign(secret, body)}\r\n"
    )

    def send(_: int) -> None:
        # A plain socket, so that the sender's own cost hides as little as possible.
        with socket.create_connection(("127.0.0.1", port), timeout=60) as line, line.makefile("rb") as answer:
            line.sendall(f"{head}X-GitHub-Delivery: {uuid.uuid4()}\r\n\r\n".encode() + body)
            if not (said := answer.read()).startswith(b"HTTP/1.1 202"):
                raise click.ClickException(f"A delivery was not accepted: {said[:40]!r}")

    with ThreadPoolExecutor(senders) as pool:
        began = time.perf_counter()
        list(pool.map(send, range(deliveries)))
        return deliveries / (time.perf_counter() - began)


def _sign(secret: str, body: bytes) -> str:
    return "sha256=" + hmac.digest(secret.encode(), body, "sha256").hex()


if __name__ == "__main__":
    main()
