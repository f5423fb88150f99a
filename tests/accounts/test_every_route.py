"""Calls everything in routes.txt as nobody, as an outsider and with each role."""

import json
import re
from contextlib import closing
from functools import cached_property
from pathlib import Path
from string import Template
from uuid import uuid4

import pytest
from django.urls import get_resolver
from websockets.exceptions import InvalidStatus

from circus.audit_wording import UNRECORDED, WORDING
from tests.support.approvals import approval, asking, request_for
from tests.support.client import Client
from tests.support.files import upload
from tests.support.flows import flow, log, node, start, stop, wait
from tests.support.housekeeping import in_shell
from tests.support.service import Service
from tests.support.tables import make_table, slots_of
from tests.support.team import ROLES, Visitor, invitation, new_team
from tests.support.waiting import until

TEXT = Path(__file__).with_name("routes.txt").read_text()
LISTED = [(*line.split(None, 3), "{}")[:4] for line in TEXT.splitlines() if line and not line.startswith("#")]
CALLERS = ["nobody", "outsider", *ROLES]
ALLOWED = {role: ROLES[rank:] for rank, role in enumerate(ROLES)}
ALLOWED |= {"anyone": CALLERS, "person": CALLERS[1:], "founder": ["outsider", "owner"], "secret": []}
PRIVATE, PASSWORD = "Confidential", "the-key-to-the-shop"


class Things:
    """Each is made when it is first named, and carries a word that no outsider may see."""

    wrong, zero, one, template, operation = "wrong", 0, 1, "web-leads", "slack.send_message"

    def __init__(self, circus, team, shop):
        self.circus, self.team, self.shop = circus, team, shop
        self.maker, self.workspace, self.owner = team.owner, team.owner.workspace, team.owner.id

    def __getitem__(self, name):
        return getattr(self, name)

    def anew(self):
        return Things(self.circus, self.team, self.shop)

    def make(self, path, **body):
        return self.maker.expect(201, "POST", path, body)["id"]

    def publish(self, file):
        return self.maker.publish(file | {"name": PRIVATE, "workspace": self.workspace})

    @cached_property
    def flow(self):
        return self.publish(flow("start > say > end", start=start(webhook={}), say=log(PRIVATE)))["id"]

    @cached_property
    def members_form(self):
        made = self.publish(flow("start > end", start=start(form={"access": "members"})))
        return self.maker.get(f"flows/{made['id']}/ways/")["formUrl"].split("/")[-2]

    @cached_property
    def run(self):
        return self.spare_run

    @property
    def spare_run(self):
        return self.maker.run({"id": self.flow}, {"note": PRIVATE})["id"]

    @cached_property
    def owners_comment(self):
        return self.make(f"runs/{self.run}/comments/", text=PRIVATE)

    @cached_property
    def slow_flow(self):
        return self.publish(flow("start > pause > end", pause=wait(3600)))

    @property
    def open_run(self):
        return self.maker.begin(self.slow_flow)["id"]

    @cached_property
    def hand_off(self):
        self.maker.begin(self.publish(flow("start > out > end", out=node("HAND_OFF", url=f"{self.shop.url}/work"))))
        [sent] = until(lambda: [each.body for each in self.shop.received if each.path == "/work"])
        return sent["workflow_execution_id"]

    @cached_property
    def owners_batch(self):
        return self.make("batches/", action="cancel", runIds=[self.open_run])

    @cached_property
    def alert(self):
        run = self.maker.run(self.publish(flow("start > end", end=stop("failure", message=PRIVATE))))
        return until(lambda: self.maker.get(f"alerts/?flow={run['flowId']}")["results"])[0]["id"]

    @cached_property
    def file(self):
        return upload(self.maker, {"id": self.flow}, f"{PRIVATE}.txt", PRIVATE.encode())["$file"]

    @cached_property
    def editors_approval(self):
        run = self.maker.begin(self.publish(asking(approval(question=PRIVATE, role="editor", starterMayAnswer=True))))
        return request_for(self.maker, run)["id"]

    @cached_property
    def notice(self):
        made = f"Notice.objects.create(flow_id='{self.flow}', kind='missed_ticks', message='{PRIVATE}')"
        return in_shell(self.circus, f"result = {made}.pk")

    @cached_property
    def memory(self):
        return self.make("memory/", key=uuid4().hex, scope="shared", value=PRIVATE)

    @cached_property
    def connection(self):
        settings = {"address": self.shop.url, "token": PASSWORD}
        return self.make("connections/", name=f"{PRIVATE} {uuid4()}", kind="bearer", settings=settings)

    @cached_property
    def model_server(self):
        return self.make("connections/", name=PRIVATE, kind="model_server", settings={"address": self.shop.url})

    @cached_property
    def kept_test(self):
        return self.make(f"flows/{self.flow}/tests/", runId=self.run, name=PRIVATE)

    @cached_property
    def table(self):
        return make_table(self.maker, {"A": "text", "B": "text"}, [{"A": PRIVATE}], f"{PRIVATE} {uuid4()}")

    @cached_property
    def column(self):
        return slots_of(self.maker, self.table)["B"]

    @cached_property
    def invitation(self):
        return invitation(self.maker, self.workspace, f"{uuid4().hex}@example.com")["id"]

    @cached_property
    def owners_token(self):
        return self.make("tokens/", name=PRIVATE)


@pytest.fixture(scope="module")
def things(circus):
    team = new_team(circus)
    team.nobody = Visitor(circus.url)
    team.nobody.program = Client(circus.url, "unknown")
    with closing(Service()) as shop:
        yield Things(circus, team, shop)


def routes(patterns, prefix="/"):
    for pattern in patterns:
        route = prefix + str(pattern.pattern)
        yield from routes(pattern.url_patterns, route) if hasattr(pattern, "url_patterns") else [(route, pattern)]


def shape(path):
    if path.startswith("/^"):  # A regular expression stands for the last listed path that it takes.
        path = next((each for _, _, each, _ in LISTED[::-1] if re.match(path[1:], each[1:])), path.replace("?", ""))
    return re.sub(r"<.+?>|\$\w+", "*", path.partition("?")[0])


def served():
    """A view that is not part of the API does not say which methods it takes, so any one will do."""
    from circus.asgi import _socket_routes

    yield from (("SOCKET", shape(route)) for route, _ in routes(_socket_routes))
    for route, pattern in routes(get_resolver().url_patterns):
        if view := getattr(pattern.callback, "cls", None):
            handled = [method for method in view.http_method_names if hasattr(view, method)]
            methods = getattr(pattern.callback, "actions", handled)
            yield from ((method.upper(), shape(route)) for method in set(methods) - {"head", "options"})
        elif not route.startswith("/admin/"):
            yield "ANY", shape(route)


def test_no_route_is_left_out_of_the_walk():
    listed = {(each, shape(path)) for _, method, path, _ in LISTED for each in (method.rstrip("*"), "ANY")}
    assert set(served()) - listed == set(), "Add a line for each to routes.txt"


def test_the_audit_trail_words_only_routes_that_exist():
    calls = {f"{method} {path.removeprefix('/api/v1/').strip('/')}" for method, path in served()}
    assert set(WORDING) - calls == UNRECORDED - {call.split(" ")[1] for call in calls} == set()


def call(person, method, path, body):
    """Being sent to sign in counts as 401, and a refused socket as 404."""
    if method == "SOCKET":
        try:
            with person.socket(path) as socket:
                return 200, socket.recv(60)
        except InvalidStatus:
            return 404, ""
    given = {"files": {"file": b"A"}} if body == "FILE" else {} if method == "GET" else {"json": json.loads(body)}
    token = {"Authorization": f"Bearer {person.program.token}"} if method.endswith("*") else {}
    reply = person.send(method.rstrip("*"), path, token, allow_redirects=False, **given)
    return 401 if "/sign-in/?next=" in reply.headers.get("Location", "") else reply.status_code, reply.text


def is_right(rule, caller, status):
    least, _, own_refusal = rule.partition("/")
    if caller in ALLOWED[least]:
        return status < 500 and str(status) not in ("401", "403", "404", "405", own_refusal)
    if least == "secret":
        return status in (401, 403, 404, 410)
    usual = {"nobody": (401, 404), "outsider": (404,)}.get(caller, (403, 404))
    return status in usual or str(status) == own_refusal


def test_each_route_lets_in_the_roles_that_it_should_and_no_others(things):
    for name in Template(re.sub("#.*", "", TEXT)).get_identifiers():
        things[name]  # So that each list has something to keep from an outsider.
    webhook_key = things.maker.get(f"flows/{things.flow}/")["webhookUrl"].strip("/").rpartition("/")[2]
    hidden, faults = {"nobody": PRIVATE, "outsider": PRIVATE, "viewer": webhook_key}, []
    for rule, method, path, body in LISTED:
        own = things.anew() if method == "DELETE" else things
        for caller in CALLERS:
            address, given = Template(path).substitute(own), Template(body).substitute(own)
            status, text = call(getattr(things.team, caller), method, address, given)
            if not is_right(rule, caller, status) or PASSWORD in text or hidden.get(caller, PASSWORD) in text:
                faults.append(f"{method} {path} as {caller}: {status} {text[:150]}")
            if method == "DELETE" and status < 300:
                own = things.anew()
    assert not faults, "\n".join(faults)


def test_no_role_opens_any_page_of_admin(things):
    found = [route for route, _ in routes(get_resolver().url_patterns) if route.startswith("/admin/")]
    paths = {re.sub("<.+?>", "1", route) for route in found if "(" not in route} | {"/admin/accounts/", "/admin/x/"}
    for path in paths - {"/admin/login/", "/admin/password_change/", "/admin/logout/"}:
        for caller in CALLERS:
            reply = getattr(things.team, caller).send("GET", path, allow_redirects=False)
            assert reply.headers.get("Location", "").startswith("/admin/login/"), (path, caller)
    assert [getattr(things.team, caller).open("/admin/").status_code for caller in CALLERS[1:]] == [403] * 5
