"""Playing a corpus through the App as it happened, with the sandbox's clock following its times."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from enum import IntEnum
from functools import partial

from bot.demo.answers import answer_to
from bot.demo.sandbox import Commit, Pull
from bot.demo.sandbox.git import FileChange, GitObject
from bot.demo.stage import Stage
from tracebridge import config
from tracebridge.evaluation.corpus import Corpus
from tracebridge.records import Answer, Change, Issue

KNOWN_SHARE = 0.3
# As `rank` does, answer for every author, and keep the shipped weights.
CONFIG = "learn: false\nskip:\n  bots: false\n"


class Turn(IntEnum):
    """The order within one second: an issue is open both when it opens and when it closes."""

    OPENING = 0
    COMMENT = 1
    CHANGE = 2
    CLOSING = 3


Step = tuple[datetime, Turn, Callable[[], object] | Change]


def hide_later_links(changes: list[Change]) -> list[Change]:
    linked = [change.id for change in changes if change.issues]
    hidden = set(linked[int(len(linked) * KNOWN_SHARE) :])
    return [replace(change, issues=()) if change.id in hidden else change for change in changes]


class Player:
    def __init__(self, stage: Stage, corpus: Corpus) -> None:
        self.stage, self.github, self.corpus = stage, stage.github, corpus
        records: list[Issue | Change] = [*corpus.issues, *corpus.changes]
        times = [record.created_at for record in records if record.created_at]
        # What has no time is there from the start if it is an issue, and comes last if it is a change.
        self.start = min(times, default=self.github.clock.now()) - timedelta(seconds=1)
        self.end = max(times, default=self.start)
        # The commit with the settings is not the corpus's. Dated after all of it, it counts for no answer.
        self.github.clock.set(self.end + timedelta(seconds=len(corpus.changes) + 1))
        self.repo = self.github.create_repository("replayed/corpus", files={config.PATH: CONFIG})
        self.github.clock.set(self.start)
        # A corpus need not keep its pull requests' numbers apart from those of its issues.
        self._pull_numbers = itertools.count(max((issue.number for issue in corpus.issues), default=0) + 1)

    def play(self) -> Iterator[tuple[Change, Answer]]:
        """Each change, with the first answer that it got."""
        self.github.install(self.repo)
        self.stage.settle()
        steps = [step for issue in self.corpus.issues for step in self._life_of(issue)]
        for place, change in enumerate(self.corpus.changes, 1):
            steps.append((change.created_at or self.end + timedelta(seconds=place), Turn.CHANGE, change))
        for moment, _, step in sorted(steps, key=lambda step: step[:2]):
            if isinstance(step, Change):
                self.stage.settle()
                self.github.clock.set(moment)
                yield step, self._ask(step)
            else:
                self.github.clock.set(moment)
                step()

    def _life_of(self, issue: Issue) -> Iterator[Step]:
        opened, number = issue.created_at or self.start, issue.number

        def act(name: str, *arguments: object) -> None:
            getattr(self.repo.issues[number], name)(*arguments)

        author = issue.author or None
        report = partial(self.repo.open_issue, issue.title, issue.body, author, (), issue.assignees, number)
        yield opened, Turn.OPENING, report
        for comment in issue.comments:
            said = max(comment.created_at or opened, opened)
            yield said, Turn.COMMENT, partial(act, "comment", comment.body, comment.author or None)
        for closed, reopened in issue.closed_spells:
            if opened <= closed < reopened:
                yield closed, Turn.CLOSING, partial(act, "close")
                yield reopened, Turn.OPENING, partial(act, "reopen")
        if issue.closed_at:
            yield (
                max(issue.closed_at, opened),
                Turn.CLOSING,
                partial(act, "close", issue.state_reason or "completed"),
            )

    def _ask(self, change: Change) -> Answer:
        made: Pull | Commit = self._open(change) if change.kind == "pull" else self._push(change)
        self.stage.settle()
        answer = answer_to(self.stage, self.repo, made)
        # A corpus does not say when it closed, and left open it would be answered again and again.
        if isinstance(made, Pull):
            made.close()
        return answer

    def _open(self, change: Change) -> Pull:
        """Known links go into the sidebar, which leaves the text as the corpus has it."""
        author, number = change.author or None, next(self._pull_numbers)
        # Empty where the corpus names none: the ranker would read any name as more text.
        branch = change.branch
        with self.github.acting():
            commit = self._commit(change, "\n\n".join(change.commit_messages))
            self.repo.fork(author or "ghost").move(branch, commit, author)
            pull = self.repo.open_pull(
                change.title, change.body, by=author, branch=branch, fork=True, number=number
            )
            pull.sidebar = tuple(self.repo.issues[each] for each in change.issues if each in self.repo.issues)
        return pull

    def _push(self, change: Change) -> Commit:
        references = " ".join(f"#{number}" for number in change.issues)
        commit = self._commit(change, "\n\n".join([change.title, change.body, references]).rstrip())
        self.repo.move(self.repo.default_branch, commit, change.author or None)
        return commit

    def _commit(self, change: Change, message: str) -> Commit:
        """A corpus holds changed lines but no files, so the diff is given rather than worked out."""
        commit = self.repo.commit(message, {"latest-change": ascii(change.id)}, by=change.author or None)
        commit.changes = [
            FileChange(file.path, None, GitObject("blob", file.text.encode(errors="replace")))
            for file in change.files
        ]
        return commit
