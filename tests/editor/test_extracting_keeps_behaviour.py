"""A flow ends in the same way, and makes the same calls, after some of its nodes have become a sub flow."""

import json
import random
from itertools import count

import pytest

from tests.support.flows import each, flow, get, log, node, notify, post, set_, start, stop, terminate, when
from tests.support.gallery import config_of

SEEDS = range(8)
INPUTS = [{"n": 1, "note": "007"}, {"n": "4", "note": " "}, {"n": 9}]


@pytest.fixture
def shop(service):
    """It refuses odd numbers."""
    return service(lambda received: 422 if received.path.endswith(tuple("13579")) else {"n": len(received.path)})


def behaviour(circus, shop, file):
    version, seen = circus.publish(file), []
    for run_input in INPUTS:
        shop.received.clear()
        run = circus.run(version, run_input)
        calls = sorted(json.dumps([each.method, each.path, each.body], sort_keys=True) for each in shop.received)
        seen.append((run["status"], run["message"], run["output"], calls))
    return seen


def extract(circus, file, chosen):
    saved = circus.save(file)
    return circus.call("POST", f"flows/{saved['id']}/extract/", {"file": saved, "nodeIds": chosen, "name": "Part"})


def test_a_failing_stop_that_is_left_outside_still_ends_only_its_own_route(circus, shop):
    file = flow(
        "start > sum > big:yes > tell; big:no > small",
        start=start(fields=[{"name": "n", "type": "number", "example": 3, "required": True}, {"name": "unread"}]),
        sum=set_(total="{{ payload.n * 20 }}"),
        big=when("{{ payload.total }}", ">", 50),
        tell=node("CONSOLE_TERMINAL"),
        small=stop("failure", message="Only {{ payload.total }}"),
    )
    status, made = extract(circus, file, ["sum", "big", "tell"])
    assert status == 201, made
    assert behaviour(circus, shop, made["file"]) == behaviour(circus, shop, file)
    child = circus.get(f"flows/{made['flowId']}/")
    declared = {"name": "n", "type": "number", "example": 3, "converts": False, "fills": False}
    assert (config_of(child, child["nodes"][0]["nodeId"])["fields"], child["problems"]) == ([declared], [])


@pytest.mark.parametrize("ending", [stop("failure", message="{{ error.status }}"), terminate("{{ error.message }}")])
def test_an_error_routes_ending_that_is_left_outside_still_reads_its_error(circus, shop, ending):
    ask, end = get(f"{shop.url}/{{{{ payload.n }}}}"), stop(output="{{ payload.body }}")
    file = flow("start > ask > end; ask:error > bad", ask=ask, bad=ending, end=end)
    status, made = extract(circus, file, ["ask"])
    assert status == 201, made
    assert behaviour(circus, shop, made["file"]) == behaviour(circus, shop, file)


class Drawing:
    """A random flow of steps, calls, choices, error routes, terminals, loops and branches that meet at a Join."""

    def __init__(self, draw, url):
        self.draw, self.url, self.numbers = draw, url, count()
        self.nodes, self.wires = {}, []
        self.close(self.steps(["start"], 4, depth=0))

    def add(self, ports, entry):
        self.nodes[name := f"n{next(self.numbers)}"] = entry
        self.wires += [(port, name) for port in ports]
        return name

    def close(self, ports):
        message = f"End {next(self.numbers)} with {{{{ payload.n }}}}"
        ends = [stop(status, message=message) for status in ("success", "success", "failure", "cancelled")]
        self.add(ports, self.draw.choice([*ends, terminate(message), notify(f"{self.url}/tell", text=message)]))

    def steps(self, ports, most, depth):
        for _ in range(self.draw.randint(1, most)):
            ports = self.draw.choice([self.step, self.call, *([self.choice, self.loop, self.fork] * (depth < 2))])(
                ports, depth + 1
            )
        return ports

    def step(self, ports, depth):
        entries = [set_(n="{{ payload.n + 1 }}"), set_(seen="{{ payload.note is defined }}"), log("{{ payload.note }}")]
        return [self.add(ports, self.draw.choice(entries))]

    def call(self, ports, depth):
        call = self.add(ports, post(f"{self.url}/{next(self.numbers)}/{{{{ payload.n }}}}", json="{{ payload }}"))
        onward = [self.add([call], node("MAPPER", fields={"n": "{{ payload.body.n }}"}, keep=False))]
        match self.draw.choice(["open", "ends", "goes on"]):
            case "ends":
                self.close([f"{call}:error"])
            case "goes on":
                onward.append(f"{call}:error")
        return onward

    def choice(self, ports, depth):
        check = self.add(ports, when("{{ payload.n }}", ">", self.draw.randint(1, 6)))
        one, other = self.draw.sample([f"{check}:yes", f"{check}:no"], 2)
        if self.draw.random() < 0.5:
            self.close([other])
            return [one]
        return [*self.steps([one], 2, depth), other]

    def loop(self, ports, depth):
        loop = self.add(ports, each([{"n": "{{ payload.n }}"}, {"n": 2}]))
        self.wires += [(port, loop) for port in self.steps([f"{loop}:each"], 2, depth)]
        return [self.add([f"{loop}:done"], node("MAPPER", fields={"n": "{{ payload.results | length }}"}))]

    def fork(self, ports, depth):
        first = self.add(ports, set_(forked=True))
        branches = [self.add([first], set_(**{name: "{{ payload.n }}"})) for name in ("left", "right")]
        return [self.add(branches, node("JOIN", mode="merge"))]

    def file(self):
        return flow("; ".join(f"{port} > {target}" for port, target in self.wires), **self.nodes)

    def selection(self):
        """Some nodes that hang together."""
        chosen = [self.draw.choice(list(self.nodes)[:-1])]
        for _ in range(self.draw.randint(0, 5)):
            following = [to for port, to in self.wires if port.partition(":")[0] in chosen and to not in chosen]
            chosen += self.draw.sample(following, min(1, len(following)))
        return chosen


def test_random_flows_behave_the_same_after_any_selection_that_is_accepted(circus, shop):
    accepted = 0
    for seed in SEEDS:
        drawing = Drawing(random.Random(seed), shop.url)
        file = drawing.file()
        replies = (extract(circus, file, drawing.selection()) for _ in range(4))
        if made := next((reply for status, reply in replies if status != 400), None):
            assert behaviour(circus, shop, made["file"]) == behaviour(circus, shop, file), seed
            accepted += 1
    assert accepted > len(SEEDS) / 2
