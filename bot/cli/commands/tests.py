"""`tracebridge tests`: link tests to the code that they test."""

import gc
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tracebridge.errors import TracebridgeError

if TYPE_CHECKING:
    from tracebridge.testlinks.linking import Result
    from tracebridge.testlinks.project import Scope

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
# Of files that could not be read, no more than this many are named.
MOST_PROBLEMS = 20


def _choice(*names: str) -> click.Choice[str]:
    return click.Choice(names, case_sensitive=False)


@click.command("tests")
@click.argument("path", type=FOLDER, default=".")
@click.option("--level", type=_choice("class", "function"), default="class", show_default=True)
@click.option(
    "--format",
    "form",
    type=_choice("table", "json", "csv", "html"),
    help="By default that of the output file's name, or a table.",
)
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file.")
@click.option(
    "--top",
    type=click.IntRange(0),
    help="Candidates for each test, or 0 for all.  [default: 10; 3 in a table]",
)
@click.option("--for", "files", metavar="FILE", multiple=True, help="List the tests of this file or folder.")
@click.option(
    "--changed", metavar="REVISION", help="List the tests of what has changed since a revision, or in A..B."
)
@click.option("--untested", is_flag=True, help="List the code to which no test links.")
@click.option("--evaluate", is_flag=True, help="Give top-1, top-2 and top-5 against the naming convention.")
@click.option("--hide-names", is_flag=True, help="First replace each test's name, in its text and its path.")
@click.option(
    "--method", type=_choice("default", "doc2vec", "lsi", "naming"), default="default", show_default=True
)
@click.option(
    "--representation", type=_choice("src", "ast", "ident"), help="For doc2vec and lsi.  [default: ident]"
)
@click.option("--api-docs", is_flag=True, help="For doc2vec and lsi: train on doc comments too.")
@click.option("--joint", type=FOLDER, multiple=True, help="For doc2vec and lsi: train on this project too.")
@click.option("--no-cache", is_flag=True, help="Neither read nor keep anything in the data folder.")
def command(path: Path, level: str, output: Path | None, **options: Any) -> None:
    """Link the tests under PATH to the code that they test.

    Reads Java, Python, JavaScript, TypeScript and Go, without building or running anything. The result
    is likely links, not coverage.
    """
    from tracebridge.output.destination import check_destination, write_output
    from tracebridge.testlinks import report
    from tracebridge.testlinks.linking import paused_collector
    from tracebridge.testlinks.selection import changed_files

    _check(options)
    check_destination(output)
    suffix = output.suffix.lower().lstrip(".") if output else ""
    form = options["form"] or (suffix if suffix in ("json", "csv", "html") else "table")
    patches = changed_files(path, options["changed"]) if options["changed"] is not None else None
    with paused_collector():
        result = _link(path, level, options)
        chosen = _chosen_code(result, path, level, options["files"], patches)
        write_output(_report(result, level, form, chosen, options), output)
        # The process is about to end, so the collector need not go through all that was built.
        gc.freeze()
    if form in ("json", "csv") and not options["evaluate"]:
        click.echo(report.NOTICE, err=True)


def _check(options: dict[str, Any]) -> None:
    trains = options["method"] in ("doc2vec", "lsi")
    if not trains and (options["representation"] or options["api_docs"] or options["joint"]):
        raise click.UsageError("--representation, --api-docs and --joint need --method doc2vec or lsi.")
    if options["evaluate"] and (options["files"] or options["changed"] or options["untested"]):
        raise click.UsageError(
            "--evaluate scores all tests, so it does not go with --for, --changed or --untested."
        )


def _link(path: Path, level: str, options: dict[str, Any]) -> "Result":
    from tracebridge.folders import data_folder
    from tracebridge.output.progress import progress_bars
    from tracebridge.testlinks.linking import Method, find_links
    from tracebridge.testlinks.sources import read_directory

    sources = read_directory(path)
    joint = [read_directory(other).files for other in options["joint"] if not other.samefile(path)]
    representation = options["representation"] or "ident"
    method = Method(
        options["method"], level, options["hide_names"], representation, options["api_docs"], joint
    )
    cache = None if options["no_cache"] else data_folder("cache")
    with progress_bars() as progress:
        result = find_links(sources.files, method, cache, progress)
    project = result.usages.project
    broken = {name: file.facts.error_line for name, file in project.files.items() if file.facts.error_line}
    problems = sources.problems | {
        name: f"cannot parse line {line}; the rest was read" for name, line in broken.items()
    }
    for name, problem in sorted(problems.items())[:MOST_PROBLEMS]:
        _say(f"{name}: {problem}")
    if len(problems) > MOST_PROBLEMS:
        _say(f"{len(problems) - MOST_PROBLEMS} more files could not be read in full.")
    if not result.links:
        _say(f"Found no tests in Java, Python, JavaScript, TypeScript or Go under {path}.")
    elif not project.code_units:
        _say(f"Found only tests under {path}. Give the folder that holds both the tests and the code.")
    return result


def _chosen_code(
    result: "Result", root: Path, level: str, names: tuple[str, ...], patches: dict[str, str] | None
) -> "set[Scope] | None":
    """The code that --for and --changed ask about, or None without them."""
    from tracebridge.testlinks.selection import code_in

    project = result.usages.project
    if names:
        code = [Path(path) for path, file in project.files.items() if file.role == "code"]
        paths = [path.as_posix() for name in names for path in _code_paths(root, name, code)]
        patches = {
            path: (patches or {}).get(path, "") for path in paths if patches is None or path in patches
        }
    return None if patches is None else code_in(project, level, patches)


def _code_paths(root: Path, name: str, code: list[Path]) -> list[Path]:
    """The name is taken from PATH, or else from the current folder."""
    base = root.resolve()
    for target in ((root / name).resolve(), Path(name).resolve()):
        if found := [path for path in code if (base / path).is_relative_to(target)]:
            return found
    exists = (root / name).exists() or Path(name).exists()
    cause = "is a test, is ignored, or is in a language that is not read" if exists else "does not exist"
    raise TracebridgeError(f"{name!r} is no production code under {root}: it {cause}.")


def _report(
    result: "Result", level: str, form: str, chosen: "set[Scope] | None", options: dict[str, Any]
) -> str:
    from tracebridge.testlinks import report
    from tracebridge.testlinks.evaluation import evaluate
    from tracebridge.testlinks.selection import links_to, untested

    if options["evaluate"]:
        scores = evaluate(result)
        if not scores.judged:
            raise TracebridgeError(
                "No test is named after its subject, so the naming convention can judge none."
            )
        return report.scores_report(scores, form)
    if options["untested"]:
        code = untested(result, level)
        return report.untested_report(
            {item: code[item] for item in code if chosen is None or item in chosen}, form
        )
    links = result.links if chosen is None else links_to(result.links, chosen)
    if result.links and not links:
        _say("No test links to that code." if chosen else "No production code has changed.")
    top = options["top"] if options["top"] is not None else 3 if form == "table" else 10
    return report.links_report(links, form, top)


def _say(message: str) -> None:
    from tracebridge.output.terminal import one_line

    click.echo(one_line(message), err=True)
