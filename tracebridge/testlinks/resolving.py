"""Following a chain of names to the definition that it means, as a compiler would, but leniently."""

from collections import defaultdict
from collections.abc import Iterator
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from tracebridge.testlinks.facts import ASSERTION, DEFAULT_EXPORT, FOREIGN, SUPER, THIS, UNKNOWN
from tracebridge.testlinks.layout import shared_folders
from tracebridge.testlinks.modules import Module, Modules
from tracebridge.testlinks.project import File, Project, Scope

# A name that more classes or files than this define says nothing about a receiver of unknown type.
MOST_NAMESAKES = 3
GUESS = 0.5
_DEEPEST = 60
_MOST_ANCESTORS = 50


class Outside(Enum):
    """A value that is certainly not the project's own. None is one that is merely unknown."""

    VALUE = 0


Value = Scope | Module | Outside | None


class Step(NamedTuple):
    """Where a chain ends."""

    value: Value = None
    # The last definition that it names, and the class or file through which it reaches that.
    target: Scope | None = None
    receiver: Scope | None = None
    certainty: float = 1.0


_UNKNOWN = Step()
_OUTSIDE = Step(Outside.VALUE)


class Resolver:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._modules = Modules(project)
        self._steps: dict[Scope, dict[str, Step]] = defaultdict(dict)
        self._members: dict[tuple[Scope | Module, str, int], Step | None] = {}
        self._ancestors: dict[Scope, list[Scope]] = {}
        self._depth = 0

    def uses(self, scope: Scope) -> list[tuple[str, Step]]:
        """Each of the scope's uses, in order, with where it ends."""
        where = _context(scope)
        known = self._steps[where].get
        return [
            (chain, known(chain) or self.resolve(where, chain)) for chain in scope.definition.uses.split()
        ]

    def resolve(self, where: Scope, chain: str) -> Step:
        steps = self._steps[where]
        if chain not in steps:
            if self._depth > _DEEPEST:
                return _UNKNOWN
            # Meanwhile the chain is unknown, which ends a definition that goes in a circle.
            steps[chain] = _UNKNOWN
            self._depth += 1
            steps[chain] = self._resolve(where, chain)
            self._depth -= 1
        return steps[chain]

    def ancestors(self, scope: Scope) -> list[Scope]:
        """The class itself, then the project's classes that it extends or implements, nearest first."""
        if scope not in self._ancestors:
            line = self._ancestors[scope] = [scope]
            self._depth += 1
            for chain in scope.definition.bases if self._depth <= _DEEPEST else ():
                base = self.resolve(scope.parent or scope, chain).value
                if isinstance(base, Scope) and base.kind == "class":
                    line += [item for item in self.ancestors(base) if item not in line]
            self._depth -= 1
            del line[_MOST_ANCESTORS:]
        return self._ancestors[scope]

    def imported(self, file: File) -> Iterator[Step]:
        for local, _, _ in file.facts.imports:
            if local != "*":
                yield self.resolve(file.scopes[0], local)

    def _resolve(self, where: Scope, chain: str) -> Step:
        before, _, last = chain.rpartition(".")
        name, bracket, count = last.partition("(")
        arguments = int(count[:-1]) if bracket and count[:-1].isdigit() else -1
        if not before:
            step = self._name(where, name, arguments)
        else:
            start = self.resolve(where, before)
            if start.value is Outside.VALUE:
                return _OUTSIDE
            found = start.value and self._member(start.value, name, arguments)
            step = found or self._unlisted(where, start, before, name)
            if start.certainty < step.certainty:
                step = step._replace(certainty=start.certainty)
        return self._called(step, arguments) if bracket else step

    def _called(self, step: Step, arguments: int) -> Step:
        value = step.value
        if isinstance(value, Module):
            exported = self._member(value, DEFAULT_EXPORT, arguments)
            return self._called(exported, arguments) if exported and exported.value is not value else _UNKNOWN
        if isinstance(value, Scope) and value.kind == "class" and step.target is value:
            built = self._member(value, value.file.language.constructor or value.name, arguments)
            is_function = built and built.target and built.target.kind == "function"
            return Step(value, built.target if built and is_function else value, value, step.certainty)
        return step

    def _name(self, where: Scope, name: str, arguments: int) -> Step:
        if name[:1] in (UNKNOWN, FOREIGN, ASSERTION):
            return _OUTSIDE if name == FOREIGN else _UNKNOWN
        if name in (THIS, SUPER):
            return self._own_class(where, name)
        for scope in where.enclosing():
            visible = scope.kind != "class" or scope.file.language.implicit_this
            if scope.parent and visible and (step := self._member(scope, name, arguments)):
                return step
        return self._in_file(where.file, name, arguments) or _OUTSIDE

    def _own_class(self, where: Scope, name: str) -> Step:
        own = next((scope for scope in where.enclosing() if scope.kind == "class"), None)
        if own is None:
            # In `res.send = function () {}`, `this` is whatever the file's other functions hang on.
            return Step(where.file.scopes[0])
        if name == THIS:
            return Step(own, own, own)
        return next((Step(base, base, base) for base in self.ancestors(own)[1:2]), _OUTSIDE)

    def _in_file(self, file: File, name: str, arguments: int) -> Step | None:
        if step := self._declared(file.scopes[0], name, arguments):
            return step
        if step := self._import(file, name, arguments):
            return step
        for module in self._modules.around(file):
            if step := self._member(module, name, arguments, file):
                return step
        return None

    def _import(self, file: File, name: str, arguments: int) -> Step | None:
        named, wildcards = self._modules.imports(file)
        if name in named:
            module, chain = named[name]
            if not module:
                return self.resolve(file.scopes[0], chain) if chain != name else None
            return self._within(file, module, chain, arguments)
        for module, chain in wildcards:
            holder = self._within(file, module, chain, -1).value
            if isinstance(holder, Scope | Module) and (step := self._member(holder, name, arguments, file)):
                return step
        return None

    def _within(self, file: File, name: str, chain: str, arguments: int) -> Step:
        module = self._modules.locate(file, name)
        step: Step | None = Step(module, None, module.scope) if module else None
        for part in filter(None, chain.split(".")):
            holder = step.value if step else None
            found = (
                self._member(holder, part, arguments, file) if isinstance(holder, Scope | Module) else None
            )
            # A CommonJS module is its own default export.
            step = found or (step if part == DEFAULT_EXPORT else None)
        if not step and chain and (inner := self._modules.submodule(file, name, chain)):
            return Step(inner, None, inner.scope)
        return step or (_UNKNOWN if module else _OUTSIDE)

    def _member(
        self, holder: Scope | Module, name: str, arguments: int, near: File | None = None
    ) -> Step | None:
        if isinstance(holder, Module) and near and len(files := holder.declaring.get(name, ())) > 1:
            # Two modules of one build may fill the same package.
            nearest = max(files, key=lambda file: shared_folders(file.path, near.path))
            return self._declared(nearest.scopes[0], name, arguments)
        key = (holder, name, arguments)
        if key not in self._members:
            self._members[key] = None
            if self._depth <= _DEEPEST:
                self._depth += 1
                self._members[key] = self._find_member(holder, name, arguments)
                self._depth -= 1
        return self._members[key]

    def _find_member(self, holder: Scope | Module, name: str, arguments: int) -> Step | None:
        if isinstance(holder, Module):
            return self._exported(holder, name, arguments)
        first = None
        for scope in self.ancestors(holder):
            step = self._declared(scope, name, arguments) or self._attached(scope, name, arguments)
            if step and (method := step.target) and method.kind == "function":
                # A method that returns its own class returns the subclass that it was called on.
                step = Step(holder if step.value is scope else step.value, method, holder)
                if holder.file.language.implicit_this and method.definition.parameters != arguments:
                    first = first or step
                    continue
            if step:
                return step if step.receiver else step._replace(receiver=holder)
        return first

    def _exported(self, module: Module, name: str, arguments: int) -> Step | None:
        if files := module.declaring.get(name):
            return self._declared(files[0].scopes[0], name, arguments)
        if not module.scope or module.scope.file.language.family not in ("python", "javascript"):
            return None
        file = module.scope.file
        if step := self._import(file, name, arguments):
            return step
        if inner := self._modules.child(file, name):
            return Step(inner, None, inner.scope)
        whole = self._member(module, DEFAULT_EXPORT, -1) if name != DEFAULT_EXPORT else None
        if whole and isinstance(whole.value, Scope | Module):
            return self._member(whole.value, name, arguments)
        return None

    def _declared(self, scope: Scope, name: str, arguments: int) -> Step | None:
        variable = scope.definition.variables.get(name)
        members = scope.members.get(name)
        is_field = variable is not None and arguments < 0 and scope.file.language.implicit_this
        if members and not is_field:
            return self._chosen(members, arguments)
        if variable is None or (arguments >= 0 and scope.file.language.implicit_this):
            return None
        held = self.resolve(scope, variable)
        if isinstance(held.value, Module) or (
            held.target and not variable.endswith(")") and not scope.parent
        ):
            # Another name for a module or a definition.
            return held
        return Step(held.value, None, scope, held.certainty)

    def _attached(self, scope: Scope, name: str, arguments: int) -> Step | None:
        """A method that is declared outside its type, as in Go."""
        if scope.file.language.implicit_this:
            return None
        methods = self._modules.package(scope.file).attached.get((scope.name, name))
        return self._chosen(methods, arguments) if methods else None

    def _chosen(self, overloads: list[Scope], arguments: int) -> Step:
        chosen = next((item for item in overloads if item.definition.parameters == arguments), overloads[-1])
        if chosen.kind != "function":
            return Step(chosen, chosen, chosen)
        returns = chosen.definition.returns
        return Step(self.resolve(_context(chosen), returns).value if returns else None, chosen, chosen.parent)

    def _unlisted(self, where: Scope, start: Step, before: str, name: str) -> Step:
        """A member that the receiver is not known to have."""
        language = where.file.language
        if isinstance(start.value, Scope) and (language.implicit_this or start.value.kind == "class"):
            return Step(None, None, start.value)
        namesakes = self._by_name.get((language.family, name), [])
        hint = before.rpartition(".")[2].lstrip(UNKNOWN).partition("(")[0].lower()
        hinted = [item for item in namesakes[:_MOST_ANCESTORS] if _suits(hint, item)]
        if len(hinted) == 1:
            return self._chosen(hinted, -1)
        if not 0 < len(namesakes) <= MOST_NAMESAKES:
            return _UNKNOWN
        near = start.target.path if start.target else where.path
        nearest = max(namesakes, key=lambda item: shared_folders(item.path, near))
        return self._chosen([nearest], -1)._replace(certainty=GUESS / len(namesakes))

    @cached_property
    def _by_name(self) -> dict[tuple[str, str], list[Scope]]:
        """The production methods of each name, one for each class or file that defines it."""
        found: dict[tuple[str, str], dict[Scope, Scope]] = defaultdict(dict)
        for unit in self._project.code_units:
            for scope in self._project.units[unit]:
                if scope.is_method:
                    found[unit.file.language.family, scope.name][unit] = scope
        return {key: list(scopes.values()) for key, scopes in found.items()}


def _suits(hint: str, method: Scope) -> bool:
    """Whether a variable of this name is likely to have the method: `req` in request.js, `cart` in Cart."""
    return len(hint) > 2 and (method.owner or method.unit.name).lower().startswith(hint)


def _context(scope: Scope) -> Scope:
    """Where a scope's chains are looked up. A function's locals are gone from them, so its siblings share."""
    return scope.parent if scope.kind == "function" and scope.parent else scope
