"""Nothing that comes by a webhook, form, websocket, MCP or Hand Off gives a 500, a traceback or a stuck run."""

import hmac
import re
import struct
from contextlib import suppress
from http.client import HTTPConnection
from socket import SO_LINGER, SOL_SOCKET
from urllib.parse import urlsplit

import pytest
from websockets.frames import Frame, Opcode
from websockets.sync.client import connect

from tests.deploy import wire
from tests.deploy.awkward import TIMES
from tests.support.flows import flow, log, memory, node, start, stop, wait
from tests.support.forms import form_url, session_of, visit
from tests.support.people import outsider_to
from tests.support.waiting import until

pytestmark = [pytest.mark.timeout(180 * TIMES), pytest.mark.usefixtures("unharmed")]

ANSWERS = {"text": "Ada", "email": "a@example.com", "number": "1.5", "boolean": "yes", "date": "2030-01-31"}
ANSWERS |= {"choice": "Tea", "list": "a"}
AS_JSON = ANSWERS | {"list": ["a"], "file": "", "object": {}}
FIELDS = [{"name": kind, "type": kind, "choices": ["Tea"]} for kind in [*ANSWERS, "file", "object"]]
PARTS = {name.encode(): text.encode() for name, text in ANSWERS.items()} | {b"file": (b"a.csv", b"a\n1")}
SECRET = b"c2VjcmV0"
SIGNATURES = {
    "other": (b"X-Signature", b"%s"),
    "slack": (b"X-Slack-Signature", b"v0=%s"),
    "stripe": (b"Stripe-Signature", b"t=1,v1=%s"),
    "standard": (b"Webhook-Signature", b"v1,%s"),
}


def storing(**ways):
    """Puts its input into the log, memory and the ending's message."""
    keep = memory("set", "persist", value="{{ input }}")
    ends = {"end": stop(message="{{ input }}", output="{{ [input, request | default(0)] }}"), "say": log("{{ input }}")}
    return flow("start > say > keep > end; keep:error > end", start=start(**ways), keep=keep, **ends)


def path_of(url):
    return urlsplit(url).path.encode()


def bearer(circus):
    return {b"Authorization": b"Bearer " + circus.token.encode(), b"Content-Type": b"application/json"}


def test_webhooks(fuzzed):
    def hook(fields=(), **options):
        file = storing(fields=list(fields), webhook={"respond": "when_done", **options})
        return path_of(fuzzed.publish(file)["webhookUrl"])

    repeats = {"name": "text"}, {"by": "header", "name": "X-Id"}
    unsigned = [hook(), hook(FIELDS), *(hook(deduplicate=rule) for rule in repeats)]
    signed = {hook(signature={"sender": name, "secret": SECRET.decode()}): way for name, way in SIGNATURES.items()}
    more = b"Idempotency-Key X-Id Authorization Content-Type X-Slack-Request-Timestamp Webhook-Id Webhook-Timestamp"

    def exchange(chance):
        as_json = chance.media_type(b"application/json"), chance.json_like(AS_JSON)
        as_text = chance.media_type(b"text/plain"), chance.seldom(chance.text, b"Ada", 1)
        media_type, body = chance.choice([as_json, as_text, chance.form_like(PARTS), chance.form_like(PARTS)])
        headers = {b"Content-Type": media_type} | chance.headers(*more.split())
        if (path := chance.seldom(lambda: chance.choice([*signed]), chance.choice(unsigned))) in signed:
            name, pattern = signed[path]
            headers[name] = pattern % chance.seldom(chance.line, hmac.digest(SECRET, body, "sha256").hex().encode(), 2)
        return wire.post(fuzzed, b"%s?%s" % (path, chance.query(b"a")), headers, body)

    statuses = wire.outcomes_of(100, exchange)
    assert statuses[200] > statuses.total() / 4
    assert statuses[202] == 0  # That is the answer for a run that has not ended.


def test_public_forms(fuzzed):
    url = form_url(fuzzed, fuzzed.publish(storing(fields=FIELDS, form={"access": "anyone", "maxPerSender": 10_000})))
    copy = re.search(r'name="circus-copy" value="([^"]*)"', visit(url).markup)[1].encode()

    def exchange(chance):
        media_type, body = chance.form_like({b"circus-copy": copy} | PARTS)
        headers = {b"Content-Type": media_type} | chance.headers(
            b"Cookie", b"Accept", b"Host", b"Content-Type", b"Daphne-Root-Path"
        )
        with wire.sent(fuzzed, b"POST", b"%s?%s" % (path_of(url), chance.query(b"a")), headers, body) as (reply, _):
            if reply.status == 302:
                assert visit(fuzzed.url + urlsplit(reply.getheader("Location")).path).status == 200
            return reply.status

    assert {302, 400} <= set(wire.outcomes_of(40, exchange))


def test_mcp(fuzzed):
    published = fuzzed.publish(storing(fields=FIELDS, tool={}))
    tool, run = fuzzed.get(f"flows/{published['id']}/tool/")["name"], fuzzed.run(published, {})
    version, client = "2026-07-28", {"name": "Test", "version": "1"}
    about = {"protocolVersion": version, "clientCapabilities": {}, "clientInfo": client}
    modern = {"_meta": {f"io.modelcontextprotocol/{name}": value for name, value in about.items()}}
    calls = [
        ("tools/call", {"name": tool, "arguments": AS_JSON}),
        ("tools/call", {"name": "wait_for_run", "arguments": {"runId": run["id"]}}),
        ("tools/list", {"cursor": "a"}),
        ("initialize", {"protocolVersion": "2025-06-18", "capabilities": {"roots": {}}, "clientInfo": client}),
        ("notifications/cancelled", {"requestId": 1}),
        *((method, {}) for method in ("ping", "server/discover", "resources/list")),
        ("subscriptions/listen", {"notifications": {"toolsListChanged": True}}),
    ]

    def exchange(chance):
        method, params = chance.seldom(lambda: chance.choice(calls), calls[0], 2)
        headers = bearer(fuzzed) | {b"Accept": b"application/json, text/event-stream"}
        if chance.randrange(2):
            params = params | modern
            named = {b"Mcp-Protocol-Version": version, b"Mcp-Method": method, b"Mcp-Name": params.get("name", "")}
            headers |= {name: text.encode() for name, text in named.items()}
        headers |= chance.seldom(lambda: chance.headers(b"Mcp-Session-Id", b"Last-Event-ID", *headers), {}, 2)
        body = chance.json_like({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        with wire.sent(fuzzed, b"POST", b"/mcp", headers, body) as (reply, _):
            if b'"code":-32603' in (answer := reply.read()):  # JSON-RPC's 500.
                fuzzed.faults.append(body)
            return "ran" if b'"status":"success"' in answer else reply.status

    assert {"ran", 400} <= set(wire.outcomes_of(40, exchange))


def test_the_calls_of_an_outside_workflow(fuzzed, service):
    """In a workspace of its own, since the entries may use up its monthly limit."""
    owner = outsider_to(fuzzed)
    outside, prices = service(), [{"slug": "shop", "callPrice": 0.001, "inputPrice": 1e-15}]
    steps = {"out": node("HAND_OFF", url=outside.url, services=prices), "end": stop(message="{{ payload }}")}
    published = owner.publish(flow("start > out > end", **steps))
    entry = {"idempotency_key": "a", "node_name": "Fetch", "worker_type": "service", "worker_slug": "shop"}
    entry |= {"status": "success", "duration_seconds": 1, "input_size": 1, "output_size": 1, "error_message": ""}
    entry |= {"request_payload": {}, "response_payload": {}, "model": "gpt-4o", "model_provider": "openai"}
    endings = {"complete": {"result_payload": {"a": 1}}, "terminate": {"reason": "Closed"}}

    def exchange(chance):
        outside.received.clear()
        run = owner.begin(published)
        base = f"/api/machine/workflow-executions/{until(lambda: outside.bodies)[0]['workflow_execution_id']}"
        kinds = chance.choices(["agent", "service", "internal"], k=12)
        calls = [("logs", entry | {"worker_type": kind, "idempotency_key": str(n)}) for n, kind in enumerate(kinds)]
        calls.insert(-1, chance.choice([*endings.items()]))
        for verb, usual in calls:
            body = chance.json_like(usual | {"external_execution_id": "job"})
            wire.post(fuzzed, f"{base}/{verb}".encode(), bearer(owner), body)
        owner.expect(200, "POST", f"{fuzzed.url}{base}/complete", endings["complete"])
        code = owner.finish(run)["code"]
        assert owner.log(run)
        return code

    assert set(wire.outcomes_of(3, exchange)) <= {None, "COST_LIMIT"}


def test_websockets(fuzzed):
    published = fuzzed.publish(flow("start > pause > end", pause=wait("{{ input }}")))
    ended, waiting = fuzzed.run(published, 0), fuzzed.begin(published, 3600)
    paths = [f"/ws/flows/{published['id']}/", *(f"/ws/runs/{run['id']}/" for run in (waiting, ended))]
    opening = {b"Upgrade": b"websocket", b"Connection": b"Upgrade", b"Sec-WebSocket-Version": b"13"}
    opening[b"Sec-WebSocket-Key"] = b"AAAAAAAAAAAAAAAAAAAAAA=="
    ways_in = bearer(fuzzed), {b"Cookie": session_of(fuzzed).encode()}
    more = [b"Origin", b"Host", b"Cookie", b"Authorization", b"Sec-WebSocket-Protocol", b"Sec-WebSocket-Extensions"]

    def exchange(chance):
        path = chance.choice(paths).encode() + chance.seldom(chance.in_an_address, b"", 10)
        target = b"%s?%s" % (path, chance.query(b"after", b"batch", b"writing"))
        headers = opening | chance.choice(ways_in) | chance.headers(*more, *opening)
        frames = [Frame(chance.choice([*Opcode]), chance.text()[:125]) for _ in range(chance.randrange(4))]
        data = chance.torn(b"".join(frame.serialize(mask=True) for frame in frames))
        with wire.sent(fuzzed, b"GET", target, headers) as (reply, connection), suppress(ConnectionError):
            connection.sendall(data)
        return reply.status

    statuses = wire.outcomes_of(50, exchange)
    address = fuzzed.url.replace("http", "ws") + paths[1]
    with connect(address, additional_headers={"Authorization": f"Bearer {fuzzed.token}"}) as socket:
        fuzzed.cancel(waiting)
        assert '"type":"ending"' in list(socket)[-1]
    assert {101, 403} <= set(statuses)


def test_a_caller_who_resets_the_connection_right_after_its_request_leaves_nothing_open(fuzzed):
    """The web process stands still meanwhile, so that it finds each request and its reset together."""
    web = fuzzed.child("web") or fuzzed.process
    connections = [HTTPConnection("127.0.0.1", fuzzed.port) for _ in range(20)]
    for connection in connections:
        connection.request("GET", "/healthz")
        connection.getresponse().read()
    with_them = web.num_fds()

    web.suspend()
    try:
        for connection in connections:
            connection.request("GET", "/healthz")
            connection.sock.setsockopt(SOL_SOCKET, SO_LINGER, struct.pack("ii", 1, 0))
            connection.close()
    finally:
        web.resume()

    until(lambda: web.num_fds() < with_them - len(connections) / 2)
