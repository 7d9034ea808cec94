"""What one source file says, in a form that is the same for every language and fits in JSON.

An expression is kept as a chain of names: `new Cart(items).total()` is `Cart(1).total(0)`, with the
number of arguments in the brackets. Local variables are already replaced by what they hold, so a
chain starts at a name that the rest of the project can explain, or at one of the marks below.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, Literal

# Starts a chain whose type is not known. The variable's name follows as a hint: `?res.send(1)`.
UNKNOWN = "?"
# Starts a chain at a literal or anything else that is certainly not the project's own.
FOREIGN = "#"
THIS = "this"
SUPER = "super"
# Among a definition's uses: an assertion, followed by how many of the preceding uses were inside it.
ASSERTION = "!"
# The name under which a JavaScript module keeps what it exports as a whole.
DEFAULT_EXPORT = "default"

Kind = Literal["file", "class", "suite", "function"]


@dataclass(slots=True)
class Definition:
    kind: Kind
    name: str
    # The place of the enclosing definition in the file's list; the file itself is first.
    parent: int
    first_line: int
    last_line: int
    start_byte: int
    end_byte: int
    # Chains and assertions in the order in which they run, separated by spaces.
    uses: str = ""
    # The index terms of a function's comment and first lines, separated by spaces.
    terms: str = ""
    # Those of a function's name alone; the last stands for the whole name.
    name_terms: str = ""
    # The words of the comment above, for a class.
    heading: str = ""
    # What a function is attached to from outside a class body: a Go receiver, `res` in `res.send = ...`.
    owner: str = ""
    returns: str = ""
    parameters: int = 0
    is_test: bool = False
    is_abstract: bool = False
    # Whether a framework or the language itself calls it, so that no call to it need be written.
    is_hook: bool = False
    # The bytes that hold the name.
    name_span: Sequence[int] = (0, 0)
    bases: list[str] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    # How often each index term occurs, for an outermost class and for the rest of the file.
    counts: dict[str, int] = field(default_factory=dict)


@dataclass(slots=True)
class Facts:
    definitions: list[Definition]
    package: str = ""
    # Each is (local name, module, chain within it); the local name `*` brings in every member.
    imports: list[tuple[str, str, str]] = field(default_factory=list)
    # The first line that the grammar could not read, or 0.
    error_line: int = 0
    # A digest of all that the resolution of a name in another file can depend on.
    declarations: str = ""

    def digest_declarations(self) -> None:
        declared = attrgetter(
            "kind",
            "name",
            "parent",
            "owner",
            "returns",
            "parameters",
            "is_test",
            "is_abstract",
            "bases",
            "variables",
        )
        text = ascii([self.package, self.imports, *map(declared, self.definitions)])
        self.declarations = hashlib.sha256(text.encode()).hexdigest()

    def to_json(self) -> list[Any]:
        rows = list(map(attrgetter(*Definition.__slots__), self.definitions))
        return [rows, self.package, self.imports, self.error_line, self.declarations]

    @classmethod
    def from_json(cls, data: list[Any]) -> "Facts":
        rows, package, imports, *rest = data
        return cls([Definition(*row) for row in rows], package, list(map(tuple, imports)), *rest)
