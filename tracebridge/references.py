"""The one parser of references to issues, such as `Fixes #12`, in descriptions and commit messages."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from markdown_it import MarkdownIt

# GitHub's own cap on a description. A longer commit message is read this far.
MAX_CHARACTERS = 65_536

# One character for one, so that positions in the narrowed text hold in the original.
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x3000: 0x20, 0xA0: 0x20}

_MAYBE = re.compile(r"#\d|gh-\d|/issues/\d", re.IGNORECASE)
_NUMBER = r"[1-9]\d{0,8}(?!\w|\.\d)"
_NAME = r"[\w-]{1,39}/[\w.-]{1,100}"
_URL_REST = r"[^\s<>\"'()\[\],;\x80-\U0010ffff]*"
# re.ASCII makes Chinese, Japanese and Korean letters word boundaries.
_REFERENCE = re.compile(
    rf"""
    (?:\b(?P<keyword>close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?::?[ \t]{{1,8}}|:|(?=\#)))?
    (?:
        (?<![\w.-])(?:https?://)?(?:www\.)?(?P<host>[\w.-]{{1,100}}(?::\d{{1,5}})?)
            /(?P<url_name>{_NAME})/issues/(?P<url_number>{_NUMBER}){_URL_REST}
      | \b(?:https?://|www\.){_URL_REST}
      | (?<![\w./-])(?P<name>{_NAME})\#(?P<named_number>{_NUMBER})
      | (?<![\w/-])gh-(?P<gh_number>{_NUMBER})
      | (?(keyword)|(?:\b(?:issues?|bug|refs?|see)|(?<![\w&])(?<![a-z]/)))\#(?P<number>{_NUMBER})
    )
    """,
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
# Lower case only: "Background: #123" is a heading of many templates.
_STYLE_BEFORE = re.compile(
    r"(?:[cC]olou?r|background|border|fill|stroke|shadow|outline)[\w-]{0,12}[\"']? ?[:=]"
    r"(?:[\s\"'\d.]|px|em|solid|dashed|dotted)*$"
)
_COLOUR_WORD = re.compile(r"colou?r|background|farbe|色|색", re.IGNORECASE)

# Every alternative may end at the end of the text, so that an unclosed one is scanned once.
_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|<(code|pre|style|script)\b.*?(?:</\1>|\Z)"
    r"|<a\s[^<>]{0,200}?href=[\"'](?P<href>[^\"'<>]*).*?(?:</a>|\Z)|(?P<style></?(?:strong|em|b|i)>)|<[^<>]*>",
    re.DOTALL | re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Reference:
    number: int
    closes: bool = False
    # "owner/name" in lower case, or "" for the repository that the text is in.
    repository: str = ""


@dataclass(frozen=True, slots=True)
class Links:
    """Issue numbers that a change closes, and those that it only mentions."""

    closes: frozenset[int] = frozenset()
    mentions: frozenset[int] = frozenset()

    @property
    def issues(self) -> tuple[int, ...]:
        return tuple(sorted(self.closes | self.mentions))

    def __bool__(self) -> bool:
        return bool(self.closes or self.mentions)

    def __or__(self, other: "Links") -> "Links":
        closes = self.closes | other.closes
        return Links(closes, (self.mentions | other.mentions) - closes)


def find_references(
    text: str, repository: str = "", host: str = "github.com", *, markdown: bool = True
) -> list[Reference]:
    """Each reference once, in order. Whether its number is an issue is for the caller to check.

    Pass `markdown=False` for a commit message or a title, in which indented lines are not code.
    """
    text = _narrow(text[:MAX_CHARACTERS])
    if not _MAYBE.search(text):
        return []
    closes: dict[tuple[str, int], bool] = {}
    for _, reference in _scan(_visible(text, markdown), repository, host):
        key = (reference.repository, reference.number)
        closes[key] = closes.get(key, False) or reference.closes
    return [Reference(number, closing, name) for (name, number), closing in closes.items()]


def links_among(
    references: Iterable[Reference], is_issue: Callable[[int], bool], repository: str = ""
) -> Links:
    """The references that name an issue, of the text's own repository unless another is given."""
    real = [ref for ref in references if ref.repository == repository.lower() and is_issue(ref.number)]
    closes = frozenset(ref.number for ref in real if ref.closes)
    return Links(closes, frozenset(ref.number for ref in real) - closes)


def change_references(
    title: str, body: str, messages: Iterable[str], repository: str = "", host: str = "github.com"
) -> list[Reference]:
    """The references of a pull request and its commits. A keyword in its title closes nothing."""
    in_title = find_references(title, repository, host, markdown=False)
    return [
        *(Reference(ref.number, False, ref.repository) for ref in in_title),
        *find_references(body, repository, host),
        *(ref for message in messages for ref in find_references(message, repository, host, markdown=False)),
    ]


def erase_references(text: str, repository: str = "", host: str = "github.com") -> str:
    """The text without references and their keywords, also those in code and comments."""
    if not _MAYBE.search(_narrow(text)):
        return text
    return "\n".join(_erase_in_line(line, repository, host) for line in text.split("\n"))


def _erase_in_line(text: str, repository: str, host: str) -> str:
    narrow, kept, position = _narrow(text), [], 0
    for match, _ in _scan(narrow, repository, host) if _MAYBE.search(narrow) else ():
        kept.append(text[position : match.start()])
        position = match.end()
    # A space, so that what stood around a reference cannot join into a new one.
    return " ".join([*kept, text[position:]])


def _narrow(text: str) -> str:
    return text if text.isascii() else text.translate(_NARROW)


def _scan(text: str, repository: str, host: str) -> Iterator[tuple[re.Match[str], Reference]]:
    for match in _REFERENCE.finditer(text):
        number = match["number"] or match["gh_number"] or match["named_number"] or match["url_number"]
        if not number or (match["host"] and match["host"].lower() != host.lower()) or _is_colour(match):
            continue
        name = (match["name"] or match["url_name"] or "").lower()
        yield (
            match,
            Reference(int(number), bool(match["keyword"]), "" if name == repository.lower() else name),
        )


def _is_colour(match: re.Match[str]) -> bool:
    digits = len(match["number"] or "")
    if match["keyword"] or digits not in (3, 4, 6, 8):
        return False
    before = match.string[max(0, match.start() - 40) : match.start()].rpartition("\n")[2]
    return bool(_STYLE_BEFORE.search(before) or (digits >= 6 and _COLOUR_WORD.search(before)))


def _visible(text: str, markdown: bool) -> str:
    """What a reader sees outside code, with each link replaced by its target."""

    def replace(match: re.Match[str]) -> str:
        if match["href"]:
            # A target such as "#12" is a place on the page.
            return f" {match['href']} " if "://" in match["href"] else " "
        return "" if match["style"] else "\n"

    if not any(mark in text for mark in ("`", "<", "](", "]:", "~~~", "&", "*", "_", "    ", "\t")):
        return text
    return html.unescape(_MARKUP.sub(replace, _parser(markdown).render(text)))


@cache
def _parser(markdown: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark")
    return parser if markdown else parser.disable("code")
