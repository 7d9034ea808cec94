"""Checks of this machine and of the services that the operator runs."""

import os
import shutil
from collections.abc import Iterator
from datetime import UTC, datetime

from bot.doctor.finding import Finding
from bot.server.private_redis import with_running_redis
from bot.server.startup import redis_answers, unknown_settings
from tracebridge import credentials
from tracebridge.errors import TracebridgeError
from tracebridge.settings import Settings
from tracebridge.store import tasks, upkeep
from workers import tally
from workers.dispatch import QUEUES, connect

LEAST_FREE_BYTES = 200 * 2**20
LONGEST_LIVE_DELAY_SECONDS = 300
_TEXT_FIXES = {
    "glossary": "See that the user's cache folder can be written, or install tracebridge again.",
    "word vectors": "Without the internet, set TRACEBRIDGE_VECTORS to a local copy, or to none.",
    "translation": "Check TRACEBRIDGE_TRANSLATOR and its _URL, _KEY and _MODEL, or unset them.",
}


def check_settings(_: Settings) -> Iterator[Finding]:
    unknown = unknown_settings(os.environ)
    for problem in unknown:
        yield Finding("settings", "warn", problem, "Correct or unset it.")
    if not unknown:
        yield Finding("settings", "ok", "all are known and valid")


def check_folder(settings: Settings) -> Iterator[Finding]:
    name, folder = "data folder", settings.data_dir
    secrets = [path for path in (folder / credentials.FILE_NAME, settings.private_key_file) if path]
    if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        fix = "Run this as the server's user and with its TRACEBRIDGE_DATA_DIR, once it has started."
        yield Finding(name, "fail", f"{folder} is missing or cannot be written", fix)
    elif (free := shutil.disk_usage(folder).free) < LEAST_FREE_BYTES:
        yield Finding(name, "fail", f"{folder} has only {free // 2**20} MB free", "Free some space.")
    elif exposed := [path for path in secrets if path.exists() and path.stat().st_mode & 0o004]:
        yield Finding(name, "warn", f"every user may read {exposed[0]}", f"chmod 600 {exposed[0]}")
    else:
        yield Finding(name, "ok", f"{folder}, {free / 2**30:.1f} GB free")


def check_database(settings: Settings) -> Iterator[Finding]:
    try:
        with upkeep.opened_database(settings) as database:
            upkeep.check_schema(database)
            with database.read() as connection:
                counts, repositories = tasks.counts(connection), upkeep.repository_counts(connection)
    except (TracebridgeError, OSError) as error:
        yield Finding(
            "database", "fail", str(error), "Check TRACEBRIDGE_DATABASE_URL and TRACEBRIDGE_DATA_DIR."
        )
        return
    kind = "SQLite" if database.is_sqlite else "PostgreSQL"
    held = f"repositories: {repositories['synced']} synced, {repositories['syncing']} in their first sync"
    yield Finding("database", "ok", f"{kind}; {held}")
    parked = sum(row.tasks for row in counts if row.state == "parked")
    oldest = next((row.due_at for row in counts if (row.queue, row.state) == ("live", "waiting")), None)
    delay = (datetime.now(UTC) - oldest).total_seconds() if oldest else 0
    if parked:
        yield Finding("jobs", "fail", f"{parked} parked", "`tracebridge jobs` lists the causes, and retries.")
    elif delay > LONGEST_LIVE_DELAY_SECONDS:
        fix = "Start another worker: tracebridge worker --queue live"
        yield Finding("jobs", "warn", f"an event has waited for {delay / 60:.0f} minutes", fix)
    else:
        yield Finding("jobs", "ok", "none is parked or late")


def check_redis(settings: Settings) -> Iterator[Finding]:
    running = with_running_redis(settings)
    fix = (
        "Start Redis, or correct TRACEBRIDGE_REDIS_URL." if settings.redis_url else "Run `tracebridge serve`."
    )
    try:
        if not redis_answers(running):
            raise TracebridgeError(
                "it does not answer" if settings.redis_url else "the private one is not running"
            )
    except TracebridgeError as error:
        yield Finding("Redis", "fail", str(error), fix)
        return
    yield Finding("Redis", "ok", "it answers")
    with connect(running, socket_timeout=5) as redis:
        alive = {queue: tally.workers_alive(redis, queue) for queue in QUEUES}
    if idle := [queue for queue in QUEUES if not alive[queue]]:
        fix = "Run `tracebridge worker`." if settings.redis_url else "See the log of `tracebridge serve`."
        yield Finding("workers", "fail", f"none serves the {' or the '.join(idle)} queue", fix)
    else:
        yield Finding("workers", "ok", ", ".join(f"{count} {queue}" for queue, count in alive.items()))


def check_text(settings: Settings) -> Iterator[Finding]:
    from tracebridge.text.loading import probe

    for name, ok, detail in probe(settings):
        yield Finding(name, "ok", detail) if ok else Finding(name, "fail", detail, _TEXT_FIXES[name])
