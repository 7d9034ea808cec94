"""JavaScript, with the describe and it of Jest, Mocha, Vitest, Jasmine and node:test."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, ClassVar

from tracebridge.testlinks.facts import DEFAULT_EXPORT
from tracebridge.testlinks.languages.base import Import, Language, field_text, text_of
from tracebridge.testlinks.layout import Layout, folder_of, nearest

if TYPE_CHECKING:
    from tree_sitter import Node

_FUNCTION = "[(arrow_function) (function_expression) (generator_function)]"


def _block(capture: str, names: str) -> str:
    """`it("title", () => {})`, also as `it.only(...)` and `it.each(table)(...)`."""
    member = "(member_expression object: (identifier) @runner)"
    return f"""((call_expression
        function: [(identifier) @runner {member} (call_expression function: {member})]
        arguments: (arguments . (_) @name {_FUNCTION})) @{capture} (#any-of? @runner {names}))"""


SHARED_QUERY = f"""
[(import_statement) (export_statement source: (_)) (export_statement (export_clause))] @import
(export_statement "default" declaration: (_)) @import
(export_statement value: (_)) @import
(variable_declarator name: (object_pattern) value: [(call_expression) (await_expression)]) @import
(class_declaration name: (_) @name) @class
(variable_declarator name: (identifier) @name value: (class)) @class
[(function_declaration name: (_) @name) (generator_function_declaration name: (_) @name)
 (method_definition name: (_) @name) (pair key: (property_identifier) @name value: {_FUNCTION})
 (variable_declarator name: (identifier) @name value: {_FUNCTION})] @function
(arguments (function_expression name: (_) @name) @function)
(assignment_expression left: (member_expression object: (_) @owner property: (_) @name)
 right: {_FUNCTION}) @function
{_block("suite", '"describe" "context" "suite"')}
{_block("case", '"it" "test" "specify"')}
((call_expression function: (identifier) @name arguments: (arguments {_FUNCTION})) @setup
 (#any-of? @name "before" "beforeEach" "beforeAll"))
(decorator) @hook
(method_definition ["get" "set"] @hook)
(pair value: {_FUNCTION} @hook)
(arrow_function parameter: (identifier) @target @parameter)
(assignment_expression left: [(identifier) (member_expression)] @target right: (_) @value) @assign
[(call_expression) (new_expression) (member_expression)] @use
(arguments (identifier) @use)
(return_statement (_) @return)
"""
JSX_QUERY = "[(jsx_opening_element name: (_) @use) (jsx_self_closing_element name: (_) @use)]"
_QUERY = f"""
(class_heritage (_) @base)
(field_definition property: (_) @name value: {_FUNCTION}) @function
(field_definition property: (_) @target value: (_) @value) @declare
(formal_parameters (identifier) @target @parameter)
(variable_declarator name: (identifier) @target value: (_)? @value) @declare
"""
_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs")


class JavaScript(Language):
    family = "javascript"
    suffixes: tuple[str, ...] = (".js", ".jsx", ".mjs", ".cjs")
    query_text = SHARED_QUERY + JSX_QUERY + _QUERY
    constructor = "constructor"
    function_line = re.compile(r"(?:export )?(?:async )?function (\w+)|export const (\w+) = (?:async )?\(")
    test_file = re.compile(r"[._-](?:test|spec|cy)$|^test(?:[._-]|$)")
    assertion = re.compile(r"(?:^|\.)(?:assert|expect|should)|^\?t\.\w+$")
    calls: ClassVar = {"call_expression": ("", "function"), "new_expression": ("", "constructor")}
    members: ClassVar = {
        "member_expression": ("object", "property"),
        "nested_type_identifier": ("module", "name"),
    }
    wrappers: ClassVar = {
        **dict.fromkeys(("parenthesized_expression", "await_expression", "non_null_expression"), 0),
        **dict.fromkeys(("as_expression", "satisfies_expression", "type_annotation", "generic_type"), 0),
        "assignment_expression": "right",
    }
    constructions = frozenset({"new_expression"})
    headers = frozenset(
        {"export_statement", "lexical_declaration", "variable_declaration", "expression_statement"}
    )
    literals: ClassVar = {
        **dict.fromkeys(("string", "template_string"), "string"),
        **dict.fromkeys(("true", "false"), "boolean"),
        "number": "number",
        "regex": "regex",
    }

    def grammar(self) -> object:
        import tree_sitter_javascript

        return tree_sitter_javascript.language()

    def imports(self, node: Node) -> Iterable[Import]:
        module = field_text(node, "source")[1:-1]
        if node.type == "variable_declarator":
            yield from self._destructured(node)
        elif node.type == "import_statement":
            for clause in node.named_children:
                if clause.type == "import_clause":
                    yield from _clause(clause, module)
        elif exported := node.child_by_field_name("declaration") or node.child_by_field_name("value"):
            # A wrapped default, as in `export default connect(Page)`, is taken for what it wraps.
            arguments = exported.child_by_field_name("arguments")
            inner = arguments.named_children[0] if arguments and arguments.named_children else exported
            if name := text_of(inner) if inner.type == "identifier" else field_text(inner, "name"):
                yield Import(DEFAULT_EXPORT, "", name)
        else:
            yield from list(_clause(node, module)) or [Import("*", module)]

    def _destructured(self, node: Node) -> Iterator[Import]:
        pattern, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        if value and value.type == "await_expression":
            value = value.named_children[0]
        if pattern and value and (module := self.required_module(value)):
            for item in pattern.named_children:
                name = field_text(item, "key") or text_of(item)
                yield Import(field_text(item, "value") or name, module, name)

    def required_module(self, call: Node) -> str:
        callee, arguments = call.child_by_field_name("function"), call.child_by_field_name("arguments")
        if callee and callee.child_count == 0 and callee.text in (b"require", b"import") and arguments:
            return next((text_of(item)[1:-1] for item in arguments.children if item.type == "string"), "")
        return ""

    def locate(self, module: str, importer: str, layout: Layout) -> list[str]:
        if module.startswith("."):
            base = posixpath.join(folder_of(importer), module)
            return [path for path in map(posixpath.normpath, _spellings(base)) if path in layout][:1]
        # An alias of the source folder (@/lib/x), a path from the root, or a package of the workspace.
        first, _, rest = module.partition("/")
        if first.startswith("@") and len(first) > 1:
            bases = [f"{first[1:]}/{rest}"]
            first, _, rest = rest.partition("/")
        else:
            bases = [rest] if first in ("@", "~", "#") else [module] if rest else []
        bases += [f"{first}/src/{rest}".rstrip("/"), f"packages/{first}/{rest}".rstrip("/")]
        for base in bases:
            if found := [path for ending in _spellings(base) for path in layout.ending_with(ending)]:
                return nearest(found, importer)
        return []


def _spellings(base: str) -> list[str]:
    # TypeScript imports `./cart.js` for cart.ts.
    stem, suffix = posixpath.splitext(base)
    bare = stem if suffix in _SUFFIXES else base
    return [base, *(bare + end for end in _SUFFIXES), *(f"{base}/index{end}" for end in _SUFFIXES)]


def _clause(node: Node, module: str) -> Iterator[Import]:
    for child in node.named_children:
        if child.type == "identifier":
            yield Import(text_of(child), module, DEFAULT_EXPORT)
        elif child.type in ("namespace_import", "namespace_export"):
            yield Import(text_of(child.named_child(0)), module)
        elif child.type in ("named_imports", "export_clause"):
            for item in child.named_children:
                name = field_text(item, "name")
                yield Import(field_text(item, "alias") or name, module, name)
