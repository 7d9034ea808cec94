"""Finding the source files of a folder or a git revision. They are only ever read as data."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pathspec import GitIgnoreSpec

from tracebridge.diffs import is_noise
from tracebridge.errors import TracebridgeError
from tracebridge.history.git import git, git_stream
from tracebridge.testlinks.languages import language_of

MAX_FILE_BYTES = 2_000_000
MAX_SOURCE_FILES = 50_000
MAX_SOURCE_BYTES = 300_000_000
# A file whose lines are longer than this on average was written by a minifier.
MAX_MEAN_LINE_BYTES = 500

_NOT_OURS = re.compile(r"(?:^|/)(?:\.[^/]+|site-packages|testdata|generated-(?:test-)?sources)/")
_GENERATED = re.compile(rb"@generated\b|DO NOT EDIT|uto(?:matically)?[- ]?generated (?:by|from|file)")


class TooMuchSource(TracebridgeError):
    pass


@dataclass(slots=True)
class Sources:
    max_bytes: int = MAX_SOURCE_BYTES
    files: dict[str, bytes] = field(default_factory=dict)
    # Why a file was left out or read only in part, by path.
    problems: dict[str, str] = field(default_factory=dict)
    _bytes: int = 0

    def admit(self, path: str, size: int) -> bool:
        """Count a file against the limits before it is read."""
        if size > MAX_FILE_BYTES:
            self.problems[path] = f"skipped, because it is larger than {MAX_FILE_BYTES:,} bytes"
            return False
        self._bytes += size
        if self._bytes > self.max_bytes:
            raise TooMuchSource(f"There is more source code than the limit of {self.max_bytes:,} bytes.")
        return True

    def add(self, path: str, data: bytes) -> None:
        if b"\0" in data[:200]:
            self.problems[path] = "skipped, because it is not UTF-8 text"
        elif not _is_generated(data) and not _is_minified(data):
            self.files[path] = data


def is_source(path: str) -> bool:
    """Whether the path is that of the project's own code, in a language that is read."""
    return language_of(path) is not None and not _is_foreign(path)


def read_directory(root: Path) -> Sources:
    if not root.is_dir():
        raise TracebridgeError(f"{root} is not a folder.")
    sources = Sources()
    paths = sorted(_walk(root, sources))
    _check_count(len(paths))
    admitted = [path for path, size in paths if sources.admit(path, size)]
    for path in admitted:
        try:
            sources.add(path, (root / path).read_bytes())
        except OSError as error:
            sources.problems[path] = f"skipped: {error.strerror}"
    return sources


def read_revision(repository: Path, sha: str, max_bytes: int = MAX_SOURCE_BYTES) -> Sources:
    sources, listed = Sources(max_bytes), []
    for entry in filter(None, git(repository, "ls-tree", "-r", "-l", "-z", "--full-tree", sha).split("\0")):
        details, _, path = entry.partition("\t")
        mode, _, blob, size = details.split()
        # Links and submodules have other modes, and a blob that a fetch left out has no size.
        if mode.startswith("100") and is_source(path) and size.isdigit():
            listed.append((path, blob, int(size)))
    _check_count(len(listed))
    admitted = [(path, blob, size) for path, blob, size in sorted(listed) if sources.admit(path, size)]
    wanted = "".join(f"{blob}\n" for _, blob, _ in admitted)
    with git_stream(repository, "cat-file", "--batch", stdin=wanted) as output:
        for path, _, length in admitted:
            output.readline()
            sources.add(path, output.read(length + 1)[:-1])
    return sources


def _walk(root: Path, sources: Sources) -> Iterator[tuple[str, int]]:
    pending = [("", _rules_above(root.resolve()))]
    while pending:
        prefix, rules = pending.pop()
        try:
            entries = list(os.scandir(root / prefix))
        except OSError as error:
            sources.problems[prefix or "."] = f"skipped: {error.strerror}"
            continue
        if prefix and any(entry.name == "pyvenv.cfg" for entry in entries):
            continue
        rules = [*rules, *_rules(root / prefix, "", len(prefix))]
        for entry in entries:
            path = prefix + entry.name
            if entry.is_dir(follow_symlinks=False):
                if not _is_foreign(f"{entry.name}/") and not _is_ignored(f"{path}/", rules):
                    pending.append((f"{path}/", rules))
            elif (
                language_of(path)
                and entry.is_file(follow_symlinks=False)
                and not is_noise(f"/{entry.name}")
                and not _is_ignored(path, rules)
            ):
                yield path, entry.stat().st_size


# One .gitignore, with what to put before a path and how much to cut off it to see it from there.
_Rules = tuple[GitIgnoreSpec, str, int]


def _rules(folder: Path, before: str, cut: int) -> list[_Rules]:
    file = folder / ".gitignore"
    if not file.is_file():
        return []
    lines = file.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    return [(GitIgnoreSpec.from_lines(filter(_is_pattern, lines)), before, cut)]


def _is_pattern(line: str) -> bool:
    # Git passes over a broken line, where pathspec refuses the file.
    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True


def _rules_above(root: Path) -> list[_Rules]:
    """Those of the repository that the folder is a part of, unless they ignore the folder itself."""
    rules: list[_Rules] = []
    for folder in (root, *root.parents):
        if folder != root:
            rules = _rules(folder, f"{root.relative_to(folder).as_posix()}/", 0) + rules
        if (folder / ".git").exists():
            return [] if _is_ignored("", rules) else rules
    return []


def _is_ignored(path: str, rules: list[_Rules]) -> bool:
    for spec, before, cut in reversed(rules):
        if (verdict := spec.check_file(before + path[cut:]).include) is not None:
            return verdict
    return False


def _is_foreign(path: str) -> bool:
    return is_noise(path) or bool(_NOT_OURS.search(path))


def _is_generated(data: bytes) -> bool:
    """Whether a comment near the top says so. A generator has the same words in a string."""
    mark = _GENERATED.search(data, 0, 1500)
    line = data[: mark.start()].rpartition(b"\n")[2] if mark else b""
    return line.lstrip().startswith((b"//", b"/*", b"*", b"#"))


def _is_minified(data: bytes) -> bool:
    return len(data) > MAX_MEAN_LINE_BYTES * (data.count(b"\n") + 2)


def _check_count(count: int) -> None:
    if count > MAX_SOURCE_FILES:
        raise TooMuchSource(f"There are {count:,} source files, and the limit is {MAX_SOURCE_FILES:,}.")
