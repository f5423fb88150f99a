"""An OpenID Connect provider on loopback, at which `person` is always signed in."""

import base64
import hashlib
import secrets
import time
from urllib.parse import parse_qsl

import jwt
from aiohttp import web
from cryptography.hazmat.primitives.asymmetric import ec
from yarl import URL

from tests.support.service import Service


class Provider(Service):
    client_id, client_secret = "circus", "the-client-secret"

    def __init__(self):
        super().__init__(self._respond)
        self.person, self.token_claims, self._grants = None, {}, {}
        self._key = ec.generate_private_key(ec.SECP256R1())
        endpoints = {"authorization_endpoint": "authorize", "token_endpoint": "token", "userinfo_endpoint": "userinfo"}
        self.discovery = {name: f"{self.url}/{path}" for name, path in (endpoints | {"jwks_uri": "keys"}).items()}
        self.discovery["issuer"] = self.url

    @property
    def environment(self):
        given = {
            "ISSUER": self.url,
            "CLIENT_ID": self.client_id,
            "CLIENT_SECRET": self.client_secret,
            "NAME": "Acme ID",
        }
        return {f"CIRCUS_OIDC_{name}": value for name, value in given.items()}

    def _respond(self, received):
        address = URL(received.path)
        if address.path == "/authorize":
            return self._authorize(address.query)
        if address.path == "/token":
            return self._token(dict(parse_qsl(received.body.decode())))
        if address.path == "/userinfo":
            return self.person if received.headers["authorization"] == "Bearer access" else 401
        return web.json_response(self.discovery)

    def _authorize(self, asked):
        self._grants[code := secrets.token_hex()] = asked
        outcome = {"code": code} if self.person else {"error": "access_denied"}
        back = URL(asked["redirect_uri"]).with_query(state=asked["state"], **outcome)
        return web.Response(status=302, headers={"Location": str(back)})

    def _token(self, given):
        asked = self._grants.pop(given["code"])
        challenge = base64.urlsafe_b64encode(hashlib.sha256(given["code_verifier"].encode()).digest()).rstrip(b"=")
        expected = self.client_secret, asked["redirect_uri"], asked["code_challenge"]
        if (given["client_secret"], given["redirect_uri"], challenge.decode()) != expected:
            return 400
        claims = {"iss": self.url, "aud": self.client_id, "sub": self.person["sub"], "exp": time.time() + 600}
        id_token = jwt.encode(claims | {"nonce": asked["nonce"]} | self.token_claims, self._key, "ES256")
        return {"access_token": "access", "token_type": "Bearer", "id_token": id_token}
