"""Time `audit`, `mine` and `suggest` as whole processes, on a corpus and on ten times its history.

python -m benchmarks.audit [CORPUS]
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from bot.demo.sandbox import Sandbox
from tracebridge.evaluation.corpus import Corpus, read_corpus, to_row, write_rows
from tracebridge.history.git import git
from tracebridge.records import Change, Issue

CORPORA = Path(__file__).parents[2] / "shared/corpora/live"
TIMES = 10

# A child's peak memory starts at its parent's, so a small process stands between.
_LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


@dataclass(frozen=True)
class Cost:
    # Processor time, with that of git: steadier than the clock on a busy machine.
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:6.2f} s {self.megabytes:5.0f} MB"


def measure(*arguments: object, **environment: str) -> Cost:
    command = [sys.executable, "-S", "-c", _LAUNCHER, sys.executable, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    seconds, peak = map(float, done.stdout.split())
    return Cost(seconds, peak / (2**20 if sys.platform == "darwin" else 2**10))


def repeated(corpus: Corpus, times: int, *, backlog_grows: bool) -> Corpus:
    """The history again and again, end to end. Unless the backlog grows, each round closes its issues."""
    moments = [record.created_at for record in (*corpus.issues, *corpus.changes) if record.created_at]
    start, end = min(moments), max(moments)
    # Squeezed, so that ten rounds still lie after 1970.
    squeeze = min(1, timedelta(days=1500) / (end - start))
    length, numbers = (end - start) * squeeze, max(issue.number for issue in corpus.issues)
    issues, changes = [], []
    for turn in range(times):
        finish = end - length * (times - 1 - turn)

        def moved(time: datetime | None, finish: datetime = finish) -> datetime | None:
            return time and finish - (end - time) * squeeze

        for issue in corpus.issues:
            stays = backlog_grows or turn == times - 1
            issues.append(
                replace(
                    issue,
                    number=issue.number + turn * numbers,
                    created_at=moved(issue.created_at),
                    closed_at=moved(issue.closed_at) or (None if stays else finish),
                    comments=tuple(replace(c, created_at=moved(c.created_at)) for c in issue.comments),
                )
            )
        changes += [
            replace(
                c,
                id=f"{c.id}-{turn}",
                created_at=moved(c.created_at),
                issues=tuple(n + turn * numbers for n in c.issues),
            )
            for c in corpus.changes
        ]
    return Corpus(issues, changes)


def message(change: Change) -> str:
    return "\n\n".join(
        [change.title, change.body, *(f"Fixes #{number}" for number in change.issues)]
    ).replace("\0", "")


def files(change: Change) -> dict[str, str]:
    return {
        f"src/{file.path}".replace("/.git", "/git"): file.text.replace(" ", "\n") for file in change.files
    }


def as_clone(corpus: Corpus, folder: Path) -> tuple[object, ...]:
    """Write a repository and its export, and return the options that name them."""

    def data(text: str) -> str:
        return f"data {len(text.encode())}\n{text}\n"

    def stream() -> Iterator[str]:
        for change in corpus.changes:
            assert change.created_at
            who = f"{change.author} <{change.author}@example.com> {change.created_at.timestamp():.0f} +0000"
            yield f"commit refs/heads/main\ncommitter {who}\n{data(message(change))}"
            yield from (f"M 644 inline {path}\n{data(text)}" for path, text in files(change).items())

    folder.mkdir()
    git(folder, "init", "--quiet", "--bare", "--initial-branch=main")
    git(folder, "fast-import", "--quiet", stdin="".join(stream()))
    write_rows(folder / "issues.jsonl", map(to_row, corpus.issues))
    return "--git", folder, "--issues", folder / "issues.jsonl"


def online(corpus: Corpus, data: Path) -> tuple[Cost, Cost]:
    """A first and a second audit of the corpus on the sandbox GitHub."""
    steps: list[tuple[datetime | None, int, Issue | Change]] = [(c.created_at, 1, c) for c in corpus.changes]
    steps += [(issue.created_at, 0, issue) for issue in corpus.issues]
    steps += [(issue.closed_at, 2, issue) for issue in corpus.issues if issue.closed_at]
    with Sandbox() as github:
        repo = github.create_repository("acme/widgets", files={}, admin="alice")
        for time, step, record in sorted(steps, key=lambda each: each[:2]):
            github.clock.set(time)
            if isinstance(record, Change):
                repo.push(message(record), files(record) or {"empty": record.id})
            elif step == 0:
                repo.open_issue(record.title, record.body, number=record.number)
            else:
                repo.issues[record.number].close()
        environment = {
            "TRACEBRIDGE_GITHUB_API_URL": github.api_url,
            "TRACEBRIDGE_DATA_DIR": str(data),
            "GITHUB_TOKEN": github.token("alice"),
        }
        first, second = (measure("-m", "bot", "audit", "acme/widgets", **environment) for _ in range(2))
        return first, second


def compare(name: str, small: Cost, large: Cost) -> None:
    ratios = f"{large.seconds / small.seconds:5.1f}x time {large.megabytes / small.megabytes:4.1f}x memory"
    print(f"{name:34}{small} | {large} | {ratios}", flush=True)


def main() -> None:
    path = Path(sys.argv[1]) if sys.argv[1:] else CORPORA / "zh-paddlecloud"
    corpus = read_corpus(path)
    print(f"{path.name}: {len(corpus.changes):,} changes, {len(corpus.issues):,} issues | {TIMES} times that")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ.update(
            TRACEBRIDGE_DATA_DIR=str(scratch / "data"), TRACEBRIDGE_GITHUB_API_URL="http://127.0.0.1:9"
        )
        os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
        # With compiled modules, as after an ordinary installation.
        os.environ.update(PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=str(scratch / "compiled"))
        small = as_clone(repeated(corpus, 1, backlog_grows=False), scratch / "small")
        large = as_clone(repeated(corpus, TIMES, backlog_grows=False), scratch / "large")
        grown = as_clone(repeated(corpus, TIMES, backlog_grows=True), scratch / "grown")
        # Compiles the modules and prepares the dictionaries, which is done once on a machine.
        measure("-m", "bot", "audit", *small, "HEAD~5..")

        audit = ("-m", "bot", "audit", "--format", "html")
        usual = measure(*audit, *small)
        compare("audit --git", usual, measure(*audit, *large))
        compare("audit --git, backlog never closed", usual, measure(*audit, *grown))
        compare(
            "mine --git", *(measure("-m", "bot", "mine", "-o", scratch / "mined", *o) for o in (small, large))
        )

        unlinked = f"HEAD~{next(n for n, change in enumerate(reversed(corpus.changes)) if not change.issues)}"
        for label, clone in (("usual", small), ("ten times", large), ("ten times the backlog", grown)):
            pairs = [
                (measure("-m", "bot", "suggest", *clone[:2], unlinked), measure("-c", "import sklearn"))
                for _ in range(3)
            ]
            ours, theirs = (min(cost.seconds for cost in costs) for costs in zip(*pairs, strict=True))
            print(
                f"suggest, {label:25}{ours:6.2f} s | import sklearn {theirs:.2f} s | {ours / theirs:.2f}x",
                flush=True,
            )

        costs = [online(repeated(corpus, n, backlog_grows=False), scratch / f"data{n}") for n in (1, TIMES)]
        compare("audit OWNER/REPO, first run", costs[0][0], costs[1][0])
        compare("audit OWNER/REPO, second run", costs[0][1], costs[1][1])


if __name__ == "__main__":
    main()
