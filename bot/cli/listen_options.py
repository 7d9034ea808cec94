"""The options of the two commands that listen."""

import click

host_option = click.option(
    "--host", default="127.0.0.1", show_default=True, help="Address to listen on. 0.0.0.0 is every one."
)
port_option = click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 picks a free port."
)
