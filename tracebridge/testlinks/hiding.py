"""Taking the tests' names away, to measure a method where the naming convention cannot help it."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from tracebridge.testlinks.layout import stem_of
from tracebridge.testlinks.links import Links
from tracebridge.testlinks.project import File, Scope
from tracebridge.testlinks.usage import Usages

_WORD = re.compile(rb"[\w$\x80-\xff]+")
# So that the new name is still that of a test file.
_FILE_NAMES = {"java": "Test{}", "python": "test_{}", "javascript": "{}.test", "go": "{}_test"}
_CASES = {"java": "test", "python": "test_", "go": "Test"}


@dataclass(frozen=True, slots=True)
class Hidden:
    sources: dict[str, bytes]
    # Each file as it was, by its new path.
    originals: dict[str, File]

    def original(self, scope: Scope) -> Scope:
        return self.originals[scope.path].scopes[scope.place]

    def restore(self, links: Links) -> Links:
        """The same links under the real names, in the order of the real paths."""
        restored = {
            self.original(test): [replace(link, code=self.original(link.code)) for link in found]
            for test, found in links.items()
        }
        return dict(sorted(restored.items(), key=lambda item: (item[0].path, item[0].place)))


def hide_names(sources: Mapping[str, bytes], usages: Usages, level: str = "class") -> Hidden:
    """Rename each test class and test file, wherever a test or helper says the name.

    The title of an outermost `describe` is a test class's name in all but syntax, so it goes too.
    At function level, so does the name of each test function.
    """
    tests, project = usages.tests, usages.project
    taken = {unit.name for unit in project.code_units}
    names = {
        scope.name: f"Test{_code(scope.name)}"
        for unit in tests
        for scope in project.units[unit]
        if scope.kind == "class" and (scope is unit or _has_cases(scope))
    }
    paths = {}
    for file in {unit.file for unit in tests}:
        stem = stem_of(file.path)
        folder, _, ending = file.path.rpartition(stem + ".")
        new_stem = _FILE_NAMES[file.language.family].format(_code(stem))
        paths[file.path] = f"{folder}{new_stem}.{ending}"
        if file.language.test_file.search(stem) and stem not in ("test", "tests"):
            names.setdefault(stem, new_stem)
    # A name that production code bears too must keep meaning that code.
    words = {old.encode(): new.encode() for old, new in names.items() if old not in taken}
    renamed = {}
    for path, file in project.files.items():
        data = sources[path]
        if file.role != "code":
            data = _WORD.sub(lambda word: words.get(word[0], word[0]), _without_titles(data, file, level))
        renamed[paths.get(path, path)] = data
    return Hidden(
        dict(sorted(renamed.items())), {paths.get(path, path): file for path, file in project.files.items()}
    )


def _code(name: str) -> str:
    # One run of digits, which is no word to any method, and in no order that tells of the name.
    return str(int(hashlib.sha256(name.encode(errors="replace")).hexdigest()[:12], 16))


def _has_cases(scope: Scope) -> bool:
    return any(member.definition.is_test for members in scope.members.values() for member in members)


def _without_titles(data: bytes, file: File, level: str) -> bytes:
    pieces, position = [], 0
    for scope in file.scopes:
        is_outermost_suite = scope.kind == "suite" and scope.parent is file.scopes[0]
        if is_outermost_suite or (level == "function" and scope.definition.is_test):
            start, end = scope.definition.name_span
            code = _code(scope.name)
            title = (
                f'"{code}"'
                if file.language.family == "javascript"
                else f"{_CASES[file.language.family]}{code}"
            )
            pieces += [data[position:start], title.encode(), b"\n" * data.count(b"\n", start, end)]
            position = end
    return b"".join([*pieces, data[position:]])
