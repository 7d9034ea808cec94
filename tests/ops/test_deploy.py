"""The files in deploy/ and the operator's pages agree with the program."""

import re
import shlex
from pathlib import Path

import pytest
import yaml

from bot.cli.main import main
from bot.server.startup import unknown_settings
from tracebridge.settings import Settings
from workers import tally

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
PAGES = [ROOT / "docs" / f"{name}.md" for name in ("install", "deploy", "operations")]


def commands():
    for unit in sorted(DEPLOY.glob("systemd/*.service")):
        yield shlex.split(re.search("ExecStart=(.*)", unit.read_text())[1])[1:]
    services = yaml.safe_load((DEPLOY / "compose.yml").read_text())["services"]
    yield from (service["command"] for service in services.values() if "build" in service)
    yield yaml.safe_load(re.search("^CMD (.*)", (DEPLOY / "Dockerfile").read_text(), re.MULTILINE)[1])


@pytest.mark.parametrize("words", list(commands()), ids=" ".join)
def test_each_command_exists_with_its_options(words):
    name, *options = words
    assert main.get_command(None, name).make_context(name, options).args == []


def test_every_setting_is_documented_with_its_default():
    page = PAGES[-1].read_text()
    for name, field in Settings.model_fields.items():
        row = re.search(rf"^\|[^|]*`TRACEBRIDGE_{name.upper()}`.*", page, re.MULTILINE)
        assert row, name
        if isinstance(field.default, int | str):
            assert f"| `{field.default}` |" in row[0]


def test_every_setting_that_is_named_exists():
    files = [*PAGES, *(path for path in DEPLOY.rglob("*") if path.is_file() and path.name != ".env")]
    named = {name for path in files for name in re.findall("TRACEBRIDGE_[A-Z_]+", path.read_text())}
    assert len(named) > 20
    assert unknown_settings(named) == []


def test_the_metrics_are_those_that_are_documented_and_alerted_on(make_web):
    app = make_web(Settings(metrics_token="t"))
    tally.count_run(app.extensions["dispatcher"].redis, "pull", "done", 1)
    page = app.test_client().get("/metrics", headers={"Authorization": "Bearer t"}).text
    served = set(re.findall(r"# TYPE (tracebridge_\w+)", page))
    assert set(re.findall(r"`(tracebridge_\w+)`", PAGES[-1].read_text())) == served
    assert set(re.findall(r"tracebridge_\w+", (DEPLOY / "alerts.yml").read_text())) <= served
