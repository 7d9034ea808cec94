"""`tracebridge demo`."""

from pathlib import Path

import click


@click.command("demo")
@click.option("--once", is_flag=True, help="Use no browser: print the answers and exit.")
@click.option(
    "--corpus",
    type=click.Path(path_type=Path),
    help="With --once: play this corpus, with the later 70% of its links hidden.",
)
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="With --corpus: write the first answers to this file, as `rank` does.",
)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="The page's port.  [default: a free one]"
)
def command(once: bool, corpus: Path | None, output: Path | None, port: int) -> None:
    """Try the App on a made-up repository, with no account.

    It runs the real server, queue and workers against a sandbox GitHub on this machine, in a temporary
    folder. Your own storage, credentials and GitHub URLs are ignored.
    """
    if corpus and not once:
        raise click.UsageError("--corpus needs --once.")
    if output and not corpus:
        raise click.UsageError("--output needs --corpus.")
    import contextlib
    import signal

    from bot.demo import shows
    from tracebridge.output.destination import check_destination

    check_destination(output)
    with contextlib.ExitStack() as stack:
        # As after Ctrl-C, the server stops and its folder goes.
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            stack.callback(signal.signal, number, signal.signal(number, signal.default_int_handler))
        if corpus:
            shows.over_corpus(corpus, output)
        elif once:
            shows.once()
        else:
            with contextlib.suppress(KeyboardInterrupt):
                shows.in_browser(port)
