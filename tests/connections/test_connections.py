import base64
import json
from urllib.parse import quote, quote_plus

import pytest
from aiohttp import web

from runtime.engine.errors import StepError
from runtime.outgoing.guard import judge
from tests.support.connections import connect, everything_about, run_step, try_out
from tests.support.flows import flow, get, node, post
from tests.support.people import member_of, outsider_to

SECRET = "s3cr3t/with+odd&signs=1"
MASK = "••••"


def change(client, connection, **changes):
    path = f"connections/{connection}/"
    return client.call("PUT", path, {"name": "Changed", "settings": client.get(path)["settings"] | changes})


def for_members(received):
    return {} if "authorization" in received.headers else 401


def by_name(stand_in):
    """The tests' installation allows 127.0.0.1, but not this name for it."""
    return stand_in.url.replace("127.0.0.1", "localhost")


@pytest.mark.parametrize(
    ("kind", "settings", "header", "expected"),
    [
        ("bearer", {"token": SECRET}, "authorization", f"Bearer {SECRET}"),
        ("api_key", {"key": SECRET}, "x-api-key", SECRET),
        ("api_key", {"key": SECRET, "name": "Authorization", "prefix": "Token"}, "authorization", f"Token {SECRET}"),
        ("api_key", {"key": SECRET, "name": "Auth", "prefix": "Token token="}, "auth", f"Token token={SECRET}"),
        ("basic", {"user": "key"}, "authorization", "Basic a2V5Og=="),
        (
            "basic",
            {"user": "Aladdin", "password": "open sesame"},
            "authorization",
            "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==",
        ),
    ],
)
def test_a_request_carries_its_connections_credentials(circus, service, kind, settings, header, expected):
    shop = service()
    connection = connect(circus, kind, address=f"{shop.url}/v1/", **settings)
    run = run_step(circus, get("/orders/{{ payload.id }}", connection=connection), {"id": "a/b"})
    assert run["status"] == "success"
    assert (shop.received[0].path, shop.received[0].headers[header]) == ("/v1/orders/a%2Fb", expected)


def test_a_secret_is_never_read_back_and_is_not_on_the_disk_in_the_clear(circus):
    connection = connect(circus, "bearer", address="https://shop.example", token=SECRET)
    assert circus.get(f"connections/{connection}/")["settings"] == {"address": "https://shop.example", "token": MASK}
    stored = b"".join(path.read_bytes() for path in (circus.folder / "data").glob("*.sqlite3*"))
    assert b"https://shop.example" in stored
    assert SECRET.encode() not in stored


def test_changing_the_host_asks_for_the_secret_again_and_a_harmless_change_keeps_it(circus, service):
    shop, elsewhere = service(for_members), service()
    connection = connect(circus, "bearer", address=shop.url, token=SECRET)
    status, refusal = change(circus, connection, address=elsewhere.url)
    assert (status, refusal["problems"][0]["setting"]) == (400, "token")
    assert change(circus, connection, testPath="/me")[0] == 200
    assert try_out(circus, connection)["works"]
    assert (shop.received[0].path, shop.received[0].headers["authorization"]) == ("/me", f"Bearer {SECRET}")
    assert change(circus, connection, address=elsewhere.url, token="another token")[0] == 200
    try_out(circus, connection)
    assert elsewhere.received[0].headers["authorization"] == "Bearer another token"


def test_a_save_over_a_colleagues_change_is_a_conflict(circus):
    connection = connect(circus, "bearer", address="https://shop.example", token=SECRET)
    path = f"connections/{connection}/"
    opened = circus.get(path)
    circus.expect(200, "PUT", path, opened | {"name": "Theirs"})
    circus.expect(409, "PUT", path, opened | {"name": "Mine"})
    assert circus.get(path)["name"] == "Theirs"


@pytest.mark.parametrize("password", ["", "X"])
def test_a_key_given_as_the_user_name_is_a_secret(circus, service, password):
    key = "d7Kq2Vx9Bm4Tz8Lw1Rc6"
    shop = service(lambda _: {"saw": key})
    connection = connect(circus, "basic", address=shop.url, user=key, password=password)
    assert change(circus, connection, address="https://other.example")[0] == 400
    assert change(circus, connection, password="h5Jn3Ps7Gy0Fd2Wk9Qa4Zt")[0] == 400
    assert change(circus, connection, testPath="/me")[0] == 200
    run = run_step(circus, get("/", connection=connection))
    assert base64.b64decode(shop.received[0].headers["authorization"][6:]).decode() == f"{key}:{password}"
    assert key not in everything_about(circus, run)


def test_a_key_goes_into_any_body_that_has_fields_and_never_to_another_host(circus, service):
    other = service()
    shop = service(lambda _: web.Response(status=307, headers={"Location": other.url}))
    connection = connect(circus, "api_key", address=shop.url, key=SECRET, place="body", name="key")
    for config in ({}, {"send": "multipart", "form": {"a": 1}}):
        run_step(circus, post("/", connection=connection, **config))
    assert (shop.bodies[0], f'name="key"\r\n\r\n{SECRET}\r\n'.encode() in shop.bodies[1]) == ({"key": SECRET}, True)
    assert (len(other.received), "s3cr3t" in str(other.received)) == (2, False)
    for step in (get("/", connection=connection), post("/", connection=connection, json=[1])):
        assert "must send JSON fields or a form" in run_step(circus, step)["message"]
    assert len(shop.received) == 2


@pytest.mark.parametrize("status", [200, 404])
def test_an_address_that_treats_everyone_alike_proves_nothing(circus, service, status):
    outcome = try_out(circus, connect(circus, "bearer", address=service(lambda _: status).url, token="wrong"))
    assert (outcome["works"], outcome["message"].startswith("Not proven")) == (None, True)


def test_a_secret_does_not_go_to_another_address_named_in_a_step(circus, service):
    shop, elsewhere = service(), service()
    connection = connect(circus, "bearer", address=shop.url, token=SECRET)
    run = run_step(circus, get("{{ payload.url }}", connection=connection), {"url": elsewhere.url})
    assert (run["output"]["code"], elsewhere.received) == ("ADDRESS_REFUSED", [])


@pytest.mark.parametrize("place", ["header", "query"])
def test_a_secret_follows_a_redirect_on_its_own_host_only(circus, service, place):
    elsewhere = service()

    def redirect(received):
        path, _, query = received.path.partition("?")
        target = "/moved" if path == "/start" else f"{elsewhere.url}/last?keep=1&{query}"
        return web.Response(status=307, headers={"Location": target})

    shop = service(redirect)
    connection = connect(circus, "api_key", address=shop.url, key=SECRET, place=place)
    assert run_step(circus, get("/start", connection=connection))["status"] == "success"
    assert ["s3cr3t" in str(each) for each in shop.received] == [True, True]
    assert elsewhere.received[0].path.startswith("/last?keep=1")
    assert "s3cr3t" not in str(elsewhere.received)


@pytest.mark.parametrize("status", [200, 500])
def test_no_spelling_of_an_echoed_secret_is_kept(circus, service, status):
    def echo(received):
        header = received.headers["authorization"]
        copies = [header, quote(SECRET, safe=""), quote_plus(SECRET), json.dumps(SECRET).replace("/", "\\/")]
        copies += [base64.b64encode(f"{'x' * shift}{header}".encode()).decode() for shift in range(3)]
        # An error's body is cut at 1,000 characters, which here falls inside a copy.
        return web.Response(status=status, text=f"{'x' * 985} {SECRET} {' '.join(copies)}", headers={"X-Echo": header})

    run = run_step(circus, get("/", connection=connect(circus, "bearer", address=service(echo).url, token=SECRET)))
    kept = everything_about(circus, run)
    assert MASK in run["output"]["body"]
    for shift in range(3):
        assert base64.b64encode(SECRET[shift : shift + 9].encode()).decode() not in kept
    assert "s3cr3t" not in kept


def test_an_echo_in_a_binary_reply_is_masked_too(circus, service):
    shop, sink = service(lambda _: web.Response(body=b"\xff\xfe" + SECRET.encode())), service()
    fetch = get("/", connection=connect(circus, "bearer", address=shop.url, token=SECRET))
    forward = node("HTTP_REQUEST", method="PUT", url=sink.url, send="file", file="{{ payload.body }}")
    circus.run(flow("start > fetch > forward > end", fetch=fetch, forward=forward))
    assert sink.bodies == [b"\xff\xfe" + MASK.encode()]


def test_a_connection_stays_in_its_workspace(circus, service):
    connection, outsider = connect(circus, "bearer", address=service().url, token=SECRET), outsider_to(circus)
    path = f"connections/{connection}/"
    tries = [("GET", path), ("PUT", path), ("DELETE", path), ("POST", f"{path}test/"), ("POST", f"{path}sign-in/")]
    assert {outsider.call(method, address, {})[0] for method, address in tries} == {404}
    assert connection not in str(outsider.get("connections/"))
    planted = {"kind": "bearer", "workspace": circus.get(path)["workspace"], "settings": {}}
    assert outsider.call("POST", "connections/", planted)[0] == 404
    theirs = outsider.save(flow("start > fetch > end", fetch=get("/", connection=connection)))
    assert ("BAD_CONFIG", "connection") in [(each["code"], each["setting"]) for each in theirs["problems"]]
    assert circus.get(path)["uses"] == []


def test_a_viewer_sees_connections_but_changes_and_tests_none(circus):
    connection, viewer = (
        connect(circus, "bearer", address="https://shop.example", token=SECRET),
        member_of(circus, "viewer"),
    )
    path = f"connections/{connection}/"
    assert viewer.get(path)["canEdit"] is False
    tries = [("PUT", path), ("DELETE", path), ("POST", f"{path}test/"), ("POST", "connections/")]
    assert {viewer.call(method, address, {"kind": "bearer", "settings": {}})[0] for method, address in tries} == {403}


def test_only_a_host_that_an_admin_set_may_be_private(circus, service):
    shop, other, editor = service(for_members), service(), member_of(circus, "editor")
    refused = try_out(editor, connect(editor, "bearer", address=by_name(shop), token=SECRET))
    assert ("an admin can allow it" in refused["message"], shop.received) == (True, [])
    admins = connect(circus, "bearer", address=by_name(shop), token=SECRET)
    assert change(editor, admins, token="a token that an editor mended")[0] == 200
    assert try_out(editor, admins)["works"]
    assert change(editor, admins, address=by_name(other), token=SECRET)[0] == 200
    assert (try_out(editor, admins)["works"], other.received) == (False, [])


def test_an_admins_connection_opens_no_other_private_host(circus, service):
    other = service()
    shop = service(lambda _: web.Response(status=302, headers={"Location": by_name(other)}))
    run = run_step(circus, get("/", connection=connect(circus, "bearer", address=shop.url, token=SECRET)))
    assert (run["output"]["code"], other.received) == ("ADDRESS_REFUSED", [])


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("smtp", {"sender": "a@example.com"}),
        ("imap", {"user": "a", "password": "b"}),
        ("database", {"database": "a", "user": "b"}),
        ("database", {"database": "a", "user": "b", "engine": "mysql"}),
    ],
)
def test_mail_servers_and_databases_pass_the_guard(circus, service, kind, settings):
    editor, port = member_of(circus, "editor"), int(service().url.rpartition(":")[2])
    outcome = try_out(editor, connect(editor, kind, host="localhost", port=port, **settings))
    assert "is on a private network" in outcome["message"]


@pytest.mark.parametrize("address", ["169.254.1.1", "fe80::1", "::ffff:169.254.1.1", "64:ff9b::a9fe:101"])
def test_link_local_addresses_are_refused_even_for_an_admins_connection(address):
    with pytest.raises(StepError, match="link-local"):
        judge("host", address, may_be_private=True)


@pytest.mark.parametrize("host", ["/var/run/postgresql", "a.example,b.example", "db.example:5432", "@socket"])
def test_a_server_is_one_host_and_never_a_socket(circus, host):
    settings = {"host": host, "database": "a", "user": "b", "password": SECRET}
    status, refusal = circus.call("POST", "connections/", {"kind": "database", "settings": settings})
    assert (status, refusal["problems"][0]["setting"], SECRET in str(refusal)) == (400, "host", False)


def test_a_connection_shows_its_flows_and_cannot_be_deleted_under_a_published_one(circus):
    connection = connect(circus, "bearer", address="https://shop.example", token=SECRET)
    file, path = flow("start > fetch > end", fetch=get("/", connection=connection)), f"connections/{connection}/"
    draft, live = circus.save(file | {"name": "A draft"}), circus.publish(file | {"name": "Live"})
    assert [(use["name"], use["published"]) for use in circus.get(path)["uses"]] == [("A draft", False), ("Live", True)]
    assert "“Live”" in circus.expect(409, "DELETE", path)["detail"]
    circus.expect(204, "DELETE", f"flows/{live['id']}/")
    circus.expect(204, "DELETE", path)
    assert "not in this workspace" in circus.get(f"flows/{draft['id']}/")["problems"][0]["message"]


def test_a_connection_of_the_wrong_kind_is_a_problem(circus):
    connection = connect(circus, "smtp", sender="a@example.com", host="mail.example")
    saved = circus.save(flow("start > fetch > end", fetch=get("/", connection=connection)))
    assert "wrong kind" in saved["problems"][0]["message"]


def test_mending_a_connection_mends_the_retry(circus, service):
    shop = service(lambda received: {} if received.headers["authorization"] == "Bearer the new token" else 401)
    connection = connect(circus, "bearer", address=shop.url, token=SECRET)
    assert "did not accept the connection" in try_out(circus, connection)["message"]
    routes = "start > fetch > end; fetch:error > later"
    run = circus.run(flow(routes, fetch=get("/", connection=connection), later=node("TERMINATE", reason="Later")))
    change(circus, connection, token="the new token")
    assert (run["status"], circus.retry(run)["status"]) == ("failed_transient", "success")


def test_a_header_cannot_send_the_secret_to_another_site_on_the_same_server(circus):
    connection = connect(circus, "bearer", address="https://shop.example", token=SECRET)
    step = get("/", connection=connection, headers={"HOST": "elsewhere.example"})
    assert "may name another host" in circus.save(flow("start > step > end", step=step))["problems"][0]["message"]


def test_a_request_that_has_left_its_host_is_not_signed_again(circus, service):
    elsewhere = service(lambda _: web.Response(status=307, headers={"Location": f"{shop.url}/back"}))
    shop = service(
        lambda got: {} if got.path == "/back" else web.Response(status=307, headers={"Location": elsewhere.url})
    )
    run_step(circus, get("/", connection=connect(circus, "bearer", address=shop.url, token=SECRET)))
    assert ["authorization" in each.headers for each in shop.received] == [True, False]
