"""The demo's made-up repository: its past, and the pull requests that are ready to open."""

from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial
from importlib.resources import files

import yaml
from pydantic import BaseModel, TypeAdapter

from bot.demo.sandbox import Pull, Repository, Sandbox

NAME = "made-up/teashop"
VISITOR = "you"
INSTALLED_DAYS_AGO = 60

# Something to do, that many days ago.
Step = tuple[int, Callable[[], object]]


class Remark(BaseModel):
    by: str
    body: str


class Entry(BaseModel, extra="forbid"):
    """An issue, a pull request or a commit, by which of the three holds its title."""

    issue: str = ""
    pull: str = ""
    commit: str = ""
    body: str = ""
    by: str = VISITOR
    day: int = 0
    number: int | None = None
    closed: int | None = None
    comments: list[Remark] = []
    add: dict[str, str] = {}
    replace: dict[str, tuple[str, str]] = {}
    about: str = ""
    meant_for: int | None = None

    def files(self, repo: Repository) -> dict[str, str]:
        """The edited files, whole."""
        tip = repo.branches.get(repo.default_branch)

        def current(path: str) -> str:
            return blob.content.decode() if tip and (blob := tip.tree.find(path)) else ""

        added = {path: f"{current(path)}\n\n{text}".lstrip("\n") for path, text in self.add.items()}
        return added | {path: current(path).replace(*edit) for path, edit in self.replace.items()}

    def open_pull(self, repo: Repository) -> Pull:
        return repo.open_pull(self.pull, self.body, self.files(repo), self.by, number=self.number)


def proposals() -> list[Entry]:
    return _read("proposals.yml")


def build(github: Sandbox, settle: Callable[[], None]) -> Repository:
    """Live through the repository's past, and leave the clock at the present.

    Once the App is installed, people wait for its answers with `settle`.
    """
    today, history = github.clock.now(), _read("history.yml")
    github.clock.set(today - timedelta(days=history[0].day))
    repo = github.create_repository(NAME, files={})
    for login in ("bob", "dana", VISITOR):
        repo.grant(login, "write")
    steps: list[Step] = [(INSTALLED_DAYS_AGO, partial(github.install, repo))]
    steps += [step for entry in history for step in _steps(repo, entry)]
    for day, act in sorted(steps, key=lambda step: -step[0]):
        github.clock.set(today - timedelta(days=day))
        act()
        if repo.installation:
            settle()
    github.clock.set(None)
    return repo


def _steps(repo: Repository, entry: Entry) -> Iterator[Step]:
    day, number = entry.day, entry.number or 0
    if entry.commit:
        yield day, lambda: repo.push(entry.commit, entry.files(repo), by=entry.by)
    elif entry.pull:
        yield day, partial(entry.open_pull, repo)
        yield day - 1, lambda: repo.pulls[number].merge("squash")
    else:
        yield day, partial(repo.open_issue, entry.issue, entry.body, entry.by, number=number)

    def say(remark: Remark) -> None:
        (repo.pulls if entry.pull else repo.issues)[number].comment(remark.body, remark.by)

    for remark in entry.comments:
        yield day, partial(say, remark)
    if entry.closed:
        yield entry.closed, lambda: repo.issues[number].close()


def _read(name: str) -> list[Entry]:
    return TypeAdapter(list[Entry]).validate_python(yaml.safe_load((files(__name__) / name).read_bytes()))
