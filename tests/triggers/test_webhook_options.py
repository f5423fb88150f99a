import base64
import hmac
import json
import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pytest

from runtime.nodes.start.webhook import Signature
from runtime.webhooks.bodies import Refused, payload_json_in
from runtime.webhooks.signatures import check_signature
from tests.support.client import request
from tests.support.flows import flow, start
from tests.support.forms import MULTIPART, multipart, runs_of
from tests.support.people import member_of, outsider_to

SECRET = "a shared secret"
SIGNED_AT = 1614265330


def hooked(fields=(), **webhook):
    return flow("start > end", start=start(fields=list(fields), webhook={"respond": "when_done", **webhook}))


def mac(data, algorithm="sha256"):
    return hmac.digest(SECRET.encode(), data, algorithm)


# The first two are the examples that GitHub and Standard Webhooks publish.
SIGNED = [
    (
        {"sender": "github", "secret": "It's a Secret to Everybody"},
        {"x-hub-signature-256": "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"},
        b"Hello, World!",
    ),
    (
        {"sender": "standard", "secret": "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"},
        {
            "webhook-id": "msg_p5jXN8AQM9LWM0D4loKWxJek",
            "webhook-timestamp": "1614265330",
            "webhook-signature": "v1,b2xk v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=",
        },
        b'{"test": 2432232314}',
    ),
    ({"sender": "stripe"}, {"stripe-signature": f"t=1614265330,v1=00,v1={mac(b'1614265330.{}').hex()},v0=1"}, b"{}"),
    (
        {"sender": "slack"},
        {"x-slack-request-timestamp": "1614265330", "x-slack-signature": f"v0={mac(b'v0:1614265330:a=1').hex()}"},
        b"a=1",
    ),
    ({"sender": "shopify"}, {"x-shopify-hmac-sha256": base64.b64encode(mac(b"{}")).decode()}, b"{}"),
    ({}, {"x-signature": mac(b"{}").hex().upper()}, b"{}"),
    ({"header": "Sig", "algorithm": "sha1"}, {"sig": f"sha1={base64.b64encode(mac(b'{}', 'sha1')).decode()}"}, b"{}"),
]


@pytest.mark.parametrize(("settings", "headers", "body"), SIGNED)
def test_each_senders_signature_holds_for_its_own_body_alone(settings, headers, body):
    signature = Signature.model_validate({"secret": SECRET} | settings)
    with patch("time.time", return_value=SIGNED_AT + 299):
        check_signature(signature, headers, body)
        for wrong_headers, wrong_body in ((headers, body + b" "), ({}, body), (dict.fromkeys(headers, "é,="), body)):
            with pytest.raises(Refused):
                check_signature(signature, wrong_headers, wrong_body)


@pytest.mark.parametrize(("settings", "headers", "body"), SIGNED[1:4])
def test_a_signature_that_names_its_time_expires(settings, headers, body):
    with patch("time.time", return_value=SIGNED_AT + 301), pytest.raises(Refused, match="5 minutes"):
        check_signature(Signature.model_validate({"secret": SECRET} | settings), headers, body)


def test_only_signed_calls_run_and_the_secret_is_never_shown_or_stored_plain(circus):
    published = circus.publish(hooked(signature={"sender": "stripe", "secret": SECRET}))
    url, now = published["webhookUrl"], int(time.time())
    for body, headers in ((b'{"n":1}', {}), (multipart({"n": "1"}), MULTIPART)):
        signed = headers | {"Stripe-Signature": f"t={now},v1={mac(b'%d.%s' % (now, body)).hex()}"}
        assert (
            request("POST", url, body, headers)[0] == request("POST", url, body.replace(b"1", b"2"), signed)[0] == 401
        )
        assert request("POST", url, body, signed)[0] == 200
    assert len(runs_of(circus, published)) == 2
    draft = circus.get(f"flows/{published['id']}/")
    assert "••••" in draft["nodes"][0]["config"]["webhook"]["signature"]["secret"]
    assert circus.publish(draft, replacing=published)["version"] == 2
    assert not any(SECRET.encode() in file.read_bytes() for file in (circus.folder / "data").glob("*.sqlite3*"))


def test_multipart_gives_fields_and_files_that_can_be_downloaded(circus):
    url = circus.publish(hooked([{"name": "scan", "type": "file", "required": True}]))["webhookUrl"]
    parts = [("tag", "ä"), ("tag", "b"), ("scan", ("../März.csv", b"a,b\r\n1,2\r\n")), ("unused", ("", b""))]
    status, output = request("POST", url, multipart(parts), MULTIPART)
    assert (status, output["tag"], output["scan"]["name"]) == (200, ["ä", "b"], "März.csv")
    assert circus.get(f"files/{output['scan']['$file']}/") == "a,b\r\n1,2\r\n"
    assert outsider_to(circus).call("GET", f"files/{output['scan']['$file']}/")[0] == 404


@pytest.mark.parametrize(
    ("body", "headers", "status", "advice"),
    [
        (multipart({"a": ("a.txt", b"whole")})[:-30], MULTIPART, 400, "cut short"),
        (multipart({"a": "1"}), {"Content-Type": "multipart/form-data"}, 400, "boundary"),
        (multipart({"a": "Zoë".encode("latin-1")}), MULTIPART, 400, "UTF-8"),
        (multipart({"a": "1"}).replace(b"\r\n", b"\n"), MULTIPART, 400, "CR LF"),
        (multipart([("a", ("a.txt", b"1"))] * 101), MULTIPART, 413, "100 files"),
    ],
    ids=range(5),
)
def test_damaged_multipart_is_refused_with_the_reason(circus, body, headers, status, advice):
    answered, reply = request("POST", circus.publish(hooked())["webhookUrl"], body, headers)
    assert answered == status
    assert advice in reply["detail"]


def test_an_event_sent_many_times_at_once_is_one_run_and_events_without_an_id_are_not_repeats(circus):
    published = circus.publish(hooked(deduplicate={"by": "field", "name": "order.id"}))
    events = [{"order": {"id": 7}, "try": n} for n in range(8)] + [{"order": {"id": 8}}, {}, {}, {"order": 1}]
    with ThreadPoolExecutor(12) as pool:
        replies = list(pool.map(lambda event: request("POST", published["webhookUrl"], event), events))
    assert len({str(reply) for reply in replies[:8]}) == 1
    assert len(runs_of(circus, published)) == 5


def test_repeats_can_be_told_by_a_header(circus):
    url = circus.publish(hooked(deduplicate={"by": "header", "name": "X-Delivery"}))["webhookUrl"]
    replies = [request("POST", url, {"n": n}, {"x-delivery": key})[1] for n, key in enumerate("aba")]
    assert replies == [{"n": 0}, {"n": 1}, {"n": 0}]


def test_a_new_address_ends_the_old_one_at_once(circus):
    published = circus.publish(hooked())
    path = f"flows/{published['id']}/new-address/"
    outsider_to(circus).expect(404, "POST", path, {"of": "webhook"})
    renewed = circus.expect(200, "POST", path, {"of": "webhook"})["webhookUrl"]
    assert (request("POST", published["webhookUrl"], {})[0], request("POST", renewed, {})[0]) == (404, 200)


def test_a_draft_hears_one_sample_at_the_address_it_will_be_published_at(circus):
    draft = circus.save(hooked())
    path = f"flows/{draft['id']}/listener/"
    member_of(circus, "operator").expect(403, "POST", path)
    url = circus.get(path)["url"]
    assert request("POST", url, {})[0] == 404
    assert circus.expect(200, "POST", path)["state"] == "listening"
    assert request("POST", url, multipart({"n": "1", "scan": ("a.txt", b"hi")}), MULTIPART)[0] == 200
    assert request("POST", url, {"n": 2})[0] == 404
    heard = circus.get(path)
    circus.expect(204, "DELETE", path)
    assert (heard["state"], heard["payload"]["n"], runs_of(circus, draft)) == ("heard", "1", [])
    assert circus.get(f"files/{heard['payload']['scan']['$file']}/") == "hi"
    assert circus.publish(hooked(), replacing=draft)["webhookUrl"] == url


def test_listening_to_a_published_flow_takes_no_call_from_it_and_explains_refusals(circus):
    published = circus.publish(hooked(signature={"secret": SECRET}))
    path, url = f"flows/{published['id']}/listener/", published["webhookUrl"]
    request("POST", url, b'"before"', {"X-Signature": mac(b'"before"').hex()})
    circus.expect(200, "POST", path)
    request("POST", url, b'"unsigned"')
    assert circus.get(path)["state"] == "listening"
    assert "X-Signature is missing" in circus.get(path)["refusal"]
    assert request("POST", url, b'"real"', {"X-Signature": mac(b'"real"').hex()}) == (200, "real")
    assert circus.get(path)["payload"] == "real"


def test_a_form_sent_from_a_file_does_not_gain_the_files_last_line_break():
    assert json.loads(payload_json_in(b"note=a+%0A&total=19.99\r\n", "application/x-www-form-urlencoded")) == {
        "note": "a \n",
        "total": "19.99",
    }


def test_blank_text_is_kept_as_it_is_while_blank_json_is_an_empty_body():
    assert [json.loads(payload_json_in(b" \n", kind)) for kind in ("text/plain", "application/json")] == [" \n", {}]
