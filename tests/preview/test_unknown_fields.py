import pytest

from editor.preview.problems import field_problems
from runtime.engine.flowfile import read_flow
from runtime.engine.planning import build_plan
from runtime.nodes import kinds
from tests.support.flows import each, flow, get, log, memory, node, set_, start, stop, when

DECLARED = start(fields=[{"name": "price", "type": "number"}, {"name": "rows", "type": "list"}])


def warnings(routes, /, **nodes):
    plan = build_plan(read_flow(flow(routes, **{"start": DECLARED, **nodes})), kinds())
    assert plan.problems == []
    return field_problems(plan)


def says(formula):
    return stop(message=f"{{{{ {formula} }}}}")


def test_a_misspelt_field_is_a_warning_at_its_setting_with_the_nearest_name():
    (problem,) = warnings("start > sum > end", sum=set_(total=1), end=says("payload.totl"))
    assert problem.as_data() == {
        "code": "UNKNOWN_FIELD",
        "severity": "warning",
        "nodeId": "end",
        "port": None,
        "setting": "message",
        "message": "“end” uses the field “totl”, which no earlier node provides. The nearest is “total”. "
        "Pick another field, or set this one earlier.",
    }


@pytest.mark.parametrize(
    ("routes", "nodes", "words"),
    [
        ("start > a > end", {"a": node("MAPPER", fields={"b": 1}, keep=False), "end": says("payload.price")}, "price"),
        ("start > a > end", {"a": get("https://shop.example"), "end": says("payload.price")}, "price"),
        ("start > a > end", {"a": set_(total=1, tax="{{ payload.total }}")}, "total"),
        ("start > a:yes > end", {"a": when("{{ payload.cost }}", ">", 1)}, "cost"),
        ("start > end", {"end": says("input.cost")}, "Start does not declare"),
        ("start > a > end", {"a": set_(total=1), "end": says("nodes.a.cost")}, "“a” does not provide"),
        ("start > a > b > end", {"a": log("{{ nodes.b }}"), "b": set_(x=1)}, "does not come before it"),
        ("start > end", {"end": says("nodes.gone.x")}, "“gone”, but the flow has no node with that id"),
        ("start > end", {"end": says("loop.index")}, "not inside a loop"),
        ("start > end", {"end": says("error.message")}, "no “If it fails” route"),
        ("start > l:each > l:done > end", {"l": each("{{ payload.rows }}"), "end": says("payload.price")}, "price"),
    ],
)
def test_what_cannot_be_there_is_flagged(routes, nodes, words):
    (problem,) = warnings(routes, **nodes)
    assert words in problem.message


@pytest.mark.parametrize(
    ("routes", "nodes"),
    [
        ("start > end", {"start": start(), "end": says("payload.any ~ input.any")}),
        ("start > end", {"start": start(fields=[{"name": "a"}], webhook={}), "end": says("payload.any")}),
        ("start > end", {"end": says("payload.rows[0].any ~ payload.any | default(1)")}),
        ("start > a:yes > end", {"a": when("{{ payload.any }}", "is_empty")}),
        ("start > a > end", {"a": get("https://shop.example"), "end": says("payload.body.any ~ input.price")}),
        ("start > a:error > end", {"a": get("https://shop.example"), "end": says("payload.price ~ error.status")}),
        ("start > a > end", {"a": memory("get", "run", into="seen"), "end": says("payload.seen ~ payload.price")}),
        ("start > l:each > a > l", {"l": each("{{ payload.rows }}"), "a": log("{{ payload.any }} {{ loop.index }}")}),
        ("start > a:yes > b > end; a:no > end", {"a": when(1, "=", 1), "b": set_(x=1), "end": says("payload.x")}),
        ("start > a > b:no > c > a", {"a": log("{{ payload.x }}"), "b": when(1, "=", 1), "c": set_(x=1)}),
        ("start > end; a > end", {"a": log("{{ payload.any }}")}),
    ],
)
def test_nothing_is_said_where_the_field_may_be_there(routes, nodes):
    assert warnings(routes, **nodes) == []


def test_fields_are_followed_to_the_end_of_the_largest_flow_whatever_the_order_of_its_nodes():
    steps = {f"n{n}": set_(**{f"f{n}": f"{{{{ payload.f{n - 1} }}}}" if n else 1}) for n in range(1998)}
    found = warnings(
        " > ".join(["start", *steps, "end"]), end=says("payload.f0 ~ payload.g"), **dict(reversed(steps.items()))
    )
    assert [(problem.node_id, "“g”" in problem.message) for problem in found] == [("end", True)]
