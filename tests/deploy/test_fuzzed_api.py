"""No request gives a 500 or a stuck run. On PostgreSQL, which refuses more than SQLite does.

`FUZZ_SIZE=memory` tries SQLite.
"""

import copy
import os
import random
import re
import subprocess
from contextlib import ExitStack, closing
from decimal import Decimal
from itertools import pairwise
from urllib.parse import quote, urlencode

import pytest
import requests
import schemathesis
from django.core.management import call_command
from drf_spectacular.management.commands import spectacular
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from accounts.people import ensure_person
from runtime.engine.values import dump_json
from tests.conftest import installer
from tests.deploy.awkward import TIMES, VALUES, places_in
from tests.support.approvals import approval, asking, request_for
from tests.support.connections import connect
from tests.support.files import upload
from tests.support.flows import flow, log, memory, node, set_, start, stop, terminate
from tests.support.links import CSRF_HEADERS, link_for
from tests.support.service import Service
from tests.support.tables import make_table
from tests.support.waiting import until

pytestmark = pytest.mark.timeout(300 * TIMES)

# These call out, and test_fuzzed_calls.py has them. Should one be missing here, a switched-off copy sends nothing.
CALLS_OUT = re.compile(r"/(preview/test|alert-rule/test|connections/\{id\}/(test|sign-in|models))/$")
TAKES_AWAY = re.compile(r"/(pause|archive|move|erasure|password|new-address|answer)/$")
SHARP = [
    "",
    "a\0b",
    "x" * 3000,
    "²",
    "0001-01-01T00:00+23:59",
    -1,
    2**63,
    10**400,
    Decimal("1e999999"),
    None,
    [[]],
    {"\0": "\0"},
]
SHARP_TEXTS = [
    "",
    "\0",
    "x" * 3000,
    "²",
    "-1",
    "9" * 19,
    "9" * 400,
    "nan",
    "1e999",
    "0001-01-01T00:00+23:59",
    "9999-12-31",
    '"*',
    "cD1h",
]
FILE = flow(
    "start > step > end", step=set_(twice="{{ payload.n * 2 }}"), start=start(webhook={}, form={"access": "anyone"})
)


def keep_and_tell(table):
    """Puts what it is given into every kind of stored text."""
    steps = {
        "say": log("{{ payload.n }}"),
        "keep": memory("set", "persist", "{{ payload.n }}", value="{{ payload.n }}"),
        "row": node("ADD_ROWS", table=table, fields={"Name": "{{ input.n }}"}),
        "find": node("FIND_ROWS", table=table, where={"Name": "{{ input.n }}"}),
        "sheet": node("WRITE_TABLE", items="{{ [input] }}", format="csv", name="{{ input.n }}"),
        "ask": approval(question="{{ input.n }}?", details={"It": "{{ input.n }}"}, answerWithin=0.01, unit="seconds"),
    }
    names = [*steps, "end"]
    routes = [
        f"{a}:{port} > {b}" for a, b in pairwise(names) for port in ("error", "timed_out" if a == "ask" else "next")
    ]
    routes.remove("say:error > keep")
    return flow(";".join(["start > say", *routes]), end=stop("failure", message="{{ input.n }}"), **steps)


@pytest.fixture(scope="module")
def circus(request):
    with ExitStack() as stack:
        yield installer(request, stack)(os.environ.get("FUZZ_SIZE", "postgres"))


def test_a_run_ends_whatever_its_input(circus):
    published = circus.publish(keep_and_tell(make_table(circus, {"Name": "text"})))
    inputs = SHARP if TIMES == 1 else VALUES

    runs = [
        circus.expect(201, "POST", f"flows/{published['id']}/runs/", dump_json({"input": {"n": n}})) for n in inputs
    ]

    assert {circus.finish(run)["nodeId"] for run in runs} == {"end"}
    assert "Traceback" not in circus.server_log()


@pytest.fixture(scope="module")
def real(circus):
    """Things that exist, by the names under which requests take them, so that these get past the first check."""
    published, table = circus.publish(FILE), make_table(circus, {"Name": "text", "N": "number"}, [{"Name": "Ada"}])
    run, failed = circus.run(published, {"n": 1}), circus.run(flow("start > end", end=terminate("Down")))
    circus.run(flow("start > keep > end", keep=memory("set", "shared", value=1)))
    kept = circus.expect(201, "POST", f"flows/{published['id']}/tests/", {"runId": run["id"], "name": "Kept"})
    with closing(Service()) as outside:
        handed = circus.begin(flow("start > out > end", out=node("HAND_OFF", url=outside.url)))
        until(lambda: circus.read(handed)["status"] == "waiting")
    things = {
        "workflow-executions": outside.bodies[0]["workflow_execution_id"],
        "flows": published["id"],
        "runs": run["id"],
        "tables": table,
        "workspaces": published["workspace"],
        "connections": connect(circus, "bearer", address="http://127.0.0.1", token="a-token"),
        "approvals": request_for(circus, circus.begin(asking(approval())))["id"],
        "files": upload(circus, published, "a.csv", b"a\n1")["$file"],
        "memory": circus.get("memory/")["results"][0]["id"],
        "columns": circus.get(f"tables/{table}/")["columns"][0]["id"],
        "members": circus.get(f"workspaces/{published['workspace']}/members/")[0]["id"],
        "tests": kept["id"],
        "gallery": "web-leads",
        "file": FILE,
        "failed": failed["id"],
    }
    things |= {name: things[f"{name.removesuffix('Id')}s"] for name in ("flow", "flowId", "runId", "workspace")}
    things |= {"base": FILE, "nodeId": "step", "nodeIds": ["step"], "nodes": FILE["nodes"], "edges": FILE["edges"]}
    things |= {"kind": "bearer", "email": "new@example.com", "timeZone": "UTC", "webhook": published["webhookUrl"]}
    things["/mcp"] = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "a", "arguments": {}}}
    things |= {"worker_type": "internal", "worker_slug": "system"}
    circus.stop()
    code = "from runtime.housekeeping.models import Standby; Standby.objects.create(backed_up_at='2030-01-01T00:00Z')"
    subprocess.run([circus.program, "shell", "--no-imports", "-c", code], env=circus.environment, check=True)
    circus.start()
    return things


class Caller:
    """A signed-in browser, which notes every request that Circus met a fault in."""

    def __init__(self, circus):
        self.url, self.faults, self.statuses = circus.url, [], []
        self.token = circus.token
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.post(link_for(circus), headers=CSRF_HEADERS)

    def send(self, method, path, query="", body=None, content_type="application/json"):
        if method == "POST":  # No run ends while the installation is switched off.
            query = re.sub(r"\bwait=\+?[\d.]+(e(%2B)?\d+)?", "wait=0.01", query)
        headers = {"X-CSRFToken": self.session.cookies["circus_csrf"], "Content-Type": content_type}
        if path.startswith(("/api/machine/", "/mcp")):
            headers |= {"Authorization": f"Bearer {self.token}", "Accept": "application/json, text/event-stream"}
        reply = self.session.request(
            method, f"{self.url}{path}?{query}", data=body, headers=headers, allow_redirects=False, timeout=60
        )
        self.statuses.append(reply.status_code)
        if reply.status_code >= 500:
            self.faults.append(f"{reply.status_code} {method} {path[:150]}?{query[:150]} {str(body)[:300]}")


@pytest.fixture
def caller(circus, real):
    made, logged = Caller(circus), len(circus.server_log())
    yield made
    made.session.close()
    assert (made.faults, re.findall(r"^[\w.]+(?:Error|Exception).*", circus.server_log()[logged:], re.MULTILINE)) == (
        [],
        [],
    )


@pytest.fixture(scope="module")
def schema(circus, real):
    return circus.get("schema/")


def operations_in(schema):
    """Those that take something away come last, and a thing's parts go before it does."""
    found = [(method.upper(), path) for path, methods in schema["paths"].items() for method in methods]
    order = lambda each: (each[0] == "DELETE", bool(TAKES_AWAY.search(each[1])), -len(each[1]))  # noqa: E731
    return sorted((each for each in found if not CALLS_OUT.search(each[1])), key=order)


def with_real_ids(path, real):
    return re.sub(r"([\w-]+)/\{\w+\}", lambda part: f"{part[1]}/{real.get(part[1], 1)}", path)


def usual(shape, schema, real, name=""):
    """A value of that shape, with every field filled in."""
    if name in real:
        return copy.deepcopy(real[name])
    if inner := shape.get("allOf") or shape.get("oneOf"):
        return usual(inner[0], schema, real)
    if "$ref" in shape:
        return usual(schema["components"]["schemas"][shape["$ref"].rpartition("/")[2]], schema, real)
    if "properties" in shape:
        return {field: usual(part, schema, real, field) for field, part in shape["properties"].items()}
    if "items" in shape:
        return [usual(shape["items"], schema, real) for _ in range(shape.get("minItems", 1))]
    by_format = {"uuid": real["runs"], "date-time": "2030-01-31T08:00:00Z", "date": "2030-01-31"}
    by_type = {"string": "a", "integer": 1, "number": 1, "boolean": False}
    return (
        shape["enum"][0]
        if "enum" in shape
        else by_format.get(shape.get("format")) or by_type.get(shape.get("type"), {})
    )


def sharp_requests(path, operation, schema, real):
    """A usual request, and then each with one part of it made sharp."""
    address, asked = (
        with_real_ids(path, real),
        [each for each in operation.get("parameters", ()) if each["in"] == "query"],
    )
    query = {each["name"]: usual(each["schema"], schema, real, each["name"]) for each in asked if each.get("required")}
    shape = operation.get("requestBody", {}).get("content", {}).get("application/json")
    body = [shape and usual(shape["schema"], schema, real, path)]
    yield address, urlencode(query), shape and dump_json(body[0])
    for text in SHARP_TEXTS:
        for name in re.findall(r"\{\w+\}", path):
            yield with_real_ids(path.replace(name, quote(text)), real), urlencode(query), shape and dump_json(body[0])
        for each in asked:
            yield address, urlencode(query | {each["name"]: text}), shape and dump_json(body[0])
    for holder, key in list(places_in(body)) if shape else ():
        before = holder[key]
        for holder[key] in SHARP:
            yield address, urlencode(query), dump_json(body[0])
        holder[key] = before


def test_requests_that_schemathesis_makes_from_the_schema_meet_no_fault(caller, schema, real):
    loaded = schemathesis.openapi.from_dict(schema)

    @settings(max_examples=TIMES, phases=[Phase.generate])
    @given(st.data())
    def send_cases(method, path, data):
        mode = data.draw(
            st.sampled_from(schemathesis.GenerationMode if TIMES > 1 else [schemathesis.GenerationMode.POSITIVE])
        )
        case = data.draw(loaded[path][method].as_strategy(mode))
        body = dump_json(case.body) if isinstance(case.body, dict | list | str | int) else None
        caller.send(method, with_real_ids(path, real), urlencode(case.query or {}), body)

    for method, path in operations_in(schema):
        if method != "DELETE" and not TAKES_AWAY.search(path):
            send_cases(method, path)


def test_pages_webhooks_and_forms_meet_no_fault(caller, circus, real):
    form = circus.get(f"flows/{real['flows']}/ways/")["formUrl"].removeprefix(circus.url)
    hook, encoded = real["webhook"].removeprefix(circus.url), "application/x-www-form-urlencoded"
    ends = [
        "hooks",
        "api/machine",
        "forms",
        "forms/sent",
        "approve",
        "join",
        "link",
        "static",
        "tables",
        "admin/runtime/run",
    ]
    asked = [
        "/sign-in/",
        "/sign-in/forgotten/",
        "/admin/runtime/run/",
        "/admin/accounts/user/",
        "/connections/signed-in/",
        form,
        hook,
    ]
    for text in SHARP_TEXTS if TIMES > 1 else ["\0", "9" * 400]:
        fields = urlencode(dict.fromkeys(["q", "p", "next", "username", "email", "state"], text[:1000]))
        for method in ("GET", "POST"):
            for path in [*(f"/{end}/{quote(text)}/" for end in ends), *asked]:
                caller.send(method, path, fields, fields if method == "POST" else None, encoded)
    for body in (b'"\\ud800"', b"\xff\xfe", b"\0", b"--x\r\n\r\n", b"9" * 5000):
        for kind in ("application/json", "text/plain; charset=x", "multipart/form-data; boundary=x", encoded):
            for path in (hook, form, "/api/v1/flows/", f"/api/v1/flows/{real['flows']}/files/"):
                caller.send("POST", path, "", body, kind)


def test_a_sharp_value_in_any_one_place_meets_no_fault(caller, schema, real):
    chance = random.Random(1)
    for method, path in operations_in(schema):
        first, *others = sharp_requests(path, schema["paths"][path][method.lower()], schema, real)
        forged = [each for each in others if each[1].endswith("cursor=cD1h")]
        for request in [*chance.sample(others, min(len(others), 2 * TIMES**2)), *forged, first]:
            caller.send(method, *request)

    assert sum(status < 300 for status in caller.statuses) > len(schema["paths"]) / 2


def test_an_id_too_large_for_sqlite_finds_nothing(db, client):
    client.force_login(ensure_person("ada@example.com", admin=True))

    assert client.get(f"/api/v1/workspaces/{2**63}/audit/").status_code == 404
    assert client.get(f"/api/v1/memory/?workspace={2**63}").json()["results"] == []


def test_the_schema_is_valid_and_made_without_a_warning(db):
    call_command(spectacular.Command(), validate=True, fail_on_warn=True, file=os.devnull)
