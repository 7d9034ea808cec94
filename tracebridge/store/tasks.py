"""The work that is owed. This table is the truth; Redis only tells a worker to look at a row of it."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Executable, Row, and_, case, delete, func, select, update
from sqlalchemy.dialects import postgresql, sqlite

from tracebridge.store.database import among, insert
from tracebridge.store.tables import tasks

Queue = Literal["live", "bulk"]
TaskRow = Row[Any]

# Longer than GitHub lets anyone redeliver.
DONE_KEPT = timedelta(days=8)
PARKED_DELIVERIES_KEPT = timedelta(days=14)


@dataclass(frozen=True, slots=True)
class Task:
    """A request for work. Requests with one key merge, and never run side by side."""

    key: str
    kind: str
    queue: Queue = "live"
    # Ids, never text or tokens: `tracebridge jobs` shows them.
    arguments: dict[str, Any] = field(default_factory=dict)
    installation_id: int | None = None
    repository_id: int | None = None
    lane: str | None = None


def request(connection: Connection, task: Task, due_at: datetime) -> None:
    """Have the task run once more, starting after now. A parked one gets a new chance."""
    statement = insert(connection, tasks).values(_row(task, due_at))
    running, waiting, new = tasks.c.state == "running", tasks.c.state == "waiting", statement.excluded
    # A task that is backing off keeps its pace, or each event would press on a failing GitHub.
    keeps_time = running | (waiting & ((tasks.c.due_at < new.due_at) | (tasks.c.attempts > 0)))
    merged = {
        "again": running,
        "state": case((running, "running"), else_="waiting"),
        "due_at": case((keeps_time, tasks.c.due_at), else_=new.due_at),
        "attempts": case((running | waiting, tasks.c.attempts), else_=0),
        "queue": case(((running | waiting) & (tasks.c.queue == "live"), "live"), else_=new.queue),
        "installation_id": new.installation_id,
    }
    if task.arguments:
        merged["arguments"] = new.arguments
    connection.execute(statement.on_conflict_do_update(index_elements=["key"], set_=merged))


def request_once(connection: Connection, task: Task, now: datetime, body: bytes | None = None) -> bool:
    """Store the task unless its key is known. Only one that was parked is let through again."""
    stored = connection.execute(_insert_once(connection.dialect.name), {**_row(task, now), "body": body})
    return stored.first() is not None


@cache
def _insert_once(dialect: str) -> Executable:
    # Built once: this is on the path of every webhook.
    statement = sqlite.insert(tasks) if dialect == "sqlite" else postgresql.insert(tasks)
    revived = {name: statement.excluded[name] for name in ("state", "attempts", "due_at")}
    parked = tasks.c.state == "parked"
    merging = statement.on_conflict_do_update(index_elements=["key"], set_=revived, where=parked)
    return merging.returning(tasks.c.key)


def claim(connection: Connection, key: str, run: str, now: datetime, lease_end: datetime) -> TaskRow | None:
    """Start the task if it is due and its lane is free. The loser of a race gets IntegrityError."""
    other = tasks.alias()
    lane_free = ~select(other.c.key).where(other.c.held_lane == tasks.c.lane).exists()
    chosen = update(tasks).where(tasks.c.key == key, _is_due(now), lane_free)
    # Counted at the start, so that a task which kills its worker is parked too.
    started = chosen.values(
        state="running",
        run=run,
        held_lane=tasks.c.lane,
        again=False,
        due_at=lease_end,
        attempts=tasks.c.attempts + 1,
    )
    return connection.execute(started.returning(tasks)).first()


def renew(connection: Connection, task: TaskRow, lease_end: datetime) -> bool:
    """False if the run no longer holds its task."""
    return connection.execute(update(tasks).where(_is_run(task)).values(due_at=lease_end)).rowcount > 0


def set_arguments(connection: Connection, task: TaskRow, arguments: dict[str, Any]) -> None:
    """For the next run."""
    connection.execute(update(tasks).where(_is_run(task)).values(arguments=arguments))


def finish(connection: Connection, task: TaskRow, now: datetime, remember: bool) -> None:
    unless_again = _is_run(task) & ~tasks.c.again
    done = update(tasks).values(_at_rest("done", now) | {"body": None, "arguments": {}, "error": ""})
    if not connection.execute((done if remember else delete(tasks)).where(unless_again)).rowcount:
        release(connection, task, now, attempts=0)


def release(connection: Connection, task: TaskRow, due_at: datetime, attempts: int, error: str = "") -> None:
    waiting = _at_rest("waiting", due_at) | {"attempts": attempts, "error": error}
    connection.execute(update(tasks).where(_is_run(task)).values(waiting))


def postpone(connection: Connection, task: TaskRow, now: datetime, seconds: float) -> None:
    """Let it wait, unless an event came while it ran: that one may have no reason to."""
    again = connection.scalar(select(tasks.c.again).where(_is_run(task)).with_for_update())
    release(connection, task, now if again else now + timedelta(seconds=seconds), attempts=0)


def park(connection: Connection, task: TaskRow, now: datetime, error: str) -> None:
    """Set it aside, unless an event came while it ran: that one deserves its own try."""
    parked = (
        update(tasks).where(_is_run(task), ~tasks.c.again).values(_at_rest("parked", now) | {"error": error})
    )
    if not connection.execute(parked).rowcount:
        release(connection, task, now, attempts=0, error=error)


def abandoned(connection: Connection, now: datetime) -> list[TaskRow]:
    """Running tasks whose worker has stopped renewing the lease."""
    chosen = select(tasks.c.key, tasks.c.run, tasks.c.attempts).where(
        tasks.c.state == "running", tasks.c.due_at < now
    )
    return list(connection.execute(chosen.with_for_update(skip_locked=True)))


def due(connection: Connection, now: datetime, queue: Queue, most: int) -> list[str]:
    """Keys, longest waiting first."""
    chosen = select(tasks.c.key).where(_is_due(now), tasks.c.queue == queue)
    return list(connection.scalars(chosen.order_by(tasks.c.due_at).limit(most)))


def next_in_lane(connection: Connection, lane: str, now: datetime) -> list[str]:
    """The key of the task whose turn it is, if there is one."""
    chosen = select(tasks.c.key).where(tasks.c.lane == lane, _is_due(now))
    return list(connection.scalars(chosen.order_by(tasks.c.queue != "live", tasks.c.due_at).limit(1)))


def waiting(connection: Connection, keys: Collection[str]) -> list[TaskRow]:
    chosen = select(tasks.c.key, tasks.c.queue, tasks.c.due_at)
    return list(connection.execute(chosen.where(among(tasks.c.key, keys), tasks.c.state == "waiting")))


def wake(connection: Connection, now: datetime, **owner: int) -> list[str]:
    """Make the postponed tasks of a `repository_id` or an `installation_id` due, and return their keys."""
    chosen = update(tasks).filter_by(state="waiting", **owner).where(tasks.c.due_at > now)
    return list(connection.scalars(chosen.values(due_at=now).returning(tasks.c.key)))


def get(connection: Connection, key: str) -> TaskRow | None:
    return connection.execute(select(*_without_body()).where(tasks.c.key == key)).first()


def unfinished(connection: Connection, state: str | None = None, most: int = 1000) -> list[TaskRow]:
    chosen = tasks.c.state == state if state else tasks.c.state.in_(["waiting", "running", "parked"])
    return list(
        connection.execute(select(*_without_body()).where(chosen).order_by(tasks.c.due_at).limit(most))
    )


def counts(connection: Connection) -> list[Row[Any]]:
    """Rows of queue, state, tasks and the earliest due_at, for those not done."""
    columns = select(
        tasks.c.queue, tasks.c.state, func.count().label("tasks"), func.min(tasks.c.due_at).label("due_at")
    )
    chosen = columns.where(tasks.c.state.in_(["waiting", "running", "parked"]))
    return list(connection.execute(chosen.group_by(tasks.c.queue, tasks.c.state)))


def is_busy(connection: Connection, now: datetime) -> bool:
    """Whether anything is running, due, or waiting to be tried again. Periodic tasks at rest do not count."""
    retrying = (tasks.c.state == "waiting") & (tasks.c.error != "")
    chosen = select(tasks.c.key).where((tasks.c.state == "running") | _is_due(now) | retrying)
    return connection.scalar(chosen.limit(1)) is not None


def retry_parked(connection: Connection, now: datetime, keys: Collection[str] | None = None) -> list[str]:
    """Give these parked tasks, or all, a new chance, and return their keys."""
    chosen = update(tasks).filter_by(state="parked")
    if keys is not None:
        chosen = chosen.where(tasks.c.key.in_(list(keys)))
    return list(
        connection.scalars(chosen.values(state="waiting", attempts=0, due_at=now).returning(tasks.c.key))
    )


def expire(connection: Connection, now: datetime) -> None:
    connection.execute(delete(tasks).where(tasks.c.state == "done", tasks.c.due_at < now - DONE_KEPT))
    stale = (tasks.c.state != "done") & (tasks.c.created_at < now - PARKED_DELIVERIES_KEPT)
    connection.execute(delete(tasks).where(stale, tasks.c.body.is_not(None)))


def _row(task: Task, due_at: datetime) -> dict[str, Any]:
    fields = {name: getattr(task, name) for name in Task.__slots__}
    return fields | {"state": "waiting", "attempts": 0, "created_at": due_at, "due_at": due_at}


def _at_rest(state: str, time: datetime) -> dict[str, Any]:
    return {"state": state, "due_at": time, "run": None, "held_lane": None}


def _is_due(now: datetime) -> ColumnElement[bool]:
    return (tasks.c.state == "waiting") & (tasks.c.due_at <= now)


def _is_run(task: TaskRow) -> ColumnElement[bool]:
    return and_(tasks.c.key == task.key, tasks.c.run == task.run)


def _without_body() -> list[Any]:
    return [column for column in tasks.c if column.name != "body"]
