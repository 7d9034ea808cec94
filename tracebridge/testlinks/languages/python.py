"""Python, with pytest and unittest."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, ClassVar

from tracebridge.testlinks.languages.base import Import, Language, field_text, text_of
from tracebridge.testlinks.layout import Layout, folder_of, nearest

if TYPE_CHECKING:
    from tree_sitter import Node

_QUERY = """
[(import_statement) (import_from_statement)] @import
(class_definition name: (_) @name) @class
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript)] @base))
(function_definition name: (_) @name) @function
((function_definition name: (_) @test) (#match? @test "^test"))
((function_definition name: (_) @hook) (#match? @hook "^__"))
((decorator) @hook (#not-any-of? @hook "@staticmethod" "@classmethod"))
(function_definition return_type: (_) @returns)
(parameters (identifier) @target @parameter)
(typed_parameter (identifier) @target type: (_) @type) @parameter
(default_parameter name: (_) @target) @parameter
(typed_default_parameter name: (_) @target type: (_) @type) @parameter
(assignment left: [(identifier) (attribute)] @target type: (_)? @type right: (_)? @value) @assign
(as_pattern . (_) @value alias: (as_pattern_target (identifier) @target)) @assign
(for_statement left: (identifier) @target @assign)
[(call) (attribute)] @use
(argument_list (identifier) @use)
(decorator (identifier) @use)
(subscript value: (identifier) @use)
(comparison_operator (identifier) @use)
(assert_statement) @assert
[(return_statement (_) @return) (yield (_) @return)]
"""


class Python(Language):
    family = "python"
    suffixes = (".py",)
    query_text = _QUERY
    assigning_declares = True
    constructor = "__init__"
    function_line = re.compile(r"\s*(?:async )?def (?!__)(\w+)")
    test_file = re.compile(r"^test_|_tests?$|^tests?$")
    calls: ClassVar = {"call": ("", "function")}
    members: ClassVar = {"attribute": ("object", "attribute")}
    wrappers: ClassVar = {"parenthesized_expression": 0, "await": 0, "type": 0, "generic_type": 0}
    headers = frozenset({"decorated_definition"})
    literals: ClassVar = {
        "string": "string",
        "integer": "int",
        "float": "float",
        **dict.fromkeys(("true", "false"), "boolean"),
    }
    own_names = frozenset({"self", "cls"})

    def grammar(self) -> object:
        import tree_sitter_python

        return tree_sitter_python.language()

    def imports(self, node: Node) -> Iterable[Import]:
        module = field_text(node, "module_name")
        if any(child.type == "wildcard_import" for child in node.named_children):
            yield Import("*", module)
        for item in node.children_by_field_name("name"):
            name, alias = field_text(item, "name") or text_of(item), field_text(item, "alias")
            if module:
                yield Import(alias or name, module, name)
            else:
                yield Import(alias, name) if alias else Import(*[name.partition(".")[0]] * 2)

    def locate(self, module: str, importer: str, layout: Layout) -> list[str]:
        name = module.lstrip(".").replace(".", "/")
        if dots := len(module) - len(module.lstrip(".")):
            base = posixpath.join(folder_of(importer), *[".."] * (dots - 1), name)
            paths = (posixpath.normpath(f"{base or '.'}{ending}") for ending in (".py", "/__init__.py"))
            return [path for path in paths if path in layout][:1]
        # An absolute import starts above the packages: `import json` is not the project's `app/json.py`.
        found = [
            path
            for ending in (f"{name}.py", f"{name}/__init__.py")
            for path in layout.ending_with(ending)
            if path == ending or path.removesuffix(ending) + "__init__.py" not in layout
        ]
        return nearest(found, importer)

    def ambient(self, path: str, layout: Layout) -> list[str]:
        paths = (str(folder / "conftest.py") for folder in PurePosixPath(path).parents)
        return [conftest for conftest in paths if conftest in layout and conftest != path]

    def is_injected(self, function: Node, name: str) -> bool:
        return name.startswith("test") or any(
            "fixture" in text_of(child) for child in function.named_children if child.type == "decorator"
        )
