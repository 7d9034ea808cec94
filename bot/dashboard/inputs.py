"""Values from the address or a form, made safe to query with and to redirect to."""

import re

from flask import request

# The largest number that both databases take for an issue.
_LARGEST = 2**31 - 1
LONGEST_TEXT = 200
_OWN_PAGE = re.compile(r"/r/[A-Za-z0-9_./?=&%+-]{1,1000}")


def number(name: str, default: int = 0, largest: int = _LARGEST) -> int:
    return min(max(request.values.get(name, default, int), 0), largest)


def text(name: str) -> str:
    return request.values.get(name, "").replace("\0", "").strip()[:LONGEST_TEXT]


def here() -> str:
    """This page, in the form that `next_page` accepts."""
    return request.full_path.removesuffix("?")


def next_page(otherwise: str) -> str:
    """Where the request asks to go afterwards, if that is a page of the dashboard."""
    asked = request.values.get("next", "")
    return request.script_root + asked if _OWN_PAGE.fullmatch(asked) else otherwise
