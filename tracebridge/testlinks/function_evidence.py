"""The evidence that one test function is about one production function."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, islice

from tracebridge.testlinks.conventions import subjects
from tracebridge.testlinks.links import Links
from tracebridge.testlinks.model import Evidence
from tracebridge.testlinks.project import File, Scope
from tracebridge.testlinks.usage import Usages, Used
from tracebridge.text.tokens import split_identifier, stem

MOST_CALLED = 30
MOST_INDIRECT = 30
LONGEST_NAME_WORDS = 8
_SET_UP = ("setup", "before", "init")


class FunctionEvidence:
    def __init__(self, usages: Usages, class_links: Links) -> None:
        self._usages, self._class_links = usages, class_links
        self.cases = [case for cases in usages.tests.values() for case in cases]
        # How many test functions call each function: in all, and in each test class.
        self._callers: Counter[Scope] = Counter()
        self._siblings: dict[Scope, Counter[Scope]] = {unit: Counter() for unit in usages.tests}
        for case in self.cases:
            called = {target.first_overload for target, _ in usages.of(case).everything()}
            self._callers.update(called)
            self._siblings[case.unit].update(called)
        self._words: dict[str, list[str]] = {}
        self._methods: dict[Scope, dict[str, list[Scope]]] = {}
        self._set_ups: dict[Scope, list[Scope]] = {}

    def callers(self, function: Scope) -> int:
        return self._callers[function]

    def of(self, case: Scope) -> dict[Scope, Evidence]:
        links = self._class_links[case.unit]
        subject = links[0].code if links else None
        standing: dict[File, float] = {link.code.file: link.score for link in reversed(links)}
        usage = self._usages.of(case)
        found: dict[Scope, Evidence] = {}

        def add(name: str, counts: dict[Used, float]) -> None:
            for (target, unit), count in counts.items():
                if target.kind == "function" and (len(found) < MOST_CALLED or name in ("last", "asserted")):
                    function = self._dispatched(target, subject)
                    evidence = found.setdefault(function, {})
                    evidence[name] = evidence.get(name, 0) + count
                    reached = max(standing.get(unit.file, 0), standing.get(function.file, 0))
                    evidence["subject"] = max(reached, evidence.get("subject", 0))

        add("called", usage.direct)
        add("helper", usage.through_helpers)
        add("last", usage.last)
        add("asserted", usage.asserted)
        for function in self._set_up(case):
            add("set_up", self._usages.of(function).everything())
        title = self._title(case)
        for function, evidence in list(found.items())[:MOST_INDIRECT]:
            for callee in self._callees(function) if "called" in evidence or "helper" in evidence else ():
                if callee not in found and self._is_echoed(callee, title):
                    found[callee] = {"indirect": 1, "subject": standing.get(callee.file, 0)}
        for function in self._named(title, subject) if subject else ():
            found.setdefault(function, {"subject": links[0].score})
        if subject and not found:
            functions = (scope for scope in self._usages.project.units[subject] if scope.kind == "function")
            found = {
                scope.first_overload: {"subject": links[0].score} for scope in islice(functions, MOST_CALLED)
            }
        self._describe(case, title, found)
        return found

    def _describe(self, case: Scope, title: list[str], found: dict[Scope, Evidence]) -> None:
        """Turn the counts into measures, and add what names and wording say."""
        checks = sum(evidence.get("last", 0) for evidence in found.values()) or 1
        direct = sum("called" in evidence for evidence in found.values())
        terms, siblings = set(case.definition.terms.split()), self._siblings[case.unit]
        for function, evidence in found.items():
            name, calls = self._name(function.name), evidence.get("called", 0)
            runs = min(1, calls + evidence.get("helper", 0) + evidence.get("set_up", 0))
            own_terms = function.definition.terms.split()
            evidence.update(
                runs=runs,
                called=min(1, calls),
                repeated=math.log(max(1, calls)),
                alone=min(1, calls) / (direct or 1),
                helper=min(1, evidence.get("helper", 0)),
                set_up=min(1, evidence.get("set_up", 0)),
                last=evidence.get("last", 0) / checks,
                asserted=min(1, evidence.get("asserted", 0)),
                constructor=function.is_constructor,
                distinctive=runs / math.sqrt(self._callers[function] or 1),
                routine=runs * max(0, siblings[function] - 1) / len(self._usages.tests[case.unit]),
                name_words=len(set(name) & set(title)) / (len(set(name)) or 1),
                name_run=_run(name, title),
                text=len(terms.intersection(own_terms)) / math.sqrt((len(terms) + 1) * (len(own_terms) + 1)),
            )
        best = max((evidence["name_run"] for evidence in found.values() if evidence["runs"]), default=0)
        for evidence in found.values():
            evidence["best_name"] = evidence["name_run"] > 0 and evidence["name_run"] >= best
            evidence["other_named"] = evidence["name_run"] < best

    def _dispatched(self, target: Scope, subject: Scope | None) -> Scope:
        """A call through an interface or base class runs the method of the class under test."""
        if subject and subject.kind == "class" and target.parent and not target.is_constructor:
            line = self._usages.resolver.ancestors(subject)
            for scope in line[: line.index(target.parent)] if target.parent in line else ():
                for member in scope.members.get(target.name, ()):
                    if (
                        member.kind == "function"
                        and member.definition.parameters == target.definition.parameters
                    ):
                        return member.first_overload
        return target.first_overload

    def _is_echoed(self, function: Scope, title: list[str]) -> bool:
        """Whether the function's name has a good part of the words in the test's."""
        return 4 * len(set(self._name(function.name)).intersection(title)) >= len(title) > 0

    def _callees(self, function: Scope) -> Iterator[Scope]:
        for callee in self._usages.calls(function):
            if callee.kind == "function":
                yield callee.first_overload

    def _set_up(self, case: Scope) -> Iterator[Scope]:
        for scope in list(case.enclosing())[1:]:
            if scope not in self._set_ups:
                names = [name for name in scope.members if name.lower().replace("_", "").startswith(_SET_UP)]
                self._set_ups[scope] = [scope, *(scope.members[name][0] for name in names[:3])]
            yield from self._set_ups[scope]

    def _named(self, title: list[str], subject: Scope) -> Iterator[Scope]:
        """The functions of the class under test whose names run in the test's, called or not."""
        if subject not in self._methods:
            by_word = self._methods[subject] = {}
            units = [scope.unit for scope in self._usages.resolver.ancestors(subject)]
            scopes = (scope for unit in units for scope in self._usages.project.units[unit])
            # The nearest class's method hides those of its bases.
            nearest = {scope.name: scope for scope in reversed(list(scopes)) if scope.kind == "function"}
            for function in nearest.values():
                by_word.setdefault("".join(self._name(function.name)), []).append(function.first_overload)
        # One word of a long sentence is chance, so the name must make up half of the test's.
        for start in range(len(title)):
            for end in range(start + (len(title) + 1) // 2, min(len(title), start + LONGEST_NAME_WORDS) + 1):
                yield from self._methods[subject].get("".join(title[start:end]), ())

    def _title(self, case: Scope) -> list[str]:
        """The words of the test's name, after those of the suite that it stands in."""
        suite = case.parent.name if case.parent and case.parent.kind == "suite" else ""
        return [*self._name(suite), *self._name((subjects(case.name) or [case.name])[-1])]

    def _name(self, name: str) -> list[str]:
        if name not in self._words:
            self._words[name] = [stem(word) for word in split_identifier(name)]
        return self._words[name]


def _run(name: list[str], title: list[str]) -> float:
    """How much of the title the name makes up, if it runs in it unbroken. Hashcode is hashCode."""
    whole, text = "".join(name), "".join(title)
    if not whole or whole not in text:
        return 0
    breaks = set(accumulate(map(len, title), initial=0))
    found = any(start + len(whole) in breaks and text.startswith(whole, start) for start in breaks)
    return (1 + len(whole) / len(text)) / 2 if found else 0
