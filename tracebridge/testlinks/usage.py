"""What each test does with production code, through its helpers and fixtures as well."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from tracebridge.testlinks.facts import ASSERTION
from tracebridge.testlinks.project import Project, Scope
from tracebridge.testlinks.resolving import Resolver, Step

# How far helpers are followed, and how many different uses one of them can pass on to its callers.
HELPER_DEPTH = 20
MOST_INHERITED_USES = 60

# A production definition, and the class or file through which it is reached.
Used = tuple[Scope, Scope]


@dataclass(slots=True)
class Usage:
    """Counts are weighted by how certain the resolution is. Each dict is in order of first use."""

    direct: dict[Used, float] = field(default_factory=dict)
    through_helpers: dict[Used, float] = field(default_factory=dict)
    # Called last before an assertion, and called inside one.
    last: dict[Used, float] = field(default_factory=dict)
    asserted: dict[Used, float] = field(default_factory=dict)
    asserts: bool = False
    # The production code that it ends on.
    final: Used | None = None

    def everything(self) -> dict[Used, float]:
        return self.through_helpers | self.direct


class Usages:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.resolver = Resolver(project)
        self._usages: dict[Scope, Usage] = {}
        self._depth = 0
        self.tests = {unit: cases for unit in project.units if (cases := self._cases(unit)) is not None}

    def of(self, scope: Scope) -> Usage:
        if scope not in self._usages:
            self._usages[scope] = Usage()
            self._depth += 1
            self._usages[scope] = self._read(scope)
            self._depth -= 1
        return self._usages[scope]

    def calls(self, scope: Scope) -> Iterator[Scope]:
        """The production definitions that a piece of production code names."""
        for step in dict.fromkeys(step for _, step in self.resolver.uses(scope)):
            if step.target and step.target.file.role == "code":
                yield step.target

    def _cases(self, unit: Scope) -> list[Scope] | None:
        """A test class's or file's own test functions, or None if it is no test."""
        if unit.file.role == "code":
            return None
        cases = [scope for scope in self.project.units[unit] if scope.definition.is_test]
        if cases:
            return cases
        # A class may have nothing but the tests that it inherits.
        bases = self.resolver.ancestors(unit)[1:] if not unit.definition.is_abstract else []
        inherited = (scope for base in bases for scope in self.project.units[base.unit])
        return (
            [] if any(scope.definition.is_test and scope.file.role != "code" for scope in inherited) else None
        )

    def _read(self, scope: Scope) -> Usage:
        usage = Usage()
        history: list[Used | None] = []
        checked = True
        for chain, step in self.resolver.uses(scope):
            used = None
            if chain[0] == ASSERTION:
                usage.asserts = True
                for inside in filter(None, history[len(history) - int(chain[1:]) :]):
                    usage.asserted[inside] = usage.asserted.get(inside, 0) + 1
                checked = checked or _check(usage)
            elif used := _production(step):
                usage.direct[used] = usage.direct.get(used, 0) + step.certainty
                if used[0].kind == "function" or chain[-1] == ")":
                    usage.final, checked = used, False
            elif step.target and step.target is not scope and self._depth <= HELPER_DEPTH:
                checked = self._follow(usage, step.target, checked)
            history.append(used)
        if not usage.asserts:
            # What a test without assertions ends on is expected to throw, or not to.
            _check(usage)
        return usage

    def _follow(self, usage: Usage, helper: Scope, checked: bool) -> bool:
        """Count a helper's uses as the caller's. Returns whether the last call has been asserted on."""
        inner = self.of(helper)
        for used, count in islice((inner.direct | inner.everything()).items(), MOST_INHERITED_USES):
            usage.through_helpers[used] = usage.through_helpers.get(used, 0) + min(count, 1)
        usage.asserts |= inner.asserts
        if inner.asserts and not checked:
            # The helper checks what it was given.
            checked = _check(usage)
        elif inner.asserts:
            for used in list(inner.last)[:MOST_INHERITED_USES]:
                usage.last[used] = usage.last.get(used, 0) + 1
        elif inner.final:
            usage.final, checked = inner.final, False
        return checked


def _check(usage: Usage) -> bool:
    if usage.final:
        usage.last[usage.final] = usage.last.get(usage.final, 0) + 1
    return True


def _production(step: Step) -> Used | None:
    target = step.target or step.receiver
    if target is None or target.file.role != "code":
        return None
    # A test's own subclass stands for the production class that it extends.
    receiver = step.receiver
    is_class = receiver and receiver.file.role == "code" and receiver.file.language.has_classes
    return target, receiver.unit if receiver and is_class else target.unit
