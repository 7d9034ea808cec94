import logging
import re
from urllib.parse import parse_qs, urlsplit

import pytest
from sqlalchemy import select

from bot.web import create_app
from tests.dashboard.visitors import ON_BOTH_DATABASES, SHOP, Visitor
from tracebridge.store.tables import sessions


def is_signed_in(person):
    return "Sign out" in person.read("/")


def test_the_flow_uses_state_and_pkce_and_returns_to_the_page_that_was_asked_for(web, shop):
    alice = Visitor(web)
    to_sign_in = alice.get(f"{SHOP}/suggestions?weaker=1").location
    start = re.search(r'href="([^"]+)">Sign in with GitHub', alice.get(to_sign_in).text)[1]
    asked = parse_qs(urlsplit(alice.get(start).location).query)
    assert asked["code_challenge_method"] == ["S256"]
    assert len(asked["state"][0]) >= 32
    assert alice.sign_in("alice", start).location == f"{SHOP}/suggestions?weaker=1"
    assert is_signed_in(alice)


@pytest.mark.parametrize(
    "place", ["//example.invalid", "https://example.invalid/r/a", "/r/\\example.invalid", "/r/a\r\nX: y"]
)
def test_neither_sign_in_nor_a_form_leads_to_another_site(web, shop, place):
    alice = Visitor(web)
    with web.test_request_context(query_string={"next": place}) as context:
        start = f"/auth/start?{context.request.query_string.decode()}"
    assert alice.sign_in("alice", start).location == "/"
    assert alice.post(f"{SHOP}/decisions/undo", home=shop.id, next=place).location == f"{SHOP}/review"


def test_a_callback_counts_only_once_and_only_in_the_browser_that_began_it(web):
    first, second = Visitor(web), Visitor(web)
    callback = first.authorize("alice")
    for _ in range(2):
        assert "did not start in this browser" in second.read(callback)
        second.get("/auth/start")
    assert not is_signed_in(second)
    first.get(callback)
    assert is_signed_in(first)
    assert "was used already" in first.read(callback)


def test_a_code_from_another_attempt_fails_the_pkce_check(web):
    first, second = Visitor(web), Visitor(web)
    code = parse_qs(urlsplit(first.authorize("alice")).query)["code"][0]
    state = parse_qs(urlsplit(second.get("/auth/start").location).query)["state"][0]
    assert "bad_verification_code" in second.read(f"/auth/callback?code={code}&state={state}")
    assert not is_signed_in(second)


def test_declining_on_github_is_explained(web):
    person = Visitor(web)
    state = parse_qs(urlsplit(person.get("/auth/start").location).query)["state"][0]
    assert "not authorized on GitHub" in person.read(f"/auth/callback?error=access_denied&state={state}")


def test_a_failure_of_github_during_sign_in_is_explained(web, github):
    person = Visitor(web)
    github.faults.add("GET /user$", 502)
    assert "GitHub answered 502" in person.read(person.authorize("alice"))
    assert not is_signed_in(person)


def test_the_token_is_in_no_cookie_row_page_or_log(app, web, github, shop, visitor, caplog):
    # As TRACEBRIDGE_LOG_LEVEL=DEBUG does.
    for name in ("bot", "workers", "tracebridge"):
        caplog.set_level(logging.DEBUG, name)
    alice = visitor("alice")
    app.wait(61)
    page = alice.get("/").text
    (token,) = [secret for secret, held in github.tokens.items() if held.signed_in]
    with alice.client.session_transaction() as cookie:
        secret, in_cookie = cookie["sign-in"], str(dict(cookie))
    row = str(app.read(lambda connection: connection.execute(select(sessions)).one()._asdict()))
    assert [place for place in (in_cookie, row, page, caplog.text) if token in place] == []
    assert secret not in row
    assert github.app.client_secret not in caplog.text


@pytest.mark.parametrize(**ON_BOTH_DATABASES)
def test_signing_out_also_ends_a_copy_of_the_cookie(web, alice):
    copy = Visitor(web)
    copy.client.set_cookie("tracebridge", alice.client.get_cookie("tracebridge").value)
    assert is_signed_in(copy)
    alice.post("/auth/leave")
    assert not is_signed_in(alice)
    assert not is_signed_in(copy)


def test_a_sign_in_ends_after_eight_hours_and_its_row_goes(app, alice, visitor):
    app.wait(7.9 * 3600)
    assert is_signed_in(alice)
    app.wait(0.2 * 3600)
    assert not is_signed_in(alice)
    visitor("bob")
    assert app.read(lambda connection: connection.scalars(select(sessions.c.login)).all()) == ["bob"]


def test_a_revoked_authorization_signs_out_within_a_minute(app, github, alice):
    github.expire_tokens()
    app.wait(61)
    assert alice.get(SHOP).status_code == 303
    assert not is_signed_in(alice)


def test_without_a_client_secret_the_page_names_the_settings(app):
    person = Visitor(create_app(app.settings.model_copy(update={"client_secret": None})))
    assert "TRACEBRIDGE_CLIENT_SECRET" in person.read("/auth/start")


def test_it_works_on_enterprise_server_and_under_a_path_prefix(make_app, enterprise):
    app = make_app(enterprise, public_url="http://localhost/bot")
    enterprise.app.callback_urls.append("http://localhost/bot/auth/callback")
    app.install(enterprise.create_repository("acme/shop"))
    alice = Visitor(create_app(app.settings))
    query = urlsplit(alice.get(f"/bot{SHOP}/review").location).query
    assert alice.sign_in("alice", f"/bot/auth/start?{query}").location == f"/bot{SHOP}/review"
    assert f'href="/bot{SHOP}"' in alice.get("/bot/").text
