"""A backup is a .tar.gz of the credentials and a SQLite database, whichever database the instance runs on."""

import gzip
import shutil
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from tracebridge import credentials
from tracebridge.errors import TracebridgeError
from tracebridge.scratch import scratch_folder
from tracebridge.settings import Settings
from tracebridge.store import database, upkeep
from workers import catalog

_MEMBERS = (database.FILE_NAME, credentials.FILE_NAME)
_SQLITE_HEADER = b"SQLite format 3\0"


def write_backup(settings: Settings, output: IO[bytes]) -> bool:
    """Safe while the instance runs. False if there is no credentials file to include."""
    saved = settings.data_dir / credentials.FILE_NAME
    with _scratch(settings) as scratch:
        with upkeep.opened_database(settings) as live, upkeep.opened_database(scratch) as copy:
            upkeep.check_schema(live)
            copy.migrate()
            with upkeep.snapshot(live) as source, copy.write() as target:
                upkeep.copy_tables(source, target)
        with (
            gzip.GzipFile("", "wb", compresslevel=3, fileobj=output) as packed,
            tarfile.open(fileobj=packed, mode="w|", dereference=True) as archive,
        ):
            archive.add(scratch.data_dir / database.FILE_NAME, database.FILE_NAME)
            if saved.exists():
                archive.add(saved, credentials.FILE_NAME)
    return saved.exists()


def restore_backup(settings: Settings, backup: IO[bytes], replace: bool) -> bool:
    """All of it or nothing, into a stopped instance. False if the backup has no credentials."""
    with _scratch(settings) as scratch:
        _unpack(backup, scratch.data_dir)
        saved, current = (each.data_dir / credentials.FILE_NAME for each in (scratch, settings))
        has_credentials = saved.exists()
        loses_app = has_credentials and current.exists() and current.read_bytes() != saved.read_bytes()
        with upkeep.opened_database(settings) as live, upkeep.opened_database(scratch) as copy:
            # An older version may have written it.
            copy.migrate()
            live.migrate()
            with copy.read() as source, live.write() as target:
                if not replace and (loses_app or upkeep.holds_data(target)):
                    raise TracebridgeError("This instance already holds data. --replace overwrites it.")
                upkeep.copy_tables(source, target)
                upkeep.doubt_publications(target)
                # So the first catch-up syncs every repository: GitHub will not resend what arrived since.
                upkeep.forget_artifacts(target, catalog.SYNCED)
            live.erase_deleted()
        if has_credentials:
            saved.replace(current)
    return has_credentials


@contextmanager
def _scratch(settings: Settings) -> Iterator[Settings]:
    with scratch_folder(settings) as folder:
        yield settings.model_copy(update={"data_dir": folder, "database_url": None})


def _unpack(backup: IO[bytes], folder: Path) -> None:
    try:
        with gzip.open(backup) as unpacked, tarfile.open(fileobj=unpacked, mode="r|") as archive:
            for member in archive:
                if member.name in _MEMBERS and member.isfile() and (content := archive.extractfile(member)):
                    (folder / member.name).touch(0o600)
                    with (folder / member.name).open("wb") as file:
                        shutil.copyfileobj(content, file)
            # The checksum is at the very end.
            unpacked.read()
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError):
        raise TracebridgeError("The backup is damaged, or `tracebridge backup` did not write it.") from None
    stored = folder / database.FILE_NAME
    stored.touch()
    with stored.open("rb") as file:
        # SQLite would take an empty file for an empty database.
        if file.read(len(_SQLITE_HEADER)) != _SQLITE_HEADER:
            raise TracebridgeError("The archive holds no database, so `tracebridge backup` did not write it.")
