import json
import time

from tests.runtime.test_history import socket_to
from tests.support.flows import each, flow, log


def test_a_reader_who_pauses_is_not_cut_off_and_gets_every_event(shared_installation):
    """The log is larger than the network's buffers, and the pause longer than Daphne waits for a close's answer."""
    circus = shared_installation("redis")
    file = flow("start > loop:each > say > loop:done > end", loop=each(list(range(200))), say=log("{{ input }}"))
    run = circus.run(file, "x" * 100_000)
    with socket_to(circus, run, max_queue=1) as socket:
        time.sleep(2.5)
        events = [json.loads(frame) for frame in socket]
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    assert (sum(len(event.get("message", "")) == 100_000 for event in events), events[-1]["type"]) == (200, "ending")
