"""No run fails because of another, and cost follows the work."""

import asyncio
import threading
import time
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from runtime import extending
from runtime.carrying import carriage, effects, upkeep
from runtime.carrying.memory_budget import MemoryBudget, Share
from runtime.engine.errors import InternalError
from runtime.engine.machine import Machine
from runtime.history import History, output_of
from runtime.models import MemoryEntry, Run
from runtime.outgoing.timeouts import Timeout
from runtime.store.chunks import bodies_of
from runtime.store.leases import claim
from runtime.store.transactions import transact
from tests.support.flows import each, flow, get, memory, node, notify, post, set_, stop, wait

LARGE = "x" * (2 << 20)


def test_a_timeout_does_not_count_the_workers_own_stall():
    async def call(answer_seconds):
        async with Timeout(0.2):
            asyncio.get_running_loop().call_soon(time.sleep, 0.4)
            await asyncio.sleep(0.01)
            await asyncio.sleep(answer_seconds)

    asyncio.run(call(0))
    with pytest.raises(TimeoutError):
        asyncio.run(call(30))


def test_after_a_pause_of_the_database_no_lease_is_judged_until_all_could_be_renewed(worker):
    version = worker.publish(flow("start > end"))
    own, others = transact(lambda outbox: claim(outbox, [worker.begin(version).hex for _ in range(2)]))
    heartbeat = upkeep.Upkeep(frozenset(), lambda: [own], lambda _: None, lambda: True)
    heartbeat._round()
    heartbeat._beat_at -= 10
    Run.objects.update(due_at=time.time() - 2)

    transact(heartbeat._reconcile)
    assert set(Run.objects.values_list("status", "lost_workers")) == {("running", 0)}
    heartbeat._judges_leases_at = 0
    heartbeat._round()
    assert dict(Run.objects.values_list("pk", "lost_workers")) == {own.id: 0, others.id: 1}


def test_steps_on_large_data_are_taken_beside_the_event_loop(worker, service, monkeypatch):
    threads, take = {}, Machine._take

    def note_thread(machine, message):
        threads[message[0].target.node_id] = threading.current_thread()
        take(machine, message)

    monkeypatch.setattr(Machine, "_take", note_thread)
    nodes = {"small": set_(n=1), "get": get(service(lambda _: [LARGE]).url), "large": set_(n=2), "end": stop(output=1)}
    assert worker.run(flow("start > small > get > large > end", **nodes)).status == "success"
    assert threads["small"] is threading.current_thread() is not threads["large"]


def test_runs_with_large_replies_wait_for_room_and_all_succeed(worker, service):
    worker.memory = MemoryBudget(8 * 5 << 20)
    shop = service(lambda received: [LARGE] if received.method == "GET" else asyncio.sleep(0.2, {}))
    nodes = {"get": get(shop.url, {"timeoutSeconds": 0.5}), "use": post(shop.url), "end": stop(output=1)}
    version = worker.publish(flow("start > get > use > end", **nodes))
    worker.finish(max(worker.begin(version) for _ in range(8)))
    assert set(Run.objects.values_list("status", flat=True)) == {"success"}
    assert max(received.others_in_flight for received in shop.received if received.method == "POST") <= 1


def test_runs_that_each_wait_for_more_than_there_is_go_on_one_by_one():
    async def grow_twice(share):
        for _ in range(2):
            await share.grow(3 << 20)
            await asyncio.sleep(0)
        share.close()

    async def three_runs():
        budget, turn, clock = MemoryBudget(8 * 7 << 20), asyncio.Lock(), SimpleNamespace(paused=nullcontext)
        shares = [Share(budget, None, turn, clock) for _ in range(3)]
        await asyncio.wait_for(asyncio.gather(*map(grow_twice, shares)), 10)
        return [share.peak_bytes for share in shares]

    assert asyncio.run(three_runs()) == [6 << 20] * 3


@pytest.mark.parametrize("takes_turns", [False, True], ids=["one worker", "two workers"])
def test_a_run_that_wakes_does_not_take_its_earlier_steps_again(worker, monkeypatch, takes_turns):
    taken, take, park = [], Machine._take, carriage.Carriage._park
    budgets = [worker.memory, MemoryBudget(256 << 20) if takes_turns else worker.memory]

    async def park_and_move(one):
        goes_on = await park(one)
        budgets.reverse()
        one.surroundings.memory = budgets[0]
        return goes_on

    monkeypatch.setattr(Machine, "_take", lambda m, sent: taken.append(sent[0].target.node_id) or take(m, sent))
    monkeypatch.setattr(carriage.Carriage, "_park", park_and_move)
    monkeypatch.setattr(carriage, "_LINGER_SECONDS", 0)
    nodes = {"rows": node("MAP_ROWS", items="{{ payload }}", fields={"twice": "{{ item.n * 2 }}"}), "nap": wait("0.05")}
    nodes |= {"loop": node("REPEAT", times=6), "end": stop(output="{{ payload[-1].twice }}")}
    run = worker.run(
        flow("start > rows > loop:each > nap > loop:done > end", **nodes), [{"n": n} for n in range(30_000)]
    )
    assert (output_of(run), taken.count("rows")) == (59_998, 1 + takes_turns)
    assert len(History(run).detail(History(run).ending_step)["input"]) == 30_000


@pytest.mark.parametrize(
    ("after", "reader"),
    [
        ({"end": stop(output=1)}, None),
        ({"then": "post"}, None),
        ({"then": set_(n=1), "end": stop(output="{{ payload.n }}")}, None),
        ({"then": set_(n=1)}, "end"),
        ({"then": "post", "end": stop(output="{{ nodes.loop.results | length }}")}, "end"),
    ],
)
def test_a_loops_results_have_a_limit_only_if_they_are_read_and_it_bites_at_once(worker, service, after, reader):
    shop = service(lambda received: [LARGE * 2] if received.body else {})
    nodes = {"then": wait(0), **after} | ({"then": post(shop.url)} if after.get("then") == "post" else {})
    file = flow("start > loop:each > send > loop:done > then > end", loop=each(), send=post(shop.url, json=1), **nodes)
    run = worker.run(file, list(range(10)))
    assert (run.status, shop.bodies.count(1)) == (("failure", 8) if reader else ("success", 10))
    assert not reader or f"too much to hand to “{reader}”, so no more were begun" in run.message


def test_the_results_of_an_inner_loop_count_as_read_only_if_the_outer_ones_are(worker, service):
    shop = service(lambda _: [LARGE * 2])
    routes = "start > outer:each > inner:each > get > inner:done > outer:done > tell; outer:done > end"
    nodes = {"outer": each([1, 2]), "inner": each([1, 2]), "get": get(shop.url), "tell": notify(shop.url, text="Done")}
    assert worker.run(flow(routes, end=stop(output=1), **nodes)).status == "success"


@pytest.mark.parametrize("scope", ["run", "persist"])
def test_a_list_that_grows_in_memory_is_stored_in_linear_space(worker, scope):
    nodes = {
        "add": memory("append", scope, value="{{ {'n': loop.index, 'note': input} }}"),
        "get": memory("get", scope),
    }
    run = worker.run(
        flow("start > loop:each > add > get > loop:done > end", loop=node("REPEAT", times=200), **nodes), "é" * 100
    )
    history, rows = History(run), [{"n": n, "note": "é" * 100} for n in range(1, 201)]
    assert output_of(run)["value"] == rows
    assert [history.detail(step)["output"]["value"] for step in history.find("get")[::37]] == [
        rows[:n] for n in range(1, 201, 37)
    ]
    assert sum(len(value) for body in bodies_of(run.pk) for value in body.values) < 2 * 200 * 250


def test_only_a_list_can_be_added_to(worker):
    run = worker.run(
        flow("start > set > add > end", set=memory("set", "shared", value=7), add=memory("append", "shared", value=1))
    )
    assert ("“7” is remembered under this key, and is not a list" in run.message, MemoryEntry.objects.get().value) == (
        True,
        7,
    )


@pytest.mark.parametrize("where", ["operation", "call", "timer"])
def test_a_fault_of_our_own_in_an_effect_fails_its_step_at_once(worker, service, monkeypatch, where):
    def fault(*_):
        MemoryEntry.objects.all().delete()
        raise TypeError("Ours")

    step = {"operation": memory("add", "shared", value=1), "call": get(service().url), "timer": wait(1)}[where]
    worker.run(flow("start > step > end", step=memory("set", "shared", value=7)))
    monkeypatch.setitem(extending.OPERATIONS, "memory", fault)
    monkeypatch.setattr(effects.Effects, "_attempt" if where == "call" else "_set_timer", fault)
    run = worker.run(flow("start > step > end", step=step))
    assert (run.message, run.lost_workers) == (f"“step” failed: {InternalError().message}.", 0)
    assert where != "operation" or MemoryEntry.objects.get().value == 7
