"""Stand-ins for services, and an admin's session in which to add descriptions and sign in."""

import html
import json
import re
from http.cookiejar import CookieJar
from urllib.parse import parse_qsl, unquote
from urllib.request import HTTPCookieProcessor, Request, build_opener

from aiohttp import web
from yarl import URL

from tests.support.connections import run_step
from tests.support.flows import node
from tests.support.links import sign_in_request


class Admin:
    def __init__(self, circus):
        self.circus, self._cookies = circus, CookieJar()
        self._opener = build_opener(HTTPCookieProcessor(self._cookies))
        self._opener.open(sign_in_request(circus))
        self.open("/admin/services/service/add/")

    def open(self, path, body=None, media_type="application/json"):
        token = next((cookie.value for cookie in self._cookies if "csrf" in cookie.name), "")
        url = path if "://" in path else self.circus.url + path
        with self._opener.open(Request(url, body, {"X-CSRFToken": token, "Content-Type": media_type})) as reply:
            return reply.read().decode()

    def _id_of(self, name):
        return re.search(rf'service/(\d+)/change/">{name}<', self.open("/admin/services/service/"))[1]

    def add(self, name, description, address="", *, replacing=False):
        """What the page then says."""
        data = description if isinstance(description, bytes) else json.dumps(description).encode()
        part = "--edge\r\nContent-Disposition: form-data; name="
        head = f'{part}"name"\r\n\r\n{name}\r\n{part}"address"\r\n\r\n{address}\r\n{part}"file"; filename="api"\r\n\r\n'
        path = f"/admin/services/service/{f'{self._id_of(name)}/change' if replacing else 'add'}/"
        page = self.open(path, head.encode() + data + b"\r\n--edge--\r\n", "multipart/form-data; boundary=edge")
        return html.unescape(" ".join(re.findall(r'<ul class="(?:errorlist|messagelist).*?</ul>', page, re.DOTALL)))

    def remove(self, name):
        self.open(
            f"/admin/services/service/{self._id_of(name)}/delete/", b"post=yes", "application/x-www-form-urlencoded"
        )


def refuse(status, body, **headers):
    return web.json_response(body, status=status, headers={k.replace("_", "-"): str(v) for k, v in headers.items()})


class StandIn:
    """Answers the requests that are in `routes`, such as "GET /pets", and only if they bear the right credentials.

    An answer is a value or a function of the request. A tuple gives its members in turn.
    """

    def __init__(self, service, circus, kind, routes, *, headers=(), token="secret-of-the-stand-in", admin=None):
        self.circus, self.kind, self.routes, self.token = circus, kind, routes, token
        self.headers = {} if kind == "telegram" else {"authorization": f"Bearer {token}", **dict(headers)}
        self.requests, self.url = [], service(self._answer).url
        settings = {"address": self.url} | (self._app() if admin else {"token": token})
        self.connection = circus.expect(201, "POST", "connections/", {"kind": kind, "settings": settings})["id"]
        if admin:
            begun = json.loads(admin.open(f"/api/v1/connections/{self.connection}/sign-in/", b"{}"))
            self.consent = URL(begun["address"]).query
            admin.open(str(URL(self.consent["redirect_uri"]).with_query(code="code", state=self.consent["state"])))

    def _app(self):
        addresses = {"signInAddress": f"{self.url}/consent", "tokenAddress": f"{self.url}/token"}
        return addresses | {"clientId": "app", "clientSecret": "secret-of-the-app"}

    def _answer(self, received):
        path, _, query = received.path.partition("?")
        if path == "/token":
            assert dict(parse_qsl(received.body.decode()))["client_secret"] == "secret-of-the-app"
            return {"access_token": self.token, "refresh_token": "refresh-token", "expires_in": 3599}
        received.query, received.pairs = dict(parse_qsl(query)), parse_qsl(query)
        received.route = f"{received.method} {unquote(path)}"
        self.requests.append(received)
        is_signed = self.headers.items() <= received.headers.items()
        if not (is_signed or path.startswith("/unsigned")) or received.route not in self.routes:
            return 501
        if isinstance(answer := self.routes[received.route], tuple):
            answer = answer[len(self.at(received.route)) - 1]
        return answer(received) if callable(answer) else answer

    def at(self, route):
        return [request for request in self.requests if request.route == route]

    def run(self, key, run_input=None, **config):
        return run_step(self.circus, node(f"{self.kind}.{key}", connection=self.connection, **config), run_input)

    def output(self, key, run_input=None, **config):
        run = self.run(key, run_input, **config)
        assert run["status"] == "success", (run["message"], self.requests[-1:])
        return run["output"]

    def failure(self, key, run_input=None, **config):
        run = self.run(key, run_input, **config)
        assert run["status"] == "failure", run
        return run["output"]["message"].removeprefix("“step” failed: ")
