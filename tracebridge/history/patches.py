"""The changed files of many commits, from one git process and in bounded memory."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import IO

from tracebridge.diffs import MAX_FILE_CHARACTERS, MAX_FILES, is_noise, readable_files
from tracebridge.history.git import PLAIN_DIFF, git_stream
from tracebridge.records import ChangedFile

# GitHub lists no more files of a change than this.
MAX_FILES_READ = 10 * MAX_FILES
_MAX_FILE_BYTES = 3 * MAX_FILE_CHARACTERS
_PATCH = (*PLAIN_DIFF, "--patch", "--unified=0", "--find-renames", "--diff-algorithm=myers")

Files = tuple[ChangedFile, ...]


def commit_files(folder: Path, shas: Collection[str], *, text: bool = True) -> Iterator[tuple[str, Files]]:
    """Each commit with its readable files, in the order given. A merge has none.

    Without `text`, only the paths, for which git needs no file's contents.
    """
    if not shas:
        return
    shown = _PATCH if text else ("--raw", "--no-renames", "--no-relative")
    arguments = ("log", "--stdin", "--no-walk=unsorted", "--root", "--format=commit %H", *shown)
    # A partial clone would otherwise go to its remote once for every commit.
    offline = {"GIT_ALLOW_PROTOCOL": ""}
    with git_stream(folder, *arguments, stdin="\n".join([*shas, ""]), environment=offline) as output:
        yield from read_patches(output)


def diff_files(folder: Path, *arguments: str) -> Files:
    """The readable files of `git diff` with these SHAs or options."""
    with git_stream(folder, "diff", *_PATCH, *arguments, "--") as output:
        return combined(files for _, files in read_patches(output))


def combined(parts: Iterable[Files]) -> Files:
    """The files of several commits as those of one change."""
    texts = defaultdict(list)
    for files in parts:
        for file in files:
            texts[file.path].append(file.text)
    return readable_files(ChangedFile(path, "\n".join(filter(None, texts[path]))) for path in sorted(texts))


def read_patches(output: IO[bytes]) -> Iterator[tuple[str, Files]]:
    """Without context, every line of a file starts with + or -, so none can pass for a header."""
    sha = ""
    files: list[tuple[str, list[bytes]]] = []
    kept: list[bytes] = []
    room = 0
    while line := output.readline(_MAX_FILE_BYTES):
        if line[-1] != 10:
            _skip_rest_of_line(output)
        if line[0] in b"+-":
            if room > 0:
                kept.append(line[1:])
                room -= len(line)
        elif line.startswith(b"@@"):
            if not kept and not is_noise(files[-1][0]) and len(files) < MAX_FILES_READ:
                room = _MAX_FILE_BYTES
        elif line.startswith(b"diff --git "):
            kept, room = [], 0
            # The line names the same path twice, except for a rename, which a later line corrects.
            names = line[11:-1]
            files.append((_path(names[len(names) // 2 + 1 :]).removeprefix("b/"), kept))
        elif line.startswith(b"rename to "):
            files[-1] = (_path(line[10:-1]), kept)
        elif line.startswith(b":"):
            files.append((_path(line[:-1].partition(b"\t")[2]), []))
        elif line.startswith(b"commit "):
            yield from _finished(sha, files)
            sha, files = line[7:-1].decode(), []
    yield from _finished(sha, files)


def _finished(sha: str, files: list[tuple[str, list[bytes]]]) -> Iterator[tuple[str, Files]]:
    if sha or files:
        texts = ((path, b"".join(lines).decode(errors="replace")) for path, lines in files)
        yield sha, readable_files(ChangedFile(path, text.removesuffix("\n")) for path, text in texts)


def _skip_rest_of_line(output: IO[bytes]) -> None:
    while (rest := output.readline(_MAX_FILE_BYTES)) and rest[-1] != 10:
        pass


def _path(name: bytes) -> str:
    if len(name) > 1 and name.startswith(b'"') and name.endswith(b'"'):
        # Git quotes an unusual name as C would.
        name = name[1:-1].decode("unicode_escape", errors="replace").encode("latin-1", errors="replace")
    return name.decode(errors="replace")
