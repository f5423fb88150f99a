import copy

import pytest
from rest_framework.test import APIClient

from accounts.models import Membership, Workspace
from accounts.people import ensure_person
from editor.models import Draft
from runtime.models import Flow

pytestmark = pytest.mark.django_db

SECRET = "https://chat.example/hooks/very-secret-path"
FILE = {
    "name": "Alerts",
    "nodes": [
        {"nodeId": "start", "type": "START", "config": {"fields": [{"name": "total", "type": "number"}]}},
        {"nodeId": "alert", "type": "NOTIFY_TERMINAL", "config": {"url": SECRET}},
        {"nodeId": "stop", "type": "STOP", "config": {"status": "success", "message": "Sent"}},
    ],
    "edges": [{"source": "start", "target": "alert"}, {"source": "start", "target": "stop"}],
}


def client_of(user):
    client = APIClient()
    client.force_authenticate(user)
    return client


def changed(file, index, **config):
    file = copy.deepcopy(file)
    file["nodes"][index]["config"] |= config
    return file


def address(flow, action=""):
    return f"/api/v1/flows/{flow['id']}/{action}"


@pytest.fixture
def ada():
    return ensure_person("ada@example.com", admin=True)


@pytest.fixture
def client(ada):
    return client_of(ada)


@pytest.fixture
def flow(client):
    reply = client.post("/api/v1/flows/", FILE)
    assert reply.status_code == 201, reply.content
    return reply.json()


def test_a_new_flow_comes_back_with_its_cards_and_endings(client, flow):
    assert client.get(address(flow)).json() == flow
    assert (flow["revision"], flow["version"], flow["problems"]) == (1, None, [])
    assert flow["cards"]["stop"]["summary"] == "Stop: success, Sent"
    assert "stop" in [ending["nodeId"] for ending in flow["endings"] if ending["declared"]]


def test_a_flow_goes_to_the_first_workspace_unless_another_is_named(client, ada, flow):
    second, foreign = (Workspace.objects.create(name=name) for name in ("Second", "Foreign"))
    Membership.objects.create(user=ada, workspace=second, role="editor")
    assert client.post("/api/v1/flows/", FILE).json()["workspace"] == flow["workspace"]
    assert client.post("/api/v1/flows/", FILE | {"workspace": second.pk}).json()["workspace"] == second.pk
    assert client.post("/api/v1/flows/", FILE | {"workspace": foreign.pk}).status_code == 404


def test_someone_in_no_workspace_is_told_whom_to_ask():
    reply = client_of(ensure_person("new@example.com", admin=False)).post("/api/v1/flows/", FILE)
    assert (reply.status_code, "Ask an admin" in reply.json()["detail"]) == (403, True)


def test_a_stale_save_is_refused_and_changes_nothing(client, flow):
    first = client.put(address(flow), flow | {"name": "First"}).json()
    assert client.put(address(flow), flow | {"name": "Second"}).status_code == 409
    assert client.get(address(flow)).json() == first
    assert (first["revision"], Flow.objects.get().name) == (2, "First")


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda flow: [flow], "not a flow file"),
        (lambda flow: flow | {"nodes": flow["nodes"] * 2}, "used 2 times"),
        (lambda flow: flow | {"nodes": flow["nodes"][:1]}, "no such node"),
        (lambda flow: flow | {"format": 2}, "Upgrade Circus"),
        (lambda flow: flow | {"format": "json"}, "should be 1"),
        (lambda flow: flow | {"revision": None}, "revision"),
    ],
)
def test_a_save_that_is_no_graph_is_refused_and_loses_no_draft(client, flow, spoil, words):
    reply = client.put(address(flow), spoil(flow))
    assert (reply.status_code, words in reply.json()["detail"]) == (400, True)
    assert client.get(address(flow)).json() == flow


@pytest.mark.parametrize("file_format", [None, "1"])
def test_a_graph_is_saved_however_loosely_the_rest_is_written(client, file_format):
    nodes = [
        {"nodeId": 1, "type": "START", "label": 7, "position": {"x": 1, "y": 2}, "pin": "none"},
        {"nodeId": "a", "type": None, "position": [1]},
        {"nodeId": "b", "type": 5},
    ]
    file = {"format": file_format, "name": 2030, "description": None, "notes": None, "nodes": nodes}
    saved = client.post("/api/v1/flows/", file | {"edges": [{"source": 1, "sourcePort": 1, "target": "a"}]}).json()
    assert (saved["format"], saved["name"], saved["description"]) == (1, "2030", "")
    assert saved["nodes"][:2] == [
        {"nodeId": "1", "type": "START", "label": "7", "position": [1, 2], "config": {}},
        {"nodeId": "a", "type": "", "config": {}},
    ]
    errors = {(each["code"], each["nodeId"]) for each in saved["problems"] if each["severity"] == "error"}
    assert errors == {("UNKNOWN_PORT", "1"), ("UNKNOWN_TYPE", "a"), ("UNKNOWN_TYPE", "b")}
    emptied = client.put(address(saved), saved | {"name": None, "edges": None}).json()
    assert (emptied["name"], emptied["edges"]) == ("Untitled flow", [])


def test_a_draft_with_errors_saves_but_neither_publishes_nor_runs(client, flow):
    saved = client.put(address(flow), changed(flow, 2, status="maybe")).json()
    assert [(each["code"], each["nodeId"]) for each in saved["problems"]] == [("BAD_CONFIG", "stop")]
    for action in ("publish/", "test/"):
        reply = client.post(address(flow, action))
        assert (reply.status_code, reply.json()["problems"]) == (400, saved["problems"])


def test_a_field_that_nothing_provides_is_a_problem_of_the_draft(client, flow):
    [problem] = client.put(address(flow), changed(flow, 2, message="{{ payload.totl }}")).json()["problems"]
    assert (problem["nodeId"], "totl" in problem["message"]) == ("stop", True)


def test_the_webhook_address_outlives_republishing_and_is_new_in_a_copy(client, flow, settings):
    settings.PUBLIC_URL = "https://flows.example"
    hooked = client.put(address(flow), changed(flow, 0, webhook={"respond": "at_once"})).json()
    first, second = (client.post(address(flow, "publish/")).json() for _ in range(2))
    assert (first["version"], second["version"], first["webhookUrl"]) == (1, 2, second["webhookUrl"])
    assert first["webhookUrl"].startswith("https://flows.example/hooks/")
    duplicate = client.post("/api/v1/flows/", hooked).json()
    assert client.post(address(duplicate, "publish/")).json()["webhookUrl"] != first["webhookUrl"]


def test_only_what_a_run_would_notice_counts_as_an_unpublished_change(client, flow):
    client.post(address(flow, "publish/"))
    flow["nodes"][0]["position"] = [50, 50]
    moved = client.put(address(flow), flow | {"notes": [{"noteId": "n", "text": "Hello"}]}).json()
    reworded = client.put(address(flow), changed(moved, 2, message="Other")).json()
    assert (moved["unpublishedChanges"], reworded["unpublishedChanges"]) == (False, True)


def test_the_list_describes_the_published_version_not_the_draft(client, flow):
    client.post(address(flow, "publish/"))
    client.put(address(flow), changed(flow, 0, fields=[]))
    [row] = client.get("/api/v1/flows/").json()["results"]
    assert (row["version"], [field["name"] for field in row["fields"]]) == (1, ["total"])
    assert row["endings"] == flow["endings"]


def test_a_secret_is_neither_stored_in_a_draft_nor_sent_back(client, flow):
    client.put(address(flow), changed(flow, 1, url=SECRET + "-theirs"))
    conflict = client.post(address(flow, "merge/"), {"base": flow, "file": changed(flow, 1, url=SECRET + "-mine")})
    assert conflict.status_code == 409
    seen = [flow, conflict.json(), client.post(address(flow, "review/"), FILE).json(), Draft.objects.get().file]
    assert "very-secret" not in str(seen)


def test_an_export_has_no_secret_or_pin_and_imports_again(client, flow):
    flow["nodes"][0]["pin"] = {"port": "next", "payload": {"customer": "A real person"}}
    client.put(address(flow), flow)
    file = client.get(address(flow, "export/")).json()
    assert not any(text in str(file) for text in ("chat.example", "A real person", flow["id"]))
    [problem] = client.post("/api/v1/flows/", file).json()["problems"]
    assert (problem["nodeId"], problem["setting"]) == ("alert", "url")


def test_a_merge_saves_on_top_of_what_was_saved_meanwhile(client, flow):
    client.put(address(flow), changed(flow, 1, text="Theirs"))
    merged = client.post(address(flow, "merge/"), {"base": flow, "file": changed(flow, 2, message="Mine")}).json()
    assert (merged["nodes"][1]["config"]["text"], merged["nodes"][2]["config"]["message"]) == ("Theirs", "Mine")
    assert merged["revision"] == 3


def test_a_conflict_shows_both_sides_and_saves_nothing_until_settled(client, flow):
    theirs = client.put(address(flow), changed(flow, 2, message="Theirs")).json()
    body = {"base": flow, "file": changed(flow, 2, message="Mine") | {"name": "Renamed"}}
    [conflict] = client.post(address(flow, "merge/"), body).json()["conflicts"]
    assert (conflict["mine"], conflict["theirs"], client.get(address(flow)).json()) == ("Mine", "Theirs", theirs)
    settled = client.post(address(flow, "merge/"), body | {"keep": {conflict["key"]: "theirs"}}).json()
    assert (settled["name"], settled["nodes"][2]["config"]["message"]) == ("Renamed", "Theirs")


def test_long_numbers_are_saved_digit_for_digit(client):
    numbers = '{"a":123456789012345678901234567890,"b":0.12345678901234567890123}'
    text = '{"nodes":[{"nodeId":"m","type":"MAPPER","config":{"fields":' + numbers + "}}]}"
    made = client.post("/api/v1/flows/", text, content_type="application/json").json()
    assert numbers in client.get(address(made)).content.decode()


def test_a_deleted_flow_is_gone(client, flow):
    client.post(address(flow, "publish/"))
    assert client.delete(address(flow)).status_code == 204
    assert (client.get(address(flow)).status_code, Draft.objects.count()) == (404, 0)


READS = [("get", ""), ("get", "export/")]
WRITES = [
    ("put", ""),
    ("delete", ""),
    *(("post", f"{name}/") for name in ("merge", "publish", "test", "review", "extract")),
]


def statuses(client, flow, calls):
    return {getattr(client, method)(address(flow, action)).status_code for method, action in calls}


def test_an_outsider_cannot_tell_that_a_flow_exists(flow):
    outsider = client_of(ensure_person("other@example.com", admin=True))
    assert statuses(outsider, flow, READS + WRITES) == {404}
    assert outsider.get("/api/v1/flows/").json()["results"] == []


@pytest.mark.parametrize("role", ["viewer", "operator"])
def test_only_an_editor_changes_a_flow_or_runs_its_draft(flow, role):
    user = ensure_person("other@example.com", admin=False)
    Membership.objects.create(user=user, workspace_id=flow["workspace"], role=role)
    assert (statuses(client_of(user), flow, READS), statuses(client_of(user), flow, WRITES)) == ({200}, {403})
    assert client_of(user).get(address(flow)).json()["canEdit"] is False


@pytest.mark.parametrize(("role", "is_shown"), [("viewer", False), ("operator", True)])
def test_the_webhook_address_is_shown_only_to_those_who_may_start_runs(client, flow, role, is_shown):
    client.put(address(flow), changed(flow, 0, webhook={"respond": "at_once"}))
    client.post(address(flow, "publish/"))
    user = ensure_person("other@example.com", admin=False)
    Membership.objects.create(user=user, workspace_id=flow["workspace"], role=role)
    assert bool(client_of(user).get(address(flow)).json()["webhookUrl"]) is is_shown


def test_the_schema_names_exactly_the_fields_of_the_replies(client, flow):
    client.post(address(flow, "publish/"))
    shapes = client.get("/api/v1/schema/", HTTP_ACCEPT="application/json").json()["components"]["schemas"]
    replies = {
        "Flow": flow,
        "FlowRow": client.get("/api/v1/flows/").json()["results"][0],
        "FlowFile": client.get(address(flow, "export/")).json(),
        "Card": flow["cards"]["stop"],
        "Ending": flow["endings"][0],
        "Problem": client.post("/api/v1/flows/", {"nodes": []}).json()["problems"][0],
    }
    assert {name: set(shapes[name]["properties"]) for name in replies} == {name: set(r) for name, r in replies.items()}
