"""Keys that are typed into a request's path, data or headers."""

import base64
import json

import pytest
from aiohttp import web

from runtime.nodes.http_request import HttpRequest
from runtime.outgoing.addresses import summary_as_shown
from tests.support.approvals import answer, approval, request_for
from tests.support.connections import connect, everything_about, run_step
from tests.support.flows import flow, node, post
from tests.support.housekeeping import in_shell
from tests.support.people import member_of, outsider_to

KEY, HEX = "w3Rb8NcT1yLq6VzK0mXd5JhF", "9f86d081884c7d659a2feaa0c55ad015"
UUID, SHOP = "3f2b8c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c", "https://shop.example"


def hidden_in(config):
    config = {"url": SHOP} | config
    return [place.text_in(config) for place in HttpRequest.secret_places(config)]


@pytest.mark.parametrize(
    ("config", "hidden"),
    [
        ({"url": f"https://hooks.example/services/T024BE7LD/B06TPGRJ4/{KEY}"}, KEY),
        ({"url": f"{SHOP}/api/webhooks/123456789012345678/{KEY}-a_b?wait=true"}, f"{KEY}-a_b"),
        ({"url": f"{SHOP}/bot123456789:{KEY}/sendMessage"}, f"bot123456789:{KEY}"),
        ({"url": f"{SHOP}/v6/{HEX}/latest/{{{{ payload.currency }}}}"}, HEX),
        ({"url": f"{{{{ payload.server }}}}/webhook/{UUID}"}, UUID),
        ({"url": f"/calendar/{KEY}.ics"}, f"{KEY}.ics"),
        ({"url": f"{SHOP}/hooks/catch/123456/3bq9x1k/"}, "3bq9x1k"),
        ({"url": f"{SHOP}/api/run?code={KEY}=="}, f"{KEY}=="),
        ({"query": {"token": ["short"]}}, "short"),
        ({"headers": {"X-Shop": HEX}}, HEX),
        ({"headers": {"Signed-By": f"Shop {KEY}"}}, f"Shop {KEY}"),
        ({"json": {"logins": [{"user": "bob", "password": "tea"}]}}, "tea"),
        ({"json": {"routing_key": HEX}}, HEX),
        ({"json": {"text": f"{SHOP}/hooks/{KEY}"}}, KEY),
        ({"json": {"anything": KEY}}, KEY),
        ({"query": {"k": HEX}}, HEX),
        ({"url": f"{SHOP}/feed?{KEY}"}, KEY),
        ({"form": {"pass": "Tr0ub4dor"}}, "Tr0ub4dor"),
        ({"json": '{"apiKey": "a\\"b", "note": "{{ payload.note }}"}'}, 'a\\"b'),
        ({"json": "{{ {'token': 'abc1', 'note': payload.note} }}"}, "abc1"),
        ({"form": {"client_secret": "abc"}}, "abc"),
        ({"file": '<a><s:Password type="text">abc</s:Password><b>{{ payload }}</b></a>'}, "abc"),
        ({"file": "a=1&access_token=abc&b=2"}, "abc"),
    ],
)
def test_a_key_is_found_wherever_it_is_typed(config, hidden):
    assert hidden_in(config) == [hidden]


def test_ordinary_values_stay_readable():
    data = {"id": KEY, "price": "price_1MoBy5LkdIwHu7ixZhnattbh", "commit": HEX, "card": "Card •••• 4242", "key": "A-7"}
    data |= {"at": "2027-01-04T10:00:00+01:00", "iban": "DE89370400440532013000", "token": "{{ payload.token }}"}
    data |= {"sku": "iphone15-pro-256gb-a2848-5g", "method": "getCustomerOrderHistoryV2", "secret": False, "next": KEY}
    data |= {"parents": [KEY], "sourceFolder": KEY, "user": UUID, "attach": "Report2027Q1FinalV2b.xlsx", "pass": "day"}
    url = f"{SHOP}/orders/{UUID}/commits/{HEX}/d/{KEY}/green-tea-2027-spring-edition/{UUID}"
    url += f"/shipping/playlists/{KEY}/order/{HEX}"
    assert hidden_in({"url": url, "json": data, "headers": {"X-Request-Id": UUID, "If-Match": HEX}}) == []


def test_they_are_sent_as_typed_and_shown_nowhere_even_when_echoed(circus, service):
    shop = service(lambda got: {"path": got.path, "body": got.body, "header": got.headers["x-shop"]})
    data = {"logins": [{"api_key": f"2{KEY}", "password": 4711081512345678}], "note": "{{ payload }}"}
    run = run_step(circus, post(f"{shop.url}/hooks/1{KEY}", json=data, headers={"X-Shop": f"3{KEY}"}), "Hello")
    (got,) = shop.received
    assert (got.path, got.body, got.headers["x-shop"]) == (f"/hooks/1{KEY}", data | {"note": "Hello"}, f"3{KEY}")
    assert KEY not in everything_about(circus, run) + json.dumps(circus.get(f"flows/{run['flowId']}/"))


def test_what_may_be_an_id_is_whole_in_replies_and_asked_for_after_an_export(circus, service):
    shop = service(lambda _: {"id": KEY})
    run = run_step(circus, post(f"{shop.url}/webhooks/7/deliveries/{KEY}"))
    assert run["output"]["body"] == {"id": KEY}
    copy = circus.save(circus.get(f"flows/{run['flowId']}/export/"))
    assert (KEY in json.dumps(copy), "Enter it again" in copy["problems"][0]["message"]) == (False, True)


def test_a_key_in_the_data_goes_to_no_other_host(circus, service):
    other = service()
    shop = service(lambda _: web.Response(status=307, headers={"Location": other.url}))
    run = run_step(circus, post(shop.url, json={"api_key": KEY}))
    assert (run["status"], other.received) == ("failure", [])
    saved = circus.get(f"flows/{run['flowId']}/")
    saved["nodes"][1]["config"]["url"] = other.url
    assert "Enter it again" in circus.expect(200, "PUT", f"flows/{saved['id']}/", saved)["problems"][0]["message"]


@pytest.mark.parametrize(
    ("url", "is_refused"),
    [
        ("{{ payload.url }}", True),
        ("{{ payload.server }}/orders", True),
        ("https://{{ payload.host }}/orders", True),
        ("https://api.{{ payload.domain }}/orders", True),
        ("https://{{ payload.name }}.com/orders", True),
        ("https://{{ payload.shop }}.shop.example:8443/orders", False),
        ("https://shop.example{{ payload.path }}", False),
        ("https://shop.example:{{ payload.port }}/{{ payload.id }}", False),
    ],
)
def test_a_key_goes_to_no_host_that_the_data_names(circus, url, is_refused):
    for step, has_key in ((post(url, headers={"X-Api-Key": KEY}), True), (post(url), False)):
        problems = circus.save(flow("start > call > end", call=step))["problems"]
        assert ("whichever host" in str(problems)) == (is_refused and has_key)


def test_a_key_does_not_follow_its_steps_connection_to_another_host(circus):
    for step, status in ((post("/orders", query={"api_key": KEY}), 409), (post(f"/orders/{KEY}"), 200)):
        step["config"]["connection"] = connection = connect(circus, "bearer", address=SHOP, token=HEX)
        circus.publish(flow("start > call > end", call=step))
        path = f"connections/{connection}/"
        circus.expect(200, "PUT", path, {"name": "Shop", "settings": {"address": SHOP, "token": "a-newer-token"}})
        circus.expect(status, "PUT", path, {"settings": {"address": "https://other.example", "token": "any-token"}})


@pytest.mark.parametrize("summary", [f"POST {SHOP}/hooks/KEY", "GET /hooks/KEY, page 2", f"Add (POST {SHOP}/KEY/a)"])
def test_a_summary_that_was_stored_with_its_key_is_shown_without(summary):
    assert summary_as_shown(summary.replace("KEY", KEY)) == summary.replace("KEY", "••••")


def offered(client, saved):
    step = {"workspace": saved["workspace"], "config": saved["nodes"][1]["config"]}
    return client.call("POST", "connections/offer/", step)


@pytest.mark.parametrize(
    ("address", "config", "kind"),
    [
        ("", {"headers": {"Authorization": f"Bearer {KEY}", "Accept": "text/plain"}}, "bearer"),
        ("", {"headers": {"Authorization": f'Token token="{KEY}"'}}, "api_key"),
        ("", {"headers": {"Authorization": f"Basic {base64.b64encode(f'{KEY}:'.encode()).decode()}"}}, "basic"),
        (f"http://bob:{KEY}@HOST/orders", {}, "basic"),
        (f"http://HOST/orders?size=2&api_key={KEY}%2B", {}, "api_key"),
        ("", {"json": {"order": 7, "api_key": KEY}}, "api_key"),
        ("", {"send": "form", "form": {"order": 7, "token": KEY}}, "api_key"),
    ],
)
def test_a_key_that_is_moved_to_a_connection_makes_the_same_request(circus, service, address, config, kind):
    shop = service()
    typed = run_step(circus, post(address.replace("HOST", shop.url.removeprefix("http://")) or shop.url, **config))
    saved = circus.get(f"flows/{typed['flowId']}/")

    offer = offered(circus, saved)[1]
    made = circus.expect(201, "POST", "connections/", offer["preset"] | {"fromStep": saved["nodes"][1]["config"]})
    run_step(circus, node("HTTP_REQUEST", **offer["config"], connection=made["id"]))

    before, after = ((got.path, got.body, got.headers | {"idempotency-key": ""}) for got in shop.received)
    assert (made["kind"], after) == (kind, before)
    assert (KEY in json.dumps([offer, made]), "•" in str(offer["config"])) == (False, False)


def test_an_offered_key_goes_to_no_other_host_or_person(circus):
    saved = circus.save(flow("start > call > end", call=post(SHOP, headers={"X-Api-Key": KEY})))
    preset, config = offered(circus, saved)[1]["preset"], saved["nodes"][1]["config"]
    elsewhere = preset | {"settings": preset["settings"] | {"address": "https://other.example"}}
    for step in (config, config | {"url": "https://other.example"}):
        circus.expect(400, "POST", "connections/", elsewhere | {"fromStep": step})
    assert [offered(client, saved)[0] for client in (member_of(circus, "viewer"), outsider_to(circus))] == [403, 404]


AS_STORED_EARLIER = """
import json
from importlib import import_module
from django.apps import apps
from editor.models import Draft
from editor.rehearsal.models import KeptTest
from runtime.connections.models import StoredConnection
from runtime.models import Version
from runtime.secrets import encrypt
for model in (Version, Draft):
    for row in model.objects.filter(flow="{flow}"):
        row.file["nodes"][2]["config"] = {config}
        row.save()
StoredConnection.objects.filter(pk="{connection}").update(
    settings={{"address": "https://shop.example", "user": "{key}", "password": "••••"}},
    encrypted_secrets=encrypt('{{"password": "X"}}'),
)
recording = {{"exchanges": [{{"summary": "POST /hooks/{key}", "request": {{"url": "{url}"}}}}]}}
test = KeptTest.objects.create(flow_id="{flow}", run_id="{flow}", recording=json.dumps(recording))
import_module("editor.flow_files.migrations.0003_hide_typed_keys").hide_typed_keys(apps, None)
import_module("runtime.connections.migrations.0002_hide_keys_given_as_user_names").hide_keys(apps, None)
result = KeptTest.objects.get(pk=test.pk).recording
test.delete()"""


def test_keys_that_were_stored_in_clear_are_hidden_and_a_waiting_run_goes_on(installation, service):
    circus, shop = installation("memory"), service()
    config = {"method": "POST", "url": f"{shop.url}/hooks/{KEY}?token={KEY}", "json": {"api_key": KEY}}
    steps = {"ask": approval(), "call": node("HTTP_REQUEST", **config)}
    published = circus.publish(flow("start > ask:approved > call > end", **steps))
    run = circus.begin(published)
    asked = request_for(circus, run)
    connection = connect(circus, "basic", address=SHOP, user="bob", password="X")
    circus.stop()

    known = {"flow": published["id"], "connection": connection, "config": config, "key": KEY, "url": config["url"]}
    recording = in_shell(circus, AS_STORED_EARLIER.format(**known))
    circus.start()
    answer(circus, asked)

    run = circus.finish(run)
    assert (run["status"], shop.received[0].path, shop.bodies) == (
        "success",
        f"/hooks/{KEY}?token={KEY}",
        [config["json"]],
    )
    stored = circus.get(f"flows/{published['id']}/")
    assert KEY not in everything_about(circus, run) + json.dumps(stored) + recording
    assert (stored["unpublishedChanges"], "thisStandsIn" in recording) == (False, True)
