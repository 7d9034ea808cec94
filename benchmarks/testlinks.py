"""`tracebridge tests` as whole processes: beside doc2vec, after one edit, and on ten times the input.

python -m benchmarks.testlinks [CHECKOUTS]

With the folder of checkouts it runs on Commons Math, and without it on this project.
"""

import os
import re
import statistics
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click

from benchmarks.testlinks_checkouts import print_row
from tracebridge.testlinks.roles import in_test_folder
from tracebridge.testlinks.sources import read_directory

ROUNDS = 5

# A copy's packages get names of their own, so that it is more code and not the same code again.
_PACKAGES = re.compile(r"\b(?=(?:apache|tracebridge|workers|bot|tests)[./ ])")

_DECLARATIONS = {".java": b"\nclass Added {}\n", ".py": b"\nclass Added: ...\n"}


class Cost(NamedTuple):
    seconds: float
    kilobytes: int


def _run(tree: Path, data: Path, *options: str) -> Cost:
    """CPU time, which holds up on a busy machine, and peak memory."""
    environment = {**os.environ, "TRACEBRIDGE_DATA_DIR": str(data), "PYTHONDONTWRITEBYTECODE": ""}
    environment["PYTHONPYCACHEPREFIX"] = str(data.parent / "bytecode")
    command = [
        sys.executable,
        "-m",
        "bot",
        "tests",
        str(tree),
        "--format=json",
        f"--output={data}.json",
        *options,
    ]
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"{' '.join(command)} failed")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)


def _write(root: Path, files: dict[str, bytes], copies: int = 0) -> Path:
    written = dict(files) if not copies else {}
    for number in range(copies):
        for path, data in files.items():
            text = _PACKAGES.sub(f"copy{number}_", data.decode(errors="replace"))
            written[f"part{number}/{_PACKAGES.sub(f'copy{number}_', path)}"] = text.encode()
    for path, data in written.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(data)
    return root


def _runs_around_edits(tree: Path, files: dict[str, bytes], data: Path) -> list[Cost]:
    """From an empty cache, then after an edit in the file with most calls, then after a new class in it."""
    path = max((path for path in files if not in_test_folder(path)), key=lambda path: files[path].count(b"("))
    source, costs = files[path], []
    for text in (
        source,
        source.replace(b"return ", b"return -", 1),
        source + _DECLARATIONS[Path(path).suffix],
    ):
        (tree / path).write_bytes(text)
        costs.append(_run(tree, data))
    return costs


@click.command(help=__doc__)
@click.argument("checkouts", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(checkouts: Path | None) -> None:
    files = read_directory(checkouts / "commons-math" if checkouts else Path(__file__).parents[1]).files
    with TemporaryDirectory() as name:
        work = Path(name)
        usual, large = _write(work / "usual", files), _write(work / "large", files, copies=10)
        # Compiles the modules, as an installation does.
        (work / "empty").mkdir()
        _run(work / "empty", work / "first", "--method=doc2vec")
        rounds = [_runs_around_edits(usual, files, work / f"data{number}") for number in range(ROUNDS)]
        first, second, third = map(statistics.median_low, zip(*rounds, strict=True))
        doc2vec = _run(usual, work / "paper", "--method=doc2vec")
        tenfold = _run(large, work / "more")
    print_row("Test links", "Ratio", "Target", "Measured")
    for title, one, other, target in (
        ("doc2vec / default", doc2vec, first, "at least 10 on Commons Math"),
        ("after an edit in a function / first run", second, first, "under 0.2 on Commons Math"),
        ("after a new declaration / first run", third, first, "-"),
        ("ten times the input / usual", tenfold, first, "at most 12"),
    ):
        print_row(title, one.seconds / other.seconds, target, f"{one.seconds:.2f} s / {other.seconds:.2f} s")
    memory = f"{tenfold.kilobytes // 1024} MB / {first.kilobytes // 1024} MB"
    print_row("the same in memory", tenfold.kilobytes / first.kilobytes, "at most 12", memory)


if __name__ == "__main__":
    main()
