import hmac
import json
import logging
import os

import pytest
from click.testing import CliRunner

from bot.cli.main import main
from bot.web import create_app
from tests.ops.running import Running, variables


@pytest.fixture
def start(tmp_path):
    """start("serve", "--port=0", environment=..., **settings), killed when the test ends."""
    started = []

    def run(*arguments, environment=None, **settings):
        log = tmp_path / f"{arguments[0]}-{len(started)}.log"
        started.append(Running(log, arguments, (environment or {}) | variables(**settings)))
        return started[-1]

    yield run
    for running in started:
        running.kill()
        print(running.log.name, running.output[-3000:], sep="\n")


@pytest.fixture
def cli():
    """A command in this process. Some set the umask and the logging, which are put back."""
    root = logging.getLogger()

    def run(*arguments, environment=None, input=None, **settings):
        chosen = variables(vectors="none") | (environment or {}) | variables(**settings)
        handlers, mask = root.handlers[:], os.umask(0o022)
        try:
            words = [str(each) for each in arguments]
            return CliRunner().invoke(main, words, input=input, env=chosen, catch_exceptions=False)
        finally:
            root.handlers = handlers
            os.umask(mask)

    return run


@pytest.fixture
def make_web(redis_url):
    """The web application on migrated tables."""
    databases = []

    def make(settings):
        app = create_app(settings.model_copy(update={"redis_url": settings.redis_url or redis_url}))
        databases.append(app.extensions["dispatcher"].database)
        databases[-1].migrate()
        return app

    yield make
    for database in databases:
        database.close()


@pytest.fixture
def signed():
    """The headers and body of a push event."""

    def sign(secret, guid, padding=0):
        body = json.dumps({"installation": {"id": 1}, "padding": "x" * padding}).encode()
        signature = "sha256=" + hmac.digest(secret.encode(), body, "sha256").hex()
        headers = {"X-GitHub-Event": "push", "X-GitHub-Delivery": guid, "X-Hub-Signature-256": signature}
        return {"headers": headers, "data": body}

    return sign
