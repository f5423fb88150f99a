"""Glewlwyd, a real OpenID Connect provider, from the system's package."""

import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import requests
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat

from tests.support.servers import free_port
from tests.support.waiting import until

_SCHEMA = Path("/usr/share/dbconfig-common/data/glewlwyd/install/sqlite3")
_SCOPES = ["openid", "profile", "email"]
_SETTINGS = """
port={port}
bind_address="127.0.0.1"
external_url="{url}"
login_url="login.html"
api_prefix="api"
log_mode="console"
log_level="ERROR"
cookie_secure=0
user_module_path="/usr/lib/glewlwyd/user"
client_module_path="/usr/lib/glewlwyd/client"
user_auth_scheme_module_path="/usr/lib/glewlwyd/scheme"
plugin_module_path="/usr/lib/glewlwyd/plugin"
hash_algorithm="SHA512"
database={{type="sqlite3"; path="{folder}/database";}};
"""


def _key_pair():
    key = ec.generate_private_key(ec.SECP256R1())
    return {
        "key": key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode(),
        "cert": key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode(),
    }


class Glewlwyd:
    """Its own pages are a script that calls its API, so `sign_in` makes those calls."""

    client_id, client_secret = "circus", "the-client-secret"

    def __init__(self, redirect_uri):
        port, self._folder = free_port(), Path(tempfile.mkdtemp(prefix="circus-glewlwyd-"))
        self.url = f"http://127.0.0.1:{port}"
        self.issuer = f"{self.url}/api/oidc"
        with closing(sqlite3.connect(self._folder / "database")) as database:
            database.executescript(f"PRAGMA synchronous = OFF; {_SCHEMA.read_text()}")
        (file := self._folder / "settings").write_text(_SETTINGS.format(port=port, url=self.url, folder=self._folder))
        self._process = subprocess.Popen(["glewlwyd", "--config-file", file])
        self._admin = requests.Session()
        self._admin.trust_env = False
        until(self._sign_in_admin)
        for scope in _SCOPES[1:]:
            self._add("scope/", name=scope, password_required=True, password_max_age=0)
        parameters = {"iss": self.issuer, "jwt-type": "ecdsa", "jwt-key-size": "256", **_key_pair()}
        parameters |= {"access-token-duration": 600, "refresh-token-duration": 600, "code-duration": 600}
        parameters |= {"auth-type-code-enabled": True, "pkce-allowed": True, "pkce-required": True}
        parameters |= {"allowed-scope": _SCOPES, "name-claim": "mandatory", "email-claim": "mandatory"}
        self._add("mod/plugin/", module="oidc", name="oidc", parameters=parameters)
        client = {"client_id": self.client_id, "password": self.client_secret, "confidential": True}
        client |= {"redirect_uri": [redirect_uri], "authorization_type": ["code"], "scope": []}
        self._add("client/", **client, token_endpoint_auth_method=["client_secret_post"], enabled=True)

    def _sign_in_admin(self):
        with suppress(requests.ConnectionError):
            return self._admin.post(f"{self.url}/api/auth/", json={"username": "admin", "password": "password"}).ok

    def _add(self, path, **body):
        reply = self._admin.post(f"{self.url}/api/{path}", json=body)
        assert reply.ok, (path, reply.text)

    def add_person(self, email, name):
        self._add("user/", username=email, email=email, name=name, password="password", scope=_SCOPES, enabled=True)

    def sign_in(self, session, email, login_page):
        """Signs in and consents, then goes on as the page's button does. Returns the last reply."""
        session.post(f"{self.url}/api/auth/", json={"username": email, "password": "password"}).raise_for_status()
        session.put(f"{self.url}/api/auth/grant/{self.client_id}", json={"scope": " ".join(_SCOPES)}).raise_for_status()
        return session.get(f"{parse_qs(urlsplit(login_page).query)['callback_url'][0]}&g_continue")

    def close(self):
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self._folder)
