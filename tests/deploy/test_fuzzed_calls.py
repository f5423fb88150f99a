"""The endpoints that call out meet no fault, whatever they are asked and whatever the far end answers.

Every address here is that of a stand-in. Generated values reach paths, queries and bodies, but never a host, and no
stand-in redirects or names a next page.
"""

from contextlib import closing
from itertools import cycle

import pytest
from aiohttp import web
from yarl import URL

from runtime.engine.values import dump_json, load_json
from runtime.outgoing.credentials.models import MODEL_KINDS
from runtime.outgoing.credentials.services import SERVICE_KINDS
from tests.deploy import wire
from tests.deploy.awkward import TIMES, VALUES
from tests.support.connections import connect
from tests.support.flows import flow, get, node, notify, post
from tests.support.forms import session_of
from tests.support.service import Service

pytestmark = [pytest.mark.timeout(180 * TIMES), pytest.mark.usefixtures("unharmed")]

TOKENS = {"access_token": "an-access-token", "refresh_token": "a-refresh-token", "expires_in": 1}
MODELS = {"data": [{"id": "small"}], "models": [{"name": "models/small"}]}
WRITING = {"id": "a", "object": "chat.completion.chunk", "created": 1, "model": "small"}
WRITING["choices"] = [{"index": 0, "delta": {"role": "assistant", "content": "Yes"}, "finish_reason": "stop"}]
WRITING["usage"] = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
REFUSALS = [
    {"error": {"code": 400, "message": "No", "type": "NO", "status": "NO", "errors": [{"reason": "no"}]}},
    {"ok": False, "error": "no", "error_description": "No", "needed": "a", "description": "No", "parameters": {}},
    {"code": "no", "message": "No", "errors": [{"field": "a", "code": "no", "message": "No"}]},
]
PAGES = [b"<rss><channel><item><title>A</title><pubDate>2030</pubDate></item></channel></rss>", b"<p>Price <b>1</b>"]
# No 429 or 503, after which a call waits and is made again.
_STATUSES = [200, 204, 400, 401, 403, 404, 422, 500]


class FarEnd(Service):
    """Gives one reply to every request, until it is changed."""

    def __init__(self):
        super().__init__(self._reply)

    def change(self, chance, usual):
        body = chance.seldom(lambda: chance.choice([*REFUSALS, *PAGES]), usual, 3)
        status = chance.choice(_STATUSES) if body in REFUSALS else 200
        if isinstance(body, bytes):
            self.reply = status, chance.media_type(b"text/html"), chance.torn(body)
        elif body is WRITING:
            self.reply = status, b"text/event-stream", b"data: %s\n\ndata: [DONE]\n\n" % chance.json_like(body)
        else:
            self.reply = status, chance.media_type(b"application/json"), chance.json_like(body)

    def _reply(self, _):
        status, media_type, body = self.reply
        printable = "".join(filter(str.isprintable, media_type.decode("latin-1")))
        return web.Response(status=status, body=body, headers={"Content-Type": printable})


@pytest.fixture
def far_end():
    with closing(FarEnd()) as made:
        yield made


@pytest.fixture
def ask(fuzzed):
    cookie = session_of(fuzzed)
    token = cookie.rpartition("circus_csrf=")[2].partition(";")[0]
    headers = {b"Cookie": cookie.encode(), b"X-CSRFToken": token.encode(), b"Content-Type": b"application/json"}

    def as_a_person(method, path, body=b""):
        target = path if path.startswith("/") else f"/api/v1/{path}"
        with wire.sent(fuzzed, method.encode(), target.encode(), headers, body) as (reply, _):
            return reply.status, reply.read()

    return as_a_person


def test_testing_connections_signing_in_and_listing_models(fuzzed, far_end, ask):
    url = far_end.url
    app = {"signInAddress": url, "tokenAddress": url, "clientId": "app", "clientSecret": "the-apps-secret"}
    signing_in = ["oauth2", *(each.kind.name for each in SERVICE_KINDS if "token_address" in each.model_fields)]
    settings = {each.kind.name: {"token": "1:a-token"} for each in SERVICE_KINDS} | dict.fromkeys(signing_in, app)
    settings |= {each.kind.name: {"key": "a-key"} for each in MODEL_KINDS} | {"bearer": {"token": "a-token"}}
    made = {kind: connect(fuzzed, kind, address=url, **more) for kind, more in settings.items()}
    made["chat"] = connect(fuzzed, "chat", address=f"{url}/hooks/{'a' * 26}")
    kinds = cycle(made)

    def exchange(chance):
        path = f"connections/{made[(kind := next(kinds))]}"
        if kind in signing_in:
            far_end.change(chance, TOKENS)
            state = URL(load_json(ask("POST", f"{path}/sign-in/")[1])["address"]).query["state"]
            query = chance.query(b"code", b"error", b"error_description").decode()
            ask("GET", f"/connections/signed-in/?state={state}&code=a&{query}")
        far_end.change(chance, chance.choice([MODELS, MODELS, *REFUSALS]))
        ask("GET", f"{path}/models/")
        return ask("POST", f"{path}/test/")[0]

    assert set(wire.outcomes_of(len(made), exchange)) == {200}
    assert far_end.received


def test_testing_a_step(fuzzed, far_end, smtp, ask):
    a, b, c, d = (f"{{{{ payload.{field} }}}}" for field in "abcd")
    url, chat = f"{far_end.url}/below/{a}", connect(fuzzed, "chat", address=f"{far_end.url}/hooks/{'a' * 26}")
    model = connect(fuzzed, "model_server", address=far_end.url)
    mail = {"connection": smtp.connection(fuzzed), "to": "ada@example.com"}
    steps = [
        get(url, query={"b": b}),
        get(far_end.url, headers={"X-Note": a}),
        post(far_end.url, json=a),
        *(post(far_end.url, send=kind, form={"a": a, "b": b}) for kind in ("form", "multipart")),
        notify(far_end.url),
        node("READ_FEED", url=far_end.url),
        node("READ_PAGE", url=far_end.url, picks=[{"name": "price", "find": "after", "words": "Price"}]),
        node("SEND_CHAT", connection=chat, title=a, message=b),
        node("SEND_MAIL", subject=a, message=b, **mail),
        *(node("SEND_MAIL", subject="A", **{setting: c}, **mail) for setting in ("table", "cc", "attachments")),
        node("AGENT", connection=model, model="small", prompt=d),
    ]
    nodes = {f"step{number}": step for number, step in enumerate(steps)}
    file = flow(";".join(f"start > {name}" for name in nodes), **nodes)
    path, names = f"flows/{fuzzed.save(file)['id']}/", cycle(nodes)

    def exchange(chance):
        name = next(names)
        far_end.change(chance, WRITING if nodes[name]["type"] == "AGENT" else chance.choice([MODELS, *PAGES]))
        payload = {field: chance.seldom(lambda: chance.choice(VALUES), "Ada", 2) for field in "abcd"}
        draft = fuzzed.get(path)
        draft["nodes"][0]["pin"] = {"port": "next", "payload": payload}
        fuzzed.expect(200, "PUT", path, dump_json(draft))
        usual = {"nodeId": name, "run": "none", "visit": 1, "reallySend": True}
        body = chance.seldom(lambda: chance.json_like(usual), dump_json(usual))
        status, answer = ask("POST", f"{path}preview/test/", body)
        return load_json(answer)["state"] if status == 200 else status

    assert wire.outcomes_of(len(nodes), exchange)["tested"]
    assert far_end.received


def test_a_test_alert(fuzzed, far_end, smtp, ask):
    chat = connect(fuzzed, "chat", address=f"{far_end.url}/hooks/{'a' * 26}")
    usual = {"mailConnection": smtp.connection(fuzzed), "chatConnection": chat, "mailTo": ["ada@example.com"]}
    path = f"workspaces/{fuzzed.get(f'connections/{chat}/')['workspace']}/alert-rule/test/"
    addresses = ['"a b"@example.com', '"\\"@example.com', "a@ß.example", "a@localhost", "=?x?@a.example"]

    def exchange(chance):
        far_end.change(chance, {})
        body = chance.json_like(usual | chance.seldom(lambda: {"mailTo": [chance.choice(addresses)]}, {}, 3))
        return ask("POST", path, body)[0]

    assert set(wire.outcomes_of(8, exchange)) <= {200, 400}
    assert smtp.mails
