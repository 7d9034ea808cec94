"""A bounded memo for functions of one short string."""

from collections.abc import Callable
from typing import TypeVar

Value = TypeVar("Value")

LONGEST_KEY = 80


class Memo(dict[str, Value]):
    """`memo[key]` is `compute(key)`. Unlike `lru_cache`, it holds no long key, so its memory is bounded."""

    def __init__(self, compute: Callable[[str], Value], size: int = 100_000) -> None:
        super().__init__()
        self._compute = compute
        self._size = size

    def __missing__(self, key: str) -> Value:
        value = self._compute(key)
        if len(key) <= LONGEST_KEY:
            if len(self) >= self._size:
                self.clear()
            self[key] = value
        return value
