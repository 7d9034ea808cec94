"""The data folder. Apart from the other settings, for commands that must start fast."""

import os
from pathlib import Path

from platformdirs import user_data_path


def data_root() -> Path:
    return Path(os.environ.get("TRACEBRIDGE_DATA_DIR") or user_data_path("tracebridge")).expanduser()


def data_folder(*parts: str, root: Path | None = None) -> Path:
    """The data folder, or a folder in it, created for the owner alone."""
    root = root or data_root()
    for path in (root, root.joinpath(*parts)):
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path
