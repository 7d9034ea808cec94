"""Slow and huge requests, against gunicorn as `tracebridge web` runs it."""

import socket
from contextlib import ExitStack

import pytest
import requests

from bot.server.http import THREADS
from bot.webhook import MAX_BODY_BYTES
from tests.app.servers import running_redis
from tests.ops.running import Running, variables

SECRET = "a secret"


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    folder = tmp_path_factory.mktemp("web")
    with running_redis() as redis_url:
        settings = variables(
            data_dir=folder, redis_url=redis_url, webhook_secret=SECRET, github_api_url="http://127.0.0.1:9"
        )
        running = Running(folder / "log", ["web", "--port=0"], settings)
        assert running.readiness()["status"] == "ok"
        yield running
        running.kill()


def connect(web, sent):
    line = socket.create_connection(("127.0.0.1", int(web.url.rpartition(":")[2])), timeout=120)
    line.sendall(sent)
    return line


def upload(length):
    return f"POST /webhook HTTP/1.1\r\nHost: x\r\nContent-Length: {length}\r\n\r\n".encode()


def deliver(web, **request):
    # Less than the 30 seconds after which every stalled client is cut off anyway.
    return requests.post(f"{web.url}/webhook", timeout=25, **request).status_code


def test_clients_that_stall_hold_up_no_delivery(web, signed):
    stalls = [b"POST /webhook HTTP/1.1\r\nHo", upload(100) + b"{", upload(20_000_000) + b"{"]
    with ExitStack() as stack:
        for count in range(THREADS + 10):
            stack.enter_context(connect(web, stalls[count % len(stalls)]))
        assert deliver(web, **signed(SECRET, "small")) == 202
        assert deliver(web, **signed(SECRET, "large", padding=2_000_000)) == 202


def test_clients_that_do_not_hang_up_hold_up_no_delivery(web, signed):
    with ExitStack() as stack:
        # gunicorn by itself waits two seconds for each, accepting nobody meanwhile.
        lines = [stack.enter_context(connect(web, b"GET /healthz HTTP/1.0\r\n\r\n")) for _ in range(40)]
        assert lines[0].recv(12).endswith(b"200")
        assert deliver(web, **signed(SECRET, "after")) == 202


def test_a_body_declared_too_large_is_refused_unread(web):
    with connect(web, upload(10**12)) as line:
        assert line.recv(12).endswith(b"413")


@pytest.mark.parametrize(
    ("padding", "status"), [(10, 202), (MAX_BODY_BYTES - 100, 202), (MAX_BODY_BYTES, 413)]
)
def test_a_body_without_a_length_has_the_same_limit(web, signed, padding, status):
    request = signed(SECRET, f"chunked-{padding}", padding)
    assert deliver(web, headers=request["headers"], data=iter([request["data"]])) == status


def test_a_broken_request_leaves_no_token_in_the_log(web):
    token = web.setup_link.partition("=")[2]
    for line in (f"GET /setup?token={token} and more HTTP/1.1", f"GET /setup?token={token}"):
        with connect(web, f"{line}\r\n\r\n".encode()) as broken:
            assert broken.recv(12).endswith(b"400")
    web.printed("Invalid request")
    assert web.output.count(token) == 1
