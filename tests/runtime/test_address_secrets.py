"""Passwords and keys that are typed into an address or a query."""

import base64
import json

import pytest
from aiohttp import web

from tests.support.connections import everything_about, run_step
from tests.support.flows import flow, get, node
from tests.support.housekeeping import in_shell

PASSWORD, KEY = "pass47110815word", "key47110815abcdefghij"
SIGNED_IN = f"Basic {base64.b64encode(f'bob:{PASSWORD}'.encode()).decode()}"


def with_secrets(far):
    return f"{far.url.replace('//', f'//bob:{PASSWORD}@')}/x?api_key={KEY}&size=2"


def saved_with(circus, call):
    saved = circus.save(flow("start > call > end", call=call))
    errors = [each["message"] for each in saved["problems"] if each["severity"] == "error"]
    return saved["nodes"][1]["config"], errors


@pytest.mark.parametrize(
    ("kind", "config"),
    [
        ("HTTP_REQUEST", {}),
        ("READ_FEED", {}),
        ("READ_PAGE", {"picks": [{"name": "saw", "find": "after", "words": "Saw"}]}),
        ("HAND_OFF", {"silenceSeconds": 1}),
    ],
)
def test_they_are_sent_and_shown_nowhere_even_when_echoed(circus, service, kind, config):
    page = f"<rss><channel><item><title>Saw {KEY} {PASSWORD}</title></item></channel></rss>"
    far = service(lambda _: web.Response(text=page, content_type="text/html"))

    run = circus.run(flow("start > call > end", call=node(kind, url=with_secrets(far), **config)))

    assert (far.received[0].path, far.received[0].headers["authorization"]) == (f"/x?api_key={KEY}&size=2", SIGNED_IN)
    assert run["status"] == "success" or kind == "HAND_OFF", run["message"]
    assert "47110815" not in everything_about(circus, run) + json.dumps(circus.get(f"flows/{run['flowId']}/"))
    exported = circus.get(f"flows/{run['flowId']}/export/")["nodes"][1]["config"]["url"]
    assert exported == f"{far.url.replace('//', '//bob:@')}/x?api_key=&size=2"


@pytest.mark.parametrize(
    ("suffix", "query", "sent"),
    [
        ("", {"token": KEY}, f"token={KEY}"),
        ("", {"accessToken": 47110815}, "accessToken=47110815"),
        ("", f"{{{{ {{'token': '{KEY}'}} }}}}", f"token={KEY}"),
        (f"?token={KEY}&token=2{KEY}", {}, f"token={KEY}&token=2{KEY}"),
        ("?q={{ '#&' }}&client_secret=47110815%2Ba", {}, "q=%23%26&client_secret=47110815%2Ba"),
        (f"?token={{{{ '{KEY}' }}}}", {}, f"token={KEY}"),
    ],
)
def test_a_key_is_hidden_however_it_is_typed(circus, service, suffix, query, sent):
    far = service(lambda received: {"saw": received.path, "read": received.path.replace("%2B", "+")})
    run = run_step(circus, get(f"{far.url}/{suffix}", query=query))
    assert far.received[0].path == f"/?{sent}"
    assert "47110815" not in everything_about(circus, run)


def test_what_only_looks_like_a_key_is_hidden_in_the_flow_and_whole_in_replies(circus, service):
    far = service(lambda _: {"id": KEY})
    run = run_step(circus, get(f"{far.url}/?key={KEY}"))
    assert (run["output"]["body"], KEY in str(circus.get(f"flows/{run['flowId']}/"))) == ({"id": KEY}, False)


@pytest.mark.parametrize("sign", "#/?")
def test_a_password_with_a_sign_that_would_end_it_is_hidden_and_sent_whole(circus, service, sign):
    far = service()
    run = run_step(circus, get(far.url.replace("//", f"//bob:pa{sign}47110815@")))
    assert base64.b64decode(far.received[0].headers["authorization"][6:]).decode() == f"bob:pa{sign}47110815"
    assert "47110815" not in everything_about(circus, run)


@pytest.mark.parametrize(
    "url",
    [
        "https://a.example:8443/b@c",
        "http://[::1]:80/b@c",
        "https://a.example:{{ payload }}/b@c?key=orders_203001310900",
    ],
)
def test_a_port_is_not_taken_for_the_start_of_a_password(circus, url):
    assert saved_with(circus, get(url))[0] == {"url": url}


def test_ordinary_parameters_and_values_from_the_data_stay_readable(circus):
    query = {"key": "price", "page_token": KEY, "sort_key": KEY, "token": "{{ payload.t }}", "has_password": "true"}
    url = "https://bob:{{ payload.p }}@shop.example/a@b?" + "&".join(map("=".join, query.items()))
    assert saved_with(circus, get(url, query=query)) == ({"url": url, "query": query}, [])


def test_the_address_can_be_edited_around_them_but_another_host_asks_for_them_again(circus):
    url = saved_with(circus, get(f"https://bob:{PASSWORD}@shop.example/x?api_key={KEY}"))[0]["url"]
    edited = url.replace("/x?", "/y?page=2&")
    assert saved_with(circus, get(edited)) == ({"url": edited}, [])
    for elsewhere in (url.replace("shop.", "other."), url.replace("//", "//{{ 'other.example/' }}{{ '' }}")):
        assert "Enter it again" in saved_with(circus, get(elsewhere))[1][0]
    assert KEY not in str(saved_with(circus, get(url.replace("/x?", "/x?{{ a&"))))


def test_every_page_gets_them_though_the_link_to_it_is_masked(circus, service):
    def answer(received):
        return {
            "rows": [received.path.partition("size=")[2][0]],
            "next": "size=2" in received.path and f"/x?api_key={KEY}&size=3",
        }

    far = service(answer)
    run = run_step(circus, get(with_secrets(far), paging={"by": "address", "nextField": "next"}))
    assert run["output"]["body"] == ["2", "3"]
    assert (far.received[1].path, far.received[1].headers["authorization"]) == (f"/x?size=3&api_key={KEY}", SIGNED_IN)


def test_a_redirect_to_another_host_goes_without_them(circus, service):
    other = service()
    far = service(lambda received: web.Response(status=302, headers={"Location": other.url + received.path}))
    run_step(circus, get(with_secrets(far)))
    assert (other.received[0].path, "authorization" in other.received[0].headers) == ("/x?size=2", False)


STORED_IN_CLEAR = """
from editor.models import Draft
from runtime.models import Secret
from runtime.secrets import _digest
draft = Draft.objects.get(flow="{id}")
config = draft.file["nodes"][1]["config"]
config["url"] = "{url}"
draft.save()
result = Secret.objects.filter(mask=config["headers"]["X-Api-Key"]).update(host_digest=_digest("{origin}"))"""


def test_a_flow_that_was_stored_with_them_in_clear_runs_and_hides_them_when_saved(circus, service):
    far = service()
    saved = circus.save(flow("start > call > end", call=get(far.url, headers={"X-Api-Key": "key-in-a-header"})))
    path, url = f"flows/{saved['id']}/", with_secrets(far)
    in_shell(circus, STORED_IN_CLEAR.format(id=saved["id"], url=url, origin=url.partition("/x")[0]))
    stored = circus.get(path)
    assert [each for each in stored["problems"] if each["severity"] == "error"] == []

    assert "47110815" not in json.dumps(circus.expect(200, "PUT", path, stored))

    circus.finish(circus.expect(201, "POST", f"{path}test/", {}))
    assert (far.received[0].headers["x-api-key"], far.received[0].headers["authorization"]) == (
        "key-in-a-header",
        SIGNED_IN,
    )
