"""The evidence that a test class or file is about a production file. None of it is the test's name."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from tracebridge.testlinks.contacts import NO_CONTACT, Contact, find_contacts
from tracebridge.testlinks.model import Evidence
from tracebridge.testlinks.outline import Outline
from tracebridge.testlinks.project import File, Scope
from tracebridge.testlinks.roles import expects_tests
from tracebridge.testlinks.similarity import Texts
from tracebridge.testlinks.usage import Usages

# Candidates for one test: those that it uses most, and those nearest in wording.
MOST_USED = 10
MOST_SIMILAR = 4


class ClassEvidence:
    def __init__(self, usages: Usages, cache: Path | None = None) -> None:
        self._usages, self._project = usages, usages.project
        self._units: dict[File, list[Scope]] = defaultdict(list)
        self._by_name: dict[str, list[File]] = defaultdict(list)
        for unit in self._project.code_units:
            self._units[unit.file].append(unit)
            if unit.kind == "class":
                self._by_name[unit.name].append(unit.file)
        self.texts = Texts(self._units, usages.tests)
        self.contacts = {
            test: {file: contact for file, contact in contacts.items() if file in self._units}
            for test, contacts in find_contacts(usages, cache).items()
        }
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
