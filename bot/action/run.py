"""One run of the Action: read the event, answer it, and write the comment, the summary and the outputs."""

import json
import os
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from bot.action.answer import Answerer
from tracebridge.config import PATH, Config, ConfigError, parse_config
from tracebridge.errors import TracebridgeError
from tracebridge.github.client import Client
from tracebridge.github.errors import Forbidden, Unavailable, Unprocessable
from tracebridge.github.items import Pull
from tracebridge.github.repository import RepositoryApi
from tracebridge.github.sticky import find_comment, set_comment
from tracebridge.history.listings import Patience, Postponed
from tracebridge.history.sources import github_token
from tracebridge.messages import Style, check_fields, comment_body
from tracebridge.messages.markdown import text
from tracebridge.output.progress import progress_bars
from tracebridge.output.terminal import one_line
from tracebridge.pulls import read_pull
from tracebridge.settings import Settings, load_settings
from tracebridge.verdict import Note, Verdict

AUTHOR = "github-actions[bot]"
# A runner is paid for by the minute.
MAX_WAIT_SECONDS = 65

_RUNNER_URLS = {
    "github_api_url": "GITHUB_API_URL",
    "github_web_url": "GITHUB_SERVER_URL",
    "github_graphql_url": "GITHUB_GRAPHQL_URL",
}


def main() -> int:
    """The exit status. The Action fails where it is set up wrongly, or where a required link is missing."""
    try:
        urls = {field: os.environ[name] for field, name in _RUNNER_URLS.items() if os.environ.get(name)}
        settings = load_settings().model_copy(update=urls)
        with progress_bars() as progress:
            return _patiently(settings, Patience(progress, MAX_WAIT_SECONDS, settings.retry_seconds / 10))
    except TracebridgeError as error:
        _annotate("error", str(error))
        return 1


def _patiently(settings: Settings, ask: Patience) -> int:
    try:
        return _run(settings, ask)
    except (Postponed, Unavailable) as error:
        _annotate("warning", f"{error} A later run goes on from here.")
        _append("GITHUB_STEP_SUMMARY", f"### tracebridge: no answer yet\n\n{text(str(error))}")
        # A link that could not be checked must not pass for one.
        return int(_last_good_config(settings).require_link and _pull_number() is not None)


def _run(settings: Settings, ask: Patience) -> int:
    client = Client.with_token(settings, github_token())
    number = _pull_number()
    repository = ask(RepositoryApi(client, _variable("GITHUB_REPOSITORY")).info)
    api = RepositoryApi(client, repository.full_name, repository.id)
    config, notes = ask(partial(_read_config, api))
    answerer = Answerer(client, repository, config, ask)
    if number is None:
        # Every pull request can restore a cache that was saved on the default branch.
        answerer.update_indexes()
        return 0
    state = ask(lambda: read_pull(api, api.pull(number)))
    verdict = answerer.links(state)
    if not verdict.linked and not verdict.skipped:
        verdict = answerer.suggest(state)
    verdict = replace(verdict, notes=(*notes, *state.notes, *answerer.notes))
    _append("GITHUB_OUTPUT", f"linked={' '.join(issue.reference for issue in verdict.linked)}")
    _append("GITHUB_OUTPUT", f"suggested={verdict.confident.issue.reference if verdict.confident else ''}")
    return _publish(api, state.pull, verdict, Style(answerer.config, settings.web_url, commands=False), ask)


def _publish(api: RepositoryApi, pull: Pull, verdict: Verdict, style: Style, ask: Patience) -> int:
    check = check_fields(verdict, style)
    if style.config.mode != "silent":
        _append(
            "GITHUB_STEP_SUMMARY", f"### {text(check['output']['title'])}\n\n{check['output']['summary']}"
        )
    try:
        # Each attempt looks first, as a request that failed may have taken effect.
        ask(partial(_set_comment, api, pull, comment_body(verdict, style)))
    except Forbidden:
        _annotate("notice", "This run's token may not comment, as from a fork. See the job summary.")
    if check["conclusion"] == "failure":
        _annotate("error", style.say("check.required"))
    return int(check["conclusion"] == "failure")


def _set_comment(api: RepositoryApi, pull: Pull, body: str | None) -> None:
    held = find_comment(api, pull.number, lambda comment: comment.author == AUTHOR)
    if (held and held.body != body) or (not held and pull.is_open):
        set_comment(api, pull.number, held.id if held else 0, body)


def _read_config(api: RepositoryApi) -> tuple[Config, list[Note]]:
    """From the default branch, never from the pull request; else from the owner's .github repository."""
    settings, source = api.client.settings, api
    try:
        if (content := api.file(PATH)) is None:
            source = RepositoryApi(api.client, f"{api.full_name.partition('/')[0]}/.github")
            with suppress(Forbidden):
                content = source.file(PATH)
        config = parse_config(content or b"")
    except (ConfigError, Unprocessable) as error:
        line, problem = (error.line, error.problem) if isinstance(error, ConfigError) else (1, str(error))
        where = {"path": PATH, "repository": source.full_name}
        return _last_good_config(settings), [
            Note("config_error", {**where, "line": line, "problem": problem})
        ]
    _config_copy(settings).write_bytes(content or b"")
    return config, [Note("config_used", {"path": PATH, "repository": source.full_name})] if content else []


def _last_good_config(settings: Settings) -> Config:
    with suppress(FileNotFoundError, ConfigError):
        return parse_config(_config_copy(settings).read_bytes())
    return Config()


def _config_copy(settings: Settings) -> Path:
    return settings.folder("cache") / "tracebridge.yml"


def _pull_number() -> int | None:
    """All that is taken from the event: the rest is read as it is now."""
    event = json.loads(Path(_variable("GITHUB_EVENT_PATH")).read_bytes())
    return int(event["pull_request"]["number"]) if "pull_request" in event else None


def _variable(name: str) -> str:
    if not os.environ.get(name):
        raise TracebridgeError(f"{name} is not set. This program runs inside GitHub Actions: see action.yml.")
    return os.environ[name]


def _append(variable: str, content: str) -> None:
    with Path(os.environ.get(variable) or os.devnull).open("a", encoding="utf-8") as file:
        file.write(f"{content}\n")


def _annotate(level: str, message: str) -> None:
    # On one line, so that nothing in it can start another command of the runner.
    print(f"::{level} title=tracebridge::{one_line(message).replace('%', '%25')}")
