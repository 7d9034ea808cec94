"""`tracebridge jobs`."""

import json
from collections.abc import Callable, Collection
from datetime import UTC, datetime
from typing import Any

import click

from tracebridge.errors import TracebridgeError

STATES = ("parked", "running", "waiting")
_keys = click.argument("keys", nargs=-1, metavar="[JOB]...")
_every = click.option("--all", "every", is_flag=True, help="Every parked job.")


@click.group("jobs", invoke_without_command=True, subcommand_metavar="[COMMAND [JOB]...]")
@click.option("--state", type=click.Choice(STATES), help="List only jobs in this state.")
@click.option("--limit", type=click.IntRange(1), default=100, show_default=True, help="Most jobs to list.")
@click.option("--format", "form", type=click.Choice(["table", "json"]), default="table", show_default=True)
@click.pass_context
def command(context: click.Context, state: str | None, limit: int, form: str) -> None:
    """List unfinished jobs, and retry those that failed.

    A job that keeps failing is parked with its cause. Parked jobs are listed first.
    """
    if context.invoked_subcommand:
        return
    jobs, total = _unfinished([state] if state else STATES, limit)
    if form == "json":
        click.echo(json.dumps(jobs, indent=2))
    elif jobs:
        from tracebridge.output.terminal import text_table

        # A job's key stays on one line, to be copied.
        columns = ("state", "repository", "attempts", "time", "cause")
        click.echo(
            text_table(("job", *columns), ([job["job"], *(job[name] for name in columns)] for job in jobs))
        )
    else:
        click.echo(f"No job is {state or 'unfinished'}.", err=True)
    if total > len(jobs):
        click.echo(f"{len(jobs)} of {total} are listed. --limit lists more.", err=True)
    if any(job["state"] == "parked" for job in jobs):
        click.echo("Once the cause is mended: tracebridge jobs retry --all", err=True)


@command.command()
@_keys
@_every
def retry(keys: tuple[str, ...], every: bool) -> None:
    """Run parked jobs again."""
    from tracebridge.store.tasks import retry_parked

    # Workers sweep the database for due jobs, so Redis need not be told.
    _change(
        lambda connection, chosen: retry_parked(connection, datetime.now(UTC), chosen), keys, every, "retried"
    )


@command.command()
@_keys
@_every
def drop(keys: tuple[str, ...], every: bool) -> None:
    """Give up parked jobs."""
    from tracebridge.store.upkeep import drop_parked

    _change(drop_parked, keys, every, "dropped")


def _unfinished(states: Collection[str], limit: int) -> tuple[list[dict[str, Any]], int]:
    from tracebridge.settings import load_settings
    from tracebridge.store import repositories, tasks, upkeep

    with upkeep.opened_database(load_settings()) as database:
        upkeep.check_schema(database)
        with database.read() as connection:
            rows = [row for state in states for row in tasks.unfinished(connection, state, limit)][:limit]
            total = sum(count.tasks for count in tasks.counts(connection) if count.state in states)
            owners = {row.repository_id for row in rows if row.repository_id}
            names = {
                each: found.full_name for each in owners if (found := repositories.get(connection, each))
            }
    jobs = [
        {
            "job": row.key,
            "state": row.state,
            "queue": row.queue,
            "repository": names.get(row.repository_id),
            "attempts": row.attempts,
            # A running job's time in the database is the end of its lease, which would only puzzle.
            "time": None if row.state == "running" else f"{row.due_at:%Y-%m-%dT%H:%M:%SZ}",
            "cause": row.error or None,
        }
        for row in rows
    ]
    return jobs, total


def _change(
    apply: Callable[[Any, Collection[str] | None], list[str]], keys: tuple[str, ...], every: bool, verb: str
) -> None:
    from tracebridge.settings import load_settings
    from tracebridge.store import upkeep

    if bool(keys) == every:
        raise click.UsageError("Name the jobs as `tracebridge jobs` lists them, or give --all.")
    with upkeep.opened_database(load_settings()) as database:
        upkeep.check_schema(database)
        with database.write() as connection:
            changed = apply(connection, keys or None)
            if missing := sorted(set(keys) - set(changed)):
                raise TracebridgeError(f"Nothing was {verb}, as no parked job is named {', '.join(missing)}.")
    click.echo(f"{len(changed)} {'job' if len(changed) == 1 else 'jobs'} {verb}.")
