import re
from datetime import UTC, datetime

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from redis import Redis
from sqlalchemy import text

from tracebridge.settings import Settings
from tracebridge.store.database import Database
from workers import tally

NOWHERE = "http://127.0.0.1:9"


@pytest.fixture
def doctor(cli, github, make_web, redis_url):
    """A healthy instance, and a function that gives {check: its lines} for those that are not "ok"."""
    client = make_web(github.settings()).test_client()
    github.hooks.target = lambda headers, body: (
        client.post("/webhook", headers=headers, data=body).status_code
    )
    github.install(github.create_repository("acme/widgets"))
    github.hooks.target = f"{NOWHERE}/webhook"
    environment = github.environment() | {"TRACEBRIDGE_REDIS_URL": redis_url}

    def run(queues=("live", "bulk"), **settings):
        tally.report_alive(Redis.from_url(redis_url), queues)
        result = cli("doctor", environment=environment, **settings)
        found = re.findall(r"^((warn|fail)  (.{13})  .*\n +Fix: .+)", result.stdout, re.MULTILINE)
        assert len(found) == len(re.findall("^(?:warn|fail)", result.stdout, re.MULTILINE)), "each has a fix"
        assert result.exit_code == any(status == "fail" for _, status, _ in found)
        assert github.app.webhook_secret not in result.output
        return {name.strip(): lines for lines, _, name in found}

    return run


def only(findings, name):
    assert list(findings) == [name]
    return findings[name]


def test_a_healthy_instance_passes_and_nothing_is_written(doctor, github):
    assert doctor() == {}
    assert {request.method for request in github.requests} == {"GET"}


def test_before_set_up(cli):
    result = cli("doctor")
    assert result.exit_code == 1
    for said in ("the App is not set up", "has no tables yet", "the private one is not running"):
        assert said in result.output
    assert not (Settings().data_dir / "tracebridge.db").exists()


def test_a_key_of_another_app(doctor):
    key = rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    assert "generate a new private key" in only(doctor(private_key=key.decode()), "key")
    assert "PEM" in only(doctor(private_key="nonsense"), "key")


def test_a_github_that_does_not_answer(doctor):
    assert "TRACEBRIDGE_GITHUB_API_URL" in only(doctor(github_api_url=NOWHERE), "key")


def test_a_wrong_clock(doctor, github):
    github.clock.set(datetime.now(UTC))
    github.clock.advance(hours=1)
    assert "behind GitHub's" in only(doctor(), "clock")
    github.faults.add("GET /app$", 401)
    assert "Mend the clock first" in doctor()["key"]


def test_permissions_and_events(doctor, github):
    github.app.permissions["checks"] = "read"
    github.app.events.remove("push")
    found = doctor()
    assert "lacks checks: write" in found["permissions"]
    assert "does not get push" in found["events"]


def test_a_permission_that_is_not_needed_and_not_accepted(doctor, github):
    github.app.permissions["contents"] = "write"
    found = doctor()
    assert "does not need contents: write" in found["permissions"]
    assert "acme has not accepted contents: write" in found["installations"]


def test_suspended_and_missing_installations(doctor, github):
    with github.hooks.dropped(logged=False):
        github.installation_on("acme").suspend()
    assert "suspended" in only(doctor(), "installations")
    with github.hooks.dropped(logged=False):
        github.installation_on("acme").uninstall()
    assert "/installations/new" in only(doctor(), "installations")


@pytest.mark.parametrize(("status", "fix"), [(401, "webhook secret"), (413, "25 MB"), (0, "tunnel")])
def test_failed_deliveries(doctor, github, status, fix):
    def deliver(answer):
        github.hooks.target = lambda headers, body: answer
        next(iter(github.repositories.values())).open_issue("Any", "")
        github.hooks.target = f"{NOWHERE}/webhook"

    deliver(status)
    assert re.fullmatch(f"(?s)fail.*1 of the latest 2 failed.*{fix}.*", only(doctor(), "deliveries"))
    deliver(202)
    assert only(doctor(), "deliveries").startswith("warn")


def test_the_webhooks_settings(doctor, github):
    assert "no secret is set" in only(doctor(webhook_secret=""), "webhook")
    assert "https://tb.example/webhook" in only(doctor(public_url="https://tb.example"), "webhook")
    github.hooks.target = NOWHERE
    assert "followed by /webhook" in only(doctor(), "webhook")


def test_redis_and_workers(doctor, tmp_path):
    assert "none serves the bulk queue" in only(doctor(queues=["live"]), "workers")
    assert "TRACEBRIDGE_REDIS_URL" in only(doctor(redis_url=f"unix://{tmp_path}/none"), "Redis")


def test_the_database_and_its_jobs(doctor):
    found = doctor(database_url="postgresql://me:hunter2@/db?host=/no/such/folder")
    assert "hunter2" not in only(found, "database")
    database = Database(Settings())
    for change, name, said in (
        ("UPDATE tasks SET due_at = '2020-01-01 00:00:00'", "jobs", "has waited"),
        ("UPDATE tasks SET state = 'parked'", "jobs", "1 parked"),
        ("UPDATE alembic_version SET version_num = 'future'", "database", "newer tracebridge"),
    ):
        with database.write() as connection:
            connection.execute(text(change))
        assert said in only(doctor(), name)
    database.close()


def test_vectors_and_translator(doctor):
    assert "/no/such.vec" in only(doctor(vectors="/no/such.vec"), "word vectors")
    assert only(doctor(translator="libretranslate", translator_url=NOWHERE), "translation").startswith("fail")


def test_a_mistyped_setting_and_an_exposed_key(doctor, github, tmp_path):
    assert "TRACEBRIDGE_PUBLIC_URL is" in only(doctor(pubic_url="x"), "settings")
    (tmp_path / "key.pem").write_text(github.app.private_key)
    (tmp_path / "key.pem").chmod(0o644)
    assert "chmod 600" in only(doctor(private_key_file=tmp_path / "key.pem"), "data folder")
