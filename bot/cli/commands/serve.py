"""`tracebridge serve`."""

import click

from bot.cli.listen_options import host_option, port_option


@click.command("serve")
@host_option
@port_option
def command(host: str, port: int) -> None:
    """Run the App: web server, workers and Redis.

    The first run prints a link that registers the App on GitHub. A private Redis is started unless
    TRACEBRIDGE_REDIS_URL names one. A part that dies is started again, and Ctrl-C stops them all.
    """
    from bot.server.serve import serve
    from bot.server.startup import begin

    serve(begin("serve"), host, port)
