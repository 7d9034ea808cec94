"""Git's objects in memory, byte for byte, so that the API's SHAs are those of a clone."""

import difflib
import hashlib
import heapq
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

# New contents by path. None deletes the file.
Files = Mapping[str, str | bytes | None]

NO_COMMIT = "0" * 40


class GitObject:
    def __init__(self, kind: str, content: bytes) -> None:
        self.kind = kind
        self.content = content
        self.sha = hashlib.sha1(self.stored(), usedforsecurity=False).hexdigest()

    def stored(self) -> bytes:
        return f"{self.kind} {len(self.content)}\0".encode() + self.content

    def children(self) -> Sequence["GitObject"]:
        return ()


class Tree(GitObject):
    def __init__(self, entries: Mapping[str, GitObject]) -> None:
        self.entries = entries
        # Git sorts a folder as if its name ended in a slash.
        names = sorted(entries, key=lambda name: (name + "/" * isinstance(entries[name], Tree)).encode())
        super().__init__("tree", b"".join(map(self._entry, names)))

    def _entry(self, name: str) -> bytes:
        mode = "40000" if isinstance(self.entries[name], Tree) else "100644"
        return f"{mode} {name}\0".encode() + bytes.fromhex(self.entries[name].sha)

    def children(self) -> Sequence[GitObject]:
        return list(self.entries.values())

    def find(self, path: str) -> GitObject | None:
        found: GitObject | None = self
        for name in filter(None, path.split("/")):
            found = found.entries.get(name) if isinstance(found, Tree) else None
        return found

    def changed(self, files: Files) -> "Tree":
        entries = dict(self.entries)
        folders: dict[str, dict[str, str | bytes | None]] = {}
        for path, content in files.items():
            name, slash, rest = path.partition("/")
            if slash:
                folders.setdefault(name, {})[rest] = content
            elif content is None:
                entries.pop(name, None)
            else:
                entries[name] = GitObject("blob", content.encode() if isinstance(content, str) else content)
        for name, inside in folders.items():
            folder = _as_tree(entries.pop(name, None)).changed(inside)
            if folder.entries:
                entries[name] = folder
        return Tree(entries)


EMPTY = Tree({})


@dataclass(frozen=True)
class FileChange:
    path: str
    before: GitObject | None
    after: GitObject | None
    previous_path: str | None = None

    @property
    def status(self) -> str:
        if self.previous_path:
            return "renamed"
        return "added" if not self.before else "modified" if self.after else "removed"

    @cached_property
    def patch(self) -> list[str]:
        """The lines of the hunks. A binary file has none."""
        sides = [side.content if side else b"" for side in (self.before, self.after)]
        if any(b"\0" in side for side in sides):
            return []
        old, new = ([line.decode(errors="replace") for line in side.splitlines()] for side in sides)
        return list(difflib.unified_diff(old, new, lineterm=""))[2:]


class Commit(GitObject):
    _serials = itertools.count()

    def __init__(
        self, tree: Tree, parents: Sequence["Commit"], message: str, author: str | None, moment: datetime
    ) -> None:
        self.tree, self.parents, self.message, self.author, self.moment = (
            tree,
            parents,
            message,
            author,
            moment,
        )
        # Parents are made before their children, so this orders any history.
        self.serial = next(self._serials)
        self.name = author or "Somebody"
        self.email = f"{self.name}@example.invalid"
        person = f"{self.name} <{self.email}> {int(moment.timestamp())} +0000"
        head = [f"tree {tree.sha}", *(f"parent {parent.sha}" for parent in parents)]
        text = "\n".join([*head, f"author {person}", f"committer {person}", "", message, ""])
        super().__init__("commit", text.encode(errors="replace"))

    def children(self) -> Sequence[GitObject]:
        return [self.tree, *self.parents]

    @cached_property
    def changes(self) -> list[FileChange]:
        return diff(self.parents[0].tree if self.parents else EMPTY, self.tree)


def diff(old: Tree, new: Tree) -> list[FileChange]:
    """A file that only moved counts as renamed."""
    changes = list(_differences(old, new, ""))
    gone = {change.before.sha: change for change in changes if change.before and not change.after}
    result = {change.path: change for change in changes}
    for change in changes:
        if change.after and not change.before and (source := gone.pop(change.after.sha, None)):
            del result[source.path]
            result[change.path] = FileChange(change.path, source.before, change.after, source.path)
    return list(result.values())


def contents(changes: Sequence[FileChange]) -> Files:
    """What applies these changes to another tree."""
    moved: Files = {change.previous_path: None for change in changes if change.previous_path}
    return {**moved, **{change.path: change.after.content if change.after else None for change in changes}}


def between(bases: Sequence[Commit], head: Commit) -> list[Commit]:
    """The commits that `head` has and no base has, oldest first."""
    in_base = {head: False} | dict.fromkeys(bases, True)
    waiting = sorted((-commit.serial, commit) for commit in in_base)
    found = []
    while not all(in_base[commit] for _, commit in waiting):
        _, commit = heapq.heappop(waiting)
        if not in_base[commit]:
            found.append(commit)
        for parent in commit.parents:
            if parent not in in_base:
                heapq.heappush(waiting, (-parent.serial, parent))
            in_base[parent] = in_base.get(parent, False) or in_base[commit]
    return found[::-1]


def merge_base(base: Commit, head: Commit) -> Commit | None:
    own = set(between([base], head))
    shared = {parent for commit in own for parent in commit.parents} - own if own else {head}
    return max(shared, key=lambda commit: commit.serial, default=None)


def changes_since(base: Commit, head: Commit) -> list[FileChange]:
    """What a pull request shows: the difference from the point where the branches parted."""
    fork_point = merge_base(base, head)
    if list(head.parents) == [fork_point]:
        return head.changes
    return diff(fork_point.tree if fork_point else EMPTY, head.tree)


def _as_tree(entry: GitObject | None) -> Tree:
    return entry if isinstance(entry, Tree) else EMPTY


def _differences(old: Tree, new: Tree, folder: str) -> Iterator[FileChange]:
    for name in sorted({*old.entries, *new.entries}):
        before, after = old.entries.get(name), new.entries.get(name)
        if before and after and before.sha == after.sha:
            continue
        blobs = [None if isinstance(entry, Tree) else entry for entry in (before, after)]
        if any(blobs):
            yield FileChange(folder + name, blobs[0], blobs[1])
        yield from _differences(_as_tree(before), _as_tree(after), f"{folder}{name}/")
