"""Reading one file's facts from the captures of its language's query."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from operator import itemgetter

from tree_sitter import Node, QueryCursor

from tracebridge.testlinks.chains import Chains
from tracebridge.testlinks.facts import (
    ASSERTION,
    DEFAULT_EXPORT,
    FOREIGN,
    THIS,
    UNKNOWN,
    Definition,
    Facts,
    Kind,
)
from tracebridge.testlinks.languages.base import Import, Language, text_of
from tracebridge.testlinks.nodes import error_line, name_of, with_comments
from tracebridge.testlinks.vocabulary import add_terms
from tracebridge.text.memo import Memo

Captures = dict[str, list[Node]]

# Definitions that are nested deeper than this count for the one around them.
DEEPEST_DEFINITION = 20
# Without a bound, tree-sitter takes cubic time on a declaration of hundreds of variables.
MOST_OPEN_MATCHES = 128
_KINDS: dict[str, Kind] = {
    "class": "class",
    "suite": "suite",
    "function": "function",
    "case": "function",
    "setup": "function",
}
# Captures that count once their node has run, in this order where several end together.
_AT_END = {name: order for order, name in enumerate(("use", "assert", "return", "declare", "assign"))}
_AT_START = {"import", "package", "parameter", "base", "returns", "owner", "test", "abstract", "hook"}
_EXPORTS = ("module.exports", "exports")


@dataclass(slots=True)
class _Frame:
    """An open definition. One inside a function is folded: what it does counts for that function."""

    place: int
    definition: Definition
    end: int
    folded: bool = False
    injected: bool = False
    locals: dict[str, str] = field(default_factory=dict)
    uses: list[str] = field(default_factory=list)
    # Where each use starts, to tell which of them an assertion holds.
    starts: list[int] = field(default_factory=list)


def read_facts(data: bytes, language: Language) -> Facts:
    facts = _Reader(data, language).read()
    facts.digest_declarations()
    add_terms(facts.definitions, data, language)
    return facts


class _Reader:
    def __init__(self, data: bytes, language: Language) -> None:
        self.data, self.language, self.root = data, language, language.parse(data).root_node
        self.imports: list[Import] = []
        self.is_assertion = Memo(lambda chain: language.assertion.search(chain.rpartition("(")[0]))
        self.facts = Facts([Definition("file", "", -1, 1, self.root.end_point[0] + 1, 0, len(data))])
        self.frames = [_Frame(0, self.facts.definitions[0], len(data) + 1)]
        # Nothing refers back to the reader, so that each tree is freed at once, without the collector.
        self.chain = Chains(language, self.imports, partial(_local, language, self.frames)).of

    def read(self) -> Facts:
        for (position, _, _), name, node, captures in sorted(self._events(), key=itemgetter(0)):
            # Positions are doubled, so that the end of one node comes before the start of the next.
            while position >= self.frames[-1].end * 2:
                self._close()
            if name in _KINDS:
                self._open(name, node, captures)
            else:
                _HANDLERS[name](self, node, captures)
        while self.frames:
            self._close()
        self.facts.imports = list(dict.fromkeys(self.imports))
        self.facts.error_line = error_line(self.root)
        return self.facts

    def _events(self) -> Iterator[tuple[tuple[int, int, int], str, Node, Captures]]:
        for _, captures in QueryCursor(self.language.query, match_limit=MOST_OPEN_MATCHES).matches(self.root):
            for name, nodes in captures.items():
                node = nodes[0]
                if name in _AT_END:
                    yield (node.end_byte * 2 - 1, _AT_END[name], -node.start_byte), name, node, captures
                elif name in _AT_START:
                    yield (node.start_byte * 2, 1, 0), name, node, captures
                elif name in _KINDS:
                    whole = self._with_header(node)
                    yield (whole.start_byte * 2, 0, -whole.end_byte), name, whole, captures

    def _with_header(self, node: Node) -> Node:
        while self.language.headers and (parent := node.parent) and parent.type in self.language.headers:
            # Several variables in one declaration cannot each start at its keyword.
            if (before := node.prev_named_sibling) and before.type == node.type:
                break
            node = parent
        return node

    def _open(self, capture: str, node: Node, captures: Captures) -> None:
        outer, name = self.frames[-1], name_of(captures["name"][0])
        # A test that is defined in a helper function is still a test.
        is_own_test = capture in ("case", "suite") and not outer.definition.is_test
        if (outer.definition.kind == "function" and not is_own_test) or len(self.frames) > DEEPEST_DEFINITION:
            if capture == "class":
                outer.locals[name] = UNKNOWN
            frame = _Frame(outer.place, outer.definition, node.end_byte, True, False, outer.locals)
            frame.uses, frame.starts = outer.uses, outer.starts
            self.frames.append(frame)
            return
        top = with_comments(node)
        lines = top.start_point[0] + 1, node.end_point[0] + 1
        definition = Definition(_KINDS[capture], name, outer.place, *lines, top.start_byte, node.end_byte)
        definition.is_test, definition.name_span = capture == "case", captures["name"][0].byte_range
        injected = self.language.is_injected(node, name)
        self.frames.append(_Frame(len(self.facts.definitions), definition, node.end_byte, False, injected))
        self.facts.definitions.append(definition)

    def _close(self) -> None:
        frame = self.frames.pop()
        if not frame.folded:
            frame.definition.uses = " ".join(frame.uses)

    def _on_use(self, node: Node, captures: Captures) -> None:
        frame, is_call = self.frames[-1], node.type in self.language.calls
        # `a.b` in `a.b()` or `a.b.c` is no use of its own, and neither is a local variable.
        if not is_call and (
            self.data.startswith((b"(", b"."), node.end_byte)
            or (not node.child_count and text_of(node) in frame.locals)
        ):
            return
        chain = self.chain(node)
        if is_call and self.is_assertion[chain]:
            self._on_assert(node, captures)
        if chain[0] != FOREIGN and (chain[0] != UNKNOWN or "." in chain):
            frame.uses.append(chain)
            frame.starts.append(node.start_byte)

    def _on_assert(self, node: Node, captures: Captures) -> None:
        frame, inside = self.frames[-1], 0
        for start, use in zip(reversed(frame.starts), reversed(frame.uses), strict=True):
            if start < node.start_byte or use[0] == ASSERTION:
                break
            inside += 1
        frame.uses.append(f"{ASSERTION}{inside}")
        frame.starts.append(-1)

    def _on_return(self, node: Node, captures: Captures) -> None:
        frame, chain = self.frames[-1], self.chain(node)
        if frame.folded or frame.definition.kind != "function" or chain[0] in (UNKNOWN, FOREIGN):
            return
        # What a function builds says more than the interface that it declares.
        known = frame.definition.returns
        if not known or (node.type in self.language.constructions and not known.endswith(")")):
            frame.definition.returns = chain

    def _on_parameter(self, node: Node, captures: Captures) -> None:
        frame = self.frames[-1]
        frame.definition.parameters += not frame.folded
        if "target" in captures and (name := text_of(captures["target"][0])):
            if frame.injected and name.isidentifier() and name not in self.language.own_names:
                frame.uses.append(name)
                frame.starts.append(-1)
            # An untyped fixture keeps its name, which leads to the function that makes it.
            if "type" in captures or not frame.injected:
                frame.locals[name] = self._held(name, captures)

    def _on_declare(self, node: Node, captures: Captures) -> None:
        frame, name = self.frames[-1], text_of(captures["target"][0])
        held = self._held(name, captures)
        if frame.definition.kind == "function":
            frame.locals[name] = held
        elif "value" in captures or name not in frame.definition.variables:
            frame.locals.pop(name, None)
            frame.definition.variables[name] = held

    def _on_assign(self, node: Node, captures: Captures) -> None:
        frame, target = self.frames[-1], captures["target"][0]
        if target.child_count:
            self._assign_member(self.chain(target), captures)
            return
        name = text_of(target)
        if name in frame.locals or frame.definition.kind != "function" or self.language.assigning_declares:
            self._on_declare(node, captures)
            return
        # A field, or a variable of the suite, that a set-up method fills.
        held = frame.locals[name] = self._held(name, captures)
        scopes = self._outer_scopes()
        if held[0] != UNKNOWN:
            next((item for item in scopes if name in item.variables), scopes[0]).variables[name] = held

    def _assign_member(self, target: str, captures: Captures) -> None:
        holder, _, name = target.rpartition(".")
        held = self._held(name, captures)
        if held[0] == UNKNOWN or held == target:
            return
        if holder == THIS:
            self._outer_scopes()[0].variables[name] = held
        elif holder in _EXPORTS or target in _EXPORTS:
            self.facts.definitions[0].variables[DEFAULT_EXPORT if target in _EXPORTS else name] = held

    def _outer_scopes(self) -> list[Definition]:
        """The classes and suites around this place, nearest first, and the file."""
        definitions = (item.definition for item in reversed(self.frames[: DEEPEST_DEFINITION + 1]))
        return [item for item in definitions if item.kind != "function"]

    def _held(self, name: str, captures: Captures) -> str:
        """What a variable holds: the object built for it, or its declared type, or its value."""
        value = captures["value"][0] if "value" in captures else None
        held = UNKNOWN
        if "type" in captures and not (value and value.type in self.language.constructions):
            held = self.chain(captures["type"][0])
        if held in (UNKNOWN, "var"):
            held = self.chain(value)
        return UNKNOWN + name if held == UNKNOWN and name.isidentifier() else held

    def _on_import(self, node: Node, captures: Captures) -> None:
        self.imports.extend(self.language.imports(node))

    def _on_package(self, node: Node, captures: Captures) -> None:
        self.facts.package = text_of(node)

    def _on_base(self, node: Node, captures: Captures) -> None:
        frame = self.frames[-1]
        if frame.definition.kind == "class":
            frame.definition.bases.append(self.chain(node))
        else:
            self._on_use(node, captures)

    def _on_returns(self, node: Node, captures: Captures) -> None:
        frame, chain = self.frames[-1], self.chain(node)
        if not frame.folded and chain != UNKNOWN:
            frame.definition.returns = chain

    def _on_owner(self, node: Node, captures: Captures) -> None:
        if not self.frames[-1].folded:
            owner = self.chain(node).removesuffix(".prototype").lstrip(UNKNOWN)
            self.frames[-1].definition.owner = "" if owner in _EXPORTS else owner

    def _on_test(self, node: Node, captures: Captures) -> None:
        frame = self.frames[-1]
        frame.definition.is_test |= not frame.folded and frame.definition.kind == "function"

    def _on_hook(self, node: Node, captures: Captures) -> None:
        self.frames[-1].definition.is_hook |= not self.frames[-1].folded

    def _on_abstract(self, node: Node, captures: Captures) -> None:
        self.frames[-1].definition.is_abstract |= not self.frames[-1].folded


_HANDLERS: dict[str, Callable[[_Reader, Node, Captures], None]] = {
    name: getattr(_Reader, f"_on_{name}") for name in (*_AT_END, *_AT_START)
}


def _local(language: Language, frames: list[_Frame], name: str) -> str:
    return THIS if name in language.own_names else frames[-1].locals.get(name, name)
