"""Telling tests from the code that they test, and both from the tests' own helpers."""

import re
from typing import Literal

from tracebridge.testlinks.facts import Facts
from tracebridge.testlinks.languages.base import Language
from tracebridge.testlinks.layout import folder_of, stem_of

Role = Literal["code", "test", "support"]

_TEST_FOLDER = re.compile(
    r"(?:^|/)(?:(?:\w{1,20}[-_]|unit|integration)?[Tt]ests?(?:src|[-_]src|Fixtures)?|[a-z]{1,20}Test"
    r"|specs?|e2e|__tests__|__mocks__|__fixtures__)(?:/|$)"
)
_FRAMEWORKS = ("org.junit", "junit.", "org.testng", "pytest", "unittest")
_ASIDE = re.compile(r"(?:^|/)(?:examples?|samples?|demos?|docs|scripts|migrations)/")
_BENCHMARKS = re.compile(r"(?:^|/)bench(?:es|marks)?/")


def role_of(path: str, language: Language, facts: Facts) -> Role:
    has_tests = any(item.is_test for item in facts.definitions)
    if language.family == "go":
        # The Go tool goes by the name alone.
        return "code" if not path.endswith("_test.go") else "test" if has_tests else "support"
    if language.family == "java" and "/src/main/" in f"/{path}" and not in_test_folder(path):
        return "code"
    uses_framework = language.family == "javascript" or any(
        module.startswith(_FRAMEWORKS) for _, module, _ in facts.imports
    )
    if in_test_folder(path) or (uses_framework and has_tests) or stem_of(path) == "conftest":
        return "test" if has_tests else "support"
    if _BENCHMARKS.search(path.partition("src/main/")[0]) and not has_tests:
        return "support"
    # A name alone is not enough: a command line may have a tests.py.
    return "test" if has_tests and is_test_path(path, language) else "code"


def in_test_folder(path: str) -> bool:
    # In Maven's layout, what follows src/main is a package's name, whatever it is called.
    return bool(_TEST_FOLDER.search(f"/{folder_of(path)}/".partition("/src/main/")[0]))


def is_test_path(path: str, language: Language) -> bool:
    """The best guess for a file whose content is not at hand."""
    return in_test_folder(path) or bool(language.test_file.search(stem_of(path)))


def expects_tests(path: str) -> bool:
    """Nobody expects tests of examples, scripts and build configuration."""
    name = path.rpartition("/")[2]
    is_setup = name in ("setup.py", "noxfile.py") or ".config." in name or name[0] == "."
    folders = path.partition("src/main/")[0]
    return not (is_setup or _ASIDE.search(folders) or _BENCHMARKS.search(folders))
