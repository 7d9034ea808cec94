import logging
import sys

import pytest

from bot.logs import SafeFormatter
from tracebridge.settings import Settings


def line(message, exc_info=None):
    return SafeFormatter("web").format(logging.LogRecord("x", logging.ERROR, "", 0, message, (), exc_info))


@pytest.mark.parametrize(
    "message",
    [
        "Error handling request GET /setup?token=SECRET",
        "Retrying after '/auth/callback?code=SECRET&state=1'",
        "cannot reach redis://:SECRET@host:6379",
        "Bearer ghs_12_eyJhbG.SECRET.x-y",
        "Bearer eyJhbG.SECRET.x",
        "github_pat_SECRET",
    ],
)
def test_secrets_are_hidden(message):
    assert "SECRET" not in line(message)


def test_a_record_is_one_line_that_a_terminal_does_not_act_on():
    assert line("a\n2027 ERROR forged\x1b[2J").endswith("web: a 2027 ERROR forged [2J")


def test_a_traceback_has_its_places_but_not_the_text_that_an_exception_quotes():
    title = "private " + "title"
    try:
        int(title)
    except ValueError:
        written = line("failed", sys.exc_info())
    assert "test_logs.py" in written
    assert "ValueError" in written
    assert title not in written


def test_a_refused_delivery_is_logged_with_its_id_and_no_other_header_text(make_web, signed, caplog):
    client = make_web(Settings(webhook_secret="s")).test_client()
    client.post("/webhook", **signed("wrong", "guid-1"))
    client.post("/webhook", **signed("wrong", "not an id"))
    assert caplog.messages == [
        f"delivery:{guid} (push) is answered with 401" for guid in ("guid-1", "unknown")
    ]
