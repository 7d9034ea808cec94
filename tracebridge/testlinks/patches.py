"""Which lines of a file a unified diff touches."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import groupby
from string import ascii_letters
from zlib import crc32

# An insertion lies half-way between two lines.
Position = float

_HUNK = re.compile(r"@@ -([0-9]{1,9})(?:,([0-9]{1,9}))? \+([0-9]{1,9})(?:,([0-9]{1,9}))? @@")


def touched_lines(patch: str, applied: bool = False) -> list[Position]:
    """The lines in the file as it was before the change, or as it is once the change is applied."""
    return sorted(set(_positions(patch, applied)))


def lines_within(lines: list[Position], first: int, last: int) -> list[Position]:
    return lines[bisect_left(lines, first) : bisect_right(lines, last)]


def _positions(patch: str, applied: bool) -> Iterator[Position]:
    own, other = "+-" if applied else "-+"
    line = None
    for is_change, run in groupby(patch.split("\n"), lambda text: text[:1] in ("+", "-", "\\")):
        texts = [text for text in run if text[:1] != "\\"]
        if not is_change:
            for text in texts:
                line = _start(text, applied) or (line and line + 1)
        elif line and texts:
            mine = [text[1:] for text in texts if text[0] == own]
            yield from (number for number, text in enumerate(mine, line) if text.strip())
            line += len(mine)
            if not any(map(str.strip, mine)):
                # Indented lines straight after a function's last one continue that function.
                first = next((text[1:] for text in texts if text[0] == other), "")
                yield line - 1 if first[:1].isspace() and first.strip() else line - 0.5


def _start(text: str, applied: bool) -> int | None:
    """The number of a hunk's first line, if the text is its header."""
    if not (hunk := _HUNK.match(text)):
        return None
    start, count = hunk.groups()[2:] if applied else hunk.groups()[:2]
    # An empty side names the line before the place.
    return int(start) + (count == "0")


def fingerprint(lines: Iterable[str]) -> str:
    """One letter for each line: enough to tell that lines have moved, but not what they say."""
    return "".join(
        ascii_letters[crc32(line.strip("\ufeff\r").encode(errors="replace")) % 52] for line in lines
    )


def applies(patch: str, lines: str) -> bool:
    """Whether the patch was made against the file with this fingerprint, as far as its own lines show."""
    place = None
    for text in patch.split("\n"):
        if start := _start(text, applied=False):
            place = start - 1
        elif place is not None and text[:1] in (" ", "-"):
            if fingerprint([text[1:]]) != lines[place : place + 1]:
                return False
            place += 1
    return True


def added_lines(patch: str) -> list[str]:
    return [line[1:] for line in patch.split("\n") if line.startswith("+")]


def creates_file(patch: str) -> bool:
    return patch.startswith("@@ -0,0 ")


def deletes_file(patch: str) -> bool:
    return bool((hunk := _HUNK.match(patch)) and hunk.groups()[2:] == ("0", "0"))
