"""Reducing a diff to the text that says what a change is about."""

import re
from collections.abc import Iterable, Mapping

from tracebridge.records import ChangedFile

MAX_FILES = 300
MAX_FILE_CHARACTERS = 20_000
MAX_DIFF_CHARACTERS = 200_000
# No person writes a longer line of code or prose; minifiers and embedded data do.
MAX_LINE_CHARACTERS = 2_000

_NOISE = re.compile(
    r"(?:^|/)(?:node_modules|bower_components|vendor|vendored|third[_-]?party|dist|__generated__"
    r"|__snapshots__|__pycache__|\.yarn)/"
    r"|(?:^|/)(?:package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum|packages\.lock\.json)$"
    r"|(?:_pb2(?:_grpc)?\.pyi?|[._]generated\.\w{1,5}|\.pb\.(?:go|cc|h)|\.min\.(?:js|css)|\.g\.dart)$"
    r"|\.(?:lock|lockb|lockfile|map|snap|png|jpe?g|gif|ico|svg|webp|bmp|pdf|zip|gz|tgz|bz2|xz|7z|jar|war"
    r"|class|pyc|so|dll|dylib|exe|bin|wasm|woff2?|ttf|otf|eot|mp[34]|wav|mov|npy|npz|pkl|onnx)$",
    re.IGNORECASE,
)
_GENERATED = re.compile(r"@generated\b|Code generated .{0,200} DO NOT EDIT")


def is_noise(path: str) -> bool:
    """Whether the path is that of a generated, vendored, lock or binary file."""
    return bool(_NOISE.search(path))


def changed_lines(patch: str) -> str:
    """The added and removed lines of one file's hunks, as GitHub gives them: without a header."""
    return "\n".join(line[1:] for line in patch.split("\n") if line[:1] in ("+", "-"))


def changed_files(patches: Mapping[str, str]) -> tuple[ChangedFile, ...]:
    return tuple(ChangedFile(path, changed_lines(patch)) for path, patch in patches.items())


def readable_files(files: Iterable[ChangedFile]) -> tuple[ChangedFile, ...]:
    """The files that people wrote, cut so that none drowns the rest. Applying it twice changes nothing."""
    every = list(files)
    written = [file for file in every if not is_noise(file.path) and not _GENERATED.search(file.text, 0, 500)]
    if not written:
        # A change of nothing but a lock file or an image is still about that file.
        return tuple(ChangedFile(file.path) for file in every[:MAX_FILES])
    written = written[:MAX_FILES]
    share = min(MAX_FILE_CHARACTERS, _fair_share([len(file.text) for file in written]))
    return tuple(ChangedFile(file.path, _without_minified(file.text[:share])) for file in written)


def _fair_share(sizes: list[int]) -> int:
    """The largest cap on a file that keeps the whole within its limit: small files stay whole."""
    left = MAX_DIFF_CHARACTERS
    for place, size in enumerate(sorted(sizes)):
        share = left // (len(sizes) - place)
        if size > share:
            return share
        left -= size
    return MAX_DIFF_CHARACTERS


def _without_minified(text: str) -> str:
    if len(text) <= MAX_LINE_CHARACTERS:
        return text
    return "\n".join(line for line in text.split("\n") if not _is_minified(line))


def _is_minified(line: str) -> bool:
    # A long paragraph has spaces, or is in a script that needs none.
    return len(line) > MAX_LINE_CHARACTERS and line.isascii() and line.count(" ") * 40 < len(line)
