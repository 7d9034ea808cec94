"""TypeScript: JavaScript with declared types."""

from tracebridge.testlinks.languages.javascript import JSX_QUERY, SHARED_QUERY, JavaScript

_QUERY = """
(abstract_class_declaration "abstract" @abstract name: (_) @name) @class
(extends_clause value: (_) @base)
(implements_clause (_) @base)
(public_field_definition name: (_) @name value: (arrow_function)) @function
(public_field_definition name: (_) @target type: (_)? @type value: (_)? @value) @declare
[(required_parameter pattern: (identifier) @target type: (_)? @type)
 (optional_parameter pattern: (identifier) @target type: (_)? @type)] @parameter
(variable_declarator name: (identifier) @target type: (_)? @type value: (_)? @value) @declare
[(function_declaration return_type: (_) @returns) (method_definition return_type: (_) @returns)]
"""


class TypeScript(JavaScript):
    suffixes: tuple[str, ...] = (".ts", ".mts", ".cts")
    query_text = SHARED_QUERY + _QUERY

    def grammar(self) -> object:
        import tree_sitter_typescript

        return tree_sitter_typescript.language_typescript()


class Tsx(TypeScript):
    suffixes = (".tsx",)
    query_text = TypeScript.query_text + JSX_QUERY

    def grammar(self) -> object:
        import tree_sitter_typescript

        return tree_sitter_typescript.language_tsx()
