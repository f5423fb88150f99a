"""Generated flows, each crashed at every one of its commits, on the real store and a real service."""

import itertools
from collections import Counter, defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runtime.history import History, output_of
from runtime.models import MemoryEntry
from runtime.store.chunks import events_after
from tests.support.drawing import Drawing, blocks

BLOCKS = blocks("set", "put", "post", "wait", "count", "notify", "child")


def observe(worker, version, shop, dies_at=None):
    MemoryEntry.objects.all().delete()
    shop.received.clear()
    worker.points, worker.dies_at, worker.lost_an_unsafe_call = 0, dies_at, False
    run = worker.run(version, {"n": 1})
    events = list(events_after(run.pk, 0))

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


@pytest.mark.timeout(600)
def test_a_run_ends_once_and_as_it_would_have_wherever_it_crashes(worker, service):
    shop = service(lambda received: {"n": received.body.get("n", 0) + 3})
    child = {"id": str(worker.publish(Drawing(shop.url).file(("then", "post", "count"))).flow_id)}

    @settings(max_examples=30)
    @given(st.tuples(st.just("then"), BLOCKS, BLOCKS))
    def crash_everywhere(block):
        version = worker.publish(Drawing(shop.url, child).file(block))
        undisturbed = observe(worker, version, shop)
        assert undisturbed["ending"][0] == "success"
        for point in itertools.count(1):
            crashed = observe(worker, version, shop, point)
            if worker.lost_an_unsafe_call:
                assert crashed["ending"][:2] == ("failed_transient", "OUTCOME_UNKNOWN")
            else:
                assert crashed == undisturbed
            if worker.points < point:
                break

    crash_everywhere()
