"""Checks that no regular expression of the product takes more than linear time.

Each pattern is searched through repetitions of its own fragments at two sizes, and the CPU times are
compared. That finds the usual faults; it is no proof. Exits with 1 if a pattern grows faster than its input.
"""

import ast
import itertools
import re
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from re import _parser  # type: ignore[attr-defined]
from typing import Any

ROOT = Path(__file__).parent.parent
PACKAGES = ("bot", "workers", "tracebridge")
SMALL, FACTOR = 2_000, 8
# Linear time gives FACTOR, and quadratic time its square.
WORST_GROWTH = 3 * FACTOR
MOST_FRAGMENTS = 40
_COMMON = ("a", "A", "1", " ", "\n", "_", "-", ".", "/", "中")
_CALLS = ("search", "match", "fullmatch", "sub", "findall", "finditer", "split")

Pattern = re.Pattern[Any]


def patterns() -> Iterator[tuple[str, Pattern, bool]]:
    """Each with its place, and whether it is only ever tried at the start of a text."""
    paths = sorted(path for package in PACKAGES for path in (ROOT / package).rglob("*.py"))
    sources = {path.relative_to(ROOT): path.read_text(encoding="utf-8") for path in paths}
    for path, source in sources.items():
        if not re.search(r"^import re$", source, re.MULTILINE):
            continue
        module = import_module(".".join(path.with_suffix("").parts))
        tree = ast.parse(source)
        names = {id(node.value): node.targets[0] for node in ast.walk(tree) if isinstance(node, ast.Assign)}
        for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
            function = ast.unparse(call.func)
            if function not in (f"re.{name}" for name in ("compile", *_CALLS)):
                continue
            given = call.args if function == "re.compile" else call.args[:1]
            try:
                pattern = eval(f"re.compile({', '.join(map(ast.unparse, given))})", vars(module))
            except NameError:
                print(f"{path}:{call.lineno} is built at run time, and not checked")
                continue
            uses = {function.removeprefix("re.")}
            if id(call) in names and function == "re.compile":
                name = re.escape(ast.unparse(names[id(call)]))
                readers = source if name.startswith("_") else "".join(sources.values())
                uses = set(re.findall(rf"\b{name}\.({'|'.join(_CALLS)})\b", readers)) or uses
            yield f"{path}:{call.lineno}", pattern, uses <= {"match", "fullmatch"}


def fragments(parsed: Any) -> Iterator[str]:
    """A pattern's runs of literal text, and one member of each of its classes."""
    for is_literal, group in itertools.groupby(parsed, lambda item: item[0] is _parser.LITERAL):
        if is_literal:
            yield "".join(chr(code) for _, code in group)
            continue
        for kind, value in group:
            if kind is _parser.IN:
                yield from [chr(one) for what, one in value if what is _parser.LITERAL][:2]
                yield from [chr(one[0]) for what, one in value if what is _parser.RANGE][:1]
            elif kind is _parser.NOT_LITERAL:
                yield chr(value)
            for inner in _nested(value):
                yield from fragments(inner)


def _nested(value: Any) -> Iterator[Any]:
    if isinstance(value, _parser.SubPattern):
        yield value
    elif isinstance(value, tuple | list):
        for part in value:
            yield from _nested(part)


def pumps(pattern: Pattern) -> Iterator[tuple[str, str]]:
    """A beginning, and what is repeated after it."""
    own = list(dict.fromkeys(fragments(_parser.parse(pattern.pattern, pattern.flags))))[:MOST_FRAGMENTS]
    pieces = list(dict.fromkeys([*own, *_COMMON]))
    yield from (("", piece) for piece in pieces)
    for first, second in itertools.product(own, pieces):
        yield from ((first, second), ("", first + second))
    for end in range(2, min(len(own), 8) + 1):
        yield from (("".join(own[:end]), piece) for piece in pieces)
        yield "", "".join(own[:end])


def growth(pattern: Pattern, anchored: bool) -> tuple[float, tuple[str, str]]:
    """The worst ratio of times among the slowest pumps."""
    run: Callable[[Any], object] = (
        pattern.fullmatch if anchored else lambda text: deque(pattern.finditer(text), 0)
    )

    def seconds(pump: tuple[str, str], size: int, times: int = 3) -> float:
        text = pump[0] + pump[1] * (size // len(pump[1])) + "\0"
        given = text.encode(errors="replace") if isinstance(pattern.pattern, bytes) else text
        taken = []
        for _ in range(times):
            started = time.process_time()
            run(given)
            taken.append(time.process_time() - started)
        return max(min(taken), 1e-5)

    slowest = sorted(pumps(pattern), key=lambda pump: seconds(pump, SMALL, 1))[-5:]
    return max((seconds(pump, SMALL * FACTOR) / seconds(pump, SMALL), pump) for pump in slowest)


def main() -> int:
    if growth(re.compile(r"<[^>]*>"), anchored=False)[0] <= WORST_GROWTH:
        sys.exit("A pattern known to be quadratic passed: the timings cannot be trusted.")
    ratios = []
    for place, pattern, anchored in patterns():
        ratio, (start, unit) = growth(pattern, anchored)
        ratios.append(ratio)
        if ratio > WORST_GROWTH:
            print(f"{place} takes {ratio:.0f}x as long on {start!r} + {unit!r} * n", flush=True)
    print(f"{len(ratios)} patterns; {FACTOR}x the input takes at most {max(ratios):.0f}x the time")
    return int(max(ratios) > WORST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
