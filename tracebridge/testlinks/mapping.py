"""Building the test map of a folder or a git revision."""

from collections import defaultdict
from pathlib import Path

from tracebridge.history.git import resolve
from tracebridge.testlinks.function_links import function_links
from tracebridge.testlinks.linking import Method, SourceFiles, find_links, paused_collector
from tracebridge.testlinks.patches import fingerprint
from tracebridge.testlinks.project import File, Scope
from tracebridge.testlinks.reach import reached_by_tests
from tracebridge.testlinks.sources import read_directory, read_revision
from tracebridge.testlinks.testmap import MappedFile, MappedFunction, TestMap


def map_directory(root: Path, cache: Path | None = None) -> TestMap:
    return build_map(read_directory(root).files, cache=cache)


def map_revision(repository: Path, revision: str = "HEAD", cache: Path | None = None) -> TestMap:
    sha = resolve(repository, revision)
    return build_map(read_revision(repository, sha).files, sha, cache)


@paused_collector()
def build_map(sources: SourceFiles, revision: str = "", cache: Path | None = None) -> TestMap:
    result = find_links(sources, Method(), cache)
    usages = result.usages
    places = {test: place for place, test in enumerate(usages.tests)}
    tests: dict[File, dict[int, None]] = defaultdict(dict)
    for test, links in result.links.items():
        for link in links:
            if link.confident:
                tests[link.code.file][places[test]] = None
    cases: dict[Scope, list[tuple[int, str]]] = defaultdict(list)
    for case, links in function_links(usages, result.links).items():
        for link in links:
            if link.confident:
                cases[link.code].append((places[case.unit], case.name))
    reached = reached_by_tests(usages) | cases.keys()

    def mapped(file: File) -> MappedFile:
        is_reached = any(scope in reached for scope in file.scopes)
        # A test that is linked to the file without a call to it works in a way that we cannot follow.
        is_opaque = file in tests and not is_reached
        functions = [
            MappedFunction(
                scope.name,
                scope.definition.first_line,
                scope.definition.last_line,
                is_opaque or scope.first_overload in reached,
                cases.get(scope.first_overload, []),
            )
            for scope in file.scopes
            if scope.kind == "function"
        ]
        lines = fingerprint(sources[file.path].decode(errors="replace").split("\n"))
        # Types and constants alone leave nothing to run.
        return MappedFile(
            is_reached or is_opaque or not functions, list(tests.get(file, ())), functions, lines
        )

    files = {path: mapped(file) for path, file in usages.project.files.items() if file.role == "code"}
    return TestMap(revision, [(test.path, test.name) for test in usages.tests], files)
