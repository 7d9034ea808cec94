"""The paper's three ways to write a class as a document, and its API documentation."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from functools import lru_cache

from tree_sitter import Node

from tracebridge.testlinks.languages.base import Language, text_of
from tracebridge.testlinks.project import File, Scope
from tracebridge.text.tokens import split_identifier, stem, words

# gensim trains on no more of a document than this, after it has thinned out the frequent words.
LONGEST_DOCUMENT = 30_000
_SEPARATORS = re.compile(r"[\s(\[{.]+")
_MARKUP = re.compile(r"<[^<>]{1,200}>|\{?@\w+")
_END_OF_BRIEF = re.compile(r"\.\s|\n[\s*]{0,20}@")


def documents(file: File, data: bytes, representation: str, level: str) -> dict[Scope, list[str]]:
    """One document for each unit of the file, or for each function."""
    root, write = file.language.parse(data).root_node, _WRITERS[representation]
    parts = _unit_nodes(file, root) if level == "class" else _function_nodes(file, root)
    return {scope: write(nodes, file.language) for scope, nodes in parts.items()}


def api_documentation(file: File, data: bytes, level: str) -> dict[Scope, list[str]]:
    """The first sentence of each method's doc comment, and the whole of a class's or package's."""
    root = file.language.parse(data).root_node
    comments = sorted((node.start_byte, text_of(node)) for node in _preorder([root]) if _documents(node))
    found: dict[Scope, list[str]] = {}
    scopes, place = file.scopes, 0
    for start, text in comments:
        while place + 1 < len(scopes) and scopes[place + 1].definition.start_byte <= start:
            place += 1
        scope = scopes[place]
        if scope.kind == "function":
            text = _END_OF_BRIEF.split(text, maxsplit=1)[0]
        found.setdefault(scope.unit if level == "class" else scope, []).extend(words(_MARKUP.sub(" ", text)))
    return found


def _documents(node: Node) -> bool:
    if "comment" in node.type:
        text = text_of(node)
        # Go has no special mark: its documentation is any comment at the top level.
        return text.startswith("/**") or bool(node.parent and node.parent.type == "source_file")
    return node.type == "string" and bool(node.parent and node.parent.type == "expression_statement")


def _unit_nodes(file: File, root: Node) -> dict[Scope, list[Node]]:
    """The top-level nodes of the file, each with the unit that it lies in."""
    classes = deque(scope for scope in file.scopes[1:] if scope.unit is scope)
    nodes: dict[Scope, list[Node]] = {unit: [] for unit in (file.scopes[0], *classes)}
    for node in root.named_children:
        while classes and classes[0].definition.end_byte <= node.start_byte:
            classes.popleft()
        inside = classes and classes[0].definition.start_byte < node.end_byte
        nodes[classes[0] if inside else file.scopes[0]].append(node)
    return nodes


def _function_nodes(file: File, root: Node) -> dict[Scope, list[Node]]:
    """Each function's node, after those of the comments above it."""
    nodes: dict[Scope, list[Node]] = {}
    for scope in file.scopes:
        start, end = scope.definition.start_byte, scope.definition.end_byte
        if scope.kind == "function" and (node := root.named_descendant_for_byte_range(start, end)):
            fits = (node.start_byte, node.end_byte) == (start, end)
            child, nodes[scope] = node if fits else node.first_named_child_for_byte(start), []
            while child and child.start_byte < end:
                nodes[scope].append(child)
                child = child.next_named_sibling
    return nodes


def _preorder(nodes: list[Node]) -> Iterator[Node]:
    pending = nodes[::-1]
    while pending:
        node = pending.pop()
        yield node
        pending += node.named_children[::-1]


def _source(nodes: list[Node], language: Language) -> list[str]:
    """SRC: the text, split at opening brackets, dots and camel case, and stemmed."""
    pieces = (piece for node in nodes for piece in _SEPARATORS.split(text_of(node)))
    return [stem(part) for piece in pieces for part in _parts(piece)]


def _syntax(nodes: list[Node], language: Language) -> list[str]:
    """AST: the type of each node, in pre-order."""
    return [node.type for node in _preorder(nodes)]


def _identifiers(nodes: list[Node], language: Language) -> list[str]:
    """IDENT: for every node, the leaves of its subtree, with a placeholder for each constant."""
    leaves: list[str] = []
    spans: list[list[int]] = []
    # A node to enter, or the span of one to leave.
    pending: list[Node | list[int]] = [*reversed(nodes)]
    while pending:
        node = pending.pop()
        if isinstance(node, list):
            node.append(len(leaves))
        elif node.type in language.literals:
            leaves.append(f"<{language.literals[node.type]}>")
        elif node.named_child_count:
            spans.append([len(leaves)])
            pending += [spans[-1], *reversed(node.named_children)]
        elif "comment" not in node.type:
            leaves += _parts(text_of(node))
    document: list[str] = []
    for start, end in spans:
        if len(document) < LONGEST_DOCUMENT:
            document += leaves[start:end]
    return document


@lru_cache(maxsize=100_000)
def _parts(name: str) -> list[str]:
    return split_identifier(name)


_WRITERS: dict[str, Callable[[list[Node], Language], list[str]]] = {
    "src": _source,
    "ast": _syntax,
    "ident": _identifiers,
}
