"""The manifest flow, against the sandbox, with a cookie jar for a browser."""

import html
import json
import re
from urllib.parse import urlsplit

import pytest
import requests

from bot.setup import manifest
from bot.setup.link import issue_token, read_token
from tests.sandbox.fixtures import checked_sandbox
from tracebridge.credentials import load_credentials
from tracebridge.errors import TracebridgeError

# Nothing listens there, which is enough for GitHub's ping.
ADDRESS = "http://127.0.0.1:9"


def field(page, name):
    return html.unescape(re.search(rf'{name}="([^"]*)"', page.text)[1])


class Visit:
    def __init__(self, app, settings):
        self.app, self.settings = app, settings
        self.client = app.test_client()
        self.token = issue_token(settings)

    def enter(self):
        return self.client.get("/setup", query_string={"token": self.token}, follow_redirects=True)

    def submit(self, organisation="", address=ADDRESS):
        csrf = field(self.enter(), 'name="csrf_token" value')
        form = {"csrf_token": csrf, "organisation": organisation, "address": address}
        return self.client.post("/setup", data=form)

    def create_app_on_github(self, **form):
        """Returns where GitHub sends the browser back to."""
        page = self.submit(**form)
        fields = {"manifest": field(page, 'name="manifest" value'), "name": "tracebridge-test"}
        answer = requests.post(field(page, "action"), fields, allow_redirects=False, timeout=60)
        return answer.headers["Location"]


@pytest.fixture
def github():
    with checked_sandbox(registered=False) as sandbox:
        yield sandbox


@pytest.fixture
def make_visit(make_web):
    return lambda settings: Visit(make_web(settings), settings)


@pytest.fixture
def visit(make_visit, github):
    return make_visit(github.settings())


@pytest.mark.parametrize(("enterprise", "organisation"), [(False, ""), (True, "acme")])
def test_set_up_stores_the_credentials_and_leads_to_the_installation(
    enterprise, organisation, make_visit, signed
):
    with checked_sandbox(registered=False, enterprise=enterprise) as github:
        visit = make_visit(github.settings())
        assert "Not set up yet" in visit.client.get("/").text
        answer = visit.client.get(visit.create_app_on_github(organisation=organisation))
    assert answer.location == f"{github.web_url}/apps/{github.app.slug}/installations/new"
    assert github.app.owner == (organisation or "alice")
    assert github.app.permissions == manifest.read_app_file()["default_permissions"]
    saved = load_credentials(visit.settings)
    assert (saved.app_id, saved.private_key) == (github.app.id, github.app.private_key)
    assert (visit.settings.data_dir / "credentials.json").stat().st_mode & 0o777 == 0o600
    assert visit.client.post("/webhook", **signed(github.app.webhook_secret, "first")).status_code == 202


def test_the_page_closes_afterwards(visit):
    first, second = visit.create_app_on_github(), visit.create_app_on_github()
    visit.client.get(second)
    saved = load_credentials(visit.settings)
    assert read_token(visit.settings) == ""
    assert [visit.enter().status_code, visit.client.get(first).status_code] == [410, 410]
    assert load_credentials(visit.settings) == saved


@pytest.mark.parametrize("query", ["", "?token=", "?token=wrong", "?token=%E4%B8%AD%00"])
def test_nobody_gets_in_without_the_link(visit, query):
    page = visit.client.get(f"/setup{query}")
    assert page.status_code == 403
    assert visit.token not in page.text
    assert visit.client.post("/setup", data={"address": ADDRESS}).status_code == 400


def test_an_empty_token_is_no_key_when_none_was_issued(make_web, github):
    assert make_web(github.settings()).test_client().get("/setup?token=").status_code == 403


def test_githubs_answer_counts_only_in_the_browser_that_began(visit):
    back = visit.create_app_on_github()
    assert visit.app.test_client().get(back).status_code == 403
    assert visit.client.get(re.sub("state=.*", "state=other", back)).status_code == 403
    assert not load_credentials(visit.settings).has_app
    assert visit.client.get(back).status_code == 302


def test_the_token_goes_nowhere_else(visit):
    answer = visit.client.get(f"/setup?token={visit.token}")
    assert (answer.status_code, answer.location) == (302, "/setup")
    assert answer.headers["Referrer-Policy"] == "strict-origin"
    assert visit.token not in str(answer.headers) + visit.enter().text + visit.submit().text


def test_another_web_process_can_finish_it(visit, make_web):
    back = visit.create_app_on_github()
    other = make_web(visit.settings).test_client()
    other.set_cookie("tracebridge", visit.client.get_cookie("tracebridge").value)
    assert other.get(back).status_code == 302


def test_after_a_failure_of_github_a_reload_finishes_it(visit, github, caplog):
    back = visit.create_app_on_github()
    github.faults.add("POST /app-manifests", 502)
    assert "reload this page" in visit.client.get(back).text
    assert re.search(r"code=(\w+)", back)[1] not in caplog.text
    assert visit.client.get(back).status_code == 302


def test_an_expired_code_lets_the_person_start_again(visit, github):
    back = visit.create_app_on_github()
    github.manifest_codes.clear()
    assert "start again" in visit.client.get(back).text
    assert visit.client.get(visit.create_app_on_github()).status_code == 302


@pytest.mark.parametrize("own_secret", [None, "the operator's"])
def test_github_is_given_the_secret_that_is_in_force(own_secret, make_visit, github):
    github.limits.manifest_secret = bool(own_secret)
    visit = make_visit(github.settings(webhook_secret=own_secret))
    assert visit.client.get(visit.create_app_on_github()).status_code == 302
    assert github.app.webhook_secret == load_credentials(visit.settings).webhook_secret != ""


def test_the_credentials_are_kept_when_github_refuses_the_secret(visit, github):
    github.limits.manifest_secret = False
    github.faults.add("PATCH /app/hook/config", 500)
    assert "One step by hand" in visit.client.get(visit.create_app_on_github()).text
    assert load_credentials(visit.settings).has_app


def test_a_tunnel_takes_the_webhooks_and_the_browser_stays_where_it_is(visit):
    sent = json.loads(field(visit.submit(address="abc.example.com/"), 'name="manifest" value'))
    assert sent["hook_attributes"]["url"] == "https://abc.example.com/webhook"
    assert urlsplit(sent["redirect_url"]).netloc == "localhost"
    assert sent["callback_urls"] == [
        "https://abc.example.com/auth/callback",
        "http://localhost/auth/callback",
    ]
    assert sent["public"] is False


def test_a_mistake_in_the_form_is_named_and_what_was_typed_stays_text(visit):
    page = visit.submit(organisation='"><script>x')
    assert page.status_code == 400
    assert "name as it stands" in page.text
    assert "<script>x" not in page.text


@pytest.mark.parametrize("typed", ["acme", " @acme ", "https://github.com/acme/"])
def test_an_organisation_as_people_type_it(typed):
    assert manifest.parse_organisation(typed) == "acme"


@pytest.mark.parametrize(
    "typed", ["tb.example.com", " https://tb.example.com/ ", "HTTPS://tb.example.com/webhook/"]
)
def test_an_address_as_people_type_it(typed):
    assert manifest.parse_public_root(typed, "https://github.com") == "https://tb.example.com"


@pytest.mark.parametrize(
    "typed",
    ["", "a b", "ftp://x.example", "https://[", "x.example:port", "x.example/?a", "me@x.example", "x" * 600],
)
def test_what_is_no_address_is_refused(typed):
    with pytest.raises(TracebridgeError, match="Give an address"):
        manifest.parse_public_root(typed, "https://github.com")


@pytest.mark.parametrize(
    "typed", ["localhost:8000", "http://127.0.0.1:8000", "[::1]", "0.0.0.0", "192.168.1.4"]
)
def test_an_address_that_github_cannot_reach_is_refused(typed):
    with pytest.raises(TracebridgeError, match="tunnel"):
        manifest.parse_public_root(typed, "https://github.com")


def test_enterprise_server_may_reach_a_private_address():
    assert manifest.parse_public_root("http://10.0.0.4", "https://git.example.com") == "http://10.0.0.4"
