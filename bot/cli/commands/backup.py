"""`tracebridge backup`."""

import os
import sys
import tempfile
from pathlib import Path

import click


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
def command(file: Path) -> None:
    """Save the database and credentials, while running.

    FILE is a .tar.gz that only its owner can read, or - for standard output. It holds the App's private key
    and the text of private issues.
    """
    from bot.backup import write_backup
    from tracebridge.output.destination import check_destination
    from tracebridge.settings import load_settings

    settings = load_settings()
    if str(file) == "-":
        if sys.stdout.isatty():
            raise click.UsageError("Standard output is a terminal. Redirect it, or name a file.")
        has_credentials = write_backup(settings, sys.stdout.buffer)
    else:
        check_destination(file)
        if file.exists() and not file.is_file():
            raise click.UsageError(f"{file} is not an ordinary file. Give - and redirect the output.")
        # Yesterday's backup stays whole until today's is.
        with tempfile.TemporaryDirectory(prefix=".backup-", dir=file.parent) as folder:
            draft = Path(folder, file.name)
            draft.touch(0o600)
            with draft.open("wb") as output:
                has_credentials = write_backup(settings, output)
                output.flush()
                os.fsync(output.fileno())
            draft.replace(file)
    held = (
        "and the credentials" if has_credentials else "only: keep the credentials in your settings safe too"
    )
    click.echo(f"Saved the database {held}.", err=True)
