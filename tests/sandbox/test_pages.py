import json
from urllib.parse import parse_qsl, urlsplit

import pytest
import requests

from bot.demo.sandbox.markdown import render
from tests.sandbox.clients import Client, as_app
from tests.sandbox.fixtures import checked_sandbox

HOME = "http://127.0.0.1:9"
# The example of RFC 7636.
VERIFIER, CHALLENGE = (
    "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk",
    "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM",
)


def submit(url, form, **query):
    response = requests.post(url, form, params=query, allow_redirects=False, timeout=30)
    return dict(parse_qsl(urlsplit(response.headers.get("Location", "")).query))


def test_an_app_is_registered_from_a_manifest_and_installed():
    manifest = {"url": HOME, "hook_attributes": {"url": HOME}, "redirect_url": HOME, "setup_url": HOME}
    with checked_sandbox(registered=False) as github:
        repo, page = (
            github.create_repository("acme/widgets"),
            f"{github.web_url}/organizations/acme/settings/apps/new",
        )
        unpermitted = json.dumps(manifest | {"default_events": ["push"]})
        assert submit(page, {"manifest": unpermitted, "name": "My Bot"}) == {}

        back = submit(page, {"manifest": json.dumps(manifest), "name": "My Bot"}, state="s")
        conversion = ("POST", f"/app-manifests/{back['code']}/conversions")
        app = Client(github).send(*conversion).json()
        assert (back["state"], app["slug"], app["owner"]["login"]) == ("s", "my-bot", "acme")
        assert Client(github).status(*conversion) == 404

        back = submit(f"{app['html_url']}/installations/new", {"repository": repo.id})
        assert as_app(github).get("/repos/acme/widgets/installation")["id"] == int(back["installation_id"])


@pytest.fixture
def sign_in(github):
    github.app.callback_urls.append(HOME)

    def sign_in(login, verifier):
        query = {
            "client_id": github.app.client_id,
            "code_challenge": CHALLENGE,
            "code_challenge_method": "S256",
        }
        page = f"{github.web_url}/login/oauth/authorize"
        assert submit(page, {"login": login}, redirect_uri=f"{HOME}/other", **query) == {}
        form = submit(page, {"login": login}, redirect_uri=HOME, **query) | {"code_verifier": verifier}
        form |= {"client_id": github.app.client_id, "client_secret": github.app.client_secret}
        response = requests.post(f"{github.web_url}/login/oauth/access_token", form, timeout=30)
        assert response.status_code == 200
        return dict(parse_qsl(response.text))

    return sign_in


def test_a_signed_in_user_sees_only_their_own_repositories(github, repo, sign_in):
    github.install(github.create_repository("acme/secret", private=True))
    repo.grant("dan", "read")
    dan = Client(github, sign_in("dan", VERIFIER)["access_token"])
    (seen,) = dan.get(f"/user/installations/{repo.installation.id}/repositories")["repositories"]
    assert (seen["name"], seen["permissions"]["pull"], seen["permissions"]["push"]) == (
        "widgets",
        True,
        False,
    )
    assert (
        Client(github, sign_in("eve", VERIFIER)["access_token"]).get("/user/installations")["installations"]
        == []
    )


def test_a_wrong_verifier_fails_with_status_200(sign_in):
    assert sign_in("dan", "wrong") == {"error": "bad_verification_code"}


def test_rendered_markdown_is_inert_and_balanced():
    text = '</div><details onclick="x()"><script>x()</script><a href="javascript:x()">y</a><img src=x>'
    assert render(text) == "<details>x()<a>y</a></details>"
