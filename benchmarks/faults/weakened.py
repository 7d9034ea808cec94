"""The product with one safeguard taken out, so that the fault run can be seen to fail.

python -m benchmarks.faults.weakened SAFEGUARD worker
"""

import sys
from unittest.mock import patch

# What to replace, and with what.
SAFEGUARDS: dict[str, dict[str, object]] = {
    # After a write whose answer was lost, look for the comment or check run before making one.
    "look-first": {
        "tracebridge.github.repository.RepositoryApi.comments_on": lambda *_: iter(()),
        "tracebridge.github.repository.RepositoryApi.check_runs": lambda *_: {},
    },
    # Refill Redis from the database, and take back the tasks of dead workers.
    "sweep": {
        "tracebridge.store.tasks.due": lambda *_: [],
        "tracebridge.store.tasks.abandoned": lambda *_: [],
    },
    # Ask GitHub again for the deliveries that failed.
    "redelivery": {"tracebridge.github.app.AppApi.redeliver": lambda *_: None},
}

if __name__ == "__main__":
    from bot.cli.main import main

    for target, replacement in SAFEGUARDS[sys.argv[1]].items():
        patch(target, replacement).start()
    main(sys.argv[2:])
