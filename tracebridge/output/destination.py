"""Where a command's result goes."""

import sys
from pathlib import Path

from tracebridge.errors import TracebridgeError


def check_destination(path: Path | None) -> None:
    """Call before long work, so that a mistyped folder costs no wait."""
    if path and not path.parent.is_dir():
        raise TracebridgeError(f"Cannot write {path}: the folder {path.parent} does not exist.")


def write_output(text: str, path: Path | None) -> None:
    """Write UTF-8 to the file, or to standard output without one, leaving line ends as they are."""
    data = (text if text.endswith("\n") else text + "\n").encode(errors="replace")
    if path:
        path.write_bytes(data)
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
