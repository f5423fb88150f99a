import asyncio
import base64
import json

import pytest
from aiohttp import web

from tests.support.flows import each, flow, get, notify, post, set_, stop, terminate
from tests.support.servers import free_port


def outcome(circus, call, run_input=None):
    """The reply's body, or the error's code."""
    run = circus.run(
        flow("start > call > end; call:error > t", call=call, end=stop(output="{{ payload.body }}"), t=terminate()),
        run_input,
    )
    return run["output"] if run["status"] == "success" else run["message"]


def test_values_stay_values_in_the_address(circus, service):
    shop = service()
    outcome(
        circus, get(shop.url + "/a%2Fb/{{ payload.id }}?x={{ payload.id }}", query={"q": ["ä &", 2]}), {"id": "../?#"}
    )
    assert shop.received[0].path == "/a%2Fb/..%2F%3F%23?x=..%2F%3F%23&q=%C3%A4%20%26&q=2"


@pytest.mark.parametrize(
    ("suffix", "headers", "value"),
    [
        ("/a/{{ payload }}/b", {}, ".."),
        ("/.{{ payload }}", {}, "."),
        ("/customers/{{ payload }}", {}, ""),
        ("/customers/{{ payload.id }}/orders", {}, {"id": None}),
        ("/customers/{{ payload }}{{ payload }}?all=1", {}, ""),
        ("{{ payload }}", {}, "@localhost"),
        ("", {"X-Note": "{{ payload }}"}, "a\r\nB: c"),
    ],
)
def test_a_value_cannot_steer_the_request(circus, service, suffix, headers, value):
    shop = service()
    assert (outcome(circus, get(shop.url + suffix, headers=headers), value), shop.received) == ("BAD_VALUE", [])


def test_an_empty_value_may_be_a_part_of_a_segment_or_stand_in_the_query(circus, service):
    shop = service()
    outcome(circus, get(shop.url + "/file{{ payload }}/{{ payload }}.json/?at=/{{ payload }}"), "")
    assert shop.received[0].path == "/file/.json/?at=/"


def test_replies_are_read_by_their_type(circus, service):
    replies = {
        "/json": web.Response(body=b'{"id": 123456789012345678901234567890}', content_type="application/problem+json"),
        "/latin": web.Response(body="café".encode("latin-1"), content_type="text/plain", charset="latin-1"),
        "/old": web.Response(body='["café"]'.encode("latin-1"), content_type="application/json", charset="latin-1"),
        "/broken": web.Response(body=b"{", content_type="application/json"),
    }
    shop = service(lambda received: replies[received.path])
    bodies = [outcome(circus, get(shop.url + path)) for path in replies]
    assert bodies == [{"id": 123456789012345678901234567890}, "café", ["café"], "BAD_REPLY"]


def test_a_request_that_has_acted_does_not_fail_for_a_reply_that_is_not_the_json_it_claims_to_be(circus, service):
    shop = service(lambda _: web.Response(status=201, body=b"OK", content_type="application/json"))
    assert outcome(circus, post(shop.url)) == "OK"


def test_an_endless_reply_is_cut_off(circus, service):
    async def endless():
        for _ in range(1000):
            yield b" " * 2**20

    assert outcome(circus, get(service(lambda _: web.Response(body=endless())).url)) == "TOO_LARGE"


def test_a_reply_that_keeps_coming_is_not_idle(circus, service):
    async def trickle():
        for _ in range(6):
            await asyncio.sleep(0.25)
            yield b"x"

    assert (
        outcome(circus, get(service(lambda _: web.Response(body=trickle())).url, {"timeoutSeconds": 1.2})) == "xxxxxx"
    )


def test_silence_after_an_unsafe_call_is_an_unknown_outcome(circus, service):
    silent, step = service().hold(), {"timeoutSeconds": 0.4, "retry": {"attempts": 2, "waitSeconds": 0}}
    assert outcome(circus, post(silent.url, step)) == "OUTCOME_UNKNOWN"
    assert outcome(circus, post(silent.url, step, repeatSafe=True)) == "NODE_TIMEOUT"
    assert outcome(circus, post(f"http://127.0.0.1:{free_port()}", step)) == "NO_CONNECTION"
    keys = [received.headers["idempotency-key"] for received in silent.received]
    assert keys[0] != keys[1] == keys[2]


@pytest.mark.parametrize(("status", "attempts"), [(429, 3), (503, 3), (500, 1), (400, 1)])
def test_an_unsafe_call_is_tried_again_only_if_it_surely_did_nothing(circus, service, status, attempts):
    shop = service(lambda _: status)
    outcome(circus, post(shop.url, {"retry": {"attempts": 3, "waitSeconds": 0}}))
    assert len(shop.received) == attempts


def test_retry_after_is_honoured(circus, service):
    shop = service(lambda _: {} if shop.received[1:] else web.Response(status=429, headers={"Retry-After": "1"}))
    run = circus.run(flow("start > call > end", call=get(shop.url, {"retry": {"attempts": 2, "waitSeconds": 0}})))
    assert (run["status"], "Trying again in 1 s" in circus.log(run)[1]["message"]) == ("success", True)


def test_the_guard_judges_every_redirect_and_credentials_stay_with_their_host(circus, service):
    other = service()
    hop = service(lambda received: web.Response(status=307, headers={"Location": received.body}))
    call = post(hop.url, json="{{ payload }}", headers={"X-Api-Key": "key-of-the-shop"})
    assert (outcome(circus, call, other.url.replace("127.0.0.1", "localhost")), other.received) == (
        "ADDRESS_REFUSED",
        [],
    )
    outcome(circus, call, other.url)
    assert ("x-api-key" in hop.received[0].headers, "x-api-key" in other.received[0].headers) == (True, False)


def test_a_typed_credential_is_in_no_reply_history_or_log_even_when_echoed(circus, service):
    token = "tok/en+4711secret"
    shop = service(
        lambda received: {"saw": received.headers["authorization"], "b64": base64.b64encode(token.encode()).decode()}
    )
    saved = circus.publish(
        flow(
            "start > call > out; call > end",
            call=get(shop.url, headers={"Authorization": f"Bearer {token}"}),
            out={"type": "CONSOLE_TERMINAL"},
        )
    )
    run = circus.run(saved)
    assert shop.received[0].headers["authorization"] == f"Bearer {token}"
    assert run["output"]["body"] == {"saw": "••••", "b64": "••••"}
    assert (
        token not in json.dumps([saved, circus.log(run), circus.get(f"runs/{run['id']}/flow/")]) + circus.server_log()
    )


@pytest.mark.parametrize(
    ("name", "typed", "sent"),
    [
        *((name, "k-47110815", "k-47110815") for name in ("Authentication", "X-Admin-Key", "X-JWT", "X-Session-Id")),
        ("DD-APPLICATION-KEY", "k-47110815", "k-47110815"),
        ("X-Custom", "Bearer k-47110815", "Bearer k-47110815"),
        ("X-Custom", "Basic dX47110815", "Basic dX47110815"),
        ("X-Api-Key", 47110815, "47110815"),
        ("Authorization", "Bearer {{ 'k-47110815' }}", "Bearer k-47110815"),
        ("X-Api-Key", "{{ payload.key | default('k-47110815') }}", "k-47110815"),
    ],
)
def test_a_credential_is_hidden_however_it_is_typed(circus, service, name, typed, sent):
    shop = service(lambda received: {"saw": received.headers[name.lower()]})
    saved = circus.publish(flow("start > call > end", call=get(shop.url, headers={name: typed})))
    run = circus.run(saved)
    assert shop.received[0].headers[name.lower()] == sent
    assert "47110815" not in json.dumps([saved, run, circus.get(f"flows/{saved['id']}/export/")])


def test_a_header_that_holds_no_credential_stays_readable(circus):
    headers = {
        "Idempotency-Key": "order-47110815",
        "X-Event-Key": "repo:push",
        "X-Plan": "Basic subscription",
        "X-Count": 47110815,
        "X-Session-Id": "{{ payload['session of the day'] }}",
        "Authorization": "{{ 'Bearer ' ~ payload.token }}",
        "X-Api-Key": "{{ payload.live if payload.stage == 'production' else payload.test }}",
    }
    saved = circus.save(flow("start > call", call=get("https://shop.example", headers=headers)))
    assert saved["nodes"][1]["config"]["headers"] == headers


def test_the_card_of_a_get_says_that_its_data_is_not_sent(circus):
    saved = circus.save(flow("start > call", call=get("https://shop.example", json={"a": 1})))
    assert "GET sends no data" in json.dumps(saved["cards"]["call"])


def test_a_mask_is_asked_for_again_for_another_host_or_if_it_was_never_stored(circus):
    def problems(url, key):
        return circus.save(flow("start > call:error > end", call=get(url, headers={"X-Api-Key": key})))

    mask = problems("https://shop.example/a", "key-of-the-shop")["nodes"][1]["config"]["headers"]["X-Api-Key"]
    for url, key, is_refused in (
        ("https://shop.example/b", mask, False),
        ("https://other.example/a", mask, True),
        ("https://shop.example/a", "••••0", True),
    ):
        assert ("BAD_CONFIG" in [problem["code"] for problem in problems(url, key)["problems"]]) == is_refused


def test_notify_sends_in_order_one_at_a_time_and_stops_at_a_failure(circus, service):
    hook = service(lambda received: asyncio.sleep(0.01, 500 if received.body["text"] == "d" else 200))
    file = flow(
        "start > loop:each > say > tell; loop:done > end",
        loop=each(parallel=6),
        say=set_(text="{{ payload }}"),
        tell=notify(hook.url),
    )
    run = circus.run(file, list("abcdef"))
    assert [(received.body["text"], received.others_in_flight) for received in hook.received] == [
        (t, 0) for t in "abcd"
    ]
    assert len({received.headers["idempotency-key"] for received in hook.received}) == 4
    assert (run["code"], run["message"]) == (
        "NODE_FAILED",
        "“tell” failed: 127.0.0.1 answered 500 Internal Server Error.",
    )
