"""Progress of long work, as a callback and as bars on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Called with the stage's name, how much of it is done, and its size where that is known.
Progress = Callable[[str, int, int | None], None]


def no_progress(stage: str, done: int, total: int | None) -> None:
    pass


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """One bar for each stage in a terminal; one line for each stage in a log."""
    if not sys.stderr.isatty():
        yield _progress_lines()
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TextColumn("{task.fields[count]}"),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bars:
        tasks: dict[str, progress.TaskID] = {}

        def show(stage: str, done: int, total: int | None) -> None:
            if stage not in tasks:
                for task in bars.tasks:
                    bars.update(task.id, total=1, completed=1)
                tasks[stage] = bars.add_task(stage, total=total, count="")
            count = f"{done:,} of {total:,}" if total else f"{done:,}" if done else ""
            bars.update(tasks[stage], completed=done, total=total, count=count)

        yield show


def _progress_lines() -> Progress:
    seen = set()

    def show(stage: str, done: int, total: int | None) -> None:
        if stage not in seen:
            seen.add(stage)
            print(f"{stage}...", file=sys.stderr, flush=True)

    return show
