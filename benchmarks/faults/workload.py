"""What people do during the fault run. The same seed gives the same actions, whatever the App answers.

Each issue is about a few invented words that no other issue has, and each change names the words of at
most one issue. So the right answer never hangs on timing, while a lost or misordered event changes it.
"""

import random
from collections.abc import Callable, Iterator
from datetime import UTC, datetime

from bot.demo.sandbox import Issue, Pull, Repository, Sandbox
from tracebridge import config

OWNERS = ("north", "south")
ISSUES_A_ROUND = 10
# Training starts when it finds time, and would change answers from then on.
CONFIG = "learn: false\n"


class Workload:
    def __init__(self, github: Sandbox, seed: int, repositories: int) -> None:
        names = [f"{OWNERS[number % len(OWNERS)]}/project{number}" for number in range(repositories)]
        self.github = github
        # Commits have the same SHAs in each run only if they have the same times.
        github.clock.set(datetime(2025, 1, 6, tzinfo=UTC))
        self.teams = [
            Team(github.create_repository(name, files={config.PATH: CONFIG}), random.Random(f"{seed} {name}"))
            for name in names
        ]

    def phases(self) -> Iterator[None]:
        """Acts without end, pausing wherever people would wait for the App before they go on."""
        for team in self.teams:
            team.report_issues()
            self.github.install(team.repo)
        while True:
            for act in (Team.propose_changes, Team.react, Team.finish, Team.report_issues):
                yield
                self.github.clock.advance(hours=6)
                for team in self.teams:
                    act(team)


class Team:
    def __init__(self, repo: Repository, chance: random.Random) -> None:
        self.repo, self.chance = repo, chance
        # What the next changes will be about, each with the issue that holds or once held the words.
        self.topics: list[tuple[list[str], Issue]] = []
        self.pulls: list[tuple[Pull, Issue]] = []
        repo.grant("bob", "write")

    def report_issues(self) -> None:
        fates: list[Callable[[Issue, list[str]], object]] = [
            *[lambda issue, words: None] * 4,
            lambda issue, words: issue.close(),
            lambda issue, words: issue.delete(),
            self._close_and_reopen,
            self._edit_away,
            self._edit_away_and_back,
        ]
        for _ in range(ISSUES_A_ROUND):
            words = self._invent()
            issue = self.repo.open_issue(*_complaint(words))
            self._discuss(issue)
            self.chance.choice(fates)(issue, words)
            self.topics.append((words, issue))

    def propose_changes(self) -> None:
        for words, issue in self.topics:
            title, body = f"Repair {words[0]} {words[1]}", f"Now {words[2]} handles {words[3]} {words[0]}."
            files = {f"{words[0]}/{words[1]}.txt": f"{' '.join(words)}\n"}
            if self.chance.random() < 0.2:
                self.repo.push(f"{title}\n\n{body}", files)
            else:
                fork = self.chance.random() < 0.5
                self.pulls.append(
                    (self.repo.open_pull(title, body, files, branch=words[0], fork=fork), issue)
                )

    def react(self) -> None:
        reactions: list[Callable[[Pull, int], object]] = [
            lambda pull, number: None,
            lambda pull, number: pull.push("Tidy up", {f"{pull.branch}/notes.txt": "tidy\n"}),
            lambda pull, number: pull.edit(body=f"{pull.body}\n\nFixes #{number}"),
            lambda pull, number: pull.comment(f"/tracebridge link {number}", by="bob"),
            lambda pull, number: pull.comment(f"/tracebridge close {number}", by="bob"),
            lambda pull, number: pull.comment("/tracebridge dismiss", by="bob"),
            lambda pull, number: pull.comment("/tracebridge recheck", by="bob"),
            lambda pull, number: pull.label("no-issue"),
        ]
        for pull, issue in self.pulls:
            self.chance.choice(reactions)(pull, issue.number)

    def finish(self) -> None:
        for pull, _ in self.pulls:
            if self.chance.random() < 0.7:
                pull.merge(self.chance.choice(["merge", "squash", "rebase"]))
            else:
                pull.close()
        self.topics, self.pulls = [], []

    def _close_and_reopen(self, issue: Issue, words: list[str]) -> None:
        issue.close()
        self._tick()
        issue.reopen()

    def _edit_away(self, issue: Issue, words: list[str]) -> None:
        self._tick()
        issue.edit(*_complaint(self._invent()))

    def _edit_away_and_back(self, issue: Issue, words: list[str]) -> None:
        self._edit_away(issue, words)
        self._tick()
        issue.edit(*_complaint(words))

    def _discuss(self, issue: Issue) -> None:
        for _ in range(self.chance.randrange(12)):
            comment = issue.comment(f"Also seen with {self._invent()[0]}.")
            self._tick()
            if self.chance.random() < 0.3:
                comment.edit(f"Rather with {self._invent()[0]}.")
            if self.chance.random() < 0.2:
                comment.delete()

    def _tick(self) -> None:
        """Often no time passes: GitHub's timestamps cannot order two events of one second."""
        self.repo.github.clock.advance(seconds=self.chance.choice([0, 1]))

    def _invent(self) -> list[str]:
        def syllable() -> str:
            return self.chance.choice("bdfgklmnprtvz") + self.chance.choice("aiou")

        return ["".join(syllable() for _ in range(5)) for _ in range(4)]


def _complaint(words: list[str]) -> tuple[str, str]:
    return f"{words[0]} {words[1]} is broken", f"The {words[2]} fails on {words[3]} {words[0]}."
