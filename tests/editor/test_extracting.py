import pytest

from tests.support.flows import each, flow, log, memory, node, set_, stop, when

ADD = set_(n="{{ payload.n + 1 }}")
SAY = stop(message="Got {{ payload.n }}")
TELL = node("CONSOLE_TERMINAL")


def extract(circus, file, *node_ids):
    saved = circus.save(file)
    return circus.call("POST", f"flows/{saved['id']}/extract/", {"file": saved, "nodeIds": node_ids, "name": "Part"})


@pytest.mark.parametrize(
    ("file", "chosen"),
    [
        (flow("start > a > b > end", a=ADD, b=ADD, end=SAY), ["a", "b"]),
        (
            flow("start > big:yes > a > end; big:no > end", big=when("{{ payload.n }}", ">", 5), a=ADD, end=SAY),
            ["big", "a"],
        ),
        (
            flow(
                "start > big:yes > end; big:no > no",
                big=when("{{ payload.n }}", ">", 5),
                end=SAY,
                no=stop("failure", message="Small"),
            ),
            ["big", "end", "no"],
        ),
        (
            flow(
                "start > loop:each > a > loop; loop:done > end", loop=each([{"n": 1}, {"n": "{{ payload.n }}"}]), a=ADD
            ),
            ["a"],
        ),
        (
            flow("start > loop:each > a > loop; loop:done > end", loop=each([7, 8]), a=set_(n="{{ loop.index }}")),
            ["loop", "a"],
        ),
    ],
    ids=["steps", "routes that meet", "endings", "a loop's body", "a whole loop"],
)
def test_a_flow_ends_the_same_after_part_of_it_has_become_a_sub_flow(circus, file, chosen):
    status, made = extract(circus, file, *chosen)
    assert status == 201, made
    assert not {each["nodeId"] for each in made["file"]["nodes"]} & set(chosen)
    versions = [circus.publish(each) for each in (file, made["file"])]
    for n in (1, 9):
        before, after = (circus.run(version, {"n": n}) for version in versions)
        assert [after[name] for name in ("status", "message", "output")] == [
            before[name] for name in ("status", "message", "output")
        ]


@pytest.mark.parametrize(
    ("file", "chosen", "reason"),
    [
        (flow("start > a > end", a=ADD), ["start", "a"], "Start has to stay"),
        (flow("start > a", a=ADD), ["a"], "lead nowhere"),
        (flow("start > a > end; start > b > end", a=ADD, b=ADD), ["a", "b"], "begins at one node"),
        (flow("start > a:yes > b > end; a:no > c > end", a=when(1, "=", 1), b=ADD, c=ADD), ["a"], "more than one way"),
        (flow("start > a > b > d > end; a > c > d", a=ADD, b=ADD, c=ADD, d=ADD), ["a", "b", "c"], "more than one way"),
        (flow("start > a:yes > b; a:no > c > end", a=when(1, "=", 1), b=TELL, c=ADD), ["a", "b"], "more than one way"),
        (flow("start > a > b; start > end", a=ADD, b=TELL), ["a"], "Another branch"),
        (flow("start > a > j > end; start > j", a=ADD, j=node("JOIN")), ["a"], "under the name of “a”"),
        (flow("start > loop:each > a > loop; loop:done > end", loop=each(), a=ADD), ["loop"], "whole loop"),
        (flow("start > a > b > end; a:error > b", a=ADD, b=log("{{ error.message }}")), ["a"], "other side"),
        (flow("start > a > end", a=node("REMOVE_DUPLICATES", items=[], across="runs")), ["a"], "own memory"),
        (flow("start > a > b > end", a=ADD, b=log("{{ nodes.a.n }}")), ["a"], "other side"),
        (flow("start > a > end", a=log("{{ input.n }}")), ["a"], "other side"),
        (flow("start > loop:each > a > loop", loop=each(), a=log("{{ loop.index }}")), ["a"], "other side"),
        (flow("start > a > end", a=memory("add", "persist", value=1)), ["a"], "own memory"),
        (
            flow("start > loop:each > a:yes > loop; a:no > b", loop=each(), a=when(1, "=", 1), b=node("BREAK")),
            ["a", "b"],
            "belongs to a loop",
        ),
    ],
)
def test_a_selection_that_would_behave_differently_is_refused_and_makes_no_flow(circus, file, chosen, reason):
    status, reply = extract(circus, file, *chosen)
    assert (status, reason in reply["detail"]) == (400, True), reply
    assert circus.get("flows/")["results"][0]["name"] == file["name"]
