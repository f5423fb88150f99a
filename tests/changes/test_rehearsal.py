import asyncio
import json
from contextlib import closing
from functools import partial

from tests.support.approvals import answer, approval, request_for
from tests.support.flows import (
    each,
    flow,
    get,
    memory,
    node,
    notify,
    post,
    set_,
    start,
    stop,
    sub_flow,
    terminate,
    wait,
    when,
)
from tests.support.forms import runs_of
from tests.support.housekeeping import tidy_after
from tests.support.models import Model
from tests.support.people import member_of
from tests.support.tables import make_table, rows_of

OUTPUT = "{{ payload.output }}"


def rehearse(circus, saved, part=""):
    return circus.expect(200, "POST", f"flows/{saved['id']}/rehearsal/{part}")


def sentences(groups):
    return [group["sentence"] for group in groups]


def ordering(shop, limit=100, amount="{{ payload.body.price }}", routes="", **more):
    return flow(
        f"start > price > check:yes > charge > large; check:no > small{routes}",
        price=get(shop.url + "/price/{{ payload.item }}"),
        check=when("{{ payload.body.price }}", ">", limit),
        charge=post(shop.url + "/charge", json={"amount": amount}, headers={"Authorization": "Bearer k3y"}),
        large=stop(message="Charged", output="ok"),
        small=stop(message="Too small", output="no"),
        **more,
    )


def prices(received):
    return {"price": int(received.path.rpartition("/")[2])} if received.method == "GET" else {}


def test_a_rehearsal_sorts_past_runs_by_what_the_draft_would_do_and_sends_nothing(circus, service, save):
    shop = service(prices)
    saved = circus.publish(ordering(shop))
    runs = {item: circus.run(saved, {"item": item}) for item in (10, 20, 150, 160, 500)}
    sent = len(shop.received)

    save(saved, ordering(shop, limit=200, amount="{{ payload.body.price * 100 }}"))
    report = rehearse(circus, saved)

    assert sentences(report["groups"]) == ["2 change from “large” to “small”", "3 end the same"]
    assert [run["id"] for run in report["groups"][0]["runs"]] == [runs[160]["id"], runs[150]["id"]]
    assert sentences(report["calls"]) == [
        "“charge” would send something else in 1 run",
        "“charge” would not be called in 2 runs",
    ]
    assert report["calls"][0]["example"]["fields"] == [{"label": "Data › amount", "before": "500", "after": "50000"}]
    opened = rehearse(circus, saved, f"runs/{runs[150]['id']}/")
    assert (opened["before"]["message"], opened["after"]["message"]) == ("Charged", "Too small")
    assert opened["sent"]["check"] == {"no": 1}
    assert "k3y" not in json.dumps([report, opened])

    save(saved, ordering(shop, limit=15))
    assert sentences(rehearse(circus, saved)["groups"]) == [
        "1 makes a call that was never recorded, at “charge”",
        "4 end the same",
    ]
    assert (len(shop.received), len(runs_of(circus, saved))) == (sent, 5)


def test_a_rehearsal_compares_with_the_published_version_and_takes_a_run_once(circus, service, save):
    shop = service(lambda received: 503 if received.path.endswith("/0") else prices(received))
    file = partial(ordering, shop, routes="; price:error > down", down=terminate("{{ error.message }}"))
    saved = circus.publish(file())
    runs = {item: circus.run(saved, {"note": "Soon", "item": item, "orderNo": f"A-{item}"}) for item in (0, 150, 500)}
    retry = circus.retry(runs[0])
    renamed = file(limit=200, amount=1)
    circus.publish(renamed, replacing=saved)
    for each_node in renamed["nodes"]:
        each_node["label"] = f"New {each_node['nodeId']}"
    save(saved, renamed)

    report = rehearse(circus, saved)

    assert (sentences(report["groups"]), report["calls"]) == (["3 end the same"], [])
    latest = report["groups"][0]["runs"][0]
    assert (latest["id"], latest["about"][0]) == (retry["id"], {"name": "orderNo", "text": "A-0"})

    save(saved, file())
    report = rehearse(circus, saved)
    assert sentences(report["groups"]) == ["1 changes from “small” to “large”", "2 end the same"]
    assert sentences(report["calls"]) == [
        "“charge” would send something else in 1 run",
        "“charge” would be called in 1 run",
    ]

    circus.run(saved, {"item": 50})
    circus.publish(file(limit=5), replacing=saved)
    assert sentences(rehearse(circus, saved)["groups"])[0].startswith("1 was not rehearsed, because the published")


def test_an_unchanged_flow_ends_the_same_whatever_its_runs_waited_for_drew_or_wrote(circus, service):
    tries = []

    async def answer_oddly(received):
        tries.append(received.path)
        if received.path == "/flaky" and tries.count("/flaky") == 1:
            return 503
        await asyncio.sleep({"/row/1": 0.1, "/never": 60}.get(received.path, 0))
        return {"path": received.path}

    far, table = service(answer_oddly), make_table(circus, {"id": "text"})
    file = flow(
        "start > never > lost; start > stamp > count > write > ask:approved > child:success > flaky > nap > loop;"
        "loop:each > row > loop:done > tell; loop:done > end",
        start=start(webhook={"signature": {"sender": "standard", "secret": "whsec_" + "c2VjcmV0" * 4}}),
        never=get(far.url + "/never"),
        lost=stop("failure", message="Lost the race"),
        stamp=set_(id="{{ uuid() }}", at="{{ now() }}"),
        count=memory("add", "persist", value=1),
        write=node("ADD_ROWS", table=table, fields={"id": "{{ payload.id }}"}),
        ask=approval(),
        child=sub_flow(circus.publish(flow("start > end"))),
        flaky=get(far.url + "/flaky", {"retry": {"attempts": 2, "waitSeconds": 0}}),
        nap=wait(0.01),
        loop=each([1, 2, 3], parallel=3),
        row=post(far.url + "/row/{{ payload }}", json={"id": "{{ nodes.stamp.id }}", "run": "{{ run.url }}"}),
        tell=notify(far.url + "/tell"),
        end=stop(message="{{ nodes.stamp.at }} {{ nodes.count.value }}", output="{{ nodes.stamp.id }}"),
    )
    saved = circus.publish(file)
    run = circus.begin(saved)
    answer(circus, request_for(circus, run))
    assert circus.finish(run)["nodeId"] == "end"
    circus.cancel(circus.begin(saved))
    rows = rows_of(circus, table)

    report = rehearse(circus, saved)

    assert (sentences(report["groups"]), report["calls"]) == (["1 ends the same"], [])
    assert rows_of(circus, table) == rows


def test_calls_are_recognised_after_steps_are_put_in_and_rows_left_out(circus, service, save):
    far = service()
    nodes = {"row": post(far.url, json="{{ payload.n }}"), "end": stop(output="done")}
    saved = circus.publish(flow("start > loop:each > row > loop:done > end", loop=each(), **nodes))
    circus.run(saved, [{"n": 1}, {"n": 2}, {"n": 3}])
    nodes |= {"loop": each("{{ [payload[1], payload[2]] }}"), "tag": set_(seen=True), "tell": notify(far.url)}
    save(saved, flow("start > loop:each > tag > row > loop:done > end; loop:done > tell", **nodes))

    report = rehearse(circus, saved)

    assert sentences(report["calls"]) == ["“tell” would be called in 1 run", "“row” would not be called in 1 run"]
    assert {"label": "Data", "before": "1", "after": None} in report["calls"][1]["example"]["fields"]


def test_another_output_and_a_refused_input_are_reported_and_a_broken_draft_is_refused(circus, save):
    saved = circus.publish(flow("start > end", end=stop(output="{{ payload.n }}")))
    for given in ({"n": 0}, {"n": 2}, {"n": "many"}):
        circus.run(saved, given)
    picky = start(fields=[{"name": "n", "type": "number"}])
    save(saved, flow("start > end", start=picky, end=stop(output="{{ payload.n * 2 }}")))
    assert sentences(rehearse(circus, saved)["groups"]) == [
        "1 changes from “end” to being refused at Start",
        "1 still ends at “end” with another output",
        "1 ends the same",
    ]
    save(saved, flow("start > end", end=stop("neither")))
    assert circus.expect(400, "POST", f"flows/{saved['id']}/rehearsal/")["problems"]
    member_of(circus, "operator").expect(403, "POST", f"flows/{saved['id']}/rehearsal/")


def test_a_changed_script_is_run_again_and_a_changed_prompt_is_not(circus, save):
    with closing(Model("Fine")) as model:
        asking = model.agent(circus, prompt="Rate {{ payload.n }}")
        file = partial(flow, "start > code > ask > end", ask=asking, end=stop(output="{{ payload.n }}"))
        saved = circus.publish(file(code=node("SCRIPT", code='payload["n"] *= 2')))
        assert [circus.run(saved, {"n": n})["output"] for n in (2, 3)] == [4, 6]
        save(saved, file(code=node("SCRIPT", code='payload["n"] += 2')))

        report = rehearse(circus, saved)

        assert sentences(report["groups"]) == ["1 still ends at “end” with another output", "1 ends the same"]
        assert (sentences(report["calls"]), len(model.received)) == (["“ask” would send something else in 1 run"], 2)


def test_a_sub_flow_is_played_too_once_it_or_its_input_has_changed(circus, service, save):
    shop = service(prices)
    child = circus.publish(ordering(shop) | {"name": "Order"})
    middle = circus.publish(flow("start > sub:success > end", sub=sub_flow(child), end=stop(output=OUTPUT)))
    calling = partial(flow, "start > sub:success > check:yes > yes; check:no > no", check=when(OUTPUT, "=", "ok"))
    ends = {name: stop(message=name, output=name) for name in ("yes", "no")}
    saved = circus.publish(calling(sub=sub_flow(middle), **ends))
    assert [circus.run(saved, {"item": item})["nodeId"] for item in (10, 150, 500)] == ["no", "yes", "yes"]

    circus.publish(ordering(shop, limit=200), replacing=child)
    save(saved, calling(sub=sub_flow(middle), **ends | {"no": stop(message="None", output="no")}))
    assert sentences(rehearse(circus, saved)["groups"]) == [
        "2 still end at “no” with another message",
        "1 ends the same",
    ]
    save(saved, calling(sub=sub_flow(middle), **ends))

    circus.publish(ordering(shop, limit=5) | {"name": "Order"}, replacing=child)
    assert sentences(rehearse(circus, saved)["groups"]) == [
        "1 was not rehearsed, because the sub flow “Order” now makes a call that was never recorded",
        "2 end the same",
    ]

    doubling = circus.publish(flow("start > end", end=stop(output="{{ payload * 2 }}")))
    file = partial(flow, "start > sub:success > end", end=stop(output=OUTPUT))
    circus.run(saved := circus.publish(file(sub=sub_flow(doubling))), 4)
    save(saved, file(sub=sub_flow(doubling, input="{{ payload + 1 }}")))
    assert rehearse(circus, saved, f"runs/{runs_of(circus, saved)[0]['id']}/")["after"]["output"] == 10


def keep(circus, run, status=201):
    return circus.expect(status, "POST", f"flows/{run['flowId']}/tests/", {"runId": run["id"]})


def test_publish_checks_kept_tests_until_the_change_is_accepted(circus, service, save):
    shop = service(prices)
    saved = circus.publish(ordering(shop))
    path, test = f"flows/{saved['id']}/", keep(circus, circus.run(saved, {"item": 150}))
    save(saved, ordering(shop, amount="{{ uuid() }}"))

    refusal = circus.expect(409, "POST", f"{path}publish/")

    assert refusal["detail"] == (
        "Nothing was published, since the test “Charged” fails. It ends the same, but its call at “charge” differs."
    )
    circus.expect(204, "POST", f"{path}tests/accept/", {"ids": [test["id"]]})
    assert circus.expect(200, "POST", f"{path}publish/")["version"] == 2
    save(saved, ordering(shop, limit=200))
    assert circus.expect(200, "POST", f"{path}publish/", {"despiteTests": True})["version"] == 3
    trail = circus.get(f"workspaces/{saved['workspace']}/audit/")["results"]
    published = [each["details"] for each in trail if (each["path"], each["action"]) == (f"/{path}", "published")]
    assert published == ["Version 3, despite its tests", "Version 2", "Version 1"]


def test_a_test_outlives_retention_but_not_the_erasure_of_its_run(circus):
    saved = circus.publish(flow("start > end"))
    path, (aged, erased) = f"flows/{saved['id']}/", (circus.run(saved, {"n": n}) for n in (1, 2))
    kept, _ = keep(circus, aged), keep(circus, erased)

    circus.expect(200, "POST", f"runs/{erased['id']}/erasure/")
    keep(circus, erased, 409)
    circus.expect(200, "PUT", f"{path}retention/", {"dataDays": 1, "runDays": 1})
    tidy_after(circus, days=2)

    circus.expect(404, "GET", f"runs/{aged['id']}/")
    assert circus.get(f"{path}tests/") == [kept]
    assert rehearse(circus, saved, f"tests/{kept['id']}/")["after"]["output"] == {"n": 1}
