"""What a test's name says about its subject."""

import posixpath
import re
from collections import defaultdict

from tracebridge.testlinks.layout import folder_of, shared_folders, stem_of
from tracebridge.testlinks.project import Project, Scope

MOST_NAMESAKES = 20
_PREFIX = re.compile(r"^(?:[Tt]est(?![a-z])|Fuzz|Example)[._-]?")
_SUFFIX = re.compile(r"(?:[._-](?:tests?|spec|cy)|Tests?|TestCase|Spec|IT)$")


def subjects(name: str) -> list[str]:
    """The names that a test of this name may be testing: CartTest, TestCart and test_cart give cart."""
    return [bare for pattern in (_SUFFIX, _PREFIX) if (bare := pattern.sub("", name)) and bare != name]


def module_name(path: str) -> str:
    """A file's name, or its folder's where the file stands for the folder."""
    stem = stem_of(path)
    return path.split("/")[-2] if stem in ("__init__", "index") and "/" in path else stem


class Convention:
    """The paper's rule: the test's name is the class's with Test before or after it, in the same package.

    Where tests are named after files, it is the file of that name that lies nearest.
    """

    def __init__(self, project: Project) -> None:
        self._units = project.units
        self._classes: dict[tuple[str, str], list[Scope]] = defaultdict(list)
        self._files: dict[tuple[str, str], list[Scope]] = defaultdict(list)
        for unit in project.code_units:
            family = unit.file.language.family
            # A test that is named after the whole library is not about its front door.
            if not _is_front_door(unit.path, project):
                self._files[family, module_name(unit.path).lstrip("_").lower()].append(unit)
            if unit.kind == "class":
                self._classes[family, unit.name].append(unit)

    def targets(self, test: Scope) -> list[Scope]:
        """What counts as the test's subject; none if the convention cannot judge it."""
        if test.kind == "function":
            return self._functions(test)
        family = test.file.language.family
        if family == "java":
            names = {test.name.removesuffix("Test"), test.name.removeprefix("Test")} - {test.name}
            found = [unit for name in sorted(names) for unit in self._classes.get((family, name), ())]
            return _nearest([unit for unit in found if unit.file.package == test.file.package], test)
        if test.kind == "class" and (classes := self._named_classes(test)):
            return _nearest(classes, test)
        files = self._named_files(test)
        return _nearest(
            [unit for unit in files if family != "go" or unit.file.package == test.file.package], test
        )

    def namesakes(self, test: Scope) -> list[Scope]:
        """The classes and files that a test's name could mean, wherever they lie."""
        return [*self._named_classes(test), *self._named_files(test)][:MOST_NAMESAKES]

    def _functions(self, case: Scope) -> list[Scope]:
        """testTotal in CartTest is about Cart's total."""
        names = {_plain(name) for name in subjects(case.name) or [case.name]}
        scopes = (scope for unit in self.targets(case.unit) for scope in self._units[unit])
        return [scope for scope in scopes if scope.kind == "function" and _plain(scope.name) in names]

    def _named_classes(self, test: Scope) -> list[Scope]:
        family = test.file.language.family
        return [unit for name in subjects(test.name) for unit in self._classes.get((family, name), ())]

    def _named_files(self, test: Scope) -> list[Scope]:
        stem, family = stem_of(test.path), test.file.language.family
        names = subjects(stem) or [stem]
        return [unit for name in names for unit in self._files.get((family, name.lower()), ())]


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


def _nearest(units: list[Scope], test: Scope) -> list[Scope]:
    def closeness(unit: Scope) -> tuple[int, int]:
        folders = set(unit.path.split("/")[:-1])
        return shared_folders(unit.path, test.path), -len(folders - set(test.path.split("/")))

    best = max(map(closeness, units), default=None)
    return [unit for unit in units if closeness(unit) == best]


def _is_front_door(path: str, project: Project) -> bool:
    outer = posixpath.join(folder_of(folder_of(path)), "__init__.py")
    return stem_of(path) == "__init__" and outer not in project.files
