"""Each test here runs under a cap on memory and on CPU time, which load on the machine does not change."""

import resource
import signal
from pathlib import Path

import pytest

from tests.app.conftest import shop
from tests.audit.conftest import run

__all__ = ["run", "shop"]

MORE_BYTES = 1500 * 2**20
CPU_SECONDS = 90


@pytest.fixture(autouse=True)
def capped():
    def stop(*_):
        pytest.fail(f"More than {CPU_SECONDS} s of CPU time")

    limits, sizes = resource.getrlimit(resource.RLIMIT_DATA), Path("/proc/self/statm")
    if sizes.exists() and limits[0] == resource.RLIM_INFINITY:
        held = int(sizes.read_text().split()[5]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_DATA, (held + MORE_BYTES, limits[1]))
    handler = signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
    yield
    signal.setitimer(signal.ITIMER_PROF, 0)
    signal.signal(signal.SIGPROF, handler)
    resource.setrlimit(resource.RLIMIT_DATA, limits)
