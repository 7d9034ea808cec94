"""How `serve` starts a child, having checked and migrated for it: `web DESCRIPTOR`, `live` or `bulk`."""

import sys

from bot.server.startup import begin
from workers.dispatch import QUEUES


def main(role: str, *arguments: str) -> None:
    settings = begin(role)
    if role == "web":
        from bot.server.http import run_web

        run_web(settings, int(arguments[0]))
    else:
        from bot.server.work import work

        work(settings, [queue for queue in QUEUES if queue == role])


if __name__ == "__main__":
    main(*sys.argv[1:])
