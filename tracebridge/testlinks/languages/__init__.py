"""The languages that are read. To add one, write a module like go.py and list it here."""

from tracebridge.testlinks.languages.base import Language
from tracebridge.testlinks.languages.go import Go
from tracebridge.testlinks.languages.java import Java
from tracebridge.testlinks.languages.javascript import JavaScript
from tracebridge.testlinks.languages.python import Python
from tracebridge.testlinks.languages.typescript import Tsx, TypeScript

_BY_SUFFIX = {
    suffix: language
    for language in (Java(), Python(), JavaScript(), TypeScript(), Tsx(), Go())
    for suffix in language.suffixes
}


def language_of(path: str) -> Language | None:
    # A declaration file holds types and no code to test.
    if path.endswith((".d.ts", ".d.mts", ".d.cts")):
        return None
    return _BY_SUFFIX.get(path[path.rfind(".") :])
