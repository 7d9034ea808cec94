"""Git's prepare-commit-msg hook: installing it, and adding comments that never reach the commit."""

import os
import shlex
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tracebridge.errors import TracebridgeError
from tracebridge.history.git import git
from tracebridge.output.terminal import one_line

_MARK = "# Written by tracebridge suggest --install-hook. Delete this file to remove it."
_SCISSORS = " ------------------------ >8 ------------------------"


def install_hook(folder: Path) -> Path:
    path = folder / git(folder, "rev-parse", "--git-path", "hooks") / "prepare-commit-msg"
    # -P keeps the repository's own modules off Python's path.
    line = f'{shlex.quote(sys.executable)} -P -m bot suggest --hook -- "$@" 2>/dev/null || true'
    if os.path.lexists(path) and not (path.is_file() and _MARK.encode() in path.read_bytes()):
        raise TracebridgeError(f"{path} exists and is left as it is. Add this line to it:\n{line}")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{_MARK}\n{line}\n", encoding="utf-8", newline="\n")
    path.chmod(0o755)
    return path


@dataclass(frozen=True)
class Draft:
    """A commit message on its way to the editor."""

    lines: list[str]
    # What starts a comment.
    mark: str
    # Whether git drops only what is below the scissors line.
    cuts: bool

    @property
    def message(self) -> str:
        above = self.lines[: self._scissors()]
        return "\n".join(line for line in above if not line.startswith(self.mark))

    def with_comments(self, comments: Sequence[str]) -> str:
        marked = (place for place, line in enumerate(self.lines) if line.startswith(self.mark))
        place = next(marked, len(self.lines))
        if self.cuts or place == self._scissors():
            place = self._scissors() + 1
        added = [f"{self.mark} {one_line(comment)}".rstrip() for comment in [*comments, ""]]
        return "\n".join([*self.lines[:place], *added, *self.lines[place:]])

    def _scissors(self) -> int:
        line = self.mark + _SCISSORS
        return self.lines.index(line) if line in self.lines else sys.maxsize


def open_draft(text: str, source: str, settings: Mapping[str, str], editor: str) -> Draft | None:
    """None unless a person is about to edit the message and git will then drop the comments."""
    mark = settings.get("core.commentstring") or settings.get("core.commentchar") or "#"
    cleanup = settings.get("commit.cleanup", "default")
    # Git tells hooks with this editor that none will open, and then keeps comments.
    if editor == ":" or source in ("merge", "squash") or cleanup in ("verbatim", "whitespace"):
        return None
    # With "auto", the mark is one that the message does not use, so # only for an empty one.
    if mark == "auto" and source:
        return None
    draft = Draft(text.split("\n"), "#" if mark == "auto" else mark, cleanup == "scissors")
    return None if draft.cuts and draft.mark + _SCISSORS not in draft.lines else draft
