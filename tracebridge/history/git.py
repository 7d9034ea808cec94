"""Run git so that a name stays a name and a repository's configuration starts no program."""

import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from tracebridge.errors import TracebridgeError

_CONFIG = ("core.fsmonitor=false", "core.quotePath=false", "log.showSignature=false", "color.ui=false")
_ENVIRONMENT = {"LC_ALL": "C", "GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0"}

# For every command that prints a diff: people's settings can change its shape or hand it to a program.
PLAIN_DIFF = (
    *("--no-ext-diff", "--no-textconv", "--no-color", "--no-relative", "--submodule=short"),
    *("--src-prefix=a/", "--dst-prefix=b/", "--inter-hunk-context=0"),
)


class GitError(TracebridgeError):
    pass


@contextmanager
def git_stream(
    folder: Path, *arguments: str, stdin: str = "", environment: Mapping[str, str] | None = None
) -> Iterator[IO[bytes]]:
    """Git's output as it comes. Read it to its end; a failure is raised on leaving the block."""
    options = [part for setting in _CONFIG for part in ("-c", setting)]
    # Files, not pipes, so that neither side can block the other.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
        given.write(stdin.encode(errors="replace"))
        given.seek(0)
        try:
            process = subprocess.Popen(
                ["git", "--no-pager", "--literal-pathspecs", "-C", str(folder), *options, *arguments],
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=errors,
                env={**os.environ, **_ENVIRONMENT, **(environment or {})},
            )
        except FileNotFoundError:
            raise GitError("git is not installed, or is not on the PATH.") from None
        with process:
            assert process.stdout
            try:
                yield process.stdout
            except BaseException:
                # Not kill: on this signal git removes its lock files.
                process.terminate()
                raise
        if process.returncode:
            errors.seek(0)
            cause = errors.read().decode(errors="replace").strip().removeprefix("fatal: ")
            raise GitError(f"git {arguments[0]} failed in {folder}: {cause or process.returncode}")


def git(folder: Path, *arguments: str, stdin: str = "", environment: Mapping[str, str] | None = None) -> str:
    with git_stream(folder, *arguments, stdin=stdin, environment=environment) as output:
        return output.read().decode(errors="replace").removesuffix("\n")


def resolve(folder: Path, revision: str) -> str:
    """The SHA of the commit that a person's text names. Pass only the result on to other commands."""
    sha = find_commit(folder, revision)
    if sha is None:
        raise GitError(f"{revision!r} names no commit in {folder}.")
    return sha


def find_commit(folder: Path, revision: str) -> str | None:
    if "\n" in revision or "\0" in revision:
        return None
    # On standard input, a name cannot be taken for an option.
    found = git(
        folder, "cat-file", "--batch-check=%(objectname) %(objecttype)", stdin=f"{revision}^{{commit}}\n"
    )
    sha, _, kind = found.rpartition(" ")
    return sha if kind == "commit" else None
