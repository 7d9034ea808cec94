"""`tracebridge web`."""

import click

from bot.cli.listen_options import host_option, port_option


@click.command("web")
@host_option
@port_option
def command(host: str, port: int) -> None:
    """Run the web server alone.

    For several machines. All need the same TRACEBRIDGE_DATABASE_URL, TRACEBRIDGE_REDIS_URL and credentials.
    """
    from bot.server import startup
    from bot.server.http import run_web

    settings = startup.begin("web")
    startup.require_redis_url(settings)
    listener = startup.listen(host, port)
    startup.prepare(settings)
    startup.announce(settings, listener)
    run_web(settings, listener.detach())
