"""What a task's `run` is given."""

import logging
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from sqlalchemy import Connection

from tracebridge.config import Config
from tracebridge.credentials import load_credentials
from tracebridge.github.app import AppApi
from tracebridge.github.errors import RateLimited, Suspended
from tracebridge.github.repository import RepositoryApi
from tracebridge.settings import Settings
from tracebridge.store import tasks
from tracebridge.store.database import Database
from tracebridge.store.repositories import RepositoryRow
from tracebridge.store.tasks import Task, TaskRow
from workers.dispatch import Clock, Dispatcher, system_clock
from workers.indexes import Indexes

log = logging.getLogger(__name__)

# Bulk work leaves this share of an installation's hourly requests to live events.
RESERVED_QUOTA = 0.2


class Postpone(Exception):
    """Raised to have the task run again later. It is no failure."""

    def __init__(self, seconds: float = 0) -> None:
        self.seconds = seconds


class LeaseLost(Exception):
    """Another worker has the task now, or its repository was removed."""


class Services:
    """What one worker keeps warm between tasks."""

    def __init__(self, settings: Settings, clock: Clock = system_clock) -> None:
        self.settings = settings
        self.clock = clock
        self.database = Database(settings)
        self.dispatcher = Dispatcher(settings, self.database, clock)
        self.indexes = Indexes(settings, self.database)
        self._app: AppApi | None = None

    @property
    def app(self) -> AppApi:
        credentials = load_credentials(self.settings)
        if self._app is None or self._app.credentials != credentials:
            self._app = AppApi(self.settings, credentials)
        return self._app

    def lease_end(self) -> datetime:
        return self.clock() + timedelta(seconds=self.settings.lease_seconds)


@dataclass
class Job:
    services: Services
    task: TaskRow
    # As it was when the task started. None only for tasks that are not about one repository.
    known_repository: RepositoryRow | None

    @property
    def repository(self) -> RepositoryRow:
        assert self.known_repository is not None
        return self.known_repository

    @property
    def database(self) -> Database:
        return self.services.database

    @property
    def arguments(self) -> dict[str, Any]:
        return dict(self.task.arguments)

    @property
    def subject(self) -> str:
        """The last part of the key: a pull request's number, or a commit's SHA."""
        return str(self.task.key).rpartition(":")[2]

    @cached_property
    def config(self) -> Config:
        return Config.model_validate(self.repository.config)

    @cached_property
    def api(self) -> RepositoryApi:
        return self.api_for(self.repository)

    def api_for(self, repository: RepositoryRow) -> RepositoryApi:
        """Postpones the task rather than press on a GitHub that has said no."""
        if repository.suspended:
            raise Suspended("The installation is suspended")
        if repository.paused_until and repository.paused_until > self.now():
            raise RateLimited(repository.paused_until.timestamp())
        client = self.services.app.installation_client(repository.installation_id)
        return RepositoryApi(client, repository.full_name, repository.id)

    def now(self) -> datetime:
        return self.services.clock()

    def request(self, *wanted: Task, delay: float = 0) -> None:
        for task in wanted:
            log.info("%s asks for %s", self.task.key, task.key)
        self.services.dispatcher.request(*wanted, delay=delay)

    def wake(self) -> None:
        """Start the repository's postponed tasks now."""
        with self.database.write() as connection:
            keys = tasks.wake(connection, self.now(), repository_id=self.repository.id)
        self.services.dispatcher.announce(keys)

    def confirm_lease(self, connection: Connection) -> None:
        """Call it before a write that must not happen twice."""
        if not tasks.renew(connection, self.task, self.services.lease_end()):
            raise LeaseLost

    def wait_for_sync(self, repository: RepositoryRow | None = None) -> None:
        if (repository or self.repository).synced_at is None:
            # The end of the sync wakes it sooner.
            raise Postpone(self.services.settings.retry_seconds * 3)

    def spare_quota(self) -> None:
        """Call it between the requests of bulk work."""
        if renewal := self.api.client.scarce_until(RESERVED_QUOTA):
            raise Postpone(renewal - self.now().timestamp())
