"""A workspace of its own with a person in each role, and a visitor who keeps cookies as a browser does."""

import base64
import hmac
import json
import re
import time
from types import SimpleNamespace
from urllib.parse import urljoin
from uuid import uuid4

import requests
from websockets.sync.client import connect

from tests.support.client import Client

ROLES = ["viewer", "operator", "editor", "owner"]

_MAKE = """
import json
from django.test import Client
from accounts.models import Workspace
from accounts.people import ensure_person
from accounts.tokens import issue_token
made, ours, theirs = {}, Workspace.objects.create(name="Ours"), Workspace.objects.create(name="Theirs")
for role in ["viewer", "operator", "editor", "owner", "outsider"]:
    user = ensure_person(f"{role}@DOMAIN", admin=False)
    place = user.memberships.create(**{"workspace": theirs, "role": "owner"} if role == "outsider" else
                                    {"workspace": ours, "role": role})
    (browser := Client()).force_login(user)
    made[role] = [user.email, user.pk, place.workspace_id, browser.session.session_key, issue_token(user, "Test")[1]]
print(json.dumps(made))
"""


class Visitor(Client):
    """Calls the API with its session."""

    def __init__(self, url, session=None):
        super().__init__(url)
        self.http = requests.Session()
        self.http.trust_env = False
        self.http.cookies.set("circus_csrf", "a" * 32, domain="127.0.0.1")
        if session:
            self.http.cookies.set("circus_session", session, domain="127.0.0.1")

    def send(self, method, path, headers=(), **options):
        headers = {"X-CSRFToken": self.http.cookies["circus_csrf"], **dict(headers)}
        return self.http.request(method, urljoin(self.url, path), headers=headers, timeout=120, **options)

    def call(self, method, path, body=None, headers=()):
        given = {"data" if isinstance(body, bytes) else "json": body}
        reply = self.send(method, urljoin(f"{self.url}/api/v1/", path), headers, **given)
        is_json = reply.content and "json" in reply.headers.get("Content-Type", "")
        return reply.status_code, reply.json() if is_json else reply.text

    def open(self, path):
        return self.send("GET", path)

    def submit(self, path, **fields):
        return self.send("POST", path, data=fields)

    def socket(self, path):
        cookie = "; ".join(f"{name}={value}" for name, value in self.http.cookies.items())
        return connect(self.url.replace("http", "ws") + path, additional_headers={"Cookie": cookie}, open_timeout=60)

    @property
    def signed_in_as(self):
        return self.call("GET", "me/")[1].get("email")


def new_team(circus):
    """Has a Visitor for each role and an `outsider`. Each has its `email`, `id`, `workspace` and `program`."""
    made = json.loads(circus.command("shell", "-c", _MAKE.replace("DOMAIN", f"{uuid4().hex[:6]}.example")))
    team = {}
    for role, (email, number, workspace, session, token) in made.items():
        team[role] = person = Visitor(circus.url, session)
        person.email, person.id, person.workspace, person.program = email, number, workspace, Client(circus.url, token)
    return SimpleNamespace(**team)


def invitation(owner, workspace, email, role="viewer"):
    return owner.expect(201, "POST", f"workspaces/{workspace}/invitations/", {"email": email, "role": role})


def trail(owner, workspace):
    """The audit trail as sentences, oldest first."""
    entries = list(owner.every(f"workspaces/{workspace}/audit/"))[::-1]
    lines = [f"{each['who']} {each['action']} {each['about']} ({each['details']})" for each in entries]
    return [re.sub(r" *(\(\))?$", "", line) for line in lines]


def app_code(secret, steps_ahead=0):
    """What an authenticator app shows (RFC 6238)."""
    digest = hmac.digest(base64.b32decode(secret), (int(time.time()) // 30 + steps_ahead).to_bytes(8), "sha1")
    start = digest[-1] & 15
    return f"{(int.from_bytes(digest[start : start + 4]) & 0x7FFFFFFF) % 10**6:06}"
