import pytest

from tests.support.client import Client, request
from tests.support.connections import connect
from tests.support.flows import flow, get, memory, node, notify, start, stop, sub_flow, terminate, wait
from tests.support.forms import form_url, runs_of, visit
from tests.support.housekeeping import in_shell
from tests.support.people import member_of
from tests.support.tables import make_table
from tests.support.timetables import wind_back
from tests.support.waiting import until

HOOKED = start(webhook={"respond": "when_done"})
JOIN = """
from accounts.models import User, Workspace
memberships = User.objects.get(email="mover@team.example").memberships
memberships.create(workspace=Workspace.objects.earliest("pk"), role="editor")
result = memberships.create(workspace=Workspace.objects.create(name="Finance"), role="owner").workspace_id"""


def do(person, saved, verb, status=200, body=None):
    return person.expect(status, "POST", f"flows/{saved['id']}/{verb}/", body)


def test_nothing_but_a_test_starts_a_run_of_a_paused_flow(circus):
    ways = start(webhook={"respond": "at_once"}, form={"access": "anyone"}, fields=[{"name": "note"}])
    saved = circus.publish(flow("start > end", start=ways, end=terminate("Not today")))
    caller = circus.publish(
        flow("start > child:failure > end", child=sub_flow(saved), end=stop(message="{{ payload.message }}"))
    )
    failed, form = circus.run(saved), visit(form_url(circus, saved))

    paused = do(member_of(circus, "operator"), saved, "pause")

    assert [each["id"] for each in paused["callers"]] == [caller["id"]]
    assert "paused" in do(circus, saved, "runs", 409)["detail"]
    assert "paused" in circus.expect(409, "POST", f"runs/{failed['id']}/retry/")["detail"]
    assert request("POST", saved["webhookUrl"], {})[0] == 503
    refused = form.send({"note": "Keep me"})
    assert (refused.status, "paused" in refused.text, "Keep me" in refused.markup) == (503, True, True)
    assert "is paused" in circus.run(caller)["message"]
    assert len(runs_of(circus, saved)) == 1
    assert circus.finish(do(circus, saved, "test", 201))["message"] == "Not today"
    do(member_of(circus, "viewer"), saved, "resume", 403)
    do(circus, saved, "resume")
    assert request("POST", saved["webhookUrl"], {})[0] == 202


def test_a_run_under_way_goes_on_through_a_pause_with_its_own_retries(circus, service):
    gate = service().hold()
    retrying = {"autoRetry": {"attempts": 2, "waitSeconds": 0.01}}
    saved = circus.publish(flow("start > gate > end", retrying, gate=get(gate.url), end=terminate("Busy")))
    run = circus.begin(saved)
    do(circus, saved, "pause")
    gate.release()
    circus.finish(run)
    assert [circus.finish(each)["message"] for each in runs_of(circus, saved)] == ["Busy", "Busy"]


def test_scheduled_times_in_a_pause_are_passed_over(circus):
    saved = circus.publish(flow("start > end", start=start(schedule={"every": "month"})))
    next_time = circus.get(f"flows/{saved['id']}/ways/")["schedule"]
    do(circus, saved, "pause")
    wind_back(circus, [saved], 70 * 86_400)
    until(lambda: circus.get(f"flows/{saved['id']}/ways/")["schedule"] == next_time)
    assert runs_of(circus, saved) == []


def test_an_archived_flow_keeps_its_runs_and_comes_back_paused(circus):
    saved = circus.publish(flow("start > end"))
    run = circus.run(saved)
    do(circus, saved, "archive")
    do(circus, saved, "runs", 409)
    do(circus, saved, "resume", 409)
    back = do(circus, saved, "unarchive")
    assert (back["archived"], back["paused"], circus.read(run)["message"]) == (False, True, "Done")


@pytest.fixture(scope="module")
def mover(circus):
    """An editor of the admin's workspace, who also owns the one that `elsewhere` names."""
    person = Client(circus.url, circus.command("token", "mover@team.example"))
    person.elsewhere = {"workspace": int(in_shell(circus, JOIN))}
    return person


def test_a_moved_flow_goes_on_at_its_address_with_its_memory_and_leaves_its_runs_behind(circus, mover):
    fresh = node("REMOVE_DUPLICATES", items="{{ payload.rows }}", across="runs")
    end = stop(output=["{{ nodes.count.value }}", "{{ payload }}"])
    nodes = {"start": HOOKED, "count": memory("add", "persist", value=1), "fresh": fresh, "end": end}
    saved = circus.publish(flow("start > count > fresh > end", **nodes))
    assert request("POST", saved["webhookUrl"], {"rows": ["a"]}) == (200, [1, ["a"]])
    do(member_of(circus, "editor"), saved, "move", 404, mover.elsewhere)

    moved = do(mover, saved, "move", 201, mover.elsewhere)

    assert request("POST", saved["webhookUrl"], {"rows": ["a", "b"]}) == (200, [2, ["b"]])
    assert [each["number"] for each in mover.get(f"flows/{moved['id']}/versions/")["results"]] == [2, 1]
    viewer = member_of(circus, "viewer")
    viewer.expect(404, "GET", f"flows/{moved['id']}/")
    assert (len(runs_of(viewer, saved)), viewer.get(f"flows/{saved['id']}/")["archived"]) == (1, True)


def test_a_move_carries_nothing_of_the_old_workspace_into_working_order(circus, mover, service):
    far = service()
    nodes = {
        "start": HOOKED,
        "call": get("/", connection=connect(circus, "bearer", address=far.url, token="a-long-token")),
        "typed": get(far.url, headers={"Authorization": "Bearer another-token"}),
        "table": node("FIND_ROWS", table=make_table(circus, {"id": "text"})),
        "child": sub_flow(circus.publish(flow("start > end"))),
        "tell": notify(far.url),
    }
    nodes["call"]["pin"] = {"payload": "Real data"}
    saved = circus.publish(flow("start > call > typed > table > child:success > tell", **nodes))

    moved = do(mover, saved, "move", 201, mover.elsewhere)

    draft = mover.get(f"flows/{moved['id']}/")
    assert {each["nodeId"] for each in draft["problems"] if each["severity"] == "error"} == set(nodes) - {"start"}
    assert (moved["version"], moved["paused"], "Real data" in str(draft)) == (None, True, False)
    do(mover, moved, "versions/1/restore", 400, {"publish": True})
    do(mover, moved, "test", 400)
    assert (request("POST", saved["webhookUrl"], {})[0], far.received) == (503, [])


def test_a_flow_is_not_moved_from_under_its_published_callers(circus, mover, service):
    child = circus.publish(flow("start > end"))
    calling = flow("start > child:success > end", child=node("SUB_FLOW", flowId=child["id"].upper()))
    parent = circus.publish(calling | {"name": "Parent"})
    model = connect(circus, "model_server", address=service().url)
    ask = node("AGENT", connection=model, model="any", prompt="Go.", tools=[{"flowId": child["id"]}])
    asking = flow("start > ask > end", ask=ask)
    agent = circus.publish(asking | {"name": "Agent"})
    circus.publish(flow("start > end", end=stop(message=f"Only mentions {child['id']}")))

    assert "“Agent”, the published flow “Parent”." in do(mover, child, "move", 409, mover.elsewhere)["detail"]
    assert circus.run(parent)["status"] == "success"

    do(mover, parent, "move", 201, mover.elsewhere)
    do(circus, agent, "archive")
    do(mover, child, "move", 201, mover.elsewhere)


def test_a_flow_with_a_run_under_way_is_not_moved(circus, mover):
    saved = circus.publish(flow("start > nap > end", nap=wait(3600)))
    run = circus.begin(saved)
    assert "have not ended" in do(mover, saved, "move", 409, mover.elsewhere)["detail"]
    circus.cancel(run)
