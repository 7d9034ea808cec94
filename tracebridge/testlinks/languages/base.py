"""What a language has to say about itself: a tree-sitter query, a few tables, and how it imports.

The query's captures:

    @class, @function, @suite, @case, @setup   a definition, with its @name
    @base, @returns, @owner, @parameter        a part of the definition around it
    @test, @abstract, @hook                    marks the definition around it
    @declare, @assign                          a variable, with its @target and a @type or @value
    @use, @assert, @return                     an expression that runs, asserts or is returned
    @import, @package

tree-sitter is imported on first use: the web process asks about paths and parses nothing.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from tracebridge.testlinks.layout import Layout

if TYPE_CHECKING:
    import tree_sitter
    from tree_sitter import Node


class Import(NamedTuple):
    local: str
    module: str
    member: str = ""


class Language:
    # Code links only to tests of the same family.
    family: str
    suffixes: tuple[str, ...]
    query_text: str
    has_classes = True
    # Whether a method's body sees the names of its class.
    implicit_this = False
    # Whether assigning to a name in a function makes it a local variable.
    assigning_declares = False
    constructor = ""
    test_file: re.Pattern[str]
    # The first line of a function that others can call, for a patch, which is too little to parse.
    function_line: re.Pattern[str]
    # The called name, or the name with its receiver, of a call that asserts.
    assertion = re.compile(r"(?:^|\.)(?:assert|fail$)|^verify")

    # By node type: the fields of (receiver, callee) and (object, member), and of what a wrapper holds.
    calls: ClassVar[Mapping[str, tuple[str, str]]]
    members: ClassVar[Mapping[str, tuple[str, str]]]
    wrappers: ClassVar[Mapping[str, str | int]]
    constructions: frozenset[str] = frozenset()
    # Nodes that stand between a definition and the comment above it.
    headers: frozenset[str] = frozenset()
    # The placeholder for each kind of constant.
    literals: ClassVar[Mapping[str, str]]
    own_names: frozenset[str] = frozenset()

    def grammar(self) -> object:
        raise NotImplementedError

    def imports(self, node: Node) -> Iterable[Import]:
        raise NotImplementedError

    def locate(self, module: str, importer: str, layout: Layout) -> list[str]:
        """The paths of the project's files that an import of the module brings in."""
        raise NotImplementedError

    def package_files(self, path: str, layout: Layout) -> list[str]:
        """The files that share one set of names with this one, itself among them."""
        return [path]

    def ambient(self, path: str, layout: Layout) -> list[str]:
        """The files whose names a test file sees without importing them, nearest first."""
        return []

    def required_module(self, call: Node) -> str:
        """The module that a call loads, where importing is an expression."""
        return ""

    def is_injected(self, function: Node, name: str) -> bool:
        """Whether the function's parameters name fixtures."""
        return False

    def parse(self, data: bytes) -> tree_sitter.Tree:
        import tree_sitter

        return tree_sitter.Parser(self._grammar).parse(data)

    @cached_property
    def query(self) -> tree_sitter.Query:
        import tree_sitter

        return tree_sitter.Query(self._grammar, self.query_text)

    @cached_property
    def _grammar(self) -> tree_sitter.Language:
        import tree_sitter

        return tree_sitter.Language(self.grammar())


def text_of(node: Node | None) -> str:
    return text.decode(errors="replace") if node and (text := node.text) else ""


def field_text(node: Node, field: str) -> str:
    return text_of(node.child_by_field_name(field))
