"""The default method at class level: weigh the evidence, add what the names say, and give reasons."""

from functools import lru_cache
from pathlib import Path

from tracebridge.testlinks.class_evidence import ClassEvidence
from tracebridge.testlinks.contacts import NO_CONTACT, Contact
from tracebridge.testlinks.conventions import Convention, module_name
from tracebridge.testlinks.layout import stem_of
from tracebridge.testlinks.links import Link, Links
from tracebridge.testlinks.model import NONE, Evidence, Weights, shares, shipped_weights, weigh
from tracebridge.testlinks.project import File, Scope
from tracebridge.testlinks.usage import Usages
from tracebridge.text.tokens import split_identifier

CONFIDENT = 0.8
# How many classes of a file are looked at for a namesake, when the test uses none of them.
MOST_UNITS = 50
# Names cannot be fitted, because they are the labels. In log odds: the convention's own pair, a namesake
# elsewhere, a part of the test's name (Cart in CartTotalsTest), and a function that is (send in res.send).
NAME_WEIGHTS = {"named": 10.0, "namesake": 3.0, "part_of_name": 5.0, "named_member": 4.0}


class ClassLinker:
    def __init__(self, usages: Usages, weights: Weights | None = None, cache: Path | None = None) -> None:
        self._tests = usages.tests
        self._code = set(usages.project.code_units)
        self._weights = {**(weights or shipped_weights("class")), **NAME_WEIGHTS}
        self._convention = Convention(usages.project)
        self.evidence = ClassEvidence(usages, cache)

    def links(self) -> Links:
        return {test: self._links(test) for test in self._tests}

    def _links(self, test: Scope) -> list[Link]:
        contacts, found = self.evidence.contacts[test], self._with_names(test)
        scores = shares([weigh(item, self._weights) for item in found.values()], self._weights[NONE])
        links = []
        for (file, evidence), score in zip(found.items(), scores, strict=True):
            contact = contacts.get(file, NO_CONTACT)
            # Wording alone makes no link confident.
            grounded = bool(file in contacts or evidence.get("named") or evidence["in_comment"])
            for unit, share in self._units(test, file, contact):
                reasons = self._reasons(unit, evidence, contact)
                sure = grounded and score * share >= CONFIDENT
                links.append(Link(unit, score * share, reasons, sure, unit in contact.units))
        return sorted(links, key=lambda link: (-link.score, link.code.path))

    def _with_names(self, test: Scope) -> dict[File, Evidence]:
        contacts = self.evidence.contacts[test]
        named = dict.fromkeys(unit.file for unit in self._convention.targets(test))
        namesakes = dict.fromkeys(unit.file for unit in self._convention.namesakes(test)) | named
        found = self.evidence.of(test, namesakes)
        titles = _words(test.name), _words(stem_of(test.path))
        for file, evidence in found.items():
            if file in namesakes:
                evidence["namesake"] = 1
            elif file in contacts:
                name = _words(module_name(file.path))
                evidence["part_of_name"] = max(_part(name, title) for title in titles)
                called = (
                    (item.name for item in contacts[file].members if not item.is_constructor)
                    if not named
                    else ()
                )
                evidence["named_member"] = max((_part(_words(item), titles[0]) for item in called), default=0)
            if file in named:
                # Two folders may each have a utils, so a name counts in full only with a second sign.
                is_backed = file in contacts or evidence["same_package"]
                evidence["named"] = 1 if is_backed else 0.5 / len(namesakes)
        return found

    def _units(self, test: Scope, file: File, contact: Contact) -> list[tuple[Scope, float]]:
        """The file's classes that the test has to do with, each with its weight beside the foremost."""
        units = self.evidence.units(file)
        if len(units) == 1:
            return [(units[0], 1)]
        weights = {
            unit: weight for unit, weight in contact.units.items() if unit in self._code
        } or dict.fromkeys(units[:MOST_UNITS], 0.0)
        lead, stem = max(weights.values()) + 1, _words(module_name(file.path))
        for unit in weights:
            if unit.kind == "class" and _words(unit.name) == _words(test.name):
                weights[unit] += 2 * lead
            elif weights[unit] and _words(test.name) != stem and _part(_words(test.name), _words(unit.name)):
                weights[unit] += lead
            elif _words(unit.name) == stem:
                weights[unit] = weights[unit] * 1.5 + 0.1
        best = max(weights.values())
        return [(unit, weight / best) for unit, weight in weights.items() if weight] or [(units[0], 1)]

    def _reasons(self, unit: Scope, evidence: Evidence, contact: Contact) -> tuple[str, ...]:
        members = [item for item in contact.members if item.unit is unit or item.file is not unit.file]
        called = [item for item in members if item.kind == "function" and not item.is_constructor]
        names = list(dict.fromkeys(item.name for item in called))
        reasons = {
            "the test is named after it": evidence.get("namesake"),
            "its name is part of the test's": evidence.get("part_of_name"),
            "the test is named after a function of it": evidence.get("named_member"),
            "the test's comment names it": evidence["in_comment"],
            "imports it": contact.imported,
            "extends it": contact.extended,
            f"calls {', '.join(names[:3])}{f' and {len(names) - 3} more' * (len(names) > 3)}": names,
            "constructs or refers to it": members and not names,
            "called last before assertions": members and contact.last >= 0.3,
            "no other test uses it": members and self.evidence.users(unit.file) == 1,
            "the test uses its subclasses": evidence.get("base_of_rival"),
            "similar wording": evidence["text"] >= 0.2,
        }
        return tuple(reason for reason, holds in reasons.items() if holds) or ("little evidence",)


@lru_cache(maxsize=10_000)
def _words(name: str) -> str:
    words = (word for word in split_identifier(name) if word not in ("test", "tests", "spec", "case"))
    return f" {' '.join(words)} "


def _part(name: str, whole: str) -> float:
    """More than a half if the name's words run within the whole, and 1 if they are all of it."""
    return (1 + len(name) / len(whole)) / 2 if name.strip() and name in whole else 0
