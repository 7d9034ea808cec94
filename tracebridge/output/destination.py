"""Where a command's result goes."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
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
    if path:
        with draft_for(path) as draft:
            draft.write_bytes(data)
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()


@contextmanager
def draft_for(path: Path) -> Iterator[Path]:
    """Where to write. An earlier file is replaced only at the end, so a full disk or Ctrl-C spares it."""
    if not path.is_file() or path.is_symlink():
        yield path
        return
    with TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        yield draft
        shutil.copymode(path, draft)
        draft.replace(path)
