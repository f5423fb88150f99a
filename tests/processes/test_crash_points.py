"""Generated flows, each crashed at every one of its commits, on the real store and a real service."""

import asyncio
import itertools
from collections import Counter, defaultdict
from dataclasses import astuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from accounts.models import Workspace
from runtime import doorbells
from runtime.carrying import carriage
from runtime.engine.flowfile import read_flow
from runtime.history import History, output_of
from runtime.models import Flow, MemoryEntry, Run
from runtime.outgoing.sessions import close_sessions
from runtime.plans import plan_of_version
from runtime.store.chunks import events_after
from runtime.store.leases import Ticket, claim, tickets
from runtime.store.reconciling import reconcile
from runtime.store.sql import Sql
from runtime.store.starting import NewRun, start
from runtime.store.transactions import transact
from runtime.versions import publish
from tests.support.flows import each, flow, log, memory, node, notify, post, sub_flow, terminate, wait, when

BLOCKS = st.recursive(
    st.sampled_from(["set", "put", "post", "wait", "count", "notify", "child"]),
    lambda block: st.tuples(st.sampled_from(["then", "if", "fork", "each", "parallel", "repeat"]), block, block),
    max_leaves=5,
)


class Drawing:
    """Turns nested blocks into a flow. Each takes and gives `{n}`, the same whatever the timing."""

    def __init__(self, url, child):
        self.url, self.child = url, child
        self.nodes, self.routes = {"unknown": terminate("{{ error.code | default(payload.message | default) }}")}, []

    def add(self, source, entry):
        self.nodes[node_id := f"n{len(self.nodes)}"] = entry
        self.routes.append(f"{source} > {node_id}")
        return node_id

    def set(self, source, formula):
        return self.add(source, node("MAPPER", fields={"n": "{{ " + formula + " }}"}, keep=False))

    def file(self, block):
        self.routes.append(f"{self.draw(block, 'start')} > end")
        return read_flow(flow(";".join(self.routes), **self.nodes))

    def draw(self, block, source):
        return self.step(block, source) if isinstance(block, str) else self.structure(*block, source)

    def step(self, kind, source):
        if kind in {"put", "post"}:
            body = {"n": "{{ payload.n }}", "drawn": "{{ uuid() }}"}
            call = self.add(source, post(f"{self.url}/{kind}", json=body, repeatSafe=kind == "put"))
            self.routes.append(f"{call}:error > unknown")
            return self.set(call, "payload.body.n")
        if kind == "child":
            sub = self.add(source, sub_flow(self.child))
            self.routes.append(f"{sub}:failure > unknown")
            return self.set(f"{sub}:success", "payload.output.n")
        if kind == "notify":
            self.add(source, notify(f"{self.url}/notify", text="Hello"))
        steps = {"wait": wait(0), "count": memory("add", "shared", value=1)}
        return self.set(self.add(source, steps.get(kind, log("At {{ payload.n }}"))), "payload.n * 2 + 1")

    def structure(self, kind, first, second, source):
        if kind == "then":
            return self.draw(second, self.draw(first, source))
        if kind in {"if", "fork"}:
            split = (
                self.add(source, when("{{ payload.n % 2 }}", "=", 0)) if kind == "if" else self.set(source, "payload.n")
            )
            ports = (f"{split}:yes", f"{split}:no") if kind == "if" else (split, split)
            one, other = (self.draw(block, port) for block, port in zip((first, second), ports, strict=True))
            self.routes.append(f"{other} > {(join := self.add(one, node('JOIN')))}")
            return self.set(join, f"payload.{one}.n | default(0) + payload.{other}.n | default(0)")
        items = each([{"n": "{{ payload.n }}"}, {"n": 7}], parallel=2 if kind == "parallel" else 1)
        loop = self.add(source, node("REPEAT", times=2) if kind == "repeat" else items)
        self.routes.append(f"{self.draw(first, f'{loop}:each')} > {loop}")
        return self.set(f"{loop}:done", "payload.n" if kind == "repeat" else "payload.results | sum('n')")


class Worker:
    """Carries every run, and dies once: just before or just after the chosen commit."""

    def __init__(self, monkeypatch, dies_at):
        self.dies_at, self.points, self.carrying, self.carriages, self.offers = dies_at, 0, set(), [], []
        monkeypatch.setattr(doorbells, "offer_to_workers", self.offers.extend)
        monkeypatch.setattr(carriage, "write", self.write)
        monkeypatch.setattr(carriage, "read", self.read)
        monkeypatch.setattr(carriage, "_POLL_SECONDS", 3600)  # So that a run which misses a nudge hangs.

    async def read(self, query):
        return query()

    async def write(self, operation):
        await self.pass_point()
        result = transact(operation)
        await self.pass_point()
        for one in self.carriages:
            if one.ticket.id != operation.keywords["entry"].ticket.id:
                one.effects.nudge()
        return result

    async def pass_point(self):
        self.points += 1
        if self.points == self.dies_at:
            for task in self.carrying:
                task.cancel()
            Run.objects.filter(status="running").update(due_at=0)
            transact(reconcile)
            await asyncio.sleep(0)

    def tickets(self, still_open):
        """A new run begins unclaimed, with the ticket in its offer."""
        if offered := [Ticket.of(offer) for offer in self.offers if offer[2:]]:
            self.offers.clear()
            assert [astuple(one) for one in offered] == [
                astuple(one) for one in tickets(Sql(), [t.id for t in offered])
            ]
            return offered
        return transact(lambda outbox: claim(outbox, still_open))

    async def carry_all(self):
        surroundings = carriage.Surroundings(asyncio.Lock(), lambda: frozenset({"127.0.0.1"}), lambda: False)
        while still_open := [run_id.hex for run_id in Run.objects.filter(ended_at=None).values_list("pk", flat=True)]:
            for ticket in self.tickets(still_open):
                self.carriages.append(
                    carriage.Carriage(ticket, plan_of_version(ticket.flow_id, ticket.version_id), surroundings)
                )
                self.carrying.add(asyncio.create_task(self.carriages[-1].carry()))
            done, self.carrying = await asyncio.wait(self.carrying, timeout=0.002)
            assert all(task.cancelled() or isinstance(task.exception(), carriage.LeaseLost | None) for task in done)
        for task in self.carrying:
            task.cancel()
        await close_sessions()


def observe(version, worker, shop):
    MemoryEntry.objects.all().delete()
    shop.received.clear()
    ids = {"workspace_id": version.flow.workspace_id, "flow_id": version.flow_id, "version_id": version.pk}
    run_id = transact(
        lambda outbox: start(outbox, NewRun(**ids, is_capped=False, trigger="api", input_json=b'{"n":1}'))
    )
    asyncio.run(worker.carry_all())
    run, events = Run.objects.get(pk=run_id), list(events_after(run_id, 0))

    assert [event["seq"] for event in events] == list(range(1, run.last_seq + 1))
    assert [event["seq"] for event in events if event["type"] == "ending"] == [run.last_seq]
    sendings = defaultdict(list)
    for received in shop.received:
        sendings[received.path, received.headers.get("idempotency-key")].append(received.body)
    for (path, _), bodies in sendings.items():
        assert bodies == [bodies[0]] * (1 if path == "/post" else len(bodies))

    history = History(run)
    return {
        "ending": (run.status, run.message, output_of(run), run.node_executions),
        "count": MemoryEntry.objects.values_list("value", flat=True).first(),
        "calls": Counter((path, bodies[0].get("n")) for (path, _), bodies in sendings.items()),
        "lines": Counter(event["message"] for event in events if event.get("message", "").startswith("At ")),
        "steps": Counter((step["nodeId"], step["state"]) for step in history.summaries(history.find())),
        "last input": [history.detail(step)["input"] for step in history.find("end")],
    }


@pytest.mark.django_db(transaction=True)
@pytest.mark.timeout(600)
def test_a_run_ends_once_and_as_it_would_have_wherever_it_crashes(monkeypatch, service):
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
    shop, workspace = (
        service(lambda received: {"n": received.body.get("n", 0) + 3}),
        Workspace.objects.create(name="Shop"),
    )

    def published(block, child=None):
        return publish(
            Flow.objects.create(workspace=workspace, name="Drawn"), Drawing(shop.url, child).file(block), None
        )

    child = {"id": str(published(("then", "post", "count")).flow_id)}

    @settings(max_examples=40)
    @given(st.tuples(st.just("then"), BLOCKS, BLOCKS))
    def crash_everywhere(block):
        version = published(block, child)
        undisturbed = observe(version, Worker(monkeypatch, None), shop)
        assert undisturbed["ending"][0] == "success"
        for point in itertools.count(1):
            crashed = observe(version, worker := Worker(monkeypatch, point), shop)
            assert crashed == undisturbed or crashed["ending"][:2] == ("failed_transient", "OUTCOME_UNKNOWN")
            if worker.points < point:
                break

    crash_everywhere()
