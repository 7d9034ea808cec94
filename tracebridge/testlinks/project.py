"""The files of a source tree as linked scopes: files, classes, suites and functions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from tracebridge.testlinks.facts import Definition, Facts
from tracebridge.testlinks.languages import language_of
from tracebridge.testlinks.languages.base import Language
from tracebridge.testlinks.layout import Layout, folder_of, stem_of
from tracebridge.testlinks.roles import Role, role_of


@dataclass(eq=False, slots=True)
class File:
    path: str
    language: Language
    facts: Facts
    role: Role
    # The file's own scope comes first.
    scopes: list["Scope"]

    @property
    def package(self) -> str:
        return self.facts.package if self.language.family == "java" else folder_of(self.path)


class Scope:
    """A definition in its place. Its unit is what stands for it at class level."""

    __slots__ = (
        "definition",
        "file",
        "first_overload",
        "is_constructor",
        "kind",
        "members",
        "name",
        "parent",
        "place",
        "unit",
    )

    def __init__(self, definition: Definition, file: File, parent: "Scope | None") -> None:
        self.definition, self.file, self.parent, self.kind = definition, file, parent, definition.kind
        self.name = definition.name if parent else stem_of(file.path)
        self.place = len(file.scopes)
        # Functions of one name in one class count as one, since a result gives simple names.
        self.first_overload = self
        self.members: dict[str, list[Scope]] = {}
        outermost = parent and not parent.parent and self.kind == "class" and file.language.has_classes
        self.unit: Scope = self if outermost or not parent else parent.unit
        # A class that declares no constructor stands for its own.
        self.is_constructor = self.kind == "class"
        if parent:
            if parent.kind == "class" and self.name in (parent.name, file.language.constructor):
                self.is_constructor = True
            parent.members.setdefault(self.name, []).append(self)

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def is_method(self) -> bool:
        """Whether it is called through an object. In JavaScript any function may be made a property."""
        return self.kind == "function" and bool(self.owner or self.file.language.family == "javascript")

    @property
    def owner(self) -> str:
        parent = self.parent
        return parent.name if parent and parent.kind == "class" else self.definition.owner

    def __repr__(self) -> str:
        return f"<{self.kind} {self.name} in {self.path}>"

    def enclosing(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent


class Project:
    def __init__(self, facts: Mapping[str, Facts]) -> None:
        self.files = {path: _file(path, item) for path, item in facts.items()}
        families: dict[str, dict[str, str]] = defaultdict(dict)
        # Each unit with the scopes that it stands for, itself among them.
        self.units: dict[Scope, list[Scope]] = defaultdict(list)
        for path, file in self.files.items():
            families[file.language.family][path] = file.facts.package
            for scope in file.scopes:
                self.units[scope.unit].append(scope)
        self.layouts = {family: Layout(packages) for family, packages in families.items()}
        self.code_units = [unit for unit in self.units if unit.file.role == "code" and self._holds_code(unit)]

    def _holds_code(self, unit: Scope) -> bool:
        if unit.kind == "class" or len(self.units[unit]) > 1:
            return True
        # A module of constants counts, but not one that only passes on what it imports.
        imported = {local for local, _, _ in unit.file.facts.imports}
        variables = unit.definition.variables.items() if len(unit.file.scopes) == 1 else ()
        return any(name[:2] != "__" and held.partition(".")[0] not in imported for name, held in variables)


def _file(path: str, facts: Facts) -> File:
    language = language_of(path)
    assert language
    file = File(path, language, facts, role_of(path, language, facts), [])
    firsts: dict[tuple[int, str, str], Scope] = {}
    for item in facts.definitions:
        file.scopes.append(scope := Scope(item, file, file.scopes[item.parent] if file.scopes else None))
        if item.kind == "function":
            scope.first_overload = firsts.setdefault((item.parent, item.owner, item.name), scope)
    return file
