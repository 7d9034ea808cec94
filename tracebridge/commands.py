"""What people tell the App, in a comment or with a button, and the line that a link adds to a description."""

import re
import unicodedata
from dataclasses import dataclass

from markdown_it import MarkdownIt

from tracebridge.references import MAX_CHARACTERS, Reference, find_references

MAX_COMMANDS = 10
VERBS = ("link", "close", "dismiss", "recheck")
# Stands in for a command that we cannot read, so that its author can be told.
UNKNOWN = "unknown"

_COMMAND = re.compile(r"/tracebridge(?:\s+(?P<rest>.*))?", re.IGNORECASE)
_TARGET = re.compile(r"(?:(?P<name>[\w-]{1,39}/[\w.-]{1,100})#|#|gh-)?(?P<number>[1-9]\d{0,8})", re.ASCII)
_BUTTON = re.compile(r"(?P<verb>[lcd]):(?P<number>\d{1,9})(?::(?P<repository>\d{1,18}))?", re.ASCII)


@dataclass(frozen=True, slots=True)
class Command:
    verb: str
    # 0 where none is given.
    number: int = 0
    # Another repository, by name in a comment and by id on a button.
    repository: str | int = ""


def parse_commands(comment: str) -> list[Command]:
    """A command is a line of its own. One that is quoted, or shown as code, is not meant."""
    text = unicodedata.normalize("NFKC", comment[:MAX_CHARACTERS])
    if "/tracebridge" not in text.lower():
        return []
    blocks = MarkdownIt("commonmark").disable("inline").parse(text)
    lines = (
        line
        for block in blocks
        if block.type == "inline" and block.level == 1
        for line in block.content.split("\n")
    )
    matches = (_COMMAND.fullmatch(line.strip()) for line in lines)
    return [command for match in matches if match for command in _commands(match["rest"] or "")][
        :MAX_COMMANDS
    ]


def _commands(rest: str) -> list[Command]:
    verb, *words = rest.lower().rstrip(".。!").replace(",", " ").split() or [UNKNOWN]
    if not words and verb in ("dismiss", "recheck"):
        return [Command(verb)]
    targets = [match for word in words if (match := _TARGET.fullmatch(word))]
    if verb not in ("link", "close", "dismiss") or not words or len(targets) < len(words):
        return [Command(UNKNOWN)]
    return [Command(verb, int(target["number"]), target["name"] or "") for target in targets]


def button_identifier(command: Command) -> str:
    """Short, as GitHub allows 20 characters."""
    return f"{command.verb[0]}:{command.number}" + (f":{command.repository}" if command.repository else "")


def parse_button(identifier: str) -> Command | None:
    if not (match := _BUTTON.fullmatch(identifier)):
        return None
    verb = next(verb for verb in VERBS if verb[0] == match["verb"])
    return Command(verb, int(match["number"]), int(match["repository"]) if match["repository"] else "")


def link_line(reference: str, closes: bool) -> str:
    """English in every language, as GitHub knows no other closing keyword."""
    return f"{'Closes' if closes else 'Related to'} {reference}"


def with_link(description: str, wanted: Reference, repository: str, host: str) -> str:
    """The description with one more line, unless it has that link already."""

    def has_link(text: str) -> bool:
        return any(
            (found.repository, found.number) == (wanted.repository, wanted.number)
            and found.closes >= wanted.closes
            for found in find_references(text, repository, host)
        )

    if has_link(description):
        return description
    line = link_line(f"{wanted.repository}#{wanted.number}", wanted.closes)
    gap = "\r\n\r\n" if "\r\n" in description else "\n\n"
    appended = description + gap + line if description else line
    # A code block or an HTML comment that is never closed would swallow a last line.
    return appended if has_link(appended) else line + gap + description
