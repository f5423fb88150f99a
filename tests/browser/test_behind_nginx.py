"""Circus as docs/deploying.md sets it up."""

import json
import os
import re
import subprocess
from contextlib import closing
from urllib.parse import urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.editing import Editor
from tests.support.client import request
from tests.support.files import download
from tests.support.flows import flow, get, log, start
from tests.support.installation import Installation
from tests.support.manual import commands, follow
from tests.support.nginx import Nginx
from tests.support.waiting import until

PASSWORD = "seven green lanterns"


@pytest.fixture(scope="module")
def nginx():
    with closing(Nginx()) as proxy:
        yield proxy


@pytest.fixture(scope="module")
def behind(nginx):
    with closing(Installation("memory", environment={"CIRCUS_PUBLIC_URL": nginx.url})) as circus:
        code = f"from accounts.models import User; u = User.objects.get(); u.set_password({PASSWORD!r}); u.save()"
        subprocess.run([circus.program, "shell", "--no-imports", "-c", code], env=circus.environment, check=True)
        yield circus


@pytest.fixture(autouse=True)
def _as_the_guide_has_it(nginx, behind):
    nginx.start(behind.port)


@pytest.fixture
def page(open_page, nginx, behind):
    page = open_page(nginx.url, ignore_https_errors=True)
    page.goto("/")
    page.get_by_label("Email").fill(behind.email)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url(f"{nginx.url}/")
    return page


@pytest.mark.parametrize("websockets", [True, False])
def test_a_flow_is_edited_run_and_watched_live_with_websockets_or_without(page, nginx, behind, service, websockets):
    nginx.start(behind.port, websockets=websockets)
    slow, frames = service().hold(), []
    page.on("websocket", lambda socket: socket.on("framereceived", frames.append))
    file = flow("start > a > call > b > end", a=log("Line a"), call=get(slow.url), b=log("Line b"))
    editor = Editor(page).open(behind.save(file)["id"])
    lines = page.get_by_role("log").get_by_text(re.compile("^Line "))

    editor.fill_in(editor.card("end"), "Message", "Through the proxy")
    assert "Through the proxy" in json.dumps(editor.stored())
    editor.run()
    expect(lines).to_have_text(["Line a"])
    expect(page.get_by_text("Reconnecting")).to_be_hidden()
    slow.release()

    expect(editor.outcome).to_contain_text("Through the proxy")
    expect(lines).to_have_text(["Line a", "Line b"])
    assert any("Line b" in frame for frame in frames) == websockets
    assert {cookie["secure"] for cookie in page.context.cookies()} == {True}


def open_sign_in(nginx):
    """Gives the form's token, and the headers with which a browser would post it."""
    reply = nginx.request("GET", "/sign-in/")
    token = re.search(rb'name="csrfmiddlewaretoken" value="(\w+)"', reply.data)[1]
    cookie = reply.getheader("Set-Cookie").partition(";")[0]
    return token, {"Cookie": cookie, "Origin": nginx.url, "Content-Type": "application/x-www-form-urlencoded"}


def test_wrong_passwords_count_against_the_true_address_whatever_the_caller_claims(nginx, behind):
    token, headers = open_sign_in(nginx)

    def sign_in(password, source, **more):
        form = urlencode({"csrfmiddlewaretoken": token, "username": behind.email, "password": password})
        return nginx.request("POST", "/sign-in/", form, headers | more, source).status

    guesses = [sign_in("wrong", "127.0.0.2", **{"X-Forwarded-For": f"192.0.2.{n}"}) for n in range(6)]

    assert guesses == [200] * 5 + [429]
    assert sign_in(PASSWORD, "127.0.0.3", Origin="https://elsewhere.example") == 403
    assert sign_in(PASSWORD, "127.0.0.3") == 302


def test_uploads_and_webhooks_get_through_and_their_secret_addresses_are_not_logged(nginx, behind):
    published = behind.publish(flow("start > end", start=start(webhook={"respond": "when_done"})))
    data, hook = os.urandom(5_000_000), urlsplit(published["webhookUrl"]).path
    body = b'--edge\r\nContent-Disposition: form-data; name="file"; filename="a.bin"\r\n\r\n%s\r\n--edge--\r\n' % data
    headers = {"Authorization": f"Bearer {behind.token}", "Content-Type": "multipart/form-data; boundary=edge"}
    large = json.dumps({"text": "x" * 2_000_000})

    uploaded = nginx.request("POST", f"/api/v1/flows/{published['id']}/files/", body, headers)
    answered = nginx.request("POST", hook, large, {"Content-Type": "application/json"})

    assert download(behind, json.loads(uploaded.data)) == data
    assert (published["webhookUrl"], json.loads(answered.data)) == (nginx.url + hook, json.loads(large))
    until(lambda: "POST /hooks 200" in nginx.logs())
    assert hook not in nginx.logs()


def test_pages_are_served_over_tls_only_and_the_deployment_check_is_clean(nginx, behind):
    (check,) = commands("docs/deploying.md", "Behind a TLS proxy")

    assert request("GET", f"http://localhost:{nginx.plain_port}/sign-in/")[0] == 308
    assert request("GET", f"{behind.url}/sign-in/")[0] == 301
    assert nginx.request("GET", "/sign-in/").getheader("Strict-Transport-Security")
    assert "no issues" in follow(check, behind)
