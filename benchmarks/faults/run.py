"""One run of the workload, disturbed or not."""

import random
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy.exc import SQLAlchemyError

from benchmarks.faults.chaos import Chaos
from benchmarks.faults.cluster import Cluster
from benchmarks.faults.state import State, breaches, differences, misremembered, snapshot
from benchmarks.faults.workload import Workload
from bot.demo.sandbox import Sandbox
from bot.demo.sandbox.hooks import Event
from bot.demo.stage import is_settled
from tests.app.servers import running_postgres
from tracebridge.output.progress import Progress, no_progress
from tracebridge.store import tasks
from workers.catalog import delivery_key
from workers.dispatch import system_clock
from workers.events import is_wanted

SENT_TWICE = 0.1
# The sender stays this close to the workers, so that a strike finds them at work.
BACKLOG = 30


@dataclass(frozen=True)
class Plan:
    deliveries: int = 5000
    seed: int = 0
    repositories: int = 4
    # The run fails if the App is still at work this many seconds after a phase's last delivery.
    patience: float = 120
    # A folder in which to keep the processes' logs.
    logs: Path | None = None


@dataclass
class Outcome:
    # After each phase.
    states: list[State] = field(default_factory=list)
    problems: dict[str, str] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)
    failures: Counter[str] = field(default_factory=Counter)


def play(
    plan: Plan,
    database: str = "sqlite",
    expected: Outcome | None = None,
    without: str | None = None,
    progress: Progress = no_progress,
) -> Outcome:
    """Disturbed if there is an outcome to compare with. It ends with the first phase that goes wrong."""
    with (
        tempfile.TemporaryDirectory(prefix="faults-") as folder,
        running_postgres() if database == "postgresql" else nullcontext() as postgres,
        Sandbox() as github,
    ):
        cluster = Cluster(github, Path(folder), postgres, without)
        name = f"{database}, {'disturbed' if expected else 'undisturbed'}"
        try:
            with cluster.running():
                run = _Run(plan, cluster, expected)
                return run.play(lambda done: progress(name, done, plan.deliveries))
        finally:
            if plan.logs:
                shutil.copy(cluster.log, plan.logs / f"{name.replace(', ', '-')}.log")


class _Run:
    def __init__(self, plan: Plan, cluster: Cluster, expected: Outcome | None) -> None:
        self.plan, self.cluster, self.github, self.expected = plan, cluster, cluster.github, expected
        self.chaos = Chaos(cluster, plan.seed, plan.deliveries) if expected else None
        self.outcome, self.random = Outcome(), random.Random(plan.seed)

    def play(self, report: Callable[[int], None]) -> Outcome:
        github, outcome = self.github, self.outcome
        phases = Workload(github, self.plan.seed, self.plan.repositories).phases()
        while outcome.counts["events"] < self.plan.deliveries and not outcome.problems:
            # All of a phase has happened before its first webhook goes out, so each of them is late.
            events: list[Event] = []
            with github.acting(events.extend):
                next(phases)
            self._send(events, report)
            self._judge()
        repos = github.repositories.values()
        outcome.counts["check runs"] = sum(len(repo.check_runs) for repo in repos)
        outcome.counts["comments"] = sum(
            len(pull.bot_comments) for repo in repos for pull in repo.pulls.values()
        )
        outcome.counts["API requests"] = len(github.requests)
        outcome.failures += self.cluster.injuries
        outcome.failures.update({f"GitHub {kind}": count for kind, count in github.faults.fired.items()})
        outcome.failures["deliveries failed"] = sum(not each.succeeded for each in github.hooks.log)
        return outcome

    def _send(self, events: list[Event], report: Callable[[int], None]) -> None:
        counts = self.outcome.counts
        sendings = [(event, False) for event in events]
        if self.chaos:
            sendings += [(event, True) for event in events if self.random.random() < SENT_TWICE]
            self.random.shuffle(sendings)
        for event, is_repeat in sendings:
            if self.chaos and not is_repeat:
                self.chaos.before_delivery(counts["events"])
            counts["sent twice" if is_repeat else "events"] += 1
            counts["events that the App acts on"] += not is_repeat and is_wanted(event.name, event.payload)
            if counts["events"] % 10 == 0:
                self._wait(lambda: self._backlog() < BACKLOG, seconds=5)
            delivery = self.github.hooks.deliver(event)
            if not delivery or not delivery.succeeded:
                # Refusals are instant, so without a pause a short outage would swallow the whole phase.
                time.sleep(0.1)
            report(counts["events"])

    def _judge(self) -> None:
        outcome = self.outcome
        if self.chaos:
            self.chaos.finish_strike()
        if not self._wait(self._is_done, self.plan.patience):
            outcome.problems["The App"] = f"did not finish; deliveries never taken: {len(self._missed())}"
        with self.cluster.database.read() as connection:
            parked = tasks.unfinished(connection, "parked")
        outcome.problems |= {task.key: f"is parked: {task.error}" for task in parked}
        outcome.problems |= breaches(self.github)
        outcome.problems |= misremembered(self.github, self.cluster.database)
        state = snapshot(self.github)
        if self.expected:
            outcome.problems |= differences(self.expected.states[len(outcome.states)], state)
        outcome.states.append(state)

    def _is_done(self) -> bool:
        github, database = self.github, self.cluster.database
        with suppress(SQLAlchemyError):
            # Again at the end: a delivery may have been stored just after the first look.
            return is_settled(github, database) and not self._missed() and is_settled(github, database)
        return False

    def _missed(self) -> set[str]:
        """Events that matter and that the App has not stored. Nobody but the App asks for them again."""
        log = list(self.github.hooks.log)
        wanted = {each.event.guid for each in log if is_wanted(each.event.name, each.event.payload)}
        unanswered = wanted - {each.event.guid for each in log if each.succeeded}
        with self.cluster.database.read() as connection:
            return {guid for guid in unanswered if not tasks.get(connection, delivery_key(guid))}

    def _backlog(self) -> int:
        with suppress(SQLAlchemyError), self.cluster.database.read() as connection:
            return len(tasks.due(connection, system_clock(), "live", BACKLOG))
        return 0

    def _wait(self, condition: Callable[[], bool], seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not (met := condition()) and time.monotonic() < deadline:
            time.sleep(0.2)
        return met
