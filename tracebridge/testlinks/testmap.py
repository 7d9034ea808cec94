"""The map that the App keeps of a repository, and the question that a check run asks of it."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import compress, pairwise
from typing import Any, NamedTuple

from tracebridge.testlinks.conventions import module_name
from tracebridge.testlinks.languages import language_of
from tracebridge.testlinks.layout import stem_of
from tracebridge.testlinks.patches import (
    added_lines,
    applies,
    creates_file,
    deletes_file,
    lines_within,
    touched_lines,
)
from tracebridge.testlinks.roles import expects_tests, is_test_path
from tracebridge.testlinks.sources import is_source

# The name under which the App stores a map.
ARTIFACT = "testmap"
_WORD = re.compile(r"\w+")


class MappedFunction(NamedTuple):
    name: str
    first_line: int
    last_line: int
    # Whether any test may run it, however indirectly.
    reached: bool
    # Each test function with a confident link: its test's place in the map, and its own name.
    cases: list[tuple[int, str]]


class MappedFile(NamedTuple):
    reached: bool
    # The places of the tests with a confident link to the file.
    tests: list[int]
    functions: list[MappedFunction]
    fingerprint: str


@dataclass(frozen=True, slots=True)
class TestMap:
    """Paths, names and line numbers. It holds no source code."""

    __test__ = False

    revision: str = ""
    # The path and name of each test class or file.
    tests: list[tuple[str, str]] = field(default_factory=list)
    files: dict[str, MappedFile] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        return {"revision": self.revision, "tests": self.tests, "files": self.files}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "TestMap":
        files = {
            path: MappedFile(reached, tests, list(map(MappedFunction._make, functions)), lines)
            for path, (reached, tests, functions, lines) in data["files"].items()
        }
        return cls(data["revision"], list(map(tuple, data["tests"])), files)


class Code(NamedTuple):
    path: str
    # A function, or "" for the file as a whole.
    name: str = ""


@dataclass(frozen=True, slots=True)
class CoveringTest:
    path: str
    name: str
    cases: tuple[str, ...]
    covers: tuple[Code, ...]


@dataclass(frozen=True, slots=True)
class ChangeTests:
    tests: tuple[CoveringTest, ...] = ()
    untested: tuple[Code, ...] = ()


class _Finding(NamedTuple):
    code: Code
    # The test's path and name, or None where the code has no test.
    test: tuple[str, str] | None = None
    case: str = ""


def tests_for_change(test_map: TestMap, patches: Mapping[str, str]) -> ChangeTests:
    """The tests that confidently cover a change, and the changed code that no test reaches.

    `patches` has each changed path with its hunks, or with "" where they are not known.
    """
    changed_tests = _changed_tests(test_map, patches)
    # Where a language has no tests at all, saying so on every change would be noise.
    families = {_family(path) for path, _ in test_map.tests}
    covers: dict[tuple[str, str], dict[Code, None]] = defaultdict(dict)
    cases: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    untested: dict[Code, None] = {}
    for code, test, case in _all_findings(test_map, patches, changed_tests):
        word = code.name or module_name(code.path)
        # The map cannot know of the tests that come with the change.
        new_tests = [
            (path, stem_of(path)) for path, words in changed_tests.items() if not test and word in words
        ]
        for item in [test] if test else new_tests:
            covers[item][code] = cases[item][case] = None
        may_be_covered = code.path not in test_map.files and changed_tests
        if not (test or new_tests or may_be_covered or deletes_file(patches[code.path])):
            untested[code] = None
    found = (CoveringTest(*test, tuple(filter(None, cases[test])), tuple(covers[test])) for test in covers)
    return ChangeTests(
        tuple(sorted(found, key=lambda test: (-len(test.covers), -len(test.cases), test.path))),
        tuple(code for code in untested if _family(code.path) in families and expects_tests(code.path)),
    )


tests_for_change.__test__ = False  # type: ignore[attr-defined]


def _all_findings(test_map: TestMap, patches: Mapping[str, str], tests: Container[str]) -> Iterator[_Finding]:
    code = {path: patch for path, patch in patches.items() if path not in tests and is_source(path)}
    added = {path: added_lines(patch) for path, patch in code.items()}
    mentions = Counter(word for lines in added.values() for line in lines for word in _WORD.findall(line))
    new = []
    for path, patch in code.items():
        yield from _findings(test_map, path, patch)
        if path in test_map.files and test_map.files[path].reached:
            # One that the change itself calls may well run under an older test.
            new += [Code(path, name) for name in _new_functions(path, added[path]) if mentions[name] == 1]
    # So may one with a known name, which has moved or overrides another.
    known = {item.name for file in test_map.files.values() for item in file.functions} if new else ()
    yield from (_Finding(item) for item in new if item.name not in known)


def _new_functions(path: str, lines: list[str]) -> Iterator[str]:
    """A function with a decorator or annotation is left out, since a framework may call it."""
    language = language_of(path)
    for above, line in pairwise(["", *lines]):
        if (
            language
            and not above.lstrip().startswith(("@", ")"))
            and (found := language.function_line.match(line))
        ):
            yield found[found.lastindex or 0]


def _findings(test_map: TestMap, path: str, patch: str) -> Iterator[_Finding]:
    file = test_map.files.get(path)
    if file is None:
        # A file without a bracket defines and calls nothing.
        if creates_file(patch) and "(" in patch:
            yield _Finding(Code(path))
        return
    if not file.reached:
        yield _Finding(Code(path))
        return
    # A branch that is behind has other line numbers, which would name the wrong functions.
    patch = patch if applies(patch, file.fingerprint) else ""
    functions, elsewhere = _touched(file, patch)
    for function in functions:
        code = Code(path, function.name if patch else "")
        yield from (
            _Finding(code, test_map.tests[place], case if patch else "") for place, case in function.cases
        )
        if patch and not function.reached:
            yield _Finding(code)
        elif patch and not function.cases:
            yield from (_Finding(code, test_map.tests[place]) for place in file.tests)
    if elsewhere:
        yield from (_Finding(Code(path), test_map.tests[place]) for place in file.tests)


def _touched(file: MappedFile, patch: str) -> tuple[list[MappedFunction], bool]:
    """The functions that the patch changes, and whether it changes a line outside them.

    What is inserted between functions is new, so the tests in the map cannot cover it.
    """
    if not patch:
        return file.functions, True
    lines = touched_lines(patch)
    inside = [lines_within(lines, item.first_line, item.last_line) for item in file.functions]
    outside = set(lines).difference(*inside)
    return list(compress(file.functions, inside)), any(line == int(line) for line in outside)


def _changed_tests(test_map: TestMap, patches: Mapping[str, str]) -> dict[str, set[str]]:
    """The words that the change adds to each test file."""
    known = {path for path, _ in test_map.tests}
    found = {}
    for path, patch in patches.items():
        language = language_of(path)
        if language and path not in test_map.files and (path in known or is_test_path(path, language)):
            found[path] = {word for line in added_lines(patch) for word in _WORD.findall(line)}
    return found


def _family(path: str) -> str:
    language = language_of(path)
    return language.family if language else ""
