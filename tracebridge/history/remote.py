"""Fetch into a bare repository with a token that is in no argument, file or message."""

import base64
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from tracebridge.history.git import git

STALLED_SECONDS = 120


@dataclass(frozen=True)
class Remote:
    """A repository's address. Build it from the settings' web URL, never from a response."""

    url: str
    token: str = field(default="", repr=False)

    def fetch(self, folder: Path, refspecs: Iterable[str], *options: str) -> None:
        """Fetch into `folder`, which becomes a bare repository if it is not one yet."""
        self._git(
            folder,
            *(
                "fetch",
                "--quiet",
                "--no-tags",
                "--no-recurse-submodules",
                "--stdin",
                *options,
                "--",
                self.url,
            ),
            stdin="".join(f"{refspec}\n" for refspec in refspecs),
        )

    def refs(self, folder: Path, pattern: str) -> dict[str, str]:
        """The SHA of each of the remote's refs that match, by name."""
        lines = self._git(folder, "ls-remote", "--", self.url, pattern).splitlines()
        return {name: sha for sha, _, name in (line.partition("\t") for line in lines)}

    def _git(self, folder: Path, *arguments: str, stdin: str = "") -> str:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        environment = {**self._configuration(), "GIT_DIR": str(folder.resolve()), "GIT_ASKPASS": ""}
        if not (folder / "objects").exists():
            git(folder, "init", "--quiet", "--bare", "--template=", environment=environment)
        return git(folder, *arguments, stdin=stdin, environment=environment)

    def _configuration(self) -> dict[str, str]:
        settings = [
            # Git would repeat the header to wherever a redirect points.
            (f"http.{self.url}.followRedirects", "false"),
            ("http.lowSpeedLimit", "1"),
            ("http.lowSpeedTime", str(STALLED_SECONDS)),
            ("credential.helper", ""),
            ("gc.autoDetach", "false"),
        ]
        if self.token:
            basic = base64.b64encode(f"x-access-token:{self.token}".encode()).decode()
            # Tied to the URL, so that an insteadOf rule cannot take it elsewhere. An empty value
            # first drops the headers of the person's own configuration.
            header = f"http.{self.url}.extraHeader"
            settings += [(header, ""), (header, f"Authorization: Basic {basic}")]
        first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        environment = {"GIT_CONFIG_COUNT": str(first + len(settings)), "GIT_TRACE_REDACT": "1"}
        for place, (key, value) in enumerate(settings, first):
            environment |= {f"GIT_CONFIG_KEY_{place}": key, f"GIT_CONFIG_VALUE_{place}": value}
        return environment
