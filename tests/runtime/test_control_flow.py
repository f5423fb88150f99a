import asyncio

import pytest
from aiohttp import web

from tests.support.client import ending
from tests.support.flows import (
    each,
    flow,
    get,
    log,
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
from tests.support.waiting import until

JOIN, MERGE = node("JOIN"), node("JOIN", mode="merge")


def test_after_break_passes_under_way_finish_and_count_in_order(circus):
    file = flow(
        "start > loop:each > check:no > nap > loop:done > end; check:yes > out",
        loop=each(parallel=3),
        check=when("{{ loop.index }}", "=", 3),
        nap=wait("{{ payload }}"),
        out=node("BREAK"),
    )
    assert circus.run(file, [0.2, 0.1, 0, 0, 0])["output"] == {"results": [0.2, 0.1]}


def test_break_leaves_only_the_innermost_loop(circus):
    file = flow(
        "start > rows:each > cells:each > check:no > cells:done > rows:done > end; check:yes > out",
        rows=each(),
        cells=each(),
        check=when("{{ loop.item }}", "=", 0),
        out=node("BREAK"),
    )
    assert circus.run(file, [[1, 0, 2], [], [3]])["output"] == {"results": [{"results": r} for r in ([1], [], [3])]}


def test_what_is_not_a_list_is_an_error_that_suggests_the_list(circus):
    run = circus.run(flow("start > loop:each > loop:done > end", loop=each()), {"orders": []})
    assert "is not a list; did you mean its field “orders”?" in run["message"]


def test_repeat_keeps_its_payload_through_a_pass_that_gives_none_back(circus):
    file = flow(
        "start > loop:each > check:no > add > loop:done > end; check:yes > skip",
        loop=node("REPEAT", times="{{ payload.times }}"),
        check=when("{{ loop.index }}", "=", 2),
        add=set_(n="{{ payload.n + loop.index }}"),
        skip=node("CONTINUE"),
    )
    published = circus.publish(file)
    assert [circus.run(published, {"n": 0, "times": times})["output"]["n"] for times in (0, 4)] == [0, 8]


def test_a_pace_puts_a_pause_before_each_pass(circus, service):
    shop = service()
    paced = each(parallel=3, perSecond=0.01)
    run = circus.begin(flow("start > loop:each > call > loop:done > end", loop=paced, call=post(shop.url)), [1, 2, 3])
    until(lambda: circus.read(run)["status"] == "waiting")
    assert len(shop.received) == 1
    circus.cancel(run)
    quick = flow("start > loop:each > loop:done > end", loop=each(perSecond=100))
    assert circus.run(quick, [1, 2, 3])["output"] == {"results": [1, 2, 3]}


def test_each_pass_has_its_own_join(circus):
    file = flow(
        "start > loop:each > nap > a > join > loop:done > end; loop:each > b > join",
        loop=each(parallel=2),
        nap=wait("{{ payload.nap }}"),
        a=set_(**{"x.a": "{{ loop.index }}"}),
        b=set_(**{"x.b": "{{ loop.index }}"}),
        join=MERGE,
    )
    results = circus.run(file, [{"nap": 0.1}, {"nap": 0}])["output"]["results"]
    assert [result["x"] for result in results] == [{"a": 1, "b": 1}, {"a": 2, "b": 2}]


def test_a_join_waits_for_a_loop_and_knows_every_branchs_nodes(circus):
    file = flow(
        "start > loop:each > nap > loop:done > join > end; start > a > join",
        loop=each([1]),
        nap=wait(0.05),
        a=set_(n=1),
        join=JOIN,
        end=stop(output=["{{ payload }}", "{{ nodes.a.n }}"]),
    )
    assert circus.run(file)["output"] == [{"a": {"n": 1}, "loop": {"results": [1]}}, 1]


def test_merging_takes_each_change_since_its_own_parting_and_names_a_conflict(circus):
    routes = "start > a > b > join > end; a > join; start > c > join"
    assert circus.run(flow(routes, a=set_(n=1), b=set_(n=2), c=set_(m=3), join=MERGE))["output"] == {"n": 2, "m": 3}
    conflict = circus.run(flow(routes, a=set_(n=1), b=set_(n=2), c=set_(n=3), join=MERGE))
    assert "changed the field “n” to “3” and another to “2”" in conflict["message"]


def test_joins_that_wait_for_each_other_go_oldest_first(circus):
    file = flow("start > a > b > check:yes > a; start > b; check:no > end", a=JOIN, b=JOIN, check=when(1, "=", 2))
    assert circus.run(file, 1)["output"] == {"start": 1, "a": {"start": 1}}


def test_a_long_wait_is_parked_and_says_for_what(circus):
    run = circus.begin(flow("start > nap > end", nap=node("WAIT", until="{{ now() | add_days(30) }}")))
    waiting = until(lambda: (read := circus.read(run))["status"] == "waiting" and read)
    assert (waiting["waitingFor"], waiting["wakesAt"] > waiting["createdAt"]) == ("The end of “nap”", True)
    assert circus.cancel(run)["nodeId"] == "nap"


def calling(child, limits=None, **config):
    return flow(
        "start > sub:success > end; sub:failure > t",
        limits,
        sub=sub_flow(child, **config),
        t=terminate("{{ payload.code }}"),
    )


def test_parent_and_child_point_at_each_other(circus):
    child = circus.publish(flow("start > nap > end", nap=wait(1.3), end=stop(message="Hi", output="{{ payload.a }}")))
    run = circus.run(calling(child, {"timeoutSeconds": 1.2}, input={"a": "{{ payload.n }}"}), {"n": 4})
    sent = run["output"]
    assert sent == {"status": "success", "code": None, "message": "Hi", "output": 4, "runId": sent["runId"]}
    assert circus.get(f"runs/{sent['runId']}/")["parentId"] == run["id"]
    assert circus.get(f"runs/{run['id']}/steps/?nodeId=sub")["results"][0]["childRunId"] == sent["runId"]
    assert run["nodeExecutions"] == 3 + 3


def test_a_childs_steps_and_time_count_toward_its_caller(circus, service):
    spinning = circus.publish(flow("start > check:yes > check:no > end", check=when(1, "=", 1)))
    run = circus.run(calling(spinning, {"maxNodeExecutions": 100}))
    assert (run["code"], run["nodeExecutions"]) == ("MAX_NODE_EXECUTIONS", 100)
    stuck = circus.publish(flow("start > call > end", call=post(service().hold().url)))
    run = circus.run(calling(stuck, {"timeoutSeconds": 1}))
    assert (run["code"], [call["nodeId"] for call in run["unsureCalls"]]) == ("TIME_LIMIT", ["call"])


def test_a_child_says_whether_a_limit_that_it_met_is_its_own_or_what_its_caller_had_left(circus):
    def ending_of_child(child, limits):
        steps = {"pay": log("Pay", cost=0.5), "sub": sub_flow(circus.publish(child))}
        circus.run(flow("start > pay > sub:failure > end", limits, **steps))
        return circus.get(f"runs/?flow={steps['sub']['config']['flowId']}")["results"][0]["message"]

    costly = flow("start > sms > end", {"maxCost": 2}, sms=log("SMS", cost=3))
    assert "has cost 3, and the flow that called it had 1 left" in ending_of_child(costly, {"maxCost": 1.5})
    assert "has cost 3, and the flow's settings allow 2" in ending_of_child(costly, {"maxCost": 9})
    spinning = flow("start > check:yes > check:no > end", check=when(1, "=", 1))
    assert "the 7 steps that its caller had left" in ending_of_child(spinning, {"maxNodeExecutions": 10})


@pytest.mark.parametrize("limited", ["top", "middle"])
def test_children_side_by_side_share_one_step_limit_and_make_no_call_past_it(circus, service, limited):
    shop, limit = service(), {"maxNodeExecutions": 60}
    child = flow("start > again:each > pay > again:done > end", again=node("REPEAT", times=20), pay=post(shop.url))
    fan = flow(
        "start > loop:each > sub:success > loop:done > end",
        limit if limited == "middle" else None,
        loop=each(list(range(10)), parallel=10),
        sub=sub_flow(circus.publish(child)),
    )
    run = circus.run(calling(circus.publish(fan), limit if limited == "top" else None))
    assert "MAX_NODE_EXECUTIONS" in (run["code"], run["message"])
    assert len(shop.received) <= 24
    assert 60 < run["nodeExecutions"] < 70


def test_a_flow_that_calls_itself_many_times_over_ends_at_its_step_limit(circus):
    itself = circus.save(flow("start > end"))
    file = flow(
        "start > loop:each > sub:success > loop:done > end; sub:failure > loop",
        {"maxNodeExecutions": 300},
        loop=each([1, 2, 3], parallel=3),
        sub=sub_flow(itself),
    )
    run = circus.run(circus.publish(file, replacing=itself))
    assert (run["code"], run["nodeId"]) == ("MAX_NODE_EXECUTIONS", "sub")
    assert all(one["endedAt"] for one in circus.every(f"runs/?flow={itself['id']}"))


@pytest.mark.parametrize(("each_costs", "code"), [(0.1, None), (0.11, "COST_LIMIT")])
def test_the_costs_of_children_add_up_exactly_against_their_callers_limit(circus, each_costs, code):
    child = circus.publish(flow("start > pay > nap > end", pay=log("Pay", cost=each_costs), nap=wait(0.1)))
    routes = "start > loop:each > sub:success > loop:done > end; sub:failure > loop"
    run = circus.run(flow(routes, {"maxCost": 0.3}, loop=each([1, 2, 3], parallel=3), sub=sub_flow(child)))
    assert (run["code"], float(run["cost"])) == (code, round(3 * each_costs, 2))


def test_an_unwired_failure_route_gives_the_childs_reason_or_the_limit_that_was_used_up(circus):
    def calling_only_for_success(child):
        return circus.run(
            flow("start > sub:success > end", {"maxNodeExecutions": 9}, sub=sub_flow(circus.publish(child)))
        )

    run = calling_only_for_success(flow("start > t", t=terminate("No stock")))
    assert run["message"] == "“sub” took its “Failure” route, which is not wired. The cause: No stock"
    run = calling_only_for_success(flow("start > check:yes > check:no > end", check=when(1, "=", 1)))
    assert (run["code"], run["nodeId"], run["nodeExecutions"]) == ("MAX_NODE_EXECUTIONS", "sub", 9)


def test_the_time_limit_names_the_slow_call_and_not_a_wait_beside_it(circus, service):
    steps = {"nap": wait(60), "call": post(service().hold().url), "join": node("JOIN")}
    run = circus.run(flow("start > nap > join > end; start > call > join", {"timeoutSeconds": 0.3}, **steps))
    assert (run["code"], run["nodeId"]) == ("TIME_LIMIT", "call")


@pytest.mark.parametrize("handed", ["{{ payload.body }}", {"files": ["{{ payload.body }}"]}])
def test_a_reply_keeps_its_bytes_on_its_way_into_a_sub_flow_and_back(circus, service, handed):
    shop = service(lambda _: web.Response(body="name;n\nMüller;1\n".encode("cp1252"), content_type="text/csv"))
    echo = circus.publish(flow("start > nap > end", nap=wait(1.1)))
    steps = {
        "fetch": get(shop.url),
        "sub": sub_flow(echo, input=handed, outputOnly=True),
        "read": node("READ_TABLE", file="{{ payload }}" if isinstance(handed, str) else "{{ payload.files[0] }}"),
    }
    assert circus.run(flow("start > fetch > sub:success > read > end", **steps))["output"] == [
        {"name": "Müller", "n": 1}
    ]


def test_a_child_that_cannot_start_takes_the_failure_route(circus):
    strict = circus.publish(flow("start > end", start=start(fields=[{"name": "id", "required": True}])))
    assert circus.run(calling(strict))["message"] == "BAD_INPUT"
    assert circus.run(calling(circus.save(flow("start > end"))))["message"] == "NO_SUCH_FLOW"


def test_a_flow_that_calls_itself_stops_at_twenty_deep_even_under_a_cap(circus):
    itself = circus.save(flow("start > end"))
    circus.run(circus.publish(calling(itself, {"maxConcurrentRuns": 1}), replacing=itself))
    runs = list(circus.every(f"runs/?flow={itself['id']}"))
    assert (len(runs), runs[0]["message"]) == (21, "DEPTH_LIMIT")


def test_a_parents_ending_cuts_off_its_child(circus):
    child = circus.publish(flow("start > nap > end", nap=wait(600)))
    run = circus.run(flow("start > sub:success > end; start > nap > end", sub=sub_flow(child), nap=wait(0.2)))
    (cut,) = circus.every(f"runs/?parent={run['id']}")
    assert ending(cut)[:3] == ("cancelled", "PARENT_ENDED", "engine")


def test_a_cap_queues_runs_in_order_says_why_and_holds_up_no_other_flow(circus, service):
    hook = service(lambda _: asyncio.sleep(0.01, 200)).hold()
    capped = circus.publish(flow("start > tell", {"maxConcurrentRuns": 1}, tell=notify(hook.url)))
    runs = [circus.begin(capped, number) for number in range(5)]
    assert circus.read(runs[-1])["waitingFor"] == "An earlier run to end: this flow allows 1 at once"
    assert circus.run(flow("start > end"))["status"] == "success"
    circus.cancel(runs[2])
    hook.release()
    circus.finish(runs[-1])
    assert [(got.body["text"], got.others_in_flight) for got in hook.received] == [(text, 0) for text in "0134"]


def test_a_join_keeps_all_that_one_node_sent(circus):
    steps = {"a": set_(n=1), "b": set_(n=2), "c": set_(m=3), "join": JOIN}
    run = circus.run(flow("start > a > c > join > end; start > b > c", **steps))
    assert run["output"] == {"c": {"n": 2, "m": 3}, "c_all": [{"n": 1, "m": 3}, {"n": 2, "m": 3}]}
