"""Plain HTTP clients, so that the sandbox is tested without the product's adapter."""

import time

import jwt
import requests

from bot.demo.sandbox.accounts import signing_key


class Client:
    def __init__(self, github, token=None):
        self.github = github
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}

    def send(self, method, path, json=None, headers=None, timeout=30, **query):
        url = path if path.startswith("http") else self.github.api_url + path
        headers = self.headers | (headers or {})
        return requests.request(
            method, url, params=query, json=json, headers=headers, allow_redirects=False, timeout=timeout
        )

    def get(self, path, **query):
        response = self.send("GET", path, **query)
        assert response.status_code == 200, response.text
        return response.json()

    def status(self, method, path, json=None, **query):
        return self.send(method, path, json, **query).status_code

    def pages(self, path, **query):
        response = self.send("GET", path, **query)
        yield response.json()
        while "next" in response.links:
            response = self.send("GET", response.links["next"]["url"])
            yield response.json()


def as_app(github, seconds=300):
    now = int(time.time())
    claims = {"iat": now - 60, "exp": now + seconds, "iss": str(github.app.id)}
    return Client(github, jwt.encode(claims, signing_key(), "RS256"))


def installation_token(repo, **narrowed):
    path = f"/app/installations/{repo.installation.id}/access_tokens"
    return as_app(repo.github).send("POST", path, {"permissions": {}} | narrowed).json()["token"]


def as_installation(repo, **narrowed):
    return Client(repo.github, installation_token(repo, **narrowed))
