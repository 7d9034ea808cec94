"""What people can see on GitHub, reduced to what must not depend on timing."""

import re
from collections import Counter
from collections.abc import Iterator

from bot.demo.sandbox import CheckRun, Issue, Sandbox
from tracebridge import records
from tracebridge.store import issues
from tracebridge.store.database import Database

State = dict[str, object]


def snapshot(github: Sandbox) -> State:
    """Scores, reasons and runners-up are left out: they move with whatever else is known at that moment."""
    state: State = {}
    with github.acting():
        for repo in (repo for repo in github.repositories.values() if repo.installation):
            for number, issue in repo.issues.items():
                state[f"{repo.full_name}#{number} state"] = issue.state
            for number, pull in repo.pulls.items():
                name = f"{repo.full_name}#{number}"
                state[f"{name} description"] = pull.body
                state[f"{name} comments"] = [
                    re.findall(r"(?m)^> .*", each.body) for each in pull.bot_comments
                ]
            for run in repo.check_runs:
                name = f"{repo.full_name} check runs on {run.commit.sha[:10]} for {run.external_id[:10]}"
                state.setdefault(name, []).append(_outcome(run))
    return state | {"backlinks": sorted(map(str, github.backlinks)), "pings": sorted(github.pings)}


def differences(expected: State, found: State) -> dict[str, str]:
    return {
        name: f"{found.get(name)}, but undisturbed {expected.get(name)}"
        for name in sorted(expected.keys() | found.keys())
        if expected.get(name) != found.get(name)
    }


def breaches(github: Sandbox) -> Iterator[tuple[str, str]]:
    """What is wrong whatever the undisturbed run did."""
    for repo in github.repositories.values():
        for pull in repo.pulls.values():
            if len(pull.bot_comments) > 1:
                yield f"{repo.full_name}#{pull.number}", "has a comment twice"
        for sha, runs in Counter(run.commit.sha for run in repo.check_runs).items():
            if runs > 1:
                yield f"{repo.full_name}@{sha[:10]}", "has a check run twice"
        for run in repo.check_runs:
            if run.status != "completed":
                yield f"{repo.full_name}@{run.commit.sha[:10]}", "has an unfinished check run"


def misremembered(github: Sandbox, database: Database) -> Iterator[tuple[str, str]]:
    """Issues that the App has stored differently from GitHub, which would spoil some later answer."""
    for repo in (repo for repo in github.repositories.values() if repo.installation):
        with database.read() as connection:
            stored, _ = issues.changed_since(connection, repo.id, 0)
        held = {each.number: _gist(each) for each in stored}
        true = {number: _gist(each) for number, each in repo.issues.items()}
        for number in sorted(held.keys() | true.keys()):
            if held.get(number) != true.get(number):
                yield f"{repo.full_name}#{number}", f"is stored as {held.get(number)}, not {true.get(number)}"


def _gist(issue: Issue | records.Issue) -> tuple[object, ...]:
    return issue.title, issue.body, not issue.closed_at, [comment.body for comment in issue.comments]


def _outcome(run: CheckRun) -> tuple[str | None, str]:
    is_unsure = run.title.startswith(("No clear match", "No likely issue"))
    return run.conclusion, "no suggestion" if is_unsure else run.title
