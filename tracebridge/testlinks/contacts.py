"""What each test class does with each production file.

Resolving every call is most of the work of a run. Its outcome depends only on the tests' calls and on
what the project declares, so it is kept, and holds for as long as only comments and function bodies of
production code change.
"""

import hashlib
import math
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tracebridge.testlinks.cache import read_values, write_values
from tracebridge.testlinks.project import File, Project, Scope
from tracebridge.testlinks.usage import Usage, Usages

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


Contacts = dict[Scope, dict[File, Contact]]


def find_contacts(usages: Usages, cache: Path | None = None) -> Contacts:
    files = list(usages.project.files.values())
    scopes = [scope for file in files for scope in file.scopes]
    digest = _digest(usages.project)
    # There are sixteen places for them, so that those of earlier edits do not pile up.
    key = f"contacts {digest[0]}"
    stored_digest, stored = (read_values(cache, [key]) if cache else {}).get(key, ("", []))
    if stored_digest == digest:
        return {test: _restored(rows, scopes) for test, rows in zip(usages.tests, stored, strict=True)}
    found = {test: _contacts(usages, test, cases) for test, cases in usages.tests.items()}
    if cache:
        places = {scope: place for place, scope in enumerate(scopes)}
        write_values(cache, {key: (digest, [_rows(contacts, places) for contacts in found.values()])})
    return found


def _digest(project: Project) -> str:
    parts = (
        (
            path,
            file.role,
            file.facts.declarations,
            [item.uses for item in file.facts.definitions if file.role != "code"],
        )
        for path, file in project.files.items()
    )
    return hashlib.sha256(ascii(list(parts)).encode()).hexdigest()


def _rows(contacts: dict[File, Contact], places: dict[Scope, int]) -> list[Any]:
    rows = []
    for file, contact in contacts.items():
        *measures, members, units = (getattr(contact, name) for name in Contact.__slots__)
        weights = ([[places[scope] for scope in part], list(part.values())] for part in (members, units))
        rows.append([places[file.scopes[0]], measures, *weights])
    return rows


def _restored(rows: list[Any], scopes: list[Scope]) -> dict[File, Contact]:
    found = {}
    for place, measures, *weights in rows:
        parts = [
            dict(zip(map(scopes.__getitem__, places), values, strict=True)) for places, values in weights
        ]
        found[scopes[place].file] = Contact(*measures + parts)
    return found


def _contacts(usages: Usages, test: Scope, cases: list[Scope]) -> dict[File, Contact]:
    found: dict[File, Contact] = defaultdict(Contact)
    resolver = usages.resolver
    scopes = usages.project.units[test]
    # A class with no tests of its own is what it inherits.
    if not cases:
        bases = [base for base in resolver.ancestors(test)[1:] if base in usages.tests]
        inherited = [case for base in bases for case in usages.tests[base]][:MOST_INHERITED]
        scopes, cases = [*scopes, *inherited], [*cases, *inherited]
    for scope in scopes:
        _add(found, usages.of(scope), 1 / len(cases) if scope.definition.is_test else 0)
        for base in resolver.ancestors(scope)[1:2] if scope.kind == "class" else ():
            found[base.file].extended = True
    for step in resolver.imported(test.file) if not test.file.language.implicit_this else ():
        if source := step.target or step.receiver:
            found[source.file].imported = True
    return {file: contact for file, contact in found.items() if file.role == "code"}


def _add(found: dict[File, Contact], usage: Usage, share: float) -> None:
    """`share` is its part of the test functions: none for a helper or set-up method."""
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
