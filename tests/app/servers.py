"""A throwaway Redis and PostgreSQL, each on a unix socket in a folder of its own."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from bot.server.private_redis import redis_command, socket_url
from bot.server.startup import redis_answers
from tracebridge.settings import Settings


@contextmanager
def running_redis():
    with tempfile.TemporaryDirectory() as folder:
        socket = Path(folder, "redis.sock")
        with subprocess.Popen(redis_command(socket)) as server:
            while not redis_answers(Settings(redis_url=socket_url(socket))):
                assert server.poll() is None, "Redis did not start"
                time.sleep(0.01)
            try:
                yield socket_url(socket)
            finally:
                server.kill()


def postgres_programs():
    """The folder with the server's programs, or None. Debian keeps them off the PATH."""
    found = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None) or shutil.which("initdb")
    return found and Path(found).resolve().parent


class Postgres:
    def __init__(self, folder):
        self.folder = folder
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(folder, self._user)
        self._run(
            "initdb", "--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--no-locale"
        )

    def url(self, database="postgres"):
        return f"postgresql://postgres@/{database}?host={self.folder}"

    def start(self):
        options = f"-c listen_addresses='' -c unix_socket_directories={self.folder} -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "--log", self.folder / "log", "--options", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def _run(self, program, *arguments):
        command = [postgres_programs() / program, "--pgdata", self.folder / "data", *arguments]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, user=self._user, cwd=self.folder)


@contextmanager
def running_postgres():
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.stop()
