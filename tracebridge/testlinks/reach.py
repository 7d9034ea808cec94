"""The production code that tests may run, directly or through other code.

It errs towards yes, because it decides when the App says that changed code has no test.
"""

from collections import defaultdict

from tracebridge.testlinks.facts import ASSERTION
from tracebridge.testlinks.project import Scope
from tracebridge.testlinks.resolving import Step
from tracebridge.testlinks.usage import Usages


def used_by_tests(usages: Usages) -> set[Scope]:
    """The functions and units that a test or a helper of tests names itself."""
    used: set[Scope] = set()
    for file in usages.project.files.values():
        for scope in file.scopes if file.role == "test" else ():
            for target, unit in usages.of(scope).everything():
                used.update((target.first_overload, target.unit, unit))
    return used


def reached_by_tests(usages: Usages) -> set[Scope]:
    project, resolver = usages.project, usages.resolver
    # A call may run any method of its name, since the receiver may be of a subclass or of unknown type.
    methods: dict[tuple[str, str], list[Scope]] = defaultdict(list)
    for file in project.files.values():
        for scope in file.scopes:
            if scope.is_method:
                methods[file.language.family, scope.name].append(scope)
    pending = [scope for file in project.files.values() if file.role == "test" for scope in file.scopes]
    reached: set[Scope] = set()
    while pending:
        if (scope := pending.pop()) in reached:
            continue
        reached.add(scope)
        pending += _implied(scope, usages)
        for chain, step in resolver.uses(scope):
            pending += _named(step)
            if chain[0] != ASSERTION and (not step.target or step.target.is_method):
                name = chain.rpartition(".")[2].partition("(")[0]
                pending += methods.pop((scope.file.language.family, name), ())
    return reached


def _implied(scope: Scope, usages: Usages) -> list[Scope]:
    """What runs without a call once the scope does: the scopes around it, hooks, bases and imports."""
    implied = [scope.parent] if scope.parent else []
    implied += [
        member for members in scope.members.values() for member in members if member.definition.is_hook
    ]
    if scope.kind == "class":
        implied += usages.resolver.ancestors(scope)
        implied += scope.members.get(scope.file.language.constructor or scope.name, ())
    elif scope.kind == "function" and scope.parent:
        # Overloads are told apart only by their number of arguments, so all count.
        implied += (
            scope.parent.members[scope.name]
            if scope.file.language.implicit_this and scope.first_overload is scope
            else []
        )
        implied.append(scope.first_overload)
    elif scope.kind == "file" and not scope.file.language.implicit_this:
        implied += [item for step in usages.resolver.imported(scope.file) for item in _named(step)]
    return implied


def _named(step: Step) -> list[Scope]:
    return [scope for scope in (step.target, step.receiver) if scope]
