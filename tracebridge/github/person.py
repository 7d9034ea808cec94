"""Signing a person in through the App, and asking what GitHub lets them do."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from operator import itemgetter

import requests
from authlib.integrations.requests_client import OAuth2Session, OAuthError

from tracebridge.credentials import Credentials
from tracebridge.github.client import TIMEOUT_SECONDS, Client, Json, every
from tracebridge.github.errors import Forbidden, GitHubError, NotFound, Unavailable
from tracebridge.settings import Settings


@dataclass(frozen=True)
class Access:
    """Ids of the installed repositories that a person has a role in."""

    readable: frozenset[int]
    writable: frozenset[int]


class SignIn:
    """GitHub's web flow, with PKCE."""

    def __init__(self, settings: Settings, credentials: Credentials, callback_url: str) -> None:
        self._url = f"{settings.web_url}/login/oauth"
        self._oauth = OAuth2Session(
            credentials.client_id,
            credentials.client_secret,
            token_endpoint_auth_method="client_secret_post",
            redirect_uri=callback_url,
            code_challenge_method="S256",
        )

    def url(self, state: str, verifier: str) -> str:
        return str(self._oauth.create_authorization_url(f"{self._url}/authorize", state, verifier)[0])

    def token(self, code: str, verifier: str) -> str:
        try:
            with self._oauth:
                answer = self._oauth.fetch_token(
                    f"{self._url}/access_token", code=code, code_verifier=verifier, timeout=TIMEOUT_SECONDS
                )
            return str(answer["access_token"])
        except OAuthError as error:
            # Such a refusal comes with status 200.
            raise GitHubError(f"GitHub refused the sign-in: {error.error}") from None
        except (requests.RequestException, KeyError) as error:
            raise Unavailable(f"GitHub did not finish the sign-in ({type(error).__name__})") from None


def read_login(client: Client) -> str:
    return str(client.get("/user")["login"])


def read_access(client: Client) -> Access:
    """Only these two listings tell: anyone's token can read a public repository."""
    may_write = dict(_repositories(client))
    return Access(frozenset(may_write), frozenset(filter(may_write.get, may_write)))


def _repositories(client: Client) -> Iterator[tuple[int, bool]]:
    installations = partial(client.page, "/user/installations", parse=itemgetter("id"), key="installations")
    for installation_id in every(installations):
        path = f"/user/installations/{installation_id}/repositories"
        # One that is suspended, just removed or behind single sign-on must not hide the others.
        with suppress(Forbidden, NotFound):
            yield from every(partial(client.page, path, parse=_may_write, key="repositories"))


def _may_write(repository: Json) -> tuple[int, bool]:
    return repository["id"], bool((repository.get("permissions") or {}).get("push"))
