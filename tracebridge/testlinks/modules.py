"""The sets of names that an import can bring in: a file's, or a whole package's."""

from collections import defaultdict

from tracebridge.testlinks.layout import folder_of
from tracebridge.testlinks.project import File, Project, Scope

# Each import is a module's name and a chain within it.
Imports = tuple[dict[str, tuple[str, str]], list[tuple[str, str]]]


class Module:
    def __init__(self, files: list[File]) -> None:
        # The file's scope, where the module is a single file.
        self.scope = files[0].scopes[0] if len(files) == 1 else None
        self.declaring: dict[str, list[File]] = defaultdict(list)
        # Functions by the name of the type that they are attached to, and their own.
        self.attached: dict[tuple[str, str], list[Scope]] = defaultdict(list)
        for file in files:
            top = file.scopes[0]
            for name in top.definition.variables.keys() - top.members.keys():
                self.declaring[name].append(file)
            for name, members in top.members.items():
                owners = [member.definition.owner for member in members]
                for owner, member in zip(owners, members, strict=True):
                    self.attached[owner, name].append(member)
                if "" in owners or file.language.has_classes:
                    self.declaring[name].append(file)


class Modules:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._by_files: dict[tuple[str, int], Module] = {}
        self._located: dict[tuple[str, str, str], Module | None] = {}
        self._imports: dict[File, Imports] = {}
        self._around: dict[File, list[Module]] = {}

    def package(self, file: File) -> Module:
        return self._module(
            file.language.package_files(file.path, self._project.layouts[file.language.family])
        )

    def around(self, file: File) -> list[Module]:
        """The modules whose names a file sees without an import."""
        if file not in self._around:
            ambient = file.language.ambient(file.path, self._project.layouts[file.language.family])
            others = [self._module([path]) for path in ambient if file.role != "code"]
            self._around[file] = [self.package(file), *others]
        return self._around[file]

    def imports(self, file: File) -> Imports:
        """A file's imports by their local names, and those that bring in every name."""
        if file not in self._imports:
            every = file.facts.imports
            named = {local: (module, chain) for local, module, chain in every if local != "*"}
            self._imports[file] = named, [(module, chain) for local, module, chain in every if local == "*"]
        return self._imports[file]

    def locate(self, importer: File, name: str) -> Module | None:
        family = importer.language.family
        key = (family, folder_of(importer.path), name)
        if key not in self._located:
            paths = importer.language.locate(name, importer.path, self._project.layouts[family])
            self._located[key] = self._module(paths) if paths else None
        return self._located[key]

    def submodule(self, importer: File, package: str, name: str) -> Module | None:
        """Python's `from package import module`, also where the package has no __init__.py."""
        if importer.language.family != "python":
            return None
        return self.locate(importer, f"{package}{'' if package.endswith('.') else '.'}{name}")

    def child(self, package: File, name: str) -> Module | None:
        return self.submodule(package, ".", name) if package.path.endswith("__init__.py") else None

    def _module(self, paths: list[str]) -> Module:
        key = (paths[0], len(paths))
        if key not in self._by_files:
            self._by_files[key] = Module([self._project.files[path] for path in paths])
        return self._by_files[key]
