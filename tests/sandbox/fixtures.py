"""A sandbox GitHub for any test. Its traffic must agree with GitHub's description, where that is present."""

from contextlib import contextmanager

import pytest

from bot.demo.sandbox import Sandbox
from tests.sandbox.contract import DESCRIPTION, Contract


@contextmanager
def checked_sandbox(**options):
    contract = Contract()
    with Sandbox(**options) as sandbox:
        if DESCRIPTION.exists():
            sandbox.observers.append(contract)
        yield sandbox
    assert not contract.violations, "\n".join(dict.fromkeys(contract.violations))


@pytest.fixture
def github():
    with checked_sandbox() as sandbox:
        yield sandbox


@pytest.fixture
def enterprise():
    with checked_sandbox(enterprise=True) as sandbox:
        yield sandbox


@pytest.fixture
def repo(github):
    """acme/widgets: public, with one commit and the App installed. alice is its admin."""
    widgets = github.create_repository("acme/widgets")
    github.install(widgets)
    return widgets
