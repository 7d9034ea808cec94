"""Keeping child processes running, and leaving none behind."""

import logging
import os
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

log = logging.getLogger(__name__)

# Under the ten seconds that Docker allows. A task that is cut short runs again.
STOP_SECONDS = 8
FIRST_PAUSE_SECONDS = 0.25
LONGEST_PAUSE_SECONDS = 30
# A child that lived this long starts again after the first, shortest pause.
STEADY_SECONDS = 10
# It waits on a pipe that only the supervisor holds, so it acts even when the supervisor is killed.
_GUARD = ("/bin/sh", "-c", "trap '' HUP INT TERM; read _; kill -s KILL 0")


@dataclass(frozen=True)
class Program:
    name: str
    command: Sequence[str]
    environment: Mapping[str, str] | None = None
    inherits: Sequence[int] = ()


class Child:
    """A program in a process group of its own, led by a guard that kills the group when told or orphaned."""

    process: subprocess.Popen[bytes]
    _restart_at: float | None

    def __init__(self, program: Program) -> None:
        self.program = program
        self._pause = FIRST_PAUSE_SECONDS
        self._start()

    @property
    def is_running(self) -> bool:
        return self.process.poll() is None

    def revive(self) -> None:
        """Call it often: it notices a death, and later starts the program again."""
        if self.is_running:
            return
        now = time.monotonic()
        if self._restart_at is None:
            self.kill()
            if now - self._started_at >= STEADY_SECONDS:
                self._pause = FIRST_PAUSE_SECONDS
            ending = _describe(self.process.returncode)
            log.warning("%s %s, and starts again in %g s", self.program.name, ending, self._pause)
            self._restart_at = now + self._pause
            self._pause = min(self._pause * 2, LONGEST_PAUSE_SECONDS)
        elif now >= self._restart_at:
            try:
                self._start()
            except OSError as error:
                log.error("%s cannot start: %s", self.program.name, error)

    def kill(self) -> None:
        """End the program and whatever it has started."""
        # Until the guard is waited for, its id cannot pass to another process.
        if self._guard.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._guard.pid, signal.SIGKILL)
            self._guard.communicate()
        self.process.wait()

    def _start(self) -> None:
        self._started_at = time.monotonic()
        self._restart_at = None
        self._guard = subprocess.Popen(_GUARD, stdin=subprocess.PIPE, process_group=0)
        self.process = subprocess.Popen(
            self.program.command,
            env=self.program.environment,
            stdin=subprocess.DEVNULL,
            pass_fds=self.program.inherits,
            process_group=self._guard.pid,
        )
        log.debug("%s runs as process %d", self.program.name, self.process.pid)


def stop(children: Sequence[Child], seconds: float = STOP_SECONDS) -> None:
    """Ask them all to end, and kill those that have not after so many seconds."""
    deadline = time.monotonic() + seconds
    for child in children:
        child.process.terminate()
    for child in children:
        try:
            child.process.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            log.warning("%s did not stop within %g s, and is killed", child.program.name, seconds)
        child.kill()


def _describe(status: int) -> str:
    return f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
