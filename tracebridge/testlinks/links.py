"""The result of every method: for each test, the code that it may test, best first."""

from dataclasses import dataclass

from tracebridge.testlinks.project import Scope


@dataclass(frozen=True, slots=True)
class Link:
    code: Scope
    score: float
    reasons: tuple[str, ...] = ()
    confident: bool = False
    # Whether the test, or a helper of it, is seen to use the code.
    used: bool = False


Links = dict[Scope, list[Link]]
