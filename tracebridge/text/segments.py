"""Markdown as prose, code, stack traces and URLs, and prose as sentences.

People paste logs and code without fences, so this reads line by line and judges each by its looks. That
also keeps it linear, and many times faster than a Markdown parser.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from tracebridge.text.scripts import CJK
from tracebridge.text.tokens import plain_words

Kind = Literal["prose", "code", "trace", "url"]


class Segment(NamedTuple):
    kind: Kind
    text: str


_FENCE = re.compile(r"[ \t>]{0,12}(`{3,}+|~{3,}+)([^`]*+)$")
_TRACE = re.compile(
    r"""\s*+(?:
        Traceback\ \(most | File\ "[^"]{1,500}",\ line\ \d | Caused\ by:\s | Exception\ in\ thread
      | at\ (?:[\w$<>/]++\.[\w$.<>/]++\ ?\( | \S++\ \(\S+:\d | [^\s:]++:\d) | \.\.\.\ \d++\ more
      | goroutine\ \d | panic:\s | \S{1,300}\.go:\d | (?:\#\d++|@)\s++0x[0-9a-f] | \*\*\*\ [A-Z]
      | [\w.$]{0,200}(?:Error|Exception):\s | [IWEF]\d{4}\ \d\d:\d\d
      | \[?(?:[A-Z]{4,7}\]?\ )?\d{4}-\d\d-\d\d[\ T]\d\d:\d\d:\d\d
    )""",
    re.VERBOSE | re.ASCII,
)
_CODE = re.compile(
    r"""\s*+(?:
        \$\ \S | >>>\s | \#include\b | (?:def|func|function|fn)\ [\w.]++\( | import\ [\w.]++(?:;|$|\ as\ )
      | from\ [\w.]++\ import\s | [\w.\[\]]++\ ?[-+:]?=[^=] | [\w.]++\(.*\);?$ | [})\]]++[;,]?$ | </?\w++>.*>$
    )""",
    re.VERBOSE | re.ASCII,
)
_MARKER = re.compile(r"\s*+(?:(?:[-*+]|\d{1,3}[.)]|#{1,6}|\[[ xX]\])\s++|>\s*+)*+")
INLINE = re.compile(
    r"(?<!`)`{1,3}+(?P<code>[^`]{1,1000}+)`{1,3}"
    r"|(?:\]\()?(?P<url>https?://[!#-'*-;=?-Z\\^_a-z|~]++)\)?"
    r"|</?(?:a|b|br|code|details|div|em|h[1-6]|i|img|kbd|li|p|pre|span|strong|sub|summary|sup|t[dhr]|table|ul)"
    r"(?:\s[^<>]{0,1000}+)?/?>"
)
_STRING_OR_COMMENT = re.compile(
    r"""(?:(?<!:)//++|/\*++|<!--|(?<!\S)(?:\#++|--\s|\*\s|\x22{3}))(.*)"""
    r"""|"([^"]{0,1000}+)"|(?<!\w)'([^']{0,1000}+)[']"""
)
_SENTENCE_END = re.compile(rf"(?<=。)|(?<=[{CJK}][!?！？])(?![!?])|(?<=[.!?])(?<!\b[a-zA-Z0-9]\.)\s+|\n")
_CJK = re.compile(f"[{CJK}]")
_LETTER = re.compile(r"[^\W\d_]")


def visible(markdown: str) -> str:
    """The text without HTML comments, where templates keep their instructions."""
    kept, position = [], 0
    while (start := markdown.find("<!--", position)) >= 0 and (end := markdown.find("-->", start)) >= 0:
        kept.append(markdown[position:start])
        position = end + 3
    return " ".join([*kept, markdown[position:]])


def segments(markdown: str) -> list[Segment]:
    """The text's parts in order. Inline code and URLs follow the line of prose that they stood in."""
    found: list[Segment] = []
    for kind, line in lines(markdown):
        if kind != "prose":
            found.append(Segment(kind, line))
            continue
        if prose := without_inline(line).strip():
            found.append(Segment("prose", prose))
        for match in INLINE.finditer(line):
            if match.lastgroup:
                found.append(Segment("code" if match["code"] else "url", match[match.lastgroup]))
    return found


def lines(markdown: str) -> Iterator[Segment]:
    """Each line that is not blank, with its kind. Prose loses its list, quote and heading markers."""
    fence = ""
    in_python_trace = False
    for line in visible(markdown).splitlines():
        marks = _FENCE.match(line)
        if marks and (not fence or (marks[1].startswith(fence) and not marks[2].strip())):
            fence = "" if fence else marks[1]
        elif _TRACE.match(line) or (in_python_trace and line.startswith("  ")):
            in_python_trace = line.lstrip().startswith('File "')
            yield Segment("trace", line)
        elif line.strip():
            in_python_trace = False
            if fence or _looks_like_code(line):
                yield Segment("code", line)
            else:
                yield Segment("prose", _MARKER.sub("", line, count=1))


def without_inline(prose: str) -> str:
    """A line of prose without its code spans, URLs and HTML tags."""
    return INLINE.sub(" ", prose)


def readable_in_code(line: str) -> list[str]:
    """What a person reads in a line of code: its strings and its comment, or all of a line of text."""
    found = [next(filter(None, groups), "") for groups in _STRING_OR_COMMENT.findall(line)]
    rest = _STRING_OR_COMMENT.sub('""', line)
    if not _looks_like_code(rest) and (not found or _CJK.search(rest) or len(plain_words(rest)) > 3):
        return [line]
    return [text.removesuffix("*/").removesuffix("-->") for text in found if text]


def sentences(prose: str) -> list[str]:
    """A line break ends a sentence too, as it does when GitHub shows an issue."""
    return [sentence.strip() for sentence in _SENTENCE_END.split(prose) if _LETTER.search(sentence)]


def _looks_like_code(line: str) -> bool:
    line = line.rstrip()
    if line.endswith(("{", ");")) or _CODE.match(line):
        # "batch_size=1 时报错" is a sentence about code.
        return not _CJK.search(line) or line.endswith(("{", ";", ")", ">"))
    return False
