"""`tracebridge worker`."""

import click


@click.command("worker")
@click.option(
    "--queue",
    "queues",
    type=click.Choice(["live", "bulk"]),
    multiple=True,
    help="live answers events; bulk runs syncs, audits and training.  [default: both, live first]",
)
def command(queues: tuple[str, ...]) -> None:
    """Run one worker alone.

    For several machines. All need the same TRACEBRIDGE_DATABASE_URL, TRACEBRIDGE_REDIS_URL and credentials.
    """
    from bot.server import startup
    from bot.server.work import check_text_settings, work
    from workers.dispatch import QUEUES

    settings = startup.begin("worker")
    startup.require_redis_url(settings)
    check_text_settings(settings)
    startup.prepare(settings)
    work(settings, [queue for queue in QUEUES if queue in queues or not queues])
