"""The application factory: health, metrics, sessions, headers, and storing deliveries side by side."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from flask import session, url_for
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import text

from tests.ops.running import wait_for
from tracebridge.settings import Settings
from tracebridge.store import tasks
from workers import tally

NUMERICAL = {"numpy", "scipy", "sklearn", "gensim", "matplotlib", "tokenizers", "safetensors"}


def break_database(app):
    with app.extensions["dispatcher"].database.write() as connection:
        connection.execute(text("DROP TABLE tasks"))


def scrape(client):
    page = client.get("/metrics", headers={"Authorization": "Bearer open sesame"}).text
    samples = (sample for family in text_string_to_metric_families(page) for sample in family.samples)
    return {
        (sample.name.removeprefix("tracebridge_"), *sample.labels.values()): sample.value
        for sample in samples
    }


def test_the_web_process_imports_no_numerical_library(github, redis_url, monkeypatch):
    for name, value in (github.environment() | {"TRACEBRIDGE_REDIS_URL": redis_url}).items():
        monkeypatch.setenv(name, value)
    program = """
import importlib, pkgutil, sys
import bot.dashboard
from bot.server import http, startup, uploads
from bot.web import create_app
settings = startup.begin("web")
startup.prepare(settings)
client = create_app(settings).test_client()
assert client.get("/readyz").status_code == 200
client.get("/"), client.post("/webhook")
for module in pkgutil.walk_packages(bot.dashboard.__path__, "bot.dashboard."):
    importlib.import_module(module.name)
print(*sys.modules)
"""
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "bot.webhook" in loaded
    assert loaded & NUMERICAL == set()


def test_readiness_names_each_part(make_web, github):
    app = make_web(github.settings())
    client = app.test_client()
    assert client.get("/readyz").json["workers"] == "missing"
    tally.report_alive(app.extensions["dispatcher"].redis, ["live", "bulk"])
    assert set(client.get("/readyz").json.values()) == {"ok"}
    break_database(app)
    answer = client.get("/readyz")
    assert (answer.status_code, answer.json["database"]) == (503, "unavailable")
    assert client.get("/healthz").status_code == 200


def test_without_redis_it_is_not_ready_but_accepts_deliveries(make_web, signed, tmp_path):
    settings = Settings(redis_url=f"unix://{tmp_path}/none", webhook_secret="s", metrics_token="open sesame")
    client = make_web(settings).test_client()
    assert client.get("/readyz").status_code == 503
    assert client.post("/webhook", **signed("s", "one")).status_code == 202
    seen = scrape(client)
    assert (seen["up", "redis"], seen["up", "database"], seen["jobs", "live", "waiting"]) == (0, 1, 1)


def test_damaged_credentials_are_reported_without_their_path(make_web, caplog):
    settings = Settings()
    client = make_web(settings).test_client()
    (settings.data_dir / "credentials.json").write_text("{")
    assert client.get("/healthz").status_code == 200
    assert client.get("/readyz").json["app"] == "unreadable"
    for answer in (client.get("/"), client.post("/webhook")):
        assert answer.status_code == 503
        assert "credentials.json" not in answer.text
    assert "credentials.json" in caplog.text


def test_metrics_are_not_public(make_web):
    assert make_web(Settings()).test_client().get("/metrics").status_code == 404
    client = make_web(Settings(metrics_token="open sesame")).test_client()
    for given in ("", "Bearer ", "Bearer open", "Bearer é"):
        assert client.get("/metrics", headers={"Authorization": given}).status_code == 401


def test_metrics_count_deliveries_jobs_and_workers(make_web, signed):
    app = make_web(Settings(webhook_secret="s", metrics_token="open sesame"))
    client, redis = app.test_client(), app.extensions["dispatcher"].redis
    for secret, guid in (("s", "one"), ("s", "two"), ("wrong", "three")):
        client.post("/webhook", **signed(secret, guid))
    client.get("/acme/secret-project")
    tally.report_alive(redis, ["live"])
    tally.count_run(redis, "pull", "done", 0.5)
    tally.count_run(redis, "pull", "done", 0.25)
    seen = scrape(client)
    assert [seen["http_requests_total", "/webhook", status] for status in ("202", "401")] == [2, 1]
    assert seen["http_request_seconds_count", "/webhook"] == 3
    assert (seen["jobs", "live", "waiting"], seen["jobs", "live", "parked"]) == (2, 0)
    assert seen["queue_delay_seconds", "live"] > 0 == seen["queue_delay_seconds", "bulk"]
    assert (seen["workers", "live"], seen["workers", "bulk"]) == (1, 0)
    assert (seen["job_runs_total", "pull", "done"], seen["job_seconds_total", "pull", "done"]) == (2, 0.75)
    assert "secret-project" not in str(seen)


def remembering(app):
    @app.get("/count")
    def count():
        session["count"] = session.get("count", 0) + 1
        return {"count": session["count"], "link": url_for("health.alive")}

    return app.test_client()


def test_a_session_holds_on_every_machine_of_one_app_and_on_no_other(make_web, github, tmp_path):
    (tmp_path / "key.pem").write_text(github.app.private_key.replace("\n", "\r\n") + "\n")
    from_file = github.settings(private_key=None, private_key_file=tmp_path / "key.pem", data_dir=tmp_path)
    first = remembering(make_web(github.settings()))
    first.get("/count")
    for settings, count in ((from_file, 2), (github.settings(private_key="another"), 1), (Settings(), 1)):
        other = remembering(make_web(settings))
        other.set_cookie("tracebridge", first.get_cookie("tracebridge").value)
        assert other.get("/count").json["count"] == count


@pytest.mark.parametrize("path", ["/count", "/bots/tb/count"])
def test_behind_a_proxy_the_public_url_sets_the_prefix_and_a_secure_cookie(make_web, path):
    client = remembering(make_web(Settings(public_url="https://example.com/bots/tb")))
    answer = client.get(path, base_url="http://example.com")
    assert answer.json["link"] == "/bots/tb/healthz"
    flags = set(answer.headers["Set-Cookie"].split("; "))
    assert {"Secure", "HttpOnly", "SameSite=Lax", "Path=/bots/tb"} <= flags


@pytest.mark.parametrize("path", ["/", "/setup", "/nowhere", "/healthz"])
def test_every_answer_has_the_security_headers(make_web, path):
    headers = make_web(Settings()).test_client().get(path).headers
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
    assert (headers["X-Content-Type-Options"], headers["Cache-Control"]) == ("nosniff", "no-store")


def test_only_the_webhook_takes_a_large_body(make_web, signed):
    client = make_web(Settings(webhook_secret="s")).test_client()
    assert client.post("/setup", data={"address": "x" * 2**21}).status_code == 413
    assert client.post("/webhook", **signed("s", "large", padding=2**21)).status_code == 202


def test_deliveries_that_arrive_together_are_each_stored_and_queued_once(make_web, database_url, signed):
    app = make_web(Settings(webhook_secret="s", database_url=database_url))
    dispatcher = app.extensions["dispatcher"]

    def deliver(number):
        answer = app.test_client().post("/webhook", **signed("s", f"guid-{number // 2}"))
        with dispatcher.database.read() as connection:
            assert tasks.get(connection, f"delivery:guid-{number // 2}"), "answered before the commit"
        return answer.json["status"]

    with ThreadPoolExecutor(12) as pool:
        statuses = list(pool.map(deliver, range(120)))
    assert statuses.count("queued") == statuses.count("already received") == 60
    wait_for(lambda: dispatcher.queues["live"].count == 60)


def test_no_delivery_of_a_failed_commit_is_acknowledged(make_web, signed):
    app = make_web(Settings(webhook_secret="s"))
    break_database(app)
    with ThreadPoolExecutor(12) as pool:
        answers = pool.map(
            lambda n: app.test_client().post("/webhook", **signed("s", f"guid-{n}")), range(36)
        )
        assert {answer.status_code for answer in answers} == {503}
