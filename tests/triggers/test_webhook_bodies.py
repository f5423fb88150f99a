import base64
import gzip
import hmac
import json
import time
import zlib

import pytest

from runtime.engine.values import MAX_JSON_BYTES
from runtime.webhooks.bodies import Refused, payload_json_in
from runtime.webhooks.compression import unpacked
from tests.support.client import request
from tests.support.flows import flow, start
from tests.support.forms import MULTIPART, multipart, runs_of

FORM, JSON = "application/x-www-form-urlencoded", "application/json"
GZIP = {"Content-Encoding": "gzip"}


def publish(circus, form=None, **webhook):
    return circus.publish(flow("start > end", start=start(form=form, webhook={"respond": "when_done", **webhook})))


@pytest.mark.parametrize(
    ("body", "content_type", "payload"),
    [
        (b'\n{"sum": "1+1=2 & 50%"}', FORM, {"sum": "1+1=2 & 50%"}),
        (b'[{"a": "b=c"}]', FORM, [{"a": "b=c"}]),
        (b"", "application/x-ndjson", []),
        (b"[1, 2]", FORM, [1, 2]),
        (b'<a b="1">x &amp; y</a>', FORM, '<a b="1">x &amp; y</a>'),
        (b"Saved 5+3 files & logs", FORM, "Saved 5+3 files & logs"),
        (b"charset=windows-1252&name=J%F6rg", FORM, {"charset": "windows-1252", "name": "Jörg"}),
        (b"[0][id]=7", FORM, {"[0][id]": "7"}),
        (b"price=5%80", f"{FORM}; charset=iso-8859-1", {"price": "5€"}),
        ('{"a": "\u2028"}\r\n\r\n2'.encode(), "application/jsonl", [{"a": "\u2028"}, 2]),
        (rb'["\ude00 \uD83D\uD83D\uDE00 \\ud83d"]', JSON, ["\ufffd \ufffd😀 \\ud83d"]),
        ('"Zoë"'.encode(), f"{JSON}; charset=ISO-8859-1", "Zoë"),
        ('"5 €"'.encode("cp1252"), f"{JSON}; charset=ISO-8859-1", "5 €"),
        ('"Zoë"'.encode("utf-16"), JSON, "Zoë"),
        (
            xml := '<?xml version="1.0" encoding="koi8-r"?><a>Рубль</a>'.encode("koi8-r"),
            "text/xml",
            xml.decode("koi8-r"),
        ),
        (b"UNB+UNOA", "application/edifact", "UNB+UNOA"),
    ],
)
def test_a_body_is_read_as_its_sender_meant_it(body, content_type, payload):
    assert json.loads(payload_json_in(body, content_type)) == payload


@pytest.mark.parametrize(
    ("body", "content_type", "cause"),
    [
        (b'{"firm": "A & B"', FORM, "not valid JSON"),
        (b"1\n2,3\n", "application/x-ndjson", "Line 2"),
        (b'"Zo\xeb"', JSON, "charset"),
        (b"That makes \xa35.", "text/plain", "charset"),
        (b"name=Zo%EB", FORM, "charset"),
    ],
)
def test_a_broken_body_is_refused_with_its_cause(body, content_type, cause):
    with pytest.raises(Refused, match=cause):
        payload_json_in(body, content_type)


@pytest.mark.parametrize(("name", "pack"), [("gzip", gzip.compress), ("deflate", zlib.compress)])
def test_a_packed_body_is_taken_only_whole_and_within_the_limit(name, pack):
    assert unpacked(pack(b"tea"), name) == b"tea"
    for body, status in ((pack(b"tea")[:-3], 400), (b"tea", 400), (pack(bytes(MAX_JSON_BYTES + 1), 1), 413)):
        with pytest.raises(Refused) as refusal:
            unpacked(body, name)
        assert refusal.value.status == status


def test_packed_bodies_lines_and_whole_files_start_runs(circus):
    url = publish(circus)["webhookUrl"]
    assert request("POST", url, gzip.compress(multipart({"n": "1"})), MULTIPART | GZIP) == (200, {"n": "1"})
    assert request("POST", url, gzip.compress(b"1\n2"), {"Content-Type": "application/x-ndjson"} | GZIP)[1] == [1, 2]
    assert request("POST", url, b"{}", {"Content-Encoding": "br"})[0] == 415
    assert request("POST", url, b"7", {"Content-Encoding": "UTF-8"}) == (200, 7)
    file = request("POST", url, b"%PDF-1.0", {"Content-Type": "application/pdf"})[1]["file"]
    assert (file["name"], circus.get(f"files/{file['$file']}/")) == ("file.pdf", "%PDF-1.0")
    named = {"Content-Type": "application/octet-stream", "Content-Disposition": 'attachment; filename="a b.zip"'}
    assert request("POST", url, b"PK\3\4\0", named)[1]["file"]["name"] == "a b.zip"


@pytest.mark.parametrize("prefix", ["webhook", "svix"])
def test_a_standard_webhook_runs_once_for_each_message_id(circus, prefix):
    published = publish(
        circus, signature={"sender": "standard", "secret": f"whsec_{base64.b64encode(b'key').decode()}"}
    )
    for age, message_id in enumerate(["msg_1", "msg_1", "msg_2"]):
        at = int(time.time()) - age
        mac = base64.b64encode(hmac.digest(b"key", f"{message_id}.{at}.{{}}".encode(), "sha256")).decode()
        headers = {f"{prefix}-id": message_id, f"{prefix}-timestamp": str(at), f"{prefix}-signature": f"v1,{mac}"}
        assert request("POST", published["webhookUrl"], gzip.compress(b"{}"), headers | GZIP)[0] == 200
    assert len(runs_of(circus, published)) == 2


def test_a_header_that_only_names_the_subscription_makes_no_repeat(circus):
    url = publish(circus)["webhookUrl"]
    assert [request("POST", url, {"n": n}, {"Webhook-Id": "42"})[1]["n"] for n in (1, 2)] == [1, 2]


def test_a_call_cannot_pass_for_a_members_form(circus):
    url = publish(circus, form={"access": "members"})["webhookUrl"]
    assert request("POST", url, {"n": 1, "submittedBy": circus.email})[1] == {"n": 1, "submittedBy": None}
