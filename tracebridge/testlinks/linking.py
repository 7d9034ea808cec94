"""From source files to links, by any method and at either level."""

import gc
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tracebridge.optional import require_gensim
from tracebridge.output.progress import Progress, no_progress
from tracebridge.testlinks.cache import load_facts
from tracebridge.testlinks.class_links import ClassLinker
from tracebridge.testlinks.conventions import Convention
from tracebridge.testlinks.function_links import function_links
from tracebridge.testlinks.hiding import hide_names
from tracebridge.testlinks.links import Link, Links
from tracebridge.testlinks.project import Project, Scope
from tracebridge.testlinks.usage import Usages

SourceFiles = Mapping[str, bytes]
# How many candidates the paper's methods keep, of all the code that they rank.
MOST_RANKED = 50


@dataclass(frozen=True, slots=True)
class Method:
    name: str = "default"
    level: str = "class"
    hide_names: bool = False
    # For doc2vec and LSI: what a document is, and which other projects join the training corpus.
    representation: str = "ident"
    api_docs: bool = False
    joint: Sequence[SourceFiles] = ()


@dataclass(frozen=True, slots=True)
class Result:
    """The scopes are those of the project as it is, also where the method saw it with names hidden."""

    usages: Usages
    links: Links


def find_links(
    sources: SourceFiles, method: Method, cache: Path | None = None, progress: Progress = no_progress
) -> Result:
    with paused_collector():
        usages = Usages(Project(load_facts(sources, cache, progress)))
        if not method.hide_names:
            return Result(usages, _links(sources, usages, method, cache, progress))
        hidden = hide_names(sources, usages, method.level)
        blind = Usages(Project(load_facts(hidden.sources, cache, progress)))
        return Result(usages, hidden.restore(_links(hidden.sources, blind, method, cache, progress)))


def tests_at(usages: Usages, level: str) -> list[Scope]:
    return (
        list(usages.tests)
        if level == "class"
        else [case for cases in usages.tests.values() for case in cases]
    )


def code_at(project: Project, level: str) -> list[Scope]:
    if level == "class":
        return project.code_units
    scopes = (scope for unit in project.code_units for scope in project.units[unit])
    return [scope for scope in scopes if scope.kind == "function" and scope.first_overload is scope]


@contextmanager
def paused_collector() -> Iterator[None]:
    """Millions of small objects are made and none is dropped, so looking for garbage only costs time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _links(
    sources: SourceFiles, usages: Usages, method: Method, cache: Path | None, progress: Progress
) -> Links:
    if method.name == "default":
        links = ClassLinker(usages, cache=cache).links()
        return links if method.level == "class" else function_links(usages, links)
    if method.name == "naming":
        convention, reasons = Convention(usages.project), ("the test is named after it",)
        tests = tests_at(usages, method.level)
        return {test: [Link(code, 1, reasons, True) for code in convention.targets(test)] for test in tests}
    require_gensim(f"The method {method.name}")
    from tracebridge.testlinks.paper import methods

    others = [(files, Usages(Project(load_facts(files, cache, progress)))) for files in method.joint]
    trees = [
        methods.Tree(files, item.project, tests_at(item, method.level), code_at(item.project, method.level))
        for files, item in [(sources, usages), *others]
    ]
    progress(f"Training {method.name}", 0, None)
    vectors = methods.embed(trees, method.name, method.representation, method.level, method.api_docs, cache)
    return methods.rank(trees[0], vectors, method.name, MOST_RANKED)
