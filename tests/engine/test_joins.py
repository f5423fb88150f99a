import pytest

from runtime.engine.flowfile import read_flow
from runtime.engine.joins import Joins
from runtime.engine.machine import Machine
from runtime.engine.planning import build_plan
from runtime.engine.scope import Scope
from runtime.engine.values import load_json
from runtime.nodes import kinds
from tests.support.flows import each, flow, node, set_, stop, wait


def played(file, run_input):
    """The run's output, with waits ending in the reverse of the order in which they began."""
    machine = Machine(build_plan(read_flow(file), kinds()), Scope(input=run_input), 10_000)
    while machine.advance() and not machine.finished:
        machine.results.extend((task.number, None) for task in reversed(machine.tasks.hand_out()))
    return load_json(machine.ending.output)


def test_a_join_that_must_wait_is_not_looked_at_again_for_each_other_pass(monkeypatch):
    looks, look = [], Joins._free
    monkeypatch.setattr(Joins, "_free", lambda joins, within: looks.append(within) or look(joins, within))
    steps = {"loop": each(parallel=200), "nap": wait(1), "a": set_(x=1), "join": node("JOIN")}
    file = flow("start > loop:each > nap > join > loop:done > end; loop:each > a > join", **steps)
    assert played(file, [*range(200)])["results"] == [{"a": {"x": 1}, "nap": number} for number in range(200)]
    assert len(looks) <= 2 * 200


def test_a_merge_keeps_a_change_from_a_number_to_yes_or_no():
    steps = {"a": set_(paid=False), "b": set_(lines=[True]), "join": node("JOIN", mode="merge")}
    merged = played(flow("start > a > join > end; start > b > join", **steps), {"paid": 0, "lines": [1]})
    assert (merged["paid"] is False, merged["lines"][0] is True) == (True, True)


@pytest.mark.parametrize("x", [2, 0])
def test_a_change_that_an_earlier_merge_took_in_is_not_taken_for_a_second_change(x):
    merges = dict.fromkeys(["first", "second"], node("JOIN", mode="merge"))
    steps = {"a": set_(x=1), "b": set_(y=1), "c": set_(z=1), "later": set_(x=x), **merges}
    file = flow("start > a > first > later > second > end; start > b > first; a > c > second", **steps)
    assert played(file, {"x": 0}) == {"x": x, "y": 1, "z": 1}


def test_two_changes_since_the_branches_parted_conflict_after_an_earlier_merge_too():
    merges = dict.fromkeys(["first", "second"], node("JOIN", mode="merge"))
    steps = {"a": set_(x=1), "b": set_(y=1), "c": set_(y=2), "end": stop(output="{{ error.code }}"), **merges}
    file = flow("start > a > first > second:error > end; start > b > first; a > c > second", **steps)
    assert played(file, {}) == "MERGE_CONFLICT"
