"""Java, with JUnit 3 to 5 and TestNG."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, ClassVar

from tracebridge.testlinks.languages.base import Import, Language, text_of
from tracebridge.testlinks.layout import Layout

if TYPE_CHECKING:
    from tree_sitter import Node

# A variable of a primitive type has no members, so it is not worth following.
_OBJECT = "[(type_identifier) (generic_type) (scoped_type_identifier) (array_type)]"
_VARIABLE = f"type: {_OBJECT} @type declarator: (_ name: (_) @target value: (_)? @value) @declare"
_QUERY = f"""
(package_declaration [(identifier) (scoped_identifier)] @package)
(import_declaration) @import
[(class_declaration name: (_) @name) (enum_declaration name: (_) @name)
 (record_declaration name: (_) @name) (interface_declaration name: (_) @name)] @class
(superclass (_) @base)
(type_list (_) @base)
(interface_body) @abstract
(class_declaration (modifiers "abstract" @abstract))
[(method_declaration name: (_) @name) (constructor_declaration name: (_) @name)] @function
(method_declaration type: {_OBJECT} @returns)
((method_declaration type: (void_type) name: (_) @test parameters: (formal_parameters "(" . ")"))
 (#match? @test "^test"))
([(marker_annotation name: (_) @test) (annotation name: (_) @test)]
 (#match? @test "(Test|TestFactory|TestTemplate|Theory)$") (#not-match? @test "(Before|After|For)Test$"))
((marker_annotation name: (_) @hook) (#not-any-of? @hook "Deprecated" "Nullable" "NonNull" "SafeVarargs"))
((annotation name: (_) @hook) (#not-any-of? @hook "Deprecated" "SuppressWarnings"))
((method_declaration name: (_) @hook)
 (#any-of? @hook "equals" "hashCode" "toString" "compareTo" "readObject" "writeObject" "readResolve"
  "writeReplace"))
(formal_parameter type: {_OBJECT} @type name: (_) @target) @parameter
(formal_parameter type: [(integral_type) (floating_point_type) (boolean_type)]) @parameter
(spread_parameter) @parameter
[(local_variable_declaration {_VARIABLE}) (field_declaration {_VARIABLE})]
(resource type: (_) @type name: (_) @target value: (_) @value) @declare
(enhanced_for_statement type: (_) @type name: (_) @target @declare)
(catch_formal_parameter (catch_type . (_) @type) name: (_) @target) @declare
(assignment_expression left: (_) @target right: (object_creation_expression) @value) @assign
[(method_invocation) (object_creation_expression) (explicit_constructor_invocation)
 (method_reference) (class_literal)] @use
(field_access object: (identifier)) @use
(assert_statement) @assert
(return_statement (object_creation_expression) @return)
"""


class Java(Language):
    family = "java"
    suffixes = (".java",)
    query_text = _QUERY
    implicit_this = True
    function_line = re.compile(r"\s*public [\w<>\[\],.? ]{1,100} (\w+)\(")
    test_file = re.compile(r"^Test(?![a-z])|(?:Tests?|TestCase|IT)$")
    calls: ClassVar = {
        "method_invocation": ("object", "name"),
        "object_creation_expression": ("", "type"),
        "explicit_constructor_invocation": ("", "constructor"),
    }
    members: ClassVar = {
        "field_access": ("object", "field"),
        "scoped_type_identifier": ("", ""),
        "method_reference": ("", ""),
    }
    wrappers: ClassVar = {
        "parenthesized_expression": 0,
        "cast_expression": "type",
        "generic_type": 0,
        "array_type": "element",
        "array_access": "array",
        "class_literal": 0,
    }
    constructions = frozenset({"object_creation_expression"})
    literals: ClassVar = {
        "string_literal": "string",
        "character_literal": "char",
        **dict.fromkeys(("true", "false"), "boolean"),
        **{f"{base}_integer_literal": "int" for base in ("decimal", "hex", "octal", "binary")},
        **{f"{base}_floating_point_literal": "float" for base in ("decimal", "hex")},
    }

    def grammar(self) -> object:
        import tree_sitter_java

        return tree_sitter_java.language()

    def imports(self, node: Node) -> Iterable[Import]:
        names = [child for child in node.named_children if child.type.endswith("identifier")]
        parts = text_of(names[0]).split(".") if names else []
        # A package's names are in lower case by convention, and a class's are not.
        split = next((place for place, part in enumerate(parts) if part[:1].isupper()), len(parts))
        everything = any(child.type == "asterisk" for child in node.named_children)
        if parts:
            yield Import("*" if everything else parts[-1], ".".join(parts[:split]), ".".join(parts[split:]))

    def locate(self, module: str, importer: str, layout: Layout) -> list[str]:
        return layout.in_package.get(module, [])

    def package_files(self, path: str, layout: Layout) -> list[str]:
        return layout.in_package[layout.packages[path]]
