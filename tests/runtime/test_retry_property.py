"""Generated flows against a shop whose state their calls change, with a failure at every call in turn."""

import itertools
from collections import Counter

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from runtime.history import output_of
from runtime.models import MemoryEntry
from runtime.store.chunks import events_after
from runtime.tables.models import Column, IndexEntry, Row, Table
from tests.support.drawing import Drawing, blocks
from tests.support.flows import each, get, node, post, set_, when

BLOCKS = blocks("order", "welcome", "twice", "wait", "count", "notify", "child")


class Shop:
    """It answers 503 to the calls whose numbers are in `refused`."""

    def __init__(self):
        self.reset()

    def reset(self, *refused):
        self.refused, self.calls, self.paid, self.receipts, self.marked = refused, 0, Counter(), {}, {}

    def answer(self, received):
        self.calls += 1
        if self.calls in self.refused:
            return 503
        if received.method == "GET":
            return {"paid": self.paid[received.path.removeprefix("/owed/")]}
        if received.path == "/pay":
            self.paid[order := str(received.body["n"])] += 1
            self.receipts[order] = received.body.get("id")
        elif received.path == "/mark":
            self.marked[str(received.body["n"])] = received.body["id"]
        return {}

    @property
    def state(self):
        assert all(self.receipts[order] == receipt for order, receipt in self.marked.items())
        return self.paid, set(self.marked)


class ShopDrawing(Drawing):
    """Every step has an `n` of its own. What a step reads decides whether anything is sent, and sending changes it."""

    def __init__(self, url, table, child=None):
        super().__init__(url, child)
        self.table = table

    def call(self, source, entry):
        self.routes.append(f"{(call := self.add(source, entry))}:error > unknown")
        return call

    def step(self, kind, source):
        own = self.set(source, f"(payload.n * 31 + {len(self.nodes)}) % 1000003")
        n = "{{ nodes." + own + ".n }}"
        if kind == "order":
            is_owed = self.add(self.call(own, get(f"{self.url}/owed/{n}")), when("{{ payload.body.paid }}", "=", 0))
            stamp = self.add(f"{is_owed}:yes", set_(n=n, id="{{ uuid() }} {{ run.id }}"))
            order = {"n": n, "id": "{{ nodes." + stamp + ".id }}"}
            paid = self.call(stamp, post(f"{self.url}/pay", json=order))
            last, skipped = (
                self.call(paid, node("HTTP_REQUEST", method="PUT", url=f"{self.url}/mark", json=order)),
                f"{is_owed}:no",
            )
        elif kind == "welcome":
            find = self.add(own, node("FIND_ROWS", table=self.table, where={"Who": n}, take="first"))
            added = self.add(f"{find}:missing", node("ADD_ROWS", table=self.table, fields={"Who": n}))
            last, skipped = self.call(added, post(f"{self.url}/pay", json={"n": n})), f"{find}:found"
        elif kind == "twice":
            slow, quick = self.set(self.call(own, get(f"{self.url}/owed/0")), n[3:-3]), self.set(own, "payload.n + 1")
            self.routes.append(f"{quick} > {(pay := self.call(slow, post(f'{self.url}/pay', json='{{ payload }}')))}")
            return self.set(self.add(pay, node("JOIN")), n[3:-3])
        else:
            return super().step(kind, own)
        self.routes.append(f"{skipped} > {(after := self.set(last, n[3:-3]))}")
        return after

    def structure(self, kind, first, second, source):
        return super().structure(kind, first, second, self.set(source, "payload.n + 11"))

    def loop_over(self, parallel):
        return each([{"n": "{{ payload.n * 3 }}"}, {"n": "{{ payload.n * 5 + 1 }}"}], parallel=parallel)


@pytest.mark.timeout(600)
def test_after_retries_the_world_is_as_after_an_undisturbed_run_or_a_person_was_asked(worker, service):
    shop, table = Shop(), Table.objects.create(workspace=worker.workspace, name="Welcomed")
    Column.objects.create(table=table, name="Who", type="number")
    url, outcomes = service(shop.answer).url, Counter()
    child = {"id": str(worker.publish(ShopDrawing(url, str(table.pk)).file(("then", "order", "count"))).flow_id)}

    def observe(version, *refused):
        """None if a person was asked."""
        shop.reset(*refused)
        for model in (MemoryEntry, Row, IndexEntry):
            model.objects.all().delete()
        run = worker.run(version, {"n": 1})
        for _ in refused:
            if run.status != "success":
                if doubts := worker.prospect(run).doubts:
                    assert all("/pay was sent, and may have" in doubt["why"] for doubt in doubts)
                    assert "cut off" in str(list(events_after(run.pk, 0))) or run.children.exists()
                    return None
                run = worker.carry_on(run)
        assert run.status == "success", run.message
        return (
            shop.state,
            output_of(run),
            MemoryEntry.objects.values_list("value", flat=True).first(),
            Row.objects.count(),
        )

    @settings(max_examples=15)
    @given(st.tuples(st.just("then"), BLOCKS, BLOCKS))
    @example(("then", ("each", ("then", "child", "welcome"), "wait"), ("repeat", ("fork", "twice", "count"), "wait")))
    @example(("then", ("parallel", ("then", "welcome", "count"), "wait"), "order"))
    def fail_everywhere(block):
        version = worker.publish(ShopDrawing(url, str(table.pk), child).file(block))
        undisturbed, calls = observe(version), shop.calls
        for call, later in zip(range(1, calls + 1), itertools.cycle([0, 1, 3])):
            outcomes[(retried := observe(version, *{call, call + later})) is None] += 1
            assert retried in (None, undisturbed)

    fail_everywhere()
    assert outcomes[False] > outcomes[True]
