"""Working folders for a repository's text, which must not outlast a process that is killed."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from tracebridge.settings import Settings

# In the data folder, which is private and on a disk. /tmp may be neither.
FOLDER = "scratch"


@contextmanager
def scratch_folder(settings: Settings) -> Iterator[Path]:
    with TemporaryDirectory(dir=settings.folder(FOLDER)) as name, _locked(Path(name), fcntl.LOCK_SH):
        yield Path(name)


def clear_abandoned(settings: Settings) -> None:
    """A lock ends with its process, however that ends."""
    for folder in (settings.data_dir / FOLDER).glob("*"):
        with suppress(OSError):
            # An empty one may be about to be locked.
            if any(folder.iterdir()):
                with _locked(folder, fcntl.LOCK_EX | fcntl.LOCK_NB):
                    shutil.rmtree(folder)


@contextmanager
def _locked(folder: Path, how: int) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, how)
        yield
    finally:
        os.close(descriptor)
