"""`tracebridge restore`."""

from typing import IO

import click


@click.command("restore")
@click.argument("file", type=click.File("rb"))
@click.option("--replace", is_flag=True, help="Overwrite an instance that already holds data.")
def command(file: IO[bytes], replace: bool) -> None:
    """Load a backup into a stopped instance.

    FILE is what `tracebridge backup` wrote, or - for standard input. It loads into SQLite or PostgreSQL,
    whichever it came from.
    """
    from bot.backup import restore_backup
    from bot.server import startup

    settings = startup.begin("restore")
    with startup.sole_server(settings):
        has_credentials = restore_backup(settings, file, replace)
    held = "and the credentials" if has_credentials else "only: the credentials must come from your settings"
    click.echo(f"Restored the database {held}. Once started, tracebridge catches up with GitHub.", err=True)
