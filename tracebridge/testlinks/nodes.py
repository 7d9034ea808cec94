"""Small questions about a syntax tree."""

from tree_sitter import Node

from tracebridge.testlinks.languages.base import text_of

LONGEST_NAME = 200


def name_of(node: Node) -> str:
    text = text_of(node)
    return " ".join((text[1:-1] if "string" in node.type else text)[:LONGEST_NAME].split())


def with_comments(node: Node) -> Node:
    """The first of the comments that stand directly above the node, or the node."""
    while (
        (above := node.prev_sibling)
        and "comment" in above.type
        and above.end_point[0] >= node.start_point[0] - 1
    ):
        node = above
    return node


def error_line(node: Node) -> int:
    if not node.has_error:
        return 0
    while not node.is_error and (broken := next((item for item in node.children if item.has_error), None)):
        node = broken
    return node.start_point[0] + 1
