"""Processor time, with that of child processes: steadier than the clock on a busy machine."""

import os
import time
from collections.abc import Callable


def cpu_seconds(work: Callable[[], object]) -> float:
    def now() -> float:
        times = os.times()
        return time.process_time() + times.children_user + times.children_system

    start = now()
    work()
    return now() - start
