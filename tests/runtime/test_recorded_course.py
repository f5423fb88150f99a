"""What a retry keeps and what it makes afresh."""

import asyncio
import re

import pytest

from runtime.history import output_of
from runtime.models import MemoryEntry
from runtime.store.chunks import events_after
from runtime.store.retrying import start_retry
from runtime.store.starting import site_url
from runtime.store.transactions import transact
from tests.support.flows import each, flow, get, memory, node, notify, post, set_, stop, sub_flow, terminate, wait, when

AUTO = {"autoRetry": {"attempts": 2, "waitSeconds": 0}}


@pytest.fixture
def shop(service):
    """A GET gives the number of the call. What is in `down` is refused once for each time that it stands there."""

    def answer(received):
        if (name := received.path.strip("/")) in made.down:
            made.down.remove(name)
            return 503
        made.done.append(name if received.body is None else (name, received.body))
        return asyncio.sleep(0.05 if name.startswith("slow") else 0, {"n": len(made.received)})

    made = service(answer)
    made.down, made.done = [], []
    made.get = lambda name, *beside: get(f"{made.url}/{name}", *beside)
    made.post = lambda name, body=None: post(f"{made.url}/{name}", json=body)
    return made


def retry(worker, run):
    return worker.finish(transact(lambda outbox: start_retry(outbox, run.pk, worker.person.pk)))


def test_a_read_is_kept_where_a_change_came_after_it_and_only_there(worker, shop):
    shop.down = ["ship"]
    nodes = {"price": shop.get("price"), "pay": shop.post("pay"), "stock": shop.get("stock")}
    ship = shop.post("ship", ["{{ nodes.price.body.n }}", "{{ nodes.stock.body.n }}"])
    worker.carry_on(worker.run(flow("start > price > pay > stock > ship > end", ship=ship, **nodes)))
    assert shop.done == ["price", "pay", "stock", "stock", ("ship", [1, 5])]


@pytest.mark.parametrize("kind", ["PUT", "DELETE", "message"])
def test_a_change_that_is_safe_to_repeat_is_not_repeated_either(worker, shop, kind):
    shop.down, url = ["last"], f"{shop.url}/change"
    change = notify(url, text="Hi") if kind == "message" else node("HTTP_REQUEST", method=kind, url=url)
    nodes = {"look": shop.get("look"), "change": change, "nap": wait("0.05"), "last": shop.get("last")}
    joined = "" if kind == "message" else "; change > out"
    run = worker.run(
        flow(f"start > look > change; look > nap > last > end{joined}", **nodes, out=node("CONSOLE_TERMINAL"))
    )
    assert worker.carry_on(run).status == "success"
    assert [received.path for received in shop.received] == ["/look", "/change", "/last", "/last"]


def test_times_random_values_and_waits_that_a_change_rests_on_stay_the_same(worker, shop):
    shop.down, stamp = ["ship", "ship"], set_(id="{{ uuid() }} {{ now() }} {{ run.url }}")
    nodes = {name: shop.post(name, "{{ nodes.stamp.id }}") for name in ("pay", "ship")}
    end = stop(output=["{{ run.id }}", "{{ run.url }}"])
    run = worker.run(flow("start > stamp > nap > pay > ship > end", stamp=stamp, nap=wait("0.01"), end=end, **nodes))
    last = worker.carry_on(worker.carry_on(run))
    (_, paid), (_, shipped) = shop.done
    assert (paid, str(run.pk) in paid, output_of(last)) == (
        shipped,
        True,
        [str(run.pk), f"{site_url()}/runs/{last.pk}/"],
    )
    assert "“nap” led to a step that an earlier try has done" in str(list(events_after(last.pk, 0)))


def test_what_a_try_did_is_kept_though_the_next_one_failed_before_it(worker, shop):
    shop.down = ["look/1", "last", "look/1"]
    routes = "start > loop:each > look > pay > loop:done > check > last > end; look:error > skip"
    nodes = {
        "look": shop.get("look/{{ loop.item }}"),
        "pay": shop.post("pay", "{{ loop.item }}"),
        "last": shop.get("last"),
    }
    version = worker.publish(flow(routes, loop=each([1, 2]), skip=node("CONTINUE"), check=wait(0), **nodes))
    run = worker.run(version)
    broken = worker.publish(flow(routes, loop=each([1, 2]), skip=terminate(), check=wait(0), **nodes), version)
    assert worker.carry_on(run).version_id == broken.pk
    assert worker.carry_on(run).status == "success"
    assert [one for one in shop.done if one[0] == "pay"] == [("pay", 2), ("pay", 1)]


def test_branches_that_run_one_node_each_keep_their_own_step(worker, shop):
    shop.down = ["pay"]
    routes = (
        "start > quick > pay; start > slow > pay; pay > both; pay:error > both; both > count:yes > end; count:no > t"
    )
    nodes = {"quick": set_(n=0), "slow": shop.get("slow"), "pay": shop.post("pay", "{{ payload.n | default(1) }}")}
    count = when("{{ error | default(0) }}", "=", 0)
    run = worker.run(flow(routes, both=node("JOIN"), count=count, t=terminate("Not all"), **nodes))
    assert (run.message, worker.carry_on(run).status) == ("Not all", "success")
    assert shop.done == ["slow", ("pay", 1), ("pay", 0)]


def test_kept_results_come_in_the_order_in_which_they_came(worker, shop):
    shop.down = ["last"]
    nodes = {"look": shop.get("{{ loop.item }}"), "number": memory("add", "run", value=1), "last": shop.get("last")}
    bill, loop = shop.post("bill", ["{{ loop.item }}", "{{ payload.value }}"]), each(["slow", "quick"], parallel=2)
    run = worker.run(
        flow("start > loop:each > look > number > bill > loop:done > last > end", loop=loop, bill=bill, **nodes)
    )
    assert worker.carry_on(run).status == "success"
    assert [one[1] for one in shop.done if one[0] == "bill"] == [["quick", 1], ["slow", 2]]


def test_a_failure_that_the_flow_made_up_for_is_not_tried_again_without_a_persons_word(worker, shop):
    routes = "start > main > last > end; main:error > spare > last; last:error > t"
    nodes = {"main": shop.post("main"), "spare": shop.post("spare"), "last": shop.get("last"), "t": terminate()}
    shop.down = ["main", "last"]
    worker.run(flow(routes, AUTO, **nodes))
    assert shop.done == ["spare", "last"]

    shop.down, shop.done = ["main", "last"], []
    run = worker.run(flow(routes, **nodes))
    (doubt,) = worker.prospect(run).doubts
    assert doubt == {
        "step": "main",
        "why": "It failed once, and later steps were done without it. Trying it again may do both.",
    }
    assert (worker.carry_on(run, left_as_is=[doubt]).status, shop.done) == ("success", ["spare", "last"])


def test_a_failure_that_was_only_reported_is_tried_again_when_nothing_else_is_left(worker, shop):
    shop.down = ["pay/2"]
    routes = "start > loop:each > pay > loop:done > all:yes > end; pay:error > report > skip; all:no > t"
    nodes = {"pay": shop.post("pay/{{ loop.item }}"), "report": shop.post("report"), "skip": node("CONTINUE")}
    every = when("{{ payload.results | length }}", "=", 3)
    run = worker.run(flow(routes, loop=each([1, 2, 3]), all=every, t=terminate("Not all"), **nodes))
    assert (retry(worker, run).status, shop.done) == ("success", ["pay/1", "report", "pay/3", "pay/2"])


def test_a_search_that_has_found_and_booked_does_not_book_an_earlier_item_too(worker, shop):
    shop.down = ["seat/1", "confirm"]
    routes = "start > loop:each > seat > book > confirm > out; seat:error > skip; loop:done > end"
    nodes = {name: shop.post(f"{name}", "{{ loop.item }}") for name in ("book", "confirm")}
    jumps = {"out": node("BREAK"), "skip": node("CONTINUE")}
    worker.carry_on(
        worker.run(flow(routes, loop=each([1, 2]), seat=shop.get("seat/{{ loop.item }}"), **nodes, **jumps))
    )
    assert shop.done == ["seat/2", ("book", 2), ("confirm", 2)]


def test_an_alert_beside_terminate_is_sent_once_and_holds_no_read(worker, shop):
    routes = "start > look > ready:yes > end; ready:no > alert; ready:no > t"
    nodes = {
        "look": shop.get("look"),
        "alert": notify(f"{shop.url}/alert", text="Not yet"),
        "t": terminate("Not ready"),
    }
    run = worker.run(flow(routes, ready=when("{{ payload.body.n }}", ">", 3), **nodes))
    assert [retry(worker, run).status for _ in range(2)] == ["failed_transient", "success"]
    assert [received.path for received in shop.received] == ["/look", "/alert", "/look", "/look"]


@pytest.mark.parametrize(("later_change", "looks"), [(False, 2), (True, 1)])
def test_a_sub_flows_last_read_is_kept_only_if_its_caller_did_something_about_it(worker, shop, later_change, looks):
    shop.down = ["last"]
    child = worker.publish(flow("start > order > look > end", order=shop.post("order"), look=shop.get("look")))
    nodes = {"sub": sub_flow({"id": str(child.flow_id)}), "then": shop.post("then") if later_change else wait(0)}
    worker.carry_on(worker.run(flow("start > sub:success > then > last > end", last=shop.get("last"), **nodes)))
    assert (shop.done.count("order"), shop.done.count("look")) == (1, looks)


def test_a_change_in_a_failed_sub_flow_keeps_its_callers_reads(worker, shop):
    shop.down = ["ship"]
    nodes = {name: shop.post(name, "{{ input.body.n }}") for name in ("pay", "ship")}
    child = {"id": str(worker.publish(flow("start > pay > ship > end", **nodes)).flow_id)}
    worker.carry_on(worker.run(flow("start > look > sub:success > end", look=shop.get("look"), sub=sub_flow(child))))
    assert shop.done == ["look", ("pay", 1), ("ship", 1)]


def test_a_step_whose_attempts_failed_at_first_gives_its_last_result(worker, shop):
    shop.down, again = ["look", "last"], {"retry": {"attempts": 2, "waitSeconds": 0}}
    nodes = {"pay": shop.post("pay"), "last": shop.get("last")}
    version = worker.publish(flow("start > look > pay > last > end", look=shop.get("look", again), **nodes))
    run = worker.run(version)
    worker.publish(flow("start > look > pay > last > end", look=shop.get("look"), **nodes), version)
    assert (worker.carry_on(run).status, shop.done) == ("success", ["look", "pay", "last"])


def test_a_retry_that_crashes_at_any_point_still_does_only_what_is_left(worker, shop):
    nodes = {
        "id": set_(id="{{ uuid() }}"),
        "count": memory("add", "persist", value=1),
        "last": shop.get("last/{{ loop.item }}"),
    }
    put = node("HTTP_REQUEST", method="PUT", url=f"{shop.url}/put", json="{{ nodes.id.id }}")
    version = worker.publish(
        flow("start > loop:each > id > put > count > last > loop:done > end", loop=each([1, 2, 3]), put=put, **nodes)
    )
    for point in range(1, 100):
        shop.down, shop.done, worker.dies_at = ["last/2"], [], None
        run = worker.run(version)
        worker.points, worker.dies_at = 0, point
        assert worker.carry_on(run).status == "success"
        assert len({one for one in shop.done if one[0] == "put"}) == 3
        assert MemoryEntry.objects.get().value == 3 * point
        if worker.points < point:
            break


def new_rows(shop, routes, **nodes):
    rows = node("REMOVE_DUPLICATES", items="{{ payload }}", fields=[{"field": "id"}], across="runs")
    steps = {name: shop.post(name + "/{{ loop.item.id }}") for name in ("make", "mail")}
    return flow(f"start > new > {routes}", new=rows, loop=each(), **steps, **nodes)


def rows(*ids):
    return [{"id": one, "seenAt": min(len(ids), 2)} for one in ids]


def test_rows_that_are_given_back_bring_along_what_was_done_for_them(worker, shop):
    stamp = node("MAP_ROWS", items="{{ payload }}", fields={"at": "{{ uuid() }}"})
    version = worker.publish(new_rows(shop, "stamp > loop:each > make > mail > loop:done > end", stamp=stamp))
    shop.down = ["mail/2", "make/0", "mail/3"]
    first = worker.run(version, rows(1, 2, 3))
    worker.run(version, rows(0, 1, 2, 3))
    worker.run(version, rows(3, 2, 1, 0))
    assert worker.carry_on(first).status == "success"
    assert worker.run(version, rows(0, 1, 2, 3, 4)).status == "success"
    assert sorted(shop.done) == [f"{name}/{one}" for name in ("mail", "make") for one in range(5)]


def test_a_retry_leaves_out_the_rows_that_a_later_run_has_finished(worker, shop):
    version = worker.publish(new_rows(shop, "loop:each > make > mail > loop:done > end"))
    shop.down = ["mail/2"]
    first = worker.run(version, rows(1, 2, 3))
    worker.run(version, rows(2))
    worker.carry_on(first)
    assert shop.done == ["make/1", "mail/1", "make/2", "mail/2", "make/3", "mail/3"]


def test_rows_that_were_sent_all_together_stay_with_their_failed_run(worker, shop):
    nodes = {"all": shop.post("all", "{{ payload }}"), "last": shop.get("last")}
    version = worker.publish(new_rows(shop, "all > last > end", **nodes))
    shop.down = ["last"]
    first, second = worker.run(version, [{"id": 1}]), worker.run(version, [{"id": 1}, {"id": 2}])
    assert re.search(
        f"Left out: 1 row that a failed run has begun on.*{first.pk}", str(list(events_after(second.pk, 0)))
    )
    assert worker.carry_on(first).status == "success"
    assert shop.done == [("all", [{"id": 1}]), ("all", [{"id": 2}]), "last", "last"]


def test_a_row_whose_call_may_have_acted_stays_with_its_run(worker, service):
    shop = service(lambda received: 500 if received.body == 2 and len(shop.received) == 2 else {})
    new = node("REMOVE_DUPLICATES", items="{{ payload }}", across="runs")
    pay = post(shop.url, json="{{ loop.item }}")
    version = worker.publish(flow("start > new > loop:each > pay > loop:done > end", new=new, loop=each(), pay=pay))
    first, second = worker.run(version, [1, 2, 3]), worker.run(version, [1, 2, 3])
    assert (second.status, shop.bodies) == ("success", [1, 2, 3])
    assert (worker.carry_on(first).status, shop.bodies) == ("success", [1, 2, 3, 2])


def test_a_row_whose_failure_was_only_reported_is_tried_by_the_next_run(worker, shop):
    routes = "loop:each > make > mail > loop:done > all:yes > end; mail:error > report > skip; all:no > t"
    nodes = {"report": shop.post("report"), "skip": node("CONTINUE"), "t": terminate("Not all")}
    every = when("{{ payload.results | length }}", "=", "{{ nodes.new | length }}")
    version, shop.down = worker.publish(new_rows(shop, routes, all=every, **nodes)), ["mail/1"]
    assert [worker.run(version, rows(1, 2)).status for _ in range(2)] == ["failed_transient", "success"]
    assert shop.done == ["make/1", "report", "make/2", "mail/2", "mail/1"]


def test_a_read_that_reaches_a_change_through_the_runs_memory_is_kept(worker, shop):
    routes = "start > loop:each > price > total > due:yes > pay > loop:done > end; due:no > loop"
    nodes = {"price": shop.get("price/{{ loop.item }}"), "total": memory("add", "run", value="{{ payload.body.n }}")}
    nodes |= {"due": when("{{ loop.item }}", ">", 1), "pay": shop.post("pay", "{{ payload.value }}")}
    shop.down = ["price/3"]
    assert worker.carry_on(worker.run(flow(routes, loop=each([1, 2, 3]), **nodes))).status == "success"
    assert shop.done == ["price/1", "price/2", ("pay", 3), "price/3", ("pay", 8)]


def test_a_list_that_is_asked_again_and_has_shifted_is_shown_and_sends_nothing_twice(worker, service):
    lists = iter([[1, 2, 3], [0, 1, 2, 3], [0, 1, 2, 3]])
    shop = service(lambda one: next(lists) if one.method == "GET" else 503 if len(shop.received) == 4 else {})
    nodes = {"list": get(shop.url), "loop": each("{{ payload.body }}"), "pay": post(shop.url, json="{{ loop.item }}")}
    run = worker.run(flow("start > list > loop:each > pay > loop:done > end", **nodes))
    assert worker.carry_on(run, asked_again=["list"]).code == "NEEDS_DECISION"
    (doubt,) = worker.prospect(run).doubts
    assert re.search("(?s)done 2 times.*json: 0.*Pass 1 was for 1, and is now for 0", doubt["why"])
    assert worker.carry_on(run, asked_again=["list"]).status == "success"
    assert [body for body in shop.bodies if body is not None] == [1, 2, 3, 0, 3]


@pytest.mark.parametrize("took_effect", [True, False])
def test_a_call_that_may_have_acted_keeps_its_reads_and_a_person_says_whether_it_did(worker, service, took_effect):
    def answer(received):
        return 500 if len(shop.received) == 2 else {"order": len(shop.received)}

    shop, order = service(answer), "{{ nodes.next.body.order }}"
    nodes = {
        "next": get(shop.url),
        "pay": post(shop.url, json=["pay", order]),
        "mark": post(shop.url, json=["mark", order]),
    }
    run = worker.run(flow("start > next > pay > mark > end", **nodes))
    (doubt,) = worker.prospect(run).outlook.choices
    assert "was sent, and may have taken effect.\nThe step was given: {" in doubt["why"]
    assert worker.carry_on(run, left_as_is=[doubt] * took_effect).status == "success"
    assert shop.bodies == [None, *[["pay", 1]] * (2 - took_effect), ["mark", 1]]


def test_no_pass_begins_in_a_retry_that_a_break_had_kept_from_beginning(worker, shop):
    routes = "start > loop:each > look > full:yes > out; full:no > pay > loop:done > last > end"
    nodes = {"look": shop.get("{{ loop.item }}"), "full": when("{{ loop.item }}", "=", "b"), "out": node("BREAK")}
    nodes |= {"pay": shop.post("pay", "{{ loop.item }}"), "last": shop.get("last")}
    shop.down = ["last"]
    worker.carry_on(worker.run(flow(routes, loop=each(["slow", "b", "c"], parallel=2), **nodes)))
    assert [one for one in shop.done if one[0] == "pay"] == [("pay", "slow")]


def test_a_retry_stops_before_it_sends_on_a_route_that_passes_by_a_done_step(worker, shop):
    nodes, shop.down = {"card": shop.post("card"), "last": shop.get("last")}, ["last"]
    version = worker.publish(flow("start > card > last > end", **nodes))
    run = worker.run(version)
    nodes |= {"look": shop.get("look"), "large": when("{{ payload.body.n }}", ">", 0), "bank": shop.post("bank")}
    worker.publish(flow("start > look > large:no > card > last > end; large:yes > bank > last", **nodes), version)
    assert (worker.prospect(run).doubts, worker.carry_on(run).code, shop.done) == (
        [],
        "NEEDS_DECISION",
        ["card", "look"],
    )
    assert "would no longer come to it" in worker.prospect(run).doubts[0]["why"]
    assert (worker.carry_on(run).status, shop.done[2:]) == ("success", ["look", "bank", "last"])


@pytest.mark.parametrize(("items", "sent"), [([2, 4], ["v2/4"]), ([20, 40], None)])
def test_passes_can_be_left_as_they_are_only_if_their_items_are_known_again(worker, shop, items, sent):
    routes, shop.down = "start > loop:each > pay > loop:done > end", ["v1/3"]
    version = worker.publish(flow(routes, loop=each([1, 2, 3, 4]), pay=shop.post("v1/{{ loop.item }}")))
    run = worker.run(version)
    worker.publish(flow(routes, loop=each(items), pay=shop.post("v2/{{ loop.item }}")), version)
    outlook = worker.prospect(run).outlook
    assert (len(outlook.doubts), len(outlook.choices)) == (1, bool(sent))
    assert worker.carry_on(run, left_as_is=outlook.choices).status == "success"
    assert shop.done == ["v1/1", "v1/2", *(sent or ["v2/20", "v2/40"])]


def test_a_change_before_terminate_is_made_anew_for_what_a_fresh_read_brings(worker, shop):
    nodes = {"next": shop.get("next"), "bad": when("{{ payload.body.n }}", "<", 5), "t": terminate("Bad")}
    run = worker.run(
        flow("start > next > bad:yes > park > t; bad:no > end", park=shop.post("park", "{{ payload.body.n }}"), **nodes)
    )
    assert [retry(worker, run).status for _ in range(2)] == ["failed_transient", "success"]
    assert shop.done == ["next", ("park", 1), "next", ("park", 3), "next"]


def test_a_call_that_is_marked_safe_to_repeat_is_repeated_about_the_same_data(worker, shop):
    shop.down, close = ["last"], post(f"{shop.url}/close", json="{{ payload.body.n }}", repeatSafe=True)
    worker.carry_on(
        worker.run(flow("start > next > close > last > end", next=shop.get("next"), close=close, last=shop.get("last")))
    )
    assert shop.done == ["next", ("close", 1), ("close", 1), "last"]
    assert len({one.headers["idempotency-key"] for one in shop.received if one.path == "/close"}) == 1


def test_a_row_that_was_begun_comes_back_as_it_was(worker, shop):
    routes = "open > loop:each > lines:each > pay > lines:done > loop:done > end"
    nodes = {"lines": each("{{ payload.lines }}"), "pay": shop.post("pay/{{ loop.item }}")}
    nodes["open"] = node("FILTER", items="{{ payload }}", rules=[{"left": "{{ item.open }}", "op": "is_true"}])
    version, shop.down = worker.publish(new_rows(shop, routes, **nodes)), ["pay/z"]
    worker.run(version, [{"id": 1, "open": True, "lines": ["x", "y", "z"]}])
    assert worker.run(version, [{"id": 1, "open": False, "lines": ["z", "x", "y"]}]).status == "success"
    assert shop.done == ["pay/x", "pay/y", "pay/z"]


def test_a_begun_row_that_fails_again_and_has_changed_lets_the_others_go_on(worker, shop):
    nodes = {"half": set_(half="{{ loop.item.price / 2 }}")}
    version = worker.publish(new_rows(shop, "loop:each > make > half > mail > loop:done > end", **nodes))
    worker.run(version, [{"id": 1, "price": "n/a"}, {"id": 2, "price": 4}])
    mended = [{"id": 1, "price": 2}, {"id": 2, "price": 4}]
    assert [worker.run(version, mended).status for _ in range(2)] == ["failure", "success"]
    assert shop.done == ["make/1", "make/2", "mail/2"]


def test_a_counter_in_a_loop_keeps_no_failure_in_place(worker, shop):
    routes = "start > loop:each > count > pay > loop:done > all:yes > end; pay:error > skip; all:no > t"
    nodes = {"count": memory("add", "run", value=1), "pay": shop.post("pay/{{ loop.item }}"), "skip": node("CONTINUE")}
    every, shop.down = when("{{ payload.results | length }}", "=", 2), ["pay/1"]
    worker.run(flow(routes, AUTO, loop=each([1, 2]), all=every, t=terminate("Not all"), **nodes))
    assert shop.done == ["pay/2", "pay/1"]


def test_in_a_list_that_has_changed_each_item_keeps_its_own_results(worker, shop):
    routes, shop.down = "start > loop:each > voucher > send > loop:done > end", ["send/C", "send/D"]
    nodes = {"voucher": shop.post("voucher"), "send": shop.post("send/{{ loop.item }}", "{{ payload.body.n }}")}
    version = worker.publish(flow(routes, loop=each(list("ABCD")), **nodes))
    run = worker.run(version)
    worker.publish(flow(routes, loop=each(list("BCD")), **nodes), version)
    assert [worker.carry_on(run).status for _ in range(2)] == ["failure", "success"]
    assert [one for one in shop.done if one != "voucher"] == [
        ("send/A", 1),
        ("send/B", 3),
        ("send/C", 5),
        ("send/D", 8),
    ]


def test_no_later_step_gets_a_made_up_result_of_a_call_that_a_person_has_confirmed(worker, service):
    shop = service(lambda _: 500)
    run = worker.run(flow("start > pay > end", pay=post(shop.url), end=stop(output="{{ payload.body }}")))
    carried = worker.carry_on(run, left_as_is=worker.prospect(run).doubts)
    assert (carried.status, "body" in carried.message, len(shop.received)) == ("failure", True, 1)
