import os

import pytest
from hypothesis import settings

from tracebridge.errors import TracebridgeError
from tracebridge.optional import has_gensim

pytest_plugins = ["tests.app.harness", "tests.browser", "tests.sandbox.fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, tmp_path_factory):
    """No test sees the developer's settings, token or data, or reaches a GitHub beyond loopback."""
    for name in list(os.environ):
        if name.startswith(("TRACEBRIDGE_", "GITHUB_", "GH_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("TRACEBRIDGE_DATA_DIR", str(tmp_path_factory.mktemp("data")))
    monkeypatch.setenv("TRACEBRIDGE_GITHUB_API_URL", "http://127.0.0.1:9")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """On a Python without gensim, a test that the product refuses for that reason is skipped."""
    try:
        return (yield)
    except TracebridgeError as error:
        if "needs gensim" in str(error) and not has_gensim():
            pytest.skip("gensim does not build on this Python")
        raise
