"""A strict OAuth 2 service: it checks PKCE and the client's secret, and takes each code and refresh token once."""

import base64
import hashlib
import secrets
from urllib.parse import parse_qsl, unquote_plus

from aiohttp import web
from yarl import URL


class Provider:
    client = ("circus app", "client:secret+with/signs")

    def __init__(self, service):
        self.access = self.refresh = self._code = self._asked = None
        self.rotates, self.seconds, self.grants, self.served = True, 3600, [], 0
        self.consent, self.tokens, self.api = service(self._consent), service(self._grant), service(self._serve)
        self.settings = {
            "address": self.api.url,
            "signInAddress": f"{self.consent.url}/authorize?access_type=offline",
            "tokenAddress": f"{self.tokens.url}/token",
            "clientId": self.client[0],
            "clientSecret": self.client[1],
            "scopes": "read write",
        }

    def _consent(self, received):
        asked = URL(received.path).query
        if (asked.get("scope"), asked.get("access_type")) != ("read write", "offline"):
            return 400
        self._asked, self._code = asked, secrets.token_hex()
        back = URL(asked["redirect_uri"]).with_query(code=self._code, state=asked["state"])
        return web.Response(status=302, headers={"Location": str(back)})

    def _grant(self, received):
        form = dict(parse_qsl(received.body.decode()))
        basic = base64.b64decode(received.headers.get("authorization", "").removeprefix("Basic ")).decode()
        client = tuple(map(unquote_plus, basic.split(":"))) if basic else (form["client_id"], form["client_secret"])
        if client != self.client:
            return web.json_response({"error": "invalid_client"}, status=401)
        if not self._is_valid(form):
            self.access = self.refresh = "withdrawn"
            return web.json_response({"error": "invalid_grant"}, status=400)
        self.grants.append(form["grant_type"])
        self.access, self._code = secrets.token_hex(), None
        self.refresh = secrets.token_hex() if self.rotates else self.refresh
        granted = {"access_token": self.access, "token_type": "bearer", "expires_in": self.seconds}
        return granted | ({"refresh_token": self.refresh} if self.rotates else {})

    def _is_valid(self, form):
        if form["grant_type"] == "authorization_code":
            digest = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
            given = form["code"], form["redirect_uri"], digest.decode().rstrip("=")
            return given == (self._code, self._asked["redirect_uri"], self._asked["code_challenge"])
        return form["grant_type"] == "client_credentials" or form["refresh_token"] == self.refresh

    def _serve(self, received):
        if received.headers.get("authorization") != f"Bearer {self.access}":
            return 401
        self.served += 1
        return {"echo": received.headers["authorization"]}
