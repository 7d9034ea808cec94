"""GET /metrics, for Prometheus. It exists only when a token is set, and names no repository."""

import hmac
import time
from collections.abc import Callable, Iterator

from flask import Blueprint, Response, abort, g, request
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Histogram,
    Metric,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector
from redis import RedisError
from sqlalchemy.exc import SQLAlchemyError

from tracebridge.settings import Settings
from tracebridge.store import tasks, upkeep
from workers import tally
from workers.dispatch import QUEUES, Dispatcher


def metrics_routes(settings: Settings, dispatcher: Dispatcher) -> Blueprint:
    routes = Blueprint("metrics", __name__)
    if settings.metrics_token is None:
        return routes
    expected = f"Bearer {settings.metrics_token.get_secret_value()}".encode()
    registry = CollectorRegistry()
    registry.register(SharedState(dispatcher))
    ProcessCollector(registry=registry)
    answers = Counter(
        "tracebridge_http_requests", "Requests answered", ["route", "status"], registry=registry
    )
    seconds = Histogram("tracebridge_http_request_seconds", "Time to answer", ["route"], registry=registry)

    @routes.before_app_request
    def start_clock() -> None:
        g.request_began = time.perf_counter()

    @routes.after_app_request
    def count(response: Response) -> Response:
        route = request.url_rule.rule if request.url_rule else "other"
        answers.labels(route, response.status_code).inc()
        if "request_began" in g:
            seconds.labels(route).observe(time.perf_counter() - g.request_began)
        return response

    @routes.get("/metrics")
    def scrape() -> Response:
        if not hmac.compare_digest(
            request.headers.get("Authorization", "").encode(errors="replace"), expected
        ):
            abort(401, "Send TRACEBRIDGE_METRICS_TOKEN as a bearer token.")
        return Response(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)

    return routes


class SharedState(Collector):
    """Read from the database and Redis at each scrape, so every web process reports the same."""

    def __init__(self, dispatcher: Dispatcher) -> None:
        self.dispatcher = dispatcher

    def collect(self) -> Iterator[Metric]:
        up = GaugeMetricFamily("tracebridge_up", "Whether a part answers", labels=["part"])
        sources: dict[str, Callable[[], list[Metric]]] = {"database": self._stored, "redis": self._workers}
        for part, read in sources.items():
            try:
                yield from read()
                up.add_metric([part], 1)
            except (SQLAlchemyError, RedisError):
                up.add_metric([part], 0)
        yield up

    def _stored(self) -> list[Metric]:
        with self.dispatcher.database.read() as connection:
            counts = {(row.queue, row.state): row for row in tasks.counts(connection)}
            by_state = upkeep.repository_counts(connection)
        jobs = GaugeMetricFamily("tracebridge_jobs", "Unfinished jobs", labels=["queue", "state"])
        delay = GaugeMetricFamily(
            "tracebridge_queue_delay_seconds", "Wait of the oldest due job", labels=["queue"]
        )
        for queue in QUEUES:
            for state in ("waiting", "running", "parked"):
                jobs.add_metric([queue, state], row.tasks if (row := counts.get((queue, state))) else 0)
            waiting = counts.get((queue, "waiting"))
            overdue = (self.dispatcher.clock() - waiting.due_at).total_seconds() if waiting else 0
            delay.add_metric([queue], max(0, overdue))
        repositories = GaugeMetricFamily("tracebridge_repositories", "Repositories", labels=["state"])
        for state, count in by_state.items():
            repositories.add_metric([state], count)
        return [jobs, delay, repositories]

    def _workers(self) -> list[Metric]:
        workers = GaugeMetricFamily("tracebridge_workers", "Workers that are alive", labels=["queue"])
        for queue in QUEUES:
            workers.add_metric([queue], tally.workers_alive(self.dispatcher.redis, queue))
        runs = CounterMetricFamily("tracebridge_job_runs", "Runs of jobs", labels=["kind", "outcome"])
        seconds = CounterMetricFamily(
            "tracebridge_job_seconds", "Time spent in jobs", labels=["kind", "outcome"]
        )
        for each in tally.runs(self.dispatcher.redis):
            runs.add_metric([each.kind, each.outcome], each.times)
            seconds.add_metric([each.kind, each.outcome], each.seconds)
        return [workers, runs, seconds]
