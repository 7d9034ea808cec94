import os

import pytest
from click.testing import CliRunner

from bot.cli.main import main
from tests.audit.example import build


@pytest.fixture(autouse=True)
def plain_machine(monkeypatch, own_environment):
    # With a developer's core.hooksPath, a test would install its hook for real.
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("TRACEBRIDGE_VECTORS", "none")
    monkeypatch.setenv("TRACEBRIDGE_GITHUB_WEB_URL", "https://127.0.0.1:9")


@pytest.fixture(scope="session")
def example(tmp_path_factory):
    """Shared by all tests: read it, and copy it to change it."""
    return build(tmp_path_factory.mktemp("example"))


@pytest.fixture
def run():
    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status if status is not None else result.exit_code, result.output
        return result

    return run
