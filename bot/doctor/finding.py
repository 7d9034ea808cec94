"""What a check comes to."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    name: str
    status: Literal["ok", "warn", "fail", "skip"]
    detail: str
    fix: str = ""
