"""The secret in the set-up link. It lies in the data folder until set-up ends, so a restart keeps it."""

import os
import secrets
import tempfile
from contextlib import suppress

from tracebridge.settings import Settings

FILE_NAME = "setup-token"


def issue_token(settings: Settings) -> str:
    with tempfile.NamedTemporaryFile("w", dir=settings.folder()) as draft:
        draft.write(secrets.token_urlsafe(32))
        draft.flush()
        # Of web processes that start together on one folder, the first one's token stands.
        with suppress(FileExistsError):
            os.link(draft.name, settings.data_dir / FILE_NAME)
    return read_token(settings)


def read_token(settings: Settings) -> str:
    try:
        return (settings.data_dir / FILE_NAME).read_text()
    except FileNotFoundError:
        return ""


def revoke_token(settings: Settings) -> None:
    (settings.data_dir / FILE_NAME).unlink(missing_ok=True)
