"""Go, with its testing package and testify. It has no classes, so its class level is the file."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, ClassVar

from tracebridge.testlinks.languages.base import Import, Language, field_text
from tracebridge.testlinks.layout import Layout, folder_of

if TYPE_CHECKING:
    from tree_sitter import Node

_QUERY = """
(package_clause (_) @package)
(import_spec) @import
(type_spec name: (_) @name) @class
(field_declaration !name type: (_) @base)
(field_declaration name: (_) @target type: (_) @type) @declare
[(function_declaration name: (_) @name) (method_declaration name: (_) @name)] @function
([(function_declaration name: (_) @test) (method_declaration name: (_) @test)]
 (#match? @test "^(Test|Fuzz|Example)($|[^a-z])") (#not-eq? @test "TestMain"))
([(function_declaration name: (_) @hook) (method_declaration name: (_) @hook)]
 (#match? @hook "^(init|String|Error|Unwrap|Len|Less|Swap|Read|Write|Close|ServeHTTP|(Unm|M)arshal.*)$"))
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner)))
[(function_declaration result: (_) @returns) (method_declaration result: (_) @returns)]
(parameter_declaration name: (_) @target type: (_) @type) @parameter
(var_spec name: (_) @target type: (_)? @type value: (_)? @value) @declare
(short_var_declaration left: (expression_list . (identifier) @target) right: (_) @value) @declare
[(call_expression) (composite_literal) (selector_expression)] @use
(argument_list (identifier) @use)
(keyed_element value: (literal_element (identifier) @use))
"""
_VERSION = re.compile(r"[/.]v[0-9]+$")
# The standard library's folders of packages: net/http is not the project's http.
_STANDARD = re.compile(
    r"(?:archive|compress|container|crypto|database|debug|encoding|go|hash|html|image|io|log|math|mime"
    r"|net|os|path|regexp|runtime|sync|testing|text|time|unicode)/|[^/]*$"
)


class Go(Language):
    family = "go"
    suffixes = (".go",)
    query_text = _QUERY
    has_classes = False
    function_line = re.compile(r"func (?:\([^()]{1,100}\) )?(?!init\(|main\()(\w+)")
    test_file = re.compile(r"_test$")
    assertion = re.compile(r"^(?:assert|require|Expect|check)|^testing\.\w+\.(?:Error|Fatal|Fail)")
    calls: ClassVar = {"call_expression": ("", "function"), "composite_literal": ("", "type")}
    members: ClassVar = {"selector_expression": ("operand", "field"), "qualified_type": ("package", "name")}
    wrappers: ClassVar = {
        **dict.fromkeys(("parenthesized_expression", "pointer_type", "expression_list", "parameter_list"), 0),
        **dict.fromkeys(("generic_type", "parameter_declaration", "type_assertion_expression"), "type"),
        "unary_expression": "operand",
    }
    constructions = frozenset({"composite_literal"})
    headers = frozenset({"type_declaration"})
    literals: ClassVar = {
        **dict.fromkeys(("interpreted_string_literal", "raw_string_literal"), "string"),
        **dict.fromkeys(("true", "false"), "boolean"),
        "int_literal": "int",
        "float_literal": "float",
        "rune_literal": "char",
    }

    def grammar(self) -> object:
        import tree_sitter_go

        return tree_sitter_go.language()

    def imports(self, node: Node) -> Iterable[Import]:
        module, alias = field_text(node, "path")[1:-1], field_text(node, "name")
        yield Import("*" if alias == "." else alias or _package_name(module), module)

    def package_files(self, path: str, layout: Layout) -> list[str]:
        return layout.in_folder[folder_of(path)]

    def locate(self, module: str, importer: str, layout: Layout) -> list[str]:
        if _STANDARD.match(module):
            return []
        # The module's own prefix is in go.mod; the longest ending that is a folder finds it without.
        parts = module.split("/")
        for start in range(1, len(parts)):
            if paths := layout.in_folder.get("/".join(parts[start:])):
                return paths
        root = layout.in_folder.get("", [])
        return root if _package_name(module) in map(layout.packages.get, root) else []


def _package_name(module: str) -> str:
    return _VERSION.sub("", module).rpartition("/")[2].removeprefix("go-").removesuffix("-go")
