"""Starting the product as its users do, and watching it."""

import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress

import pytest
import requests
from werkzeug.serving import make_server

from bot.demo.stage import is_settled
from tracebridge.store.database import Database

PATIENCE_SECONDS = 180


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


def settle(github, settings):
    database = Database(settings)
    wait_for(lambda: is_settled(github, database))
    database.close()


def variables(**settings):
    return {
        f"TRACEBRIDGE_{name.upper()}": str(value) for name, value in settings.items() if value is not None
    }


class Running:
    """`tracebridge ARGUMENTS` in the background, with all its output in one file."""

    def __init__(self, log, arguments, environment):
        self.log = log
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "bot", *arguments],
                env=os.environ | variables(vectors="none") | environment,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    @property
    def output(self):
        return self.log.read_text(errors="replace")

    @property
    def url(self):
        return self.printed(r"listening on (\S+)\n")

    @property
    def setup_link(self):
        return self.printed(r"(\S+/setup\?token=\S+)\n")

    def printed(self, pattern):
        def look():
            has_ended = self.process.poll() is not None
            found = re.search(pattern, self.output)
            assert found or not has_ended, self.output
            return found

        found = wait_for(look)
        return found[found.lastindex or 0]

    def readiness(self):
        with suppress(requests.ConnectionError):
            return requests.get(f"{self.url}/readyz", timeout=PATIENCE_SECONDS).json()
        return {}

    def wait_for_workers(self):
        wait_for(lambda: self.readiness().get("workers") == "ok")

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(PATIENCE_SECONDS)

    def kill(self):
        if self.process.returncode is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


def processes():
    """{id: (parent's id, command line)} of all that are alive."""
    if not shutil.which("ps"):
        pytest.skip("ps is not installed")
    listed = subprocess.check_output(
        ["ps", "-Aww", "-o", "pid=,ppid=,stat=,args="], text=True, errors="replace"
    )
    rows = (line.split(None, 3) for line in listed.splitlines())
    return {int(row[0]): (int(row[1]), row[3]) for row in rows if len(row) == 4 and row[2][0] not in "ZX"}


def descendants(pid):
    alive, found = processes(), {}
    parents = {pid}
    while children := {child: entry for child, entry in alive.items() if entry[0] in parents}:
        found |= children
        parents = set(children)
    return found


@contextmanager
def serving(app):
    """A Flask app on a free port of this process. Yields its URL."""
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()
