"""What a retry keeps and what it makes afresh."""

import asyncio
import re

import pytest

from runtime.history import output_of
from runtime.models import MemoryEntry
from runtime.store.chunks import events_after
from runtime.store.retrying import start_retry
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
    shop.down, stamp = ["ship", "ship"], set_(id="{{ uuid() }} {{ now() }} {{ run.id }}")
    nodes = {name: shop.post(name, "{{ nodes.stamp.id }}") for name in ("pay", "ship")}
    end = stop(output="{{ run.id }}")
    run = worker.run(flow("start > stamp > nap > pay > ship > end", stamp=stamp, nap=wait("0.01"), end=end, **nodes))
    last = worker.carry_on(worker.carry_on(run))
    (_, paid), (_, shipped) = shop.done
    assert (paid, str(run.pk) in paid, output_of(last)) == (shipped, True, str(last.pk))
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
    nodes = {"look": shop.get("look"), "alert": notify(f"{shop.url}/alert"), "t": terminate("Not ready")}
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
    return [{"id": one, "seenAt": len(ids)} for one in ids]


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
