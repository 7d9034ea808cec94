"""GET /healthz says that the process answers, and GET /readyz that what it depends on does."""

from flask import Blueprint
from redis import RedisError
from sqlalchemy.exc import SQLAlchemyError

from tracebridge.credentials import load_credentials
from tracebridge.errors import TracebridgeError
from tracebridge.settings import Settings
from tracebridge.store import tasks
from workers import tally
from workers.dispatch import QUEUES, Dispatcher


def health_routes(settings: Settings, dispatcher: Dispatcher) -> Blueprint:
    routes = Blueprint("health", __name__)

    @routes.get("/healthz")
    def alive() -> dict[str, str]:
        return {"status": "ok"}

    @routes.get("/readyz")
    def ready() -> tuple[dict[str, str], int]:
        # Anyone may ask, so the answer names no host and no cause.
        parts = {"database": _database(dispatcher), **_queue(dispatcher), "app": _app(settings)}
        # Workers and set-up are left out: both come after the web process, and set-up needs it.
        is_ready = parts["database"] == parts["redis"] == "ok" and parts["app"] != "unreadable"
        return {"status": "ok" if is_ready else "unavailable", **parts}, 200 if is_ready else 503

    return routes


def _database(dispatcher: Dispatcher) -> str:
    try:
        with dispatcher.database.read() as connection:
            tasks.get(connection, "")
    except SQLAlchemyError:
        return "unavailable"
    return "ok"


def _queue(dispatcher: Dispatcher) -> dict[str, str]:
    try:
        staffed = all(tally.workers_alive(dispatcher.redis, queue) for queue in QUEUES)
    except RedisError:
        return {"redis": "unavailable", "workers": "unknown"}
    return {"redis": "ok", "workers": "ok" if staffed else "missing"}


def _app(settings: Settings) -> str:
    try:
        return "ok" if load_credentials(settings).has_app else "not set up"
    except TracebridgeError:
        return "unreadable"
