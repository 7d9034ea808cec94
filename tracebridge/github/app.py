"""Acting as the App itself, and as one of its installations."""

import time
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property, lru_cache
from urllib.parse import quote

from github import Auth
from jwt import PyJWTError

from tracebridge.credentials import Credentials
from tracebridge.errors import TracebridgeError
from tracebridge.github import items
from tracebridge.github.client import Client, Json, every
from tracebridge.github.errors import NotFound
from tracebridge.github.items import HookDelivery, Installation, IssueComment, Repository
from tracebridge.settings import Settings

CACHED_INSTALLATIONS = 200
# Long enough for a git fetch that starts with the token to finish.
RENEW_SECONDS_EARLY = 300


class AppApi:
    def __init__(self, settings: Settings, credentials: Credentials) -> None:
        if not credentials.has_app:
            raise TracebridgeError("The App has no id or private key yet: finish the set-up.")
        self.settings = settings
        self.credentials = credentials
        self._signed = (0, "")
        self.client = Client(settings, self._jwt)
        self.installation_client = lru_cache(CACHED_INSTALLATIONS)(self._installation_client)

    def about(self) -> Json:
        """GitHub's description of the App: slug, permissions, events and more."""
        data: Json = self.client.get("/app")
        return data

    @cached_property
    def login(self) -> str:
        """The account that the App writes as."""
        return f"{self.about()['slug']}[bot]"

    def wrote(self, comment: IssueComment) -> bool:
        if comment.app_id:
            return comment.app_id == self.credentials.app_id
        return comment.by_bot and comment.author == self.login

    def installations(self) -> Iterator[Installation]:
        return every(lambda cursor: self.client.page("/app/installations", cursor, items.parse_installation))

    def installation(self, installation_id: int) -> Installation | None:
        return self._installation_at(f"/app/installations/{installation_id}")

    def installation_of(self, full_name: str) -> Installation | None:
        """Reading a public repository proves nothing; this says whether the App is installed on it."""
        return self._installation_at(f"/repos/{quote(full_name)}/installation")

    def repositories(self, installation_id: int) -> Iterator[Repository]:
        client, path = self.installation_client(installation_id), "/installation/repositories"
        return every(lambda cursor: client.page(path, cursor, items.parse_repository, "repositories"))

    def repository(self, installation_id: int, repository_id: int) -> Repository | None:
        client = self.installation_client(installation_id)
        try:
            return items.parse_repository(client.get(f"/repositories/{repository_id}"))
        except NotFound:
            return None

    def deliveries(self, max_pages: int) -> Iterator[HookDelivery]:
        """Newest first."""
        path = "/app/hook/deliveries"
        return every(lambda cursor: self.client.page(path, cursor, items.parse_delivery), max_pages)

    def redeliver(self, delivery_id: int) -> None:
        self.client.write("POST", f"/app/hook/deliveries/{delivery_id}/attempts")

    def _installation_at(self, path: str) -> Installation | None:
        try:
            return items.parse_installation(self.client.get(path))
        except NotFound:
            return None

    def _installation_client(self, installation_id: int) -> Client:
        # Unpaced: minting a token is a POST, but creates no content.
        minter = Client(self.settings.model_copy(update={"seconds_between_writes": 0}), self._jwt)
        token = _InstallationToken(minter, installation_id)
        return Client(self.settings, token.get, on_rejected=token.forget)

    def _jwt(self) -> str:
        # Reading the key takes longer than a request, so one JWT serves for a minute of its five.
        minute = int(time.time() // 60)
        if self._signed[0] != minute:
            try:
                auth = Auth.AppAuth(self.credentials.app_id, self.credentials.private_key)
                self._signed = (minute, auth.create_jwt())
            except (PyJWTError, ValueError, TypeError):
                raise TracebridgeError("The App's private key is not an RSA key in PEM form.") from None
        return self._signed[1]


class _InstallationToken:
    def __init__(self, minter: Client, installation_id: int) -> None:
        self._minter = minter
        self._path = f"/app/installations/{installation_id}/access_tokens"
        self._token = ""
        self._renew_at = 0.0

    def get(self) -> str:
        if time.time() >= self._renew_at:
            data = self._minter.write("POST", self._path, {})
            self._token = data["token"]
            self._renew_at = datetime.fromisoformat(data["expires_at"]).timestamp() - RENEW_SECONDS_EARLY
        return self._token

    def forget(self) -> None:
        self._renew_at = 0
