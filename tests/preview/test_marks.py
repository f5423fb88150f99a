"""Mistakes in formulas that the editor points out before any run."""

import pytest

from tests.support.flows import flow, get, log, set_, start, stop, when

FIELDS = [
    {"name": "customer", "example": "Ada"},
    {"name": "quantity", "type": "number", "example": 2},
    {"name": "price", "type": "number", "example": 600},
    {"name": "code", "example": "12"},
]


def problems(circus, routes, **nodes):
    return circus.save(flow(routes, **{"start": start(fields=FIELDS), **nodes}))["problems"]


def test_a_misspelt_bare_name_is_answered_with_the_nearest_field(circus, panel):
    formula, told = "{{ quantiy * payload.price }}", "There is no field “quantiy”. The nearest is “quantity”."
    saved = circus.save(flow("start > sum > end", start=start(fields=FIELDS), sum=set_(total=formula)))
    assert [(each["severity"], each["message"]) for each in saved["problems"]] == [("error", f"“sum”: {told}")]
    result = panel(saved, "sum").ask("formula", value=formula)
    assert (result["error"], result["misspelt"]) == (told, {"word": "quantiy", "field": "quantity"})


@pytest.mark.parametrize(
    ("routes", "nodes", "field"),
    [
        ("start > a > end", {"a": set_(x="{{ payload.customer + payload.price }}")}, "customer"),
        ("start > a > b > end", {"a": set_(who="{{ input.customer }}"), "b": log("{{ 2 * payload.who }}")}, "who"),
        (
            "start > a > end",
            {
                "start": start() | {"pin": {"payload": {"a": {"b": []}, "c": [1]}}},
                "a": log("{{ payload.a.b * payload.c }}"),
            },
            "c",
        ),
        ("start > a > end", {"a": set_(x="{{ payload.code + payload.price }} {{ payload.customer ~ 1 }}")}, None),
        (
            "start > a > b > end",
            {"a": set_(customer="{{ payload.code | trim }}"), "b": log("{{ payload.customer + 1 }}")},
            None,
        ),
        ("start > a > b > end", {"a": get("https://shop.example"), "b": log("{{ payload.body.customer + 1 }}")}, None),
    ],
)
def test_calculating_with_what_is_no_number_in_the_sample_marks_the_node(circus, routes, nodes, field):
    marks = [each["message"] for each in problems(circus, routes, **nodes) if each["code"] == "NOT_A_NUMBER"]
    assert [f"the field “{field}”" in message for message in marks] == ([True] if field else [])


def test_a_typed_thousand_with_a_comma_is_a_thousand_in_the_preview(panel):
    asked = when("{{ payload.price }}", ">", "1,000")
    check = panel(flow("start > check", start=start(fields=FIELDS), check=asked), "check")
    result = check.ask("rule", rule=asked["config"]["rules"][0])
    assert (result["error"], result["holds"]) == (None, False)


def test_a_deleted_node_that_others_read_is_named_by_its_label_until_nothing_reads_it(circus):
    end = stop(message="{{ nodes.mapper_x1.total }}")
    saved = circus.save(flow("start > mapper_x1 > end", mapper_x1=set_(total=1) | {"label": "Add up"}, end=end))
    for revision, name in enumerate(("Deleted", "Saved again"), 1):
        file = flow("start > end", end=end) | {"name": name, "revision": revision}
        reply = circus.expect(200, "PUT", f"flows/{saved['id']}/", file)
        assert "the result of “Add up”, which has been deleted" in reply["problems"][0]["message"]
        assert "total from Add up" in reply["cards"]["end"]["summary"]
    reply = circus.expect(200, "PUT", f"flows/{saved['id']}/", flow("start > end") | {"revision": 3})
    assert reply["removedLabels"] == {}
