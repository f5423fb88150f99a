import email
import email.policy
from urllib.parse import unquote

import pytest
from aiohttp import web
from yarl import URL

from runtime.outgoing.reasons import reason_in
from tests.support.connections import connect, everything_about, run_step
from tests.support.flows import flow, get, node, post

ROWS = [1, 2, 3, 4, 5]
ORDER = {"note": 'Say "hi", "x": \\', "lines": [1, 2]}


def page_of(received):
    """Two rows a page, with every way of finding the next."""
    address = URL(received.path)
    query = address.query
    start = int(query.get("offset") or query.get("after", "c0")[1:]) + 2 * (int(query.get("page", 1)) - 1)
    following = str(address.update_query(offset=start + 2)) if ROWS[start + 2 :] else None
    body = {"data": {"rows": ROWS[start : start + 2]}, "@odata.nextLink": following}
    body["meta"] = {"cursor": following and f"c{start + 2}"}
    link = f'</x?a=1,2>; rel="prev"; title="a, rel=next", <{following}>; REL="last next"' if following else ""
    return web.json_response(body, headers={"Link": link})


def test_a_form_is_sent_with_its_values_encoded(circus, service):
    shop = service()
    run_step(circus, post(shop.url, send="form", form={"a b": "{{ payload }}", "tag": ["x", 2]}), "1&b=é")
    assert shop.received[0].headers["content-type"] == "application/x-www-form-urlencoded"
    assert shop.bodies == [b"a+b=1%26b%3D%C3%A9&tag=x&tag=2"]


def test_groups_and_rows_go_into_a_form_with_brackets(circus, service):
    shop = service()
    run_step(circus, post(shop.url, send="form", form="{{ payload }}"), {"a": {"b": [1, 2]}, "rows": [{"c": 3}]})
    assert unquote(shop.bodies[0].decode()) == "a[b]=1&a[b]=2&rows[0][c]=3"


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        ("{{ payload | to_json }}", ORDER),
        ("{{ to_json(payload.note) }}", ORDER["note"]),
        ("{{ payload.note }}", ORDER["note"]),
        ("{{ payload | to_json | trim }}", ORDER),
        ('{"note": "{{ payload.note }}", "lines": {{ payload.lines }} }', ORDER),
        ('[{{ payload.note }}, {{ payload.lines | to_json }}, "\\"{{ 1 }}"]', [*ORDER.values(), '"1']),
        ({"blocks": "{{ payload.lines | to_json }}"}, {"blocks": "[1,2]"}),
        ("[Urgent] {{ 7 }}", "[Urgent] 7"),
    ],
)
def test_json_is_encoded_once_however_it_is_written(circus, service, typed, sent):
    shop = service()
    run_step(circus, post(shop.url, json=typed), ORDER)
    assert shop.bodies == [sent]


def test_typed_json_with_a_mistake_is_a_problem(circus):
    saved = circus.save(flow("start > call > end", call=post("https://shop.example", json='{"a": 1,}')))
    assert "begins as JSON" in saved["problems"][0]["message"]


def test_a_cookie_from_a_redirect_serves_that_request_alone(circus, service):
    def answer(received):
        moved = {"Location": "/in", "Set-Cookie": "visit=a=1; Path=/"}
        return web.Response(status=303, headers=moved) if received.path == "/door" else {}

    shop = service(answer)
    first, second = post(f"{shop.url}/door", headers={"Cookie": "visit=old; shop=7"}), get(f"{shop.url}/in")
    circus.run(flow("start > first > second > end", first=first, second=second))
    assert [each.headers.get("cookie") for each in shop.received[1:]] == ["shop=7; visit=a=1", None]


@pytest.mark.parametrize(("status", "target"), [(301, "/v2/orders"), (302, "/orders/")])
def test_data_is_not_dropped_on_the_way_to_a_new_address(circus, service, status, target):
    shop = service(lambda got: web.Response(status=status, headers={"Location": target}) if got.body else {})
    run = run_step(circus, post(f"{shop.url}/orders", json={"order": 7}))
    assert (run["status"], f"has moved to {shop.url}{target}" in run["message"]) == ("failure", True)


def test_a_reply_is_read_in_the_charset_that_it_names_inside(circus, service):
    page = '<meta charset="koi8-r">Чай'
    shop = service(lambda _: web.Response(body=page.encode("koi8-r"), content_type="text/html"))
    assert run_step(circus, get(shop.url))["output"]["body"] == page


def test_a_request_that_is_called_wrong_is_not_tried_again(circus, service):
    shop = service(lambda _: 422)
    run_step(circus, get(shop.url, {"retry": {"attempts": 3, "waitSeconds": 0.01}}))
    assert len(shop.received) == 1


def test_a_refusal_is_told_in_the_services_words(circus, service):
    shop = service(lambda _: web.json_response({"error": {"message": "No such article."}}, status=404))
    run = circus.run(flow("start > price > end", price=get(shop.url)))
    assert run["message"] == "“price” failed: 127.0.0.1 answered 404, “No such article”."


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ('{"error": "invalid", "error_description": "It has expired"}', "It has expired"),
        ('{"message": "Not valid.", "errors": {"email": ["is required"]}}', "Not valid: email: is required"),
        ('{"errors": [{"title": "Bad", "detail": "No tea"}, {"Message": "No cups"}]}', "No tea; No cups"),
        ('{"amount": ["Must be positive."]}', "amount: Must be positive"),
        ("<s:Fault><faultcode>1</faultcode><faultstring>Tea &amp; cups</faultstring></s:Fault>", "Tea & cups"),
        ('{"detail": [{"loc": ["body", "email"], "msg": "Field required"}]}', "email: Field required"),
        ('{"code": "E17", "meta": {"fehler": "Kein Tee"}}', "Kein Tee"),
        ("Out of\ntea", "Out of tea"),
        ('{"ok": false}', ""),
        ("\x00\x01", ""),
    ],
)
def test_the_reason_is_found_in_the_usual_shapes(body, reason):
    assert reason_in(body) == reason


def test_a_file_is_sent_in_a_form_or_as_the_body(circus, service):
    shop = service()
    write = node("WRITE_TABLE", items="{{ payload }}", format="csv", name="Prices", byteOrderMark=False)
    form = post(shop.url, send="form", form={'note"\r\n': "é", "sheet": "{{ payload.file }}"})
    whole = post(shop.url, send="file", file="{{ nodes.write.file }}")
    circus.run(flow("start > write > form > whole > end", write=write, form=form, whole=whole), [{"a": 1}])
    head = f"Content-Type: {shop.received[0].headers['content-type']}\r\n\r\n".encode()
    note, sheet = email.message_from_bytes(head + shop.bodies[0], policy=email.policy.HTTP).iter_parts()
    assert (note.get_param("name", header="content-disposition"), note.get_payload(decode=True)) == (
        "note%22%0D%0A",
        "é".encode(),
    )
    assert (sheet.get_filename(), sheet.get_payload(decode=True)) == ("Prices.csv", b"a\r\n1\r\n")
    assert (shop.received[1].headers["content-type"], shop.bodies[1]) == ("text/csv", b"a\r\n1\r\n")


@pytest.mark.parametrize(
    "paging",
    [
        {"by": "link"},
        {"by": "address", "nextField": "@odata.nextLink"},
        {"by": "number", "rowsField": "data.rows"},
        {"by": "offset"},
        {"by": "cursor", "nextField": "meta.cursor", "parameter": "after"},
    ],
)
def test_every_page_counts_and_too_many_pages_fail(circus, service, paging):
    shop = service(page_of)
    output = run_step(circus, get(f"{shop.url}/rows?keep=a%2Cb", paging=paging | {"maxPages": 3}))["output"]
    assert (output["body"], output["pages"]) == (ROWS, 3)
    assert {URL(each.path).query["keep"] for each in shop.received} == {"a,b"}
    assert "more than 2 pages" in run_step(circus, get(shop.url, paging=paging | {"maxPages": 2}))["message"]


def test_a_misspelt_field_for_the_next_page_does_not_pass_for_the_end(circus, service):
    run = run_step(circus, get(service(page_of).url, paging={"by": "cursor", "nextField": "meta.cursr"}))
    assert (run["status"], "has no field “meta.cursr”" in run["message"]) == ("failure", True)


def test_a_cursor_can_go_in_the_data(circus, service):
    def answer(received):
        after = received.body["variables"].get("after", 0)
        return {"rows": ROWS[after : after + 2], "pageInfo": {"end": after + 2, "hasNextPage": after < 3}}

    shop = service(answer)
    paging = {"by": "cursor", "nextField": "pageInfo.end", "parameter": "variables.after", "place": "body"}
    assert run_step(circus, post(shop.url, json={"variables": {"n": 2}}, paging=paging))["output"]["body"] == ROWS
    assert (shop.received[-1].path, shop.bodies[-1]) == ("/", {"variables": {"n": 2, "after": 4}})


def test_a_key_in_the_address_reaches_every_page_and_stays_out_of_history(circus, service):
    shop, key = service(page_of), "the-key-in-the-address"
    connection = connect(circus, "api_key", address=shop.url, key=key, place="query", name="key")
    run = run_step(circus, get("/rows", connection=connection, paging={}))
    assert (run["output"]["body"], [URL(each.path).query.getall("key") for each in shop.received]) == (
        ROWS,
        [[key]] * 3,
    )
    assert key not in everything_about(circus, run)


def test_only_the_page_that_failed_is_fetched_again(circus, service):
    shop = service(lambda received: 429 if len(shop.received) == 2 else page_of(received))
    run = run_step(circus, get(shop.url, {"retry": {"attempts": 2, "waitSeconds": 0.01}}, paging={}))
    assert (run["output"]["body"], len(shop.received)) == (ROWS, 4)


def test_a_service_that_ignores_the_page_number_is_noticed(circus, service):
    assert "same page twice" in run_step(circus, get(service(lambda _: [1]).url, paging={"by": "number"}))["message"]


@pytest.mark.parametrize("is_signed", [True, False])
def test_a_next_page_on_another_host_is_not_fetched(circus, service, is_signed):
    elsewhere = service()
    shop = service(lambda _: {"rows": [1], "next": elsewhere.url})
    signed = {"url": "/", "connection": connect(circus, "bearer", address=shop.url, token="the-token")}
    target = signed if is_signed else {"url": shop.url, "headers": {"X-Api-Key": "a-typed-key"}}
    run = run_step(circus, node("HTTP_REQUEST", paging={"by": "address", "nextField": "next"}, **target))
    assert (run["status"], elsewhere.received) == ("failure", [])


def read_curl(circus, command):
    return circus.expect(200, "POST", "connections/curl/", {"command": command})


@pytest.mark.parametrize(
    ("command", "config"),
    [
        ("curl -sSL https://a.example/x?q=a%20b | jq .", {"method": "GET", "query": {"q": "a b"}}),
        (
            "$ curl -XPUT \\\n --url https://a.example/x \\\r\n -H 'Content-Type: application/json' -d '{\"a\": [1]}'",
            {"method": "PUT", "json": {"a": [1]}},
        ),
        (
            "curl 'https://a.example/x' --json $'{\"a\": \"it\\'s \\u00e9 €\"}'",
            {"method": "POST", "json": {"a": "it's é €"}},
        ),
        (
            "curl https://a.example/x -u key: -d a=1 -d 'b[]=2&b[]=3' --data-urlencode 'c=x&y'",
            {
                "method": "POST",
                "headers": {"Authorization": "Basic a2V5Og=="},
                "send": "form",
                "form": {"a": "1", "b[]": ["2", "3"], "c": "x&y"},
            },
        ),
        ("curl -G -d limit=3 -o out.json https://a.example/x", {"method": "GET", "query": {"limit": "3"}}),
        (
            "curl https://a.example/x -F a=1 -F f=@photo.png",
            {"method": "POST", "send": "multipart", "form": {"a": "1", "f": ""}},
        ),
        ("curl https://a.example/x --data-binary @body.xml", {"method": "POST", "send": "file"}),
        (
            'curl ^"https://a.example/x?a=1^&b=2^" ^\r\n  --data-raw ^"^{^\\^"a^\\^":^\\^"b c^\\^"^}^"',
            {"method": "POST", "query": {"a": "1", "b": "2"}, "json": {"a": "b c"}},
        ),
        *(
            (command, {"method": "PUT", "headers": {"A": "b – c"}})
            for command in (
                "curl –X PUT —header “A: b – c” ‘https://a.example/x’",
                "```sh\n# It's easy\n$ curl --request=PUT https://a.example/x \\\n\xa0\xa0-H 'A: b – c'\n```",
                "curl https://a.example/x \\ -X PUT \\ -H 'A: b – c'",
                "curl.exe -X `\n PUT `\n https://a.example/x -H 'A: b – c'",
            )
        ),
    ],
)
def test_a_curl_command_becomes_settings(circus, command, config):
    assert read_curl(circus, command)["config"] == {"url": "https://a.example/x"} | config


def test_what_a_pasted_command_will_not_do_as_written_is_said(circus):
    data, variable = read_curl(circus, 'curl -X GET https://a.example -d a=1 -H "X-Shop: $SHOP"')["notes"]
    assert ("no data with GET" in data, "$SHOP" in variable) == (True, True)


def test_a_pasted_command_sends_what_it_said_and_its_token_is_sealed(circus, service):
    shop = service()
    command = f"curl {shop.url} -k -H 'Authorization: Bearer a-pasted-token'"
    command += " -H 'Content-Type: text/xml' -d '<a>{{ x }}</a>'"
    read = read_curl(circus, command)
    run = run_step(circus, node("HTTP_REQUEST", **read["config"]))
    assert (shop.bodies, shop.received[0].headers["content-type"]) == ([b"<a>{{ x }}</a>"], "text/xml")
    assert shop.received[0].headers["authorization"] == "Bearer a-pasted-token"
    assert ("--insecure" in read["notes"][0], "a-pasted-token" in everything_about(circus, run)) == (True, False)


@pytest.mark.parametrize("command", ["wget https://a.example", "curl 'https://a.example", "curl -s", "curl $'\\x'"])
def test_what_is_no_whole_curl_command_is_refused_in_words(circus, command):
    assert "command" in circus.expect(400, "POST", "connections/curl/", {"command": command})["detail"]


def test_a_large_body_arrives_whole_and_says_its_length(circus, service):
    shop, text = service(), "0123456789" * 100_000
    run_step(circus, post(shop.url, send="file", file="{{ payload }}"), text)
    assert (shop.received[0].headers["content-length"], shop.bodies == [text.encode()]) == ("1000000", True)
