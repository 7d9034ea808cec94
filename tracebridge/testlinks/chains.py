"""Expressions as chains of names; facts.py describes the form."""

from collections.abc import Callable

from tree_sitter import Node

from tracebridge.testlinks.facts import FOREIGN, SUPER, THIS, UNKNOWN
from tracebridge.testlinks.languages.base import Import, Language, text_of

# Beyond this many steps the start of a chain is forgotten, which keeps long builders linear.
LONGEST_CHAIN = 8
_DEEPEST = 24
_CONTAINERS = frozenset({"list", "dictionary", "array", "tuple", "set", "list_comprehension"})


class Chains:
    def __init__(self, language: Language, imports: list[Import], local: Callable[[str], str]) -> None:
        """`local` gives what a name stands for at the place being read."""
        self._language, self._imports, self._local = language, imports, local
        self._calls: dict[int, str] = {}

    def of(self, node: Node | None, depth: int = 0) -> str:
        if node is None or depth > _DEEPEST:
            return UNKNOWN
        kind, language = node.type, self._language
        if kind.endswith("identifier") and not node.child_count:
            return self._local(text_of(node) or UNKNOWN)
        if kind in language.calls:
            if not (chain := self._calls.get(node.id)):
                chain = self._calls[node.id] = self._call(node, *language.calls[kind], depth + 1)
            return chain
        if kind in language.members:
            holder, member = language.members[kind]
            start = node.child_by_field_name(holder) if holder else node.child(0)
            end = node.child_by_field_name(member) if member else node.child(node.child_count - 1)
            return _extended(self.of(start, depth + 1), text_of(end))
        if kind in language.wrappers:
            return self.of(_inside(node, language.wrappers[kind]), depth + 1)
        if kind in (THIS, SUPER):
            return kind
        return FOREIGN if kind in language.literals or kind in _CONTAINERS else UNKNOWN

    def _call(self, node: Node, receiver_field: str, callee_field: str, depth: int) -> str:
        if module := self._language.required_module(node):
            self._imports.append(Import(f"@{len(self._imports)}", module))
            return self._imports[-1].local
        callee = node.child_by_field_name(callee_field)
        if not receiver_field:
            chain = self.of(callee, depth)
        elif receiver := node.child_by_field_name(receiver_field):
            chain = _extended(self.of(receiver, depth), text_of(callee))
        else:
            chain = text_of(callee) or UNKNOWN
        arguments = node.child_by_field_name("arguments")
        return chain if chain.endswith(")") else f"{chain}({arguments.named_child_count if arguments else 0})"


def _inside(node: Node, place: str | int) -> Node | None:
    if isinstance(place, str):
        return node.child_by_field_name(place)
    return node.named_child(place) if node.named_child_count > place else None


def _extended(chain: str, name: str) -> str:
    if not name.isidentifier() and not name.lstrip("#").replace("$", "_").isidentifier():
        return UNKNOWN
    return f"{UNKNOWN if chain.count('.') >= LONGEST_CHAIN else chain}.{name}"
