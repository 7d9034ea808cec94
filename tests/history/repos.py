"""Small real git repositories, with commits at chosen times."""

import os
import subprocess
from datetime import UTC, datetime, timedelta

START = datetime(2024, 1, 1, 9, 30, 15, tzinfo=UTC)


def at(days):
    return START + timedelta(days=days)


class Repo:
    def __init__(self, path):
        self.path = path
        self.day = 10
        path.mkdir(parents=True, exist_ok=True)
        self.git("init", "--quiet", "--initial-branch=main", "--template=")
        self.git("config", "user.name", "Dana")
        self.git("config", "user.email", "dana@example.com")

    def git(self, *arguments, **environment):
        time = at(self.day).isoformat()
        alone = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        environment = {
            **os.environ,
            **alone,
            "GIT_AUTHOR_DATE": time,
            "GIT_COMMITTER_DATE": time,
            **environment,
        }
        done = subprocess.run(["git", *arguments], cwd=self.path, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode(errors="replace").strip()

    def stage(self, files):
        for name, content in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        self.git("add", "--all")

    def commit(self, message, files=None, *, day=None, **environment):
        self.day = self.day + 1 if day is None else day
        if files:
            self.stage(files)
        self.git("commit", "--quiet", "--allow-empty", "-m", message, **environment)
        return self.git("rev-parse", "HEAD")

    def branch(self, name):
        self.git("checkout", "--quiet", "-b", name)

    def merge(self, branch, message, into="main"):
        self.day += 1
        self.git("checkout", "--quiet", into)
        self.git("merge", "--quiet", "--no-ff", "-m", message, branch)
        return self.git("rev-parse", "HEAD")
