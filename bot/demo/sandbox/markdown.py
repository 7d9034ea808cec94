"""Markdown as GitHub treats it: what it shows, and which references and mentions come alive."""

import html
import re
from dataclasses import dataclass, field
from functools import cache
from html.parser import HTMLParser
from urllib.parse import urlsplit

from markdown_it import MarkdownIt

SHOWN_TAGS = {
    *("a", "b", "br", "code", "del", "em", "i", "kbd", "s", "strong", "sub", "sup"),
    *("blockquote", "details", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "p", "pre", "summary"),
    *("li", "ol", "ul", "table", "tbody", "td", "th", "thead", "tr"),
}
# GitHub looks for references in the rendered text, so a backslash does not stop it. These tags do.
INERT_TAGS = ("a", "code", "pre")

_REPOSITORY = r"[\w.-]{1,100}/[\w.-]{1,100}"
_REFERENCE = re.compile(
    r"(?P<keyword>\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? {1,9})?"
    rf"(?:https?://(?P<host>[\w.:-]{{1,100}})/(?P<path>{_REPOSITORY})/(?:issues|pull)/"
    rf"|(?<![\w/])(?:(?P<name>{_REPOSITORY})?#|GH-))(?P<number>\d{{1,9}})\b",
    re.ASCII | re.IGNORECASE,
)
_MENTION = re.compile(r"(?<![\w/`])@([a-z\d][a-z\d-]{0,38})", re.ASCII | re.IGNORECASE)
_WORTH_RENDERING = re.compile(r"[@&]|#\d|GH-\d|/(?:issues|pull)/\d", re.IGNORECASE)


@dataclass(frozen=True)
class Reference:
    # Empty for the repository that holds the text.
    repository: str
    number: int
    closes: bool


@dataclass
class Effects:
    references: list[Reference] = field(default_factory=list)
    mentions: list[str] = field(default_factory=list)


class _Page(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.shown: list[str] = []
        self.live: list[str] = []
        self._open: list[str] = []
        self.feed(_markdown().render(text))
        self.close()
        self.shown += [f"</{tag}>" for tag in reversed(self._open)]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        address = (dict(attrs).get("href") or "") if tag == "a" else ""
        self.live.append(f"{address}\n")
        if tag in SHOWN_TAGS:
            is_web = address.startswith(("http://", "https://"))
            self.shown.append(f'<a href="{html.escape(address)}">' if is_web else f"<{tag}>")
            if tag not in ("br", "hr"):
                self._open.append(tag)

    def handle_endtag(self, tag: str) -> None:
        self.live.append("\n")
        if self._open and self._open[-1] == tag:
            self.shown.append(f"</{self._open.pop()}>")

    def handle_data(self, data: str) -> None:
        self.shown.append(html.escape(data))
        if not any(tag in self._open for tag in INERT_TAGS):
            self.live.append(data)


@cache
def _markdown() -> MarkdownIt:
    return MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"])


def render(text: str) -> str:
    """HTML that is safe to show: only plain tags survive, and no attribute but a link's address."""
    return "".join(_Page(text).shown)


def effects(text: str | None, web_url: str, is_markdown: bool = True) -> Effects:
    if not text or not _WORTH_RENDERING.search(text):
        return Effects()
    live = "".join(_Page(text).live) if is_markdown else text
    references = [
        Reference(match["path"] or match["name"] or "", int(match["number"]), bool(match["keyword"]))
        for match in _REFERENCE.finditer(live)
        if match["host"] in (None, urlsplit(web_url).netloc)
    ]
    return Effects(references, _MENTION.findall(live))
