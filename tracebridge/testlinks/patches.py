"""Which lines of a file a unified diff touches."""

import re
from collections.abc import Iterator

# An insertion lies half-way between two lines.
Position = float

_HUNK = re.compile(r"@@ -([0-9]{1,9})(?:,([0-9]{1,9}))? \+([0-9]{1,9})(?:,([0-9]{1,9}))? @@")


def touched_lines(patch: str, applied: bool = False) -> list[Position]:
    """The lines in the file as it was before the change, or as it is once the change is applied."""
    return sorted(set(_positions(patch, applied)))


def _positions(patch: str, applied: bool) -> Iterator[Position]:
    own, other = "+-" if applied else "-+"
    line, previous = None, ""
    for text in patch.split("\n"):
        mark = text[:1]
        if hunk := _HUNK.match(text):
            start, count = hunk.groups()[2:] if applied else hunk.groups()[:2]
            # An empty side names the line before the place.
            line = int(start) + (count == "0")
        elif line is None or mark == "\\":
            continue
        elif mark != other:
            if mark == own and text[1:].strip():
                yield line
            line += 1
        elif previous not in (own, other):
            # Indented lines straight after a function's last one continue that function.
            yield line - 1 if text[1:2].isspace() and text[1:].strip() else line - 0.5
        previous = mark


def creates_file(patch: str) -> bool:
    return patch.startswith("@@ -0,0 ")


def deletes_file(patch: str) -> bool:
    return bool((hunk := _HUNK.match(patch)) and hunk.groups()[2:] == ("0", "0"))
