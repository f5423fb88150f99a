import json
import re
from pathlib import Path
from urllib.parse import unquote

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from runtime.nodes.service import added_kind
from runtime.services.openapi.documents import MAX_BYTES, BadDescription, read_document
from runtime.services.openapi.reading import read_description
from tests.support.connections import connect, everything_about, run_step
from tests.support.flows import flow, node, notify, wait
from tests.support.services import refuse
from tests.support.waiting import until

SHOP = (Path(__file__).parent / "shop.yaml").read_bytes()
SWAGGER = (Path(__file__).parent / "swagger.yaml").read_bytes()
HEAD = "openapi: 3.0.3\nservers: [{url: 'https://a.example'}]\n"
KEY = "the-key-of-the-shop"


def types_of(circus, service):
    found = circus.get(f"services/operations/?service={service}")["results"]
    return {re.split(r"[.@]", each["type"])[1]: each["type"] for each in found}


def sign_in(circus, shop):
    return connect(circus, "api_key", address=f"{shop.url}/v1", name="X-Shop-Key", key=KEY)


@pytest.fixture(scope="module")
def types(circus, admin):
    said = admin.add("Shop", SHOP)
    assert "has 4 of its operations" in said
    assert "PUT /orders/{id} is left out, since it refers to other.yaml" in said
    return types_of(circus, "shop")


def test_an_operation_is_found_and_has_a_form_with_help_and_a_connection_that_is_filled_in(circus, types):
    assert circus.get("services/operations/?search=new+shop+order")["results"][0]["title"] == "Place an order"
    kind = circus.get(f"services/operations/{types['create_order']}/")
    assert kind["help"].startswith("Takes one order. See the guide.")
    shown = [(field["label"], field["required"]) for field in kind["fields"] if not field["advanced"]]
    optional = [(label, False) for label in ("Zip", "Gift", "Address › City", "Parts")]
    assert shown == [("Connection", True), ("Quantity", True), *optional]
    preset = {"address": "https://eu.shop.example/v1", "name": "X-Shop-Key", "place": "header"}
    assert kind["fields"][0]["preset"] == {"kind": "api_key", "name": "Shop", "settings": preset}


def test_values_are_sent_where_and_as_the_description_says(circus, types, service):
    shop = service(lambda received: [{"key": received.headers["x-shop-key"]}] if "page=2" not in received.path else [])
    connection = sign_in(circus, shop)
    order = {
        "quantity": "3",
        "zip": 1234,
        "gift": "false",
        "address_city": "Oslo",
        "moreFields": {"address": {"no": 1}},
    }
    run = run_step(circus, node(types["create_order"], connection=connection, **order))
    assert shop.bodies == [{"quantity": 3, "zip": "1234", "gift": False, "address": {"city": "Oslo", "no": 1}}]
    assert KEY not in everything_about(circus, run)
    asked = {"country": "NO", "ids": "1, 2", "filter": {"state": "a&b"}, "paging": {"by": "number"}}
    assert run_step(circus, node(types["list_orders"], connection=connection, **asked))["output"]["pages"] == 1
    assert shop.received[-1].path == "/v1/orders?country=NO&ids=1%2C2&filter%5Bstate%5D=a%26b&page=2"
    delete = circus.publish(
        flow("start > step > end", step=node(types["delete_order"], connection=connection, id="{{ payload }}"))
    )
    assert [circus.run(delete, id_)["status"] for id_ in ("a/b", "..", "")] == ["success", "failure", "failure"]
    assert shop.received[-1].path == "/v1/orders/a%2Fb"


def test_a_post_is_not_repeated_unless_it_is_safe_and_an_error_quotes_the_service(circus, types, service):
    shop = service(lambda _: refuse(500, {"error": {"message": "Out of tea"}}))
    config, retry = {"connection": sign_in(circus, shop), "quantity": 1}, {"retry": {"attempts": 2, "waitSeconds": 0}}
    run = run_step(circus, node(types["create_order"], retry, **config))
    assert (run["message"], len(shop.received)) == ("“step” failed: 127.0.0.1 answered 500, “Out of tea”", 1)
    run_step(circus, node(types["create_order"], retry, repeatSafe=True, **config))
    assert len(shop.received) == 3


def test_an_open_service_needs_no_connection_and_a_typed_key_is_kept_out_of_the_file(circus, types, service):
    status = node(types["get_status"], address=service(lambda _: {"up": True}).url)
    assert run_step(circus, status)["output"]["body"] == {"up": True}
    status["config"]["moreHeaders"] = {"Authorization": f"Bearer {KEY}"}
    saved = json.dumps(circus.save(flow("start > step > end", step=status)))
    assert "Put it into a connection" in saved
    assert KEY not in saved


def test_a_header_cannot_reveal_a_secret_that_was_typed_elsewhere(circus, types):
    hidden = circus.save(flow("start > tell", tell=notify("https://chat.example/hook")))["nodes"][1]["config"]["url"]
    status = node(types["get_status"], address="https://mine.example", moreHeaders={"X-Note": hidden})
    assert "is not stored for this address" in str(circus.save(flow("start > step > end", step=status))["problems"])


def test_a_whole_number_with_a_vast_exponent_is_refused_and_not_written_out(circus, types, service):
    vast = "{{ '1e999999999' | from_json }}"
    step = node(types["create_order"], connection=sign_in(circus, service()), quantity=vast)
    assert run_step(circus, step)["output"]["code"] == "TOO_LARGE"


def test_headers_from_data_cannot_lead_a_connections_secret_to_another_site(circus, types, service):
    shop = service()
    step = node(types["get_status"], connection=sign_in(circus, shop), moreHeaders="{{ payload }}")
    assert "data may not set" in run_step(circus, step, {"Host": "other.example"})["message"]
    assert shop.received == []


def test_a_published_flow_goes_on_the_same_when_its_description_is_replaced_or_removed(circus, admin, service):
    admin.add("Changing", SHOP)
    before, shop = types_of(circus, "changing"), service()
    order = node(before["create_order"], connection=sign_in(circus, shop), quantity=1)
    published = circus.publish(flow("start > one > pause > two > end", one=order, pause=wait(3), two=order))
    waiting = circus.begin(published)
    until(lambda: shop.received)
    admin.add("Changing", SHOP.replace(b"quantity", b"amount").replace(b"The orders", b"All"), replacing=True)
    after = types_of(circus, "changing")
    assert circus.get(f"services/operations/{before['create_order']}/")["successor"] == after["create_order"]
    assert after["delete_order"] == before["delete_order"]
    assert "OPERATION_CHANGED" in str(circus.get(f"flows/{published['id']}/")["problems"])
    admin.remove("Changing")
    assert types_of(circus, "changing") == {}
    assert circus.finish(waiting)["status"] == "success"
    assert run_step(circus, order)["status"] == "success"
    assert shop.bodies == [{"quantity": 1}] * 3


def test_an_export_says_what_it_needs_and_so_does_its_import(circus, types):
    saved = circus.save(flow("start > step > end", step=node(types["create_order"], quantity=1)))
    exported = circus.get(f"flows/{saved['id']}/export/")
    assert "OpenAPI description of “Shop” (https://eu.shop.example/v1)" in exported["needs"][0]
    imported = circus.save(json.loads(json.dumps(exported).replace("shop.create", "elsewhere.create")))
    assert "needs the service “elsewhere”. Ask an admin" in imported["problems"][0]["message"]
    assert imported["nodes"][1]["config"] == {"quantity": 1}


def test_a_refused_file_changes_nothing(circus, admin, types):
    assert "line 2" in admin.add("Shop", b"openapi: 3.1.0\n- broken", replacing=True)
    assert "already a service" in admin.add("Shop", SHOP)
    assert types_of(circus, "shop") == types


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 30))
RING = "paths: {/a: {get: {parameters: [{$ref: '#/x'}]}}}\nx: {$ref: '#/y'}\ny: {$ref: '#/x'}"
REFUSED = {
    "aliases written out": HEAD + BOMB,
    "inside what it names": f"{HEAD}a: &a [*a]",
    "circle: #/x → #/y → #/x": HEAD + RING,
    "nested": HEAD + "a: " + "[" * 300 + "]" * 300,
    "levels deep": '{"a":' * 100_000,
    "larger than": " " * (MAX_BYTES + 1),
    "not an OpenAPI description": '{"swaggerVersion": "1.2"}',
    "line 3: it is indented with a tab": "openapi: 3.0.0\ninfo:\n\ttitle: Shop",
    "no-break space": "openapi:\xa03.0.0\ninfo: {}",
    "fence from Markdown": "```yaml\nopenapi: 3.0.0\n```",
    "web page": "<!doctype html>",
    "not valid JSON": '{"openapi": "3.0.0"',
    "whole address": "openapi: 3.0.0\nservers: [{url: /api}]",
}


@pytest.mark.parametrize("reason", REFUSED)
def test_a_bad_file_is_refused_with_the_reason(reason):
    with pytest.raises(BadDescription, match=reason):
        read_description(REFUSED[reason].encode())


def test_a_description_reads_the_same_however_it_was_saved():
    document, expected = read_document(SHOP), read_description(SHOP)
    as_json = json.dumps(document, indent="\t")
    saved = [
        as_json.encode("utf-8-sig"),
        as_json.encode("utf-16"),
        SHOP.replace(b"\n", b"\r\n"),
        yaml.dump(document, sort_keys=False).encode(),
    ]
    assert [read_description(data) for data in saved] == [expected] * 4


def test_alternatives_keep_the_type_the_options_and_the_help_that_they_share():
    def paying(way, **more):
        payer = {"type": "string", "description": "Who pays."}
        fields = {"id": {"readOnly": True}, "way": {"const": way}, "payer": payer, **more}
        return {"properties": fields, "required": ["way", "payer"]}

    coins = {"oneOf": [{"type": "array", "items": {"type": "integer"}} for _ in range(2)]}
    bank = {"anyOf": [{"type": "string"}, {"const": "ours"}]}
    schema = {"oneOf": [paying("cash", coins=coins), paying("card", bank=bank, rate={"enum": [0.5]})]}
    paths = {"/pay": {"post": {"requestBody": {"content": {"application/json": {"schema": schema}}}}}}
    [operation] = read_description(f"{HEAD}paths: {json.dumps(paths)}".encode()).operations
    way, payer, coins, bank, rate = operation.inputs[:5]
    assert (way.required, list(way.choices)) == (True, ["cash", "card"])
    assert (payer.type, payer.help, coins.members) == ("text", "Who pays.", "integer")
    assert (bank.type, bank.choices, rate.type) == ("text", {}, "any")


def test_a_summary_too_long_for_a_title_becomes_the_help():
    summary = "Only for owners of the shop. " * 9 + "Closes it."
    paths = {"/shop": {"delete": {"operationId": "closeShop", "summary": summary}}}
    [operation] = read_description(f"{HEAD}paths: {json.dumps(paths)}".encode()).operations
    assert (operation.title, operation.help.startswith(summary)) == ("Close shop", True)


def places_in(value):
    for name in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, name
        yield from places_in(value[name])


@settings(max_examples=250)
@given(st.data())
def test_a_mistake_anywhere_in_a_description_is_never_a_crash(data):
    document = json.loads(json.dumps(read_document(data.draw(st.sampled_from([SHOP, SWAGGER])))))
    holder, name = data.draw(st.sampled_from(list(places_in(document))))
    holder[name] = data.draw(
        st.sampled_from([None, True, 1.5, "", "\0\ud800{", [], [[]], {}, {"$ref": "#"}, {"a": {}}])
    )
    try:
        operations = read_description(json.dumps(document).encode()).operations
    except BadDescription:
        return
    assert all(added_kind("a.b", "A", "", operation).kind.title.encode() for operation in operations)


def test_circuss_own_description_is_taken_whole(circus, admin):
    said = admin.add("Circus", admin.open("/api/v1/schema/").encode(), circus.url)
    assert "The palette now has" in said
    assert "left out" not in said
    [catalog] = circus.get("services/operations/?search=circus+catalog")["results"]
    step = node(catalog["type"], connection=connect(circus, "bearer", address=circus.url, token=circus.token))
    assert run_step(circus, step)["output"]["body"] == circus.get("catalog/")


def test_forms_and_files_are_sent_as_such(circus, admin, service, report):
    fields = {"scan": {"type": "string", "format": "binary"}, "about": {"properties": {"kind": {"type": "string"}}}}
    bodies = {"form": "application/x-www-form-urlencoded", "parts": "multipart/form-data", "raw": "application/pdf"}
    paths = {
        f"/{name}": {"post": {"requestBody": {"content": {media_type: {"schema": {"properties": fields}}}}}}
        for name, media_type in bodies.items()
    }
    far = service()
    admin.add("Bodies", {"openapi": "3.0.0", "servers": [{"url": "/api"}], "paths": paths}, far.url)
    types = types_of(circus, "bodies")
    address = circus.get(f"services/operations/{types['post_raw']}/")["defaults"]
    file = "{{ payload.file }}"
    for key, config in {"form": {"about_kind": "a b"}, "parts": {"scan": file}, "raw": {"file": file}}.items():
        run_step(circus, node(types[f"post_{key}"], **address, **config), report)
    form, parts, raw = far.received
    assert (form.path, form.body) == ("/api/form", b"about%5Bkind%5D=a+b")
    assert b'name="scan"; filename="report.csv"' in parts.body
    assert (raw.headers["content-type"], raw.body) == ("application/pdf", b"a,b\n\xff")


def test_lists_are_written_as_described_and_no_write_is_repeated(circus, admin, service):
    texts, deep = {"type": "array", "items": {"type": "string"}}, {"style": "deepObject", "explode": True}
    fields = {"expand": texts, "events": texts, "ids": texts, "data": {}, "item": {"properties": {"tags": texts}}}
    form = {"schema": {"properties": fields}, "encoding": {"expand": deep, "item": deep, "ids": {"explode": False}}}
    put = {
        "parameters": [{"name": "with", "in": "query", "schema": texts, **deep}],
        "requestBody": {"content": {"application/x-www-form-urlencoded": form}},
    }
    far = service(lambda _: 500)
    admin.add("Lists", {"openapi": "3.0.0", "paths": {"/pay": {"put": put, "delete": {}, "options": {}}}}, far.url)
    types, retry = types_of(circus, "lists"), {"retry": {"attempts": 2, "waitSeconds": 0}}
    config = dict.fromkeys(["with", "expand", "events", "ids", "item_tags"], "a, b") | {"data": {"n": 1}}
    for key, settings_ in {"put_pay": config, "delete_pay": {}, "options_pay": {}}.items():
        run_step(circus, node(types[key], retry, address=far.url, **settings_))
    assert [each.method for each in far.received] == ["PUT", "DELETE", "OPTIONS", "OPTIONS"]
    assert unquote(far.received[0].path) == "/pay?with[0]=a&with[1]=b"
    sent = 'expand[0]=a&expand[1]=b&events=a&events=b&ids=a,b&data={"n":1}&item[tags][0]=a&item[tags][1]=b'
    assert unquote(far.received[0].body) == sent


def described(**parts):
    usual = {"openapi": "3.0.3", "servers": [{"url": "https://a.example"}], "paths": {"/a": {"get": {}}}}
    return read_description(json.dumps(usual | parts).encode())


@pytest.mark.parametrize(
    ("sign_in_address", "declared", "scopes", "query"),
    [
        ("https://login.example/go", "openid", "bills people offline_access", ""),
        ("https://login.example/go", "offline.access", "bills people offline.access", ""),
        ("https://login.example/go", "admin", "bills people", ""),
        ("https://accounts.google.com/go", "openid", "bills people", "?access_type=offline&prompt=consent"),
    ],
)
def test_a_connection_asks_for_every_operations_scopes_and_for_a_sign_in_that_lasts(
    sign_in_address, declared, scopes, query
):
    code = {"authorizationUrl": sign_in_address, "tokenUrl": "/token", "scopes": {declared: ""}}
    needs = {"get": [["bills.read"], ["bills"]], "put": [["bills"]], "post": [["people"]]}
    paths = {"/a": {method: {"security": [{"o": way} for way in ways]} for method, ways in needs.items()}}
    schemes = {"o": {"type": "oauth2", "flows": {"authorizationCode": code}}}
    for operation in described(paths=paths, components={"securitySchemes": schemes}).operations:
        preset = operation.preset["settings"]
        assert (set(preset["scopes"].split()), preset["signInAddress"]) == (
            set(scopes.split()),
            sign_in_address + query,
        )


@pytest.mark.parametrize(
    ("servers", "note"),
    [
        ([{"url": "https://api-m.sandbox.a.example"}, {"url": "https://a.example"}], "It uses https://a.example."),
        ([{"url": "https://b.example", "description": "For testing"}, {"url": "https://a.example"}], "b.example"),
        ([{"url": "https://{x}.example", "variables": {"x": {"default": "test", "enum": ["test", "a"]}}}], "test.ex"),
        ([{"url": "https://a.example", "description": "Sandbox"}], "looks like a server for tests"),
    ],
)
def test_a_sandbox_is_never_chosen_in_silence(servers, note):
    read = described(servers=servers)
    assert (read.address, note in read.notes[0]) == ("https://a.example", True)


def test_nothing_that_is_required_vanishes_without_a_note():
    reference = {"properties": {name: {"readOnly": True} for name in ("id", "link")}, "required": ["id"]}
    body = {
        "content": {"application/json": {"schema": {"properties": {"service": reference}, "required": ["service"]}}}
    }
    read = described(paths={"/a": {"get": {"requestBody": body}, "post": {"requestBody": body}, "trace": {}}})
    misplaced = described(paths={"/a": {"get": {"parameters": [{"name": "day", "in": "Query"}]}}})
    assert "without “day”" in misplaced.notes[0]
    assert [given.label for given in read.operations[1].inputs if not given.advanced] == ["Service › ID"]
    assert [note.split(",")[0] for note in read.notes] == ["GET /a is offered without its body", "TRACE /a is left out"]


def test_swagger_2_is_read_too():
    read = read_description(SWAGGER)
    find, add, scan = read.operations
    assert (read.address, read.notes[0][:22]) == ("https://pets.example/v2", "DELETE /pets is left o")
    assert [(given.name, given.style) for given in find.inputs[:3]] == [("kinds", ","), ("tags", ""), ("ids", "|")]
    assert (find.sample, find.preset["settings"]["scopes"]) == ([{"name": "", "age": 0}], "pets")
    assert [(given.name, given.type, given.required) for given in add.inputs[:2]] == [
        ("name", "text", True),
        ("age", "integer", False),
    ]
    assert (add.send, add.preset["kind"]) == ("json", "basic")
    assert [(given.place, given.type) for given in scan.inputs[:3]] == [
        ("path", "integer"),
        ("body", "file"),
        ("body", "list"),
    ]
    assert (scan.send, scan.field_styles) == ("multipart", {"notes": ","})


def test_a_key_typed_into_a_query_is_sent_and_shown_nowhere(circus, types, service):
    shop = service(lambda received: {"saw": received.path})
    run = run_step(circus, node(types["get_status"], address=shop.url, moreQuery={"api_key": KEY}))
    assert shop.received[0].path.endswith(f"?api_key={KEY}")
    assert KEY not in everything_about(circus, run)


def test_a_key_typed_into_a_body_or_a_hand_offs_context_is_shown_nowhere(circus, types, service):
    shop, key = service(), "k3y-0f-7h3-9a7eway"
    order = node(types["create_order"], connection=sign_in(circus, shop), quantity=1, moreFields={"api_key": key})
    run = run_step(circus, order)
    assert (shop.bodies, key in everything_about(circus, run)) == ([{"quantity": 1, "api_key": key}], False)
    hand_off = node("HAND_OFF", url=shop.url, context={"api_key": key})
    assert key not in json.dumps(circus.save(flow("start > out > end", out=hand_off)))


def test_an_empty_list_in_a_path_does_not_call_the_whole_collection(circus, admin, service):
    ids = "{name: ids, in: path, schema: {type: array, items: {type: string}}}"
    admin.add(
        "Bulk", (HEAD + "paths: {'/rows/{ids}': {delete: {operationId: drop, parameters: [" + ids + "]}}}").encode()
    )
    shop = service()
    step = node(types_of(circus, "bulk")["drop"], connection=sign_in(circus, shop), ids="{{ payload }}")
    assert ("after “/rows/” in the address came out empty" in run_step(circus, step, [])["message"], shop.received) == (
        True,
        [],
    )
