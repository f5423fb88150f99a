import json
from concurrent.futures import ThreadPoolExecutor
from http.cookiejar import CookieJar
from urllib.error import HTTPError
from urllib.request import HTTPCookieProcessor, Request, build_opener

import pytest
from aiohttp import web
from yarl import URL

from tests.support.connections import connect, everything_about, run_step, try_out
from tests.support.flows import flow, get, post
from tests.support.links import sign_in_request
from tests.support.oauth import Provider
from tests.support.waiting import until


@pytest.fixture
def provider(service):
    return Provider(service)


class Browser:
    """Signed in to Circus. It follows redirects, to the provider and back."""

    def __init__(self, circus):
        self.circus, self.cookies = circus, CookieJar()
        self.opener = build_opener(HTTPCookieProcessor(self.cookies))
        self.visit(sign_in_request(circus))

    def visit(self, address):
        try:
            return self.opener.open(address).read().decode()
        except HTTPError as refusal:
            return refusal.read().decode()

    def begin(self, connection):
        token = next(cookie.value for cookie in self.cookies if "csrf" in cookie.name)
        address = f"{self.circus.url}/api/v1/connections/{connection}/sign-in/"
        return json.load(self.opener.open(Request(address, b"", {"X-CSRFToken": token})))["address"]


@pytest.fixture(scope="module")
def browser(circus):
    return Browser(circus)


@pytest.fixture
def signed_in(circus, provider, browser):
    connection = connect(circus, "oauth2", **provider.settings)
    assert "<h1>Signed in" in browser.visit(browser.begin(connection))
    return connection


def test_a_person_signs_in_once_and_flows_use_the_token(circus, provider, signed_in):
    run = run_step(circus, get("/me", connection=signed_in))
    assert (run["output"]["body"], provider.grants) == ({"echo": "Bearer ••••"}, ["authorization_code"])
    assert circus.get(f"connections/{signed_in}/")["signIn"] == "done"
    assert not any(secret in everything_about(circus, run) for secret in (provider.access, provider.refresh))


def test_before_the_sign_in_a_step_says_what_to_do(circus, provider):
    run = run_step(circus, get("/me", connection=connect(circus, "oauth2", **provider.settings)))
    assert "sign in on the Connections page" in run["message"]


def test_a_sign_in_that_this_browser_did_not_begin_is_refused(circus, provider, browser):
    connection = connect(circus, "oauth2", **provider.settings)
    address = URL(browser.begin(connection))
    assert "was not begun here" in browser.visit(str(address.update_query(state="made up")))
    assert provider.grants == []


def test_a_code_is_not_handed_to_a_host_that_was_set_meanwhile(circus, provider, browser, service):
    connection, elsewhere = connect(circus, "oauth2", **provider.settings), service()
    address = browser.begin(connection)
    circus.expect(
        200, "PUT", f"connections/{connection}/", {"settings": provider.settings | {"tokenAddress": elsewhere.url}}
    )
    assert ("was changed meanwhile" in browser.visit(address), elsewhere.received) == (True, [])


def test_changing_the_host_forgets_the_sign_in(circus, provider, signed_in, service):
    elsewhere = service()
    changed = circus.expect(
        200, "PUT", f"connections/{signed_in}/", {"settings": provider.settings | {"address": elsewhere.url}}
    )
    assert (changed["signIn"], try_out(circus, signed_in)["works"], elsewhere.received) == ("needed", False, [])


def test_many_runs_and_processes_share_one_refresh(circus, provider, signed_in):
    made = circus.publish(flow("start > call > end", call=post("/orders", connection=signed_in, json={})))
    provider.access = "withdrawn"
    provider.tokens.hold()
    runs = [circus.begin(made) for _ in range(12)]
    with ThreadPoolExecutor(2) as people:  # The Test button works in the web process, and runs in the worker.
        tests = [people.submit(try_out, circus, signed_in) for _ in range(2)]
        until(lambda: len(provider.api.received) == 14)
        provider.tokens.release()
    assert all(test.result()["works"] for test in tests)
    assert {circus.finish(run)["status"] for run in runs} == {"success"}
    assert (provider.grants, provider.served) == (["authorization_code", "refresh_token"], 14)


def test_a_cancelled_run_does_not_lose_the_new_refresh_token(circus, provider, signed_in):
    provider.access = "withdrawn"
    provider.tokens.hold()
    run = circus.begin(flow("start > call > end", call=get("/me", connection=signed_in)))
    until(lambda: len(provider.tokens.received) == 2)
    circus.cancel(run)
    circus.finish(run)
    provider.tokens.release()
    assert (try_out(circus, signed_in)["works"], provider.grants.count("refresh_token")) == (True, 1)


def test_a_refresh_token_goes_on_when_no_new_one_comes(circus, provider, signed_in):
    provider.rotates = False
    for _ in range(2):
        provider.access = "withdrawn"
        assert try_out(circus, signed_in)["works"]


def test_a_withdrawn_grant_asks_for_a_new_sign_in(circus, provider, signed_in):
    provider.access = provider.refresh = "withdrawn"
    assert "(invalid_grant); sign in again" in try_out(circus, signed_in)["message"]
    assert circus.get(f"connections/{signed_in}/")["signIn"] == "needed"


@pytest.mark.parametrize("place", ["header", "body"])
def test_an_app_signs_in_by_itself_and_keeps_its_token(circus, provider, place):
    connection = connect(circus, "oauth2", **provider.settings, grant="client", clientPlace=place)
    assert [try_out(circus, connection)["works"] for _ in range(2)] == [True, True]
    assert provider.grants == ["client_credentials"]


def test_a_token_is_renewed_before_it_expires(circus, provider):
    provider.seconds = "1"
    connection = connect(circus, "oauth2", **provider.settings, grant="client")
    until(lambda: try_out(circus, connection) and len(provider.grants) == 2)
    assert provider.served == sum("authorization" in each.headers for each in provider.api.received)


def test_the_client_secret_follows_no_redirect(circus, provider, service):
    elsewhere = service()
    moved = service(lambda _: web.Response(status=307, headers={"Location": elsewhere.url}))
    settings = provider.settings | {"tokenAddress": moved.url, "grant": "client", "clientPlace": "body"}
    assert (try_out(circus, connect(circus, "oauth2", **settings))["works"], elsewhere.received) == (False, [])
