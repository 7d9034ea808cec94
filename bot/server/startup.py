"""What `serve`, `web` and `worker` do first, so that a mistake ends them at once with its cause."""

import difflib
import errno
import fcntl
import logging
import os
import socket
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from redis import AuthenticationError, RedisError, ResponseError

from bot.logs import configure_logging
from bot.setup.link import issue_token, revoke_token
from tracebridge.credentials import Credentials, load_credentials
from tracebridge.errors import TracebridgeError
from tracebridge.settings import PREFIX, Settings, load_settings
from tracebridge.store.upkeep import opened_database
from workers.dispatch import connect

log = logging.getLogger(__name__)

LOCK_NAME = "serve.lock"


def begin(role: str) -> Settings:
    # The database holds private issues, and the data folder may have been made by someone less careful.
    os.umask(0o077)
    settings = load_settings()
    configure_logging(settings, role)
    return settings


def unknown_settings(names: Iterable[str]) -> list[str]:
    """A mistyped variable would otherwise be ignored in silence."""
    known = [name.upper() for name in Settings.model_fields]
    problems = []
    for name in sorted(each.upper() for each in names):
        if name.startswith(PREFIX) and name.removeprefix(PREFIX) not in known:
            similar = difflib.get_close_matches(name.removeprefix(PREFIX), known, 1)
            problems.append(f"{name} is not a setting" + "".join(f"; {PREFIX}{each} is" for each in similar))
    return problems


def check_credentials(credentials: Credentials) -> None:
    """None at all is fine: the set-up page gets them."""
    if credentials.app_id and not credentials.private_key:
        raise TracebridgeError("The App has an id but no key: set TRACEBRIDGE_PRIVATE_KEY_FILE.")
    if credentials.private_key and not credentials.app_id:
        raise TracebridgeError("The App has a key but no id: set TRACEBRIDGE_APP_ID.")
    if credentials.private_key:
        from cryptography.hazmat.primitives.serialization import load_pem_private_key

        try:
            load_pem_private_key(credentials.private_key.encode(), None)
        except (ValueError, TypeError):
            raise TracebridgeError(
                "The App's private key is not in PEM form. TRACEBRIDGE_PRIVATE_KEY takes the whole text of "
                "the .pem file from GitHub, and TRACEBRIDGE_PRIVATE_KEY_FILE its path."
            ) from None


def require_redis_url(settings: Settings) -> None:
    connect(settings).close()


def redis_answers(settings: Settings) -> bool:
    """False for an outage, which passes. A refusal will not, and is raised."""
    try:
        with connect(settings, socket_timeout=2, retry=None) as redis:
            return bool(redis.ping())
    except (AuthenticationError, ResponseError) as error:
        raise TracebridgeError(f"Redis refuses TRACEBRIDGE_REDIS_URL: {error}") from None
    except RedisError:
        return False


def prepare(settings: Settings) -> None:
    """Check the settings and bring the tables up to date."""
    for problem in unknown_settings(os.environ):
        log.warning("%s", problem)
    check_credentials(load_credentials(settings))
    if settings.redis_url and not redis_answers(settings):
        log.warning("Redis is not answering at TRACEBRIDGE_REDIS_URL. Work waits until it does.")
    with opened_database(settings) as database:
        database.migrate()


@contextmanager
def sole_server(settings: Settings) -> Iterator[None]:
    with (settings.folder() / LOCK_NAME).open("a+") as lock:
        lock.seek(0)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise TracebridgeError(
                f"`tracebridge serve` is already running on {settings.data_dir} (process {lock.read()}). "
                "Stop it, or set another TRACEBRIDGE_DATA_DIR."
            ) from None
        lock.truncate()
        lock.write(str(os.getpid()))
        lock.flush()
        yield


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host.strip("[]"), port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise TracebridgeError(f"Port {port} on {host} is taken. Choose another with --port.") from None
        raise TracebridgeError(f"Cannot listen on {host}, port {port}: {error.strerror}") from None


def announce(settings: Settings, listener: socket.socket) -> None:
    host, port = listener.getsockname()[:2]
    address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    print(f"tracebridge is listening on http://{address}", flush=True)
    credentials = load_credentials(settings)
    if credentials.has_app:
        revoke_token(settings)
        if not credentials.webhook_secret:
            log.warning("TRACEBRIDGE_WEBHOOK_SECRET is not set, so every delivery is refused")
        return
    root = settings.public_url or (
        f"http://localhost:{port}" if host in ("0.0.0.0", "::") else f"http://{address}"
    )
    # Printed and not logged: this is the one place where the token appears.
    link = f"{root}/setup?token={issue_token(settings)}"
    print(f"\nTo register the GitHub App, open this link. Keep it to yourself:\n\n  {link}\n", flush=True)
