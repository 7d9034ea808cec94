"""Where a command's result goes."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tracebridge.errors import TracebridgeError


def check_destination(path: Path | None) -> None:
    """Call before long work, so that a mistyped folder costs no wait."""
    if path and not path.parent.is_dir():
        raise TracebridgeError(f"Cannot write {path}: the folder {path.parent} does not exist.")


def write_output(text: str, path: Path | None) -> None:
    """Write UTF-8 to the file, or to standard output without one, leaving line ends as they are."""
    data = (text if text.endswith("\n") else text + "\n").encode(errors="replace")
    if path and path.is_file() and not path.is_symlink():
        _replace(path, data)
    elif path:
        path.write_bytes(data)
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()


def _replace(path: Path, data: bytes) -> None:
    """By way of a draft, so that a full disk does not cost the earlier report."""
    with TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(data)
        shutil.copymode(path, draft)
        draft.replace(path)
