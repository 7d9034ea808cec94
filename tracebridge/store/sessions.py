"""Who is signed in. A row is of no use without the secret that only the person's browser holds."""

import hashlib
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from cryptography.fernet import Fernet
from sqlalchemy import Connection, delete, insert, select, update

from tracebridge.github.person import Access
from tracebridge.store.tables import sessions

# As long as GitHub's token lasts.
LIFETIME = timedelta(hours=8)


@dataclass(frozen=True)
class Person:
    login: str
    token: str = field(repr=False)
    access: Access
    # When GitHub was asked for `access`.
    checked_at: datetime


def start(connection: Connection, person: Person) -> str:
    """Returns the browser's secret."""
    secret = Fernet.generate_key().decode()
    connection.execute(delete(sessions).where(sessions.c.expires_at <= person.checked_at))
    connection.execute(
        insert(sessions).values(
            key=_key(secret),
            login=person.login,
            token=Fernet(secret).encrypt(person.token.encode()).decode(),
            expires_at=person.checked_at + LIFETIME,
            **_checked(person),
        )
    )
    return secret


def find(connection: Connection, secret: str, now: datetime) -> Person | None:
    chosen = select(sessions).where(sessions.c.key == _key(secret), sessions.c.expires_at > now)
    if (row := connection.execute(chosen).first()) is None:
        return None
    access = Access(frozenset(row.access["readable"]), frozenset(row.access["writable"]))
    return Person(row.login, Fernet(secret).decrypt(row.token).decode(), access, row.checked_at)


def save_access(connection: Connection, secret: str, person: Person) -> None:
    connection.execute(update(sessions).filter_by(key=_key(secret)).values(_checked(person)))


def end(connection: Connection, secret: str) -> None:
    connection.execute(delete(sessions).filter_by(key=_key(secret)))


def _key(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def _checked(person: Person) -> dict[str, Any]:
    access = {"readable": sorted(person.access.readable), "writable": sorted(person.access.writable)}
    return {"access": access, "checked_at": person.checked_at}
