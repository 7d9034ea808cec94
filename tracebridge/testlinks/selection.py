"""Asking the other way round: the tests of a file or a diff, and the code that has none."""

from collections.abc import Collection, Mapping
from pathlib import Path

from tracebridge.history.git import PLAIN_DIFF, git, resolve
from tracebridge.testlinks.linking import Result, code_at
from tracebridge.testlinks.links import Links
from tracebridge.testlinks.patches import lines_within, touched_lines
from tracebridge.testlinks.project import Project, Scope
from tracebridge.testlinks.reach import reached_by_tests, used_by_tests

# A candidate below this score is an also-ran, unless nothing else tests the code.
LIKELY = 0.3


def changed_files(root: Path, revision: str) -> dict[str, str]:
    """The patches of the work since it left the revision, or of a range; "" for a file git does not track."""
    start, dots, end = revision.partition("..")
    tip = resolve(root, end.removeprefix(".") or "HEAD")
    base = git(root, "merge-base", resolve(root, start or "HEAD"), tip)
    diff = ("diff", *PLAIN_DIFF, "--relative", "--no-renames", "--diff-filter=AM", base, *[tip] * bool(dots))
    paths = filter(None, git(root, *diff, "--name-only", "-z").split("\0"))
    patches = f"\n{git(root, *diff, '--unified=0')}".split("\ndiff --git ")[1:]
    untracked = "" if dots else git(root, "ls-files", "--others", "--exclude-standard", "-z")
    return dict(zip(paths, patches, strict=False)) | dict.fromkeys(filter(None, untracked.split("\0")), "")


def code_in(project: Project, level: str, patches: Mapping[str, str]) -> set[Scope]:
    """The classes or functions that the patches touch. An empty patch stands for its whole file."""
    found: set[Scope] = set()
    for path, patch in patches.items():
        lines = touched_lines(patch, applied=True)
        scopes = project.files[path].scopes if path in project.files else []
        outside = set(lines)
        for scope in scopes[1:]:
            inside = lines_within(lines, scope.definition.first_line, scope.definition.last_line)
            outside.difference_update(inside)
            if inside or not patch:
                found.add(scope.unit if level == "class" else scope.first_overload)
        if outside or not patch:
            # An import or a constant matters to every class of its file.
            found.update(scope.unit for scope in scopes)
    return found


def links_to(links: Links, code: Collection[Scope]) -> Links:
    """The tests of the code, best first, each with only its links to that code."""
    every = [(test, link) for test, found in links.items() for link in found if link.code in code]
    every.sort(key=lambda pair: -pair[1].score)
    likely = {link.code for _, link in every if link.score >= LIKELY}
    chosen: Links = {}
    for test, link in every:
        if link.score >= LIKELY or (link.used and link.code not in likely):
            chosen.setdefault(test, []).append(link)
    return chosen


def untested(result: Result, level: str) -> dict[Scope, bool]:
    """The code that no test links to or uses, and whether tests may still run it through other code."""
    linked = {link.code for links in result.links.values() for link in links if link.confident}
    tested, reached = linked | used_by_tests(result.usages), reached_by_tests(result.usages)
    return {code: code in reached for code in code_at(result.usages.project, level) if code not in tested}
