"""Failures to order, and request quotas."""

import math
import random
import re
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from bot.demo.sandbox.installations import Installation

# A status, a named failure, or something to do at that moment.
Kind = (
    int | Literal["rate-limit", "secondary", "secondary-429", "timeout", "disconnect"] | Callable[[], object]
)


@dataclass
class Fault:
    pattern: str
    kind: Kind
    times: int | None
    skip: int
    after: bool
    seconds: float
    chance: float
    installation: "Installation | None"
    fired: int = 0


@dataclass
class Quota:
    limit: int
    reset: int
    used: int = 0

    @property
    def remaining(self) -> int:
        return max(self.limit - self.used, 0)


class Faults:
    def __init__(self) -> None:
        self.random = random.Random(0)
        self.fired: Counter[str] = Counter()
        self._faults: list[Fault] = []
        self._quotas: dict[object, Quota] = {}
        self._rate: tuple[int, float] | None = None
        self._lock = threading.Lock()

    def add(
        self,
        pattern: str,
        kind: Kind,
        *,
        times: int | None = 1,
        skip: int = 0,
        after: bool = False,
        seconds: float = 1,
        chance: float = 1,
        installation: "Installation | None" = None,
    ) -> Fault:
        """Fail requests whose "METHOD /path" matches: before they take effect, or `after`."""
        fault = Fault(pattern, kind, times, skip, after, seconds, chance, installation)
        self._faults.append(fault)
        return fault

    def clear(self) -> None:
        self._faults = []

    def strike(self, request: str, installation: "Installation | None") -> Fault | None:
        with self._lock:
            for fault in self._faults:
                applies = fault.installation in (None, installation) and re.search(fault.pattern, request)
                if not applies or fault.fired == fault.times or self.random.random() >= fault.chance:
                    continue
                if fault.skip:
                    fault.skip -= 1
                    continue
                fault.fired += 1
                if not callable(fault.kind):
                    self.fired[f"{fault.kind}{' after the write' * fault.after}"] += 1
                return fault
        return None

    def limit_rate(self, requests: int, seconds: float) -> None:
        self._rate, self._quotas = (requests, seconds), {}

    def quota(self, holder: object) -> Quota:
        """Until a rate is set, the usual quota is reported and renewed whenever it is spent."""
        limit, seconds = self._rate or (5000, 3600)
        quota = self._quotas.get(holder)
        if not quota or time.time() >= quota.reset or (not self._rate and quota.remaining <= 1):
            quota = self._quotas[holder] = Quota(limit, math.ceil(time.time() + seconds))
        return quota
