"""Files worked out once from public dictionaries and models, so that later starts are instant.

They hold no repository's text, so every data folder of a user shares them.
"""

import atexit
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path


def derived(name: str, sources: Iterable[Path], build: Callable[[Path], None]) -> Path:
    """The file that `build` writes, built again only when one of its sources has changed."""
    stamps = [(source.name, source.stat().st_size, _head(source)) for source in sources]
    path = _folder() / f"{hashlib.sha256(repr(stamps).encode()).hexdigest()[:16]}-{name}"
    if not path.exists():
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            draft = Path(scratch, name)
            build(draft)
            draft.replace(path)
    return path


def _head(source: Path) -> str:
    # Content rather than dates, which differ between installations of the same thing.
    with source.open("rb") as file:
        return hashlib.sha256(file.read(1 << 18)).hexdigest()


@cache
def _folder() -> Path:
    try:
        folder = user_cache_path("tracebridge", ensure_exists=True)
        if os.access(folder, os.W_OK):
            return folder
    except OSError:
        pass
    # A container may have no writable home; each process then derives its own.
    folder = Path(tempfile.mkdtemp(prefix="tracebridge-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
