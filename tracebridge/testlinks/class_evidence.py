"""The evidence that a test class or file is about a production file. None of it is the test's name."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from tracebridge.testlinks.model import Evidence
from tracebridge.testlinks.outline import Outline
from tracebridge.testlinks.project import File, Scope
from tracebridge.testlinks.roles import expects_tests
from tracebridge.testlinks.similarity import Texts
from tracebridge.testlinks.usage import Usages

# Candidates for one test: those that it uses most, and those nearest in wording.
MOST_USED = 10
MOST_SIMILAR = 4
MOST_INHERITED = 50


@dataclass(slots=True)
class Contact:
    """What one test does with one production file."""

    calls: float = 0
    # The shares of its test functions that use the file, and that call it last before an assertion.
    spread: float = 0
    last: float = 0
    built: float = 0
    set_up: float = 0
    imported: bool = False
    passed_on: bool = False
    extended: bool = False
    members: dict[Scope, float] = field(default_factory=dict)
    units: dict[Scope, float] = field(default_factory=dict)

    @property
    def strength(self) -> float:
        return math.log1p(self.calls) + self.spread + self.set_up + self.extended + self.imported / 2


NO_CONTACT = Contact()


class ClassEvidence:
    def __init__(self, usages: Usages) -> None:
        self._usages, self._project = usages, usages.project
        self._units: dict[File, list[Scope]] = defaultdict(list)
        self._by_name: dict[str, list[File]] = defaultdict(list)
        for unit in self._project.code_units:
            self._units[unit.file].append(unit)
            if unit.kind == "class":
                self._by_name[unit.name].append(unit.file)
        self.texts = Texts(self._units, usages.tests)
        self.contacts = {test: self._contacts(test, cases) for test, cases in usages.tests.items()}
        self._users: dict[File, list[float]] = defaultdict(list)
        self._callers: Counter[Scope] = Counter()
        for contacts in self.contacts.values():
            for file, contact in contacts.items():
                self._users[file].append(contact.calls + contact.set_up + 0.1)
                self._callers.update(contact.members.keys())
        self._demand = {file: (sum(calls), max(calls)) for file, calls in self._users.items()}
        self._commented = {file for test in usages.tests for file in self._mentioned(test)}
        # The candidates of a test that says nothing at all.
        self._largest = {
            file.language.family: [file] for file in sorted(self._units, key=lambda file: len(file.scopes))
        }
        self._outlines: dict[File, Outline] = {}

    def units(self, file: File) -> list[Scope]:
        return self._units.get(file, [])

    def users(self, file: File) -> int:
        return len(self._users.get(file, ()))

    def of(self, test: Scope, also: Iterable[File] = ()) -> dict[File, Evidence]:
        contacts = self.contacts[test]
        used = sorted(contacts, key=lambda file: -contacts[file].strength * self._rarity(file))[:MOST_USED]
        mentioned = self._mentioned(test)
        bases = [base for file in used[:MOST_SIMILAR] for base in self._outline(file).ancestors]
        similar = [file for file in self.texts.nearest(test, MOST_SIMILAR) if expects_tests(file.path)]
        others = [*similar, *mentioned, *bases, *also]
        family = test.file.language.family
        files = dict.fromkeys(
            file for file in (*used, *others) if file.language.family == family and file in self._units
        )
        files = files or dict.fromkeys(self._largest.get(family, ()))
        # Calls to a method that a class inherits count for the class that declares it, too.
        declared: dict[File, float] = defaultdict(float)
        for file, contact in contacts.items():
            for member in contact.members:
                declared[member.file] += (member.file is not file) / self._callers[member]
        titles = Counter(" ".join(case.definition.name_terms for case in self._usages.tests[test]).split())
        found = {}
        for file in files:
            outline = self._outline(file)
            found[file] = {
                **self._use(contacts.get(file, NO_CONTACT), file, outline),
                **self._wording(test, file, outline, titles),
                "in_comment": file in mentioned,
                "in_other_comment": file in self._commented and file not in mentioned,
                "same_package": _same_place(test.file, file),
                "inherited": math.log1p(declared[file]),
                "logic": outline.logic,
                "size": math.log1p(len(file.scopes)),
            }
        self._compare(found, used)
        return found

    def _use(self, contact: Contact, file: File, outline: Outline) -> Evidence:
        if contact is NO_CONTACT:
            return {}
        every, most = self._demand[file]
        mine = contact.calls + contact.set_up + 0.1
        own = [member for member in contact.members if member.file is file and member.kind == "function"]
        return {
            "used": 1,
            "calls": math.log1p(contact.calls),
            "spread": contact.spread,
            "last": contact.last,
            "built": contact.built,
            "set_up": contact.set_up,
            "extended": contact.extended,
            "imported": contact.imported,
            "passed_on": contact.passed_on and not contact.imported,
            "rarity": self._rarity(file),
            "ownership": mine / every,
            "main_user": mine / most,
            "breadth": min(1, len(own) / (len(outline.function_terms) + 1)),
            "distinctive": math.log1p(sum(contact.members[item] / self._callers[item] for item in own)),
        }

    def _wording(self, test: Scope, file: File, outline: Outline, titles: Counter[str]) -> Evidence:
        counts, rarity = test.definition.counts, self.texts.rarity
        cases = len(self._usages.tests[test]) + 1
        in_text = in_cases = 0.0
        for term, weight in outline.name_weights.items():
            in_text += weight * min(1, counts.get(term, 0) / cases)
            in_cases += weight * math.sqrt(titles.get(term, 0) / cases)
        members = math.fsum(
            rarity.get(term, 0) * titles[term] for term in titles.keys() & outline.function_terms
        )
        return {
            "text": self.texts.cosine(test, file),
            "name_in_text": in_text,
            "name_in_cases": in_cases,
            "members_in_cases": math.log1p(members / cases),
        }

    def _compare(self, found: dict[File, Evidence], used: list[File]) -> None:
        """Add how each candidate stands among the others."""
        for name in ("calls", "spread", "last", "text", "distinctive"):
            best = max((evidence.get(name, 0) for evidence in found.values()), default=0)
            for evidence in found.values() if best else ():
                evidence[f"{name}_of_best"] = evidence.get(name, 0) / best
        for file in used:
            outline, weight = self._outline(file), found[file].get("calls_of_best", 0)
            for other in found:
                if other in outline.ancestors:
                    _raise(found[other], "base_of_rival", weight)
                    found[other]["heirs"] = found[other].get("heirs", 0) + 1
                elif other is not file and self._outlines[other].term in outline.vocabulary:
                    # A test builds its subject's inputs too, and it is the subject that knows of them.
                    _raise(found[other], "serves_rival", weight)
                    _raise(found[file], "served_by_rival", found[other].get("calls_of_best", 0))
        for evidence in found.values():
            evidence["heirs"] = math.log(evidence.get("heirs", 1))

    def _mentioned(self, test: Scope) -> list[File]:
        """The classes that the comment above a test class names."""
        words = dict.fromkeys(test.definition.heading.split())
        return [file for word in words for file in self._by_name.get(word, ())[:MOST_SIMILAR]]

    def _rarity(self, file: File) -> float:
        return 1 - math.log(self.users(file) or 1) / math.log(len(self.contacts) + 2)

    def _outline(self, file: File) -> Outline:
        if file not in self._outlines:
            self._outlines[file] = Outline(file, self._units[file], self._usages.resolver, self.texts.rarity)
        return self._outlines[file]

    def _contacts(self, test: Scope, cases: list[Scope]) -> dict[File, Contact]:
        found: dict[File, Contact] = defaultdict(Contact)
        resolver = self._usages.resolver
        scopes = self._project.units[test]
        # A class with no tests of its own is what it inherits.
        if not cases:
            bases = [base for base in resolver.ancestors(test)[1:] if base in self._usages.tests]
            inherited = [case for base in bases for case in self._usages.tests[base]][:MOST_INHERITED]
            scopes, cases = [*scopes, *inherited], [*cases, *inherited]
        for scope in scopes:
            self._add(found, scope, 1 / len(cases) if scope.definition.is_test else 0)
            for base in resolver.ancestors(scope)[1:2] if scope.kind == "class" else ():
                found[base.file].extended = True
        for step in resolver.imported(test.file) if not test.file.language.implicit_this else ():
            if source := step.target or step.receiver:
                found[source.file].imported = True
        return {file: contact for file, contact in found.items() if file in self._units}

    def _add(self, found: dict[File, Contact], scope: Scope, share: float) -> None:
        """`share` is the scope's part of the test functions: none for a helper or set-up method."""
        usage = self._usages.of(scope)
        touched: dict[File, float] = {}
        built = set()
        for used, count in usage.everything().items():
            target, unit = used
            file, calls, is_constructor = unit.file, usage.direct.get(used, 0), target.is_constructor
            contact, certainty = found[file], count if count < 1 else 1
            contact.calls += calls or certainty / 2
            if certainty > contact.members.get(target, 0):
                contact.members[target] = certainty
            if certainty > touched.get(file, 0):
                touched[file] = certainty
            # Inputs and errors are only constructed, so that says less about which class of a file is meant.
            weight = (certainty + 0.2 if calls else 0.2) * (0.3 if is_constructor else 1)
            contact.units[unit] = contact.units.get(unit, 0) + weight
            # An import of a package that passes on the names of its files reaches this far.
            if calls >= 1 and target.parent is file.scopes[0] and not file.language.implicit_this:
                contact.passed_on = True
            if is_constructor:
                built.add(file)
        for file, certainty in touched.items():
            found[file].spread += share * certainty
        for file in built:
            found[file].built += share
            found[file].set_up = found[file].set_up or not share
        checks = sum(usage.last.values())
        for (_, unit), count in usage.last.items():
            found[unit.file].last += share * count / checks


def _raise(evidence: Evidence, name: str, value: float) -> None:
    evidence[name] = max(value, evidence.get(name, 0))


def _same_place(test: File, code: File) -> bool:
    """Whether they share a package, or the test's folder mirrors the code's."""
    if test.package == code.package:
        return True
    return test.language.family != "java" and _place(test.package) == _place(code.package)


def _place(folder: str) -> str:
    plain = [
        part for part in folder.split("/") if part.strip("_") not in ("test", "tests", "spec", "src", "lib")
    ]
    return plain[-1] if plain else ""
