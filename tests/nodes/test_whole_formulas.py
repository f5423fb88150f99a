import typing

import pytest

from runtime.engine.forms import form_fields
from runtime.nodes import kinds
from tests.support.approvals import approval, asking, request_for
from tests.support.connections import connect, run_step
from tests.support.flows import flow, get, node, post
from tests.support.tables import make_table

WHOLE = "{{ payload.given }}"


def problems_of(circus, step):
    saved = circus.save(flow("start > step > end", step=step))
    return saved, [problem["message"] for problem in saved["problems"] if problem["severity"] == "error"]


def test_no_node_has_a_setting_of_names_and_values_that_refuses_one_formula():
    fields = [(kind, name, info) for kind, model in kinds().items() for name, info, _ in form_fields(model)]
    assert [(kind, name) for kind, name, info in fields if typing.get_origin(info.annotation) is dict] == []


def test_a_request_takes_its_query_headers_and_form_from_the_data(circus, service):
    shop = service()
    step = post(shop.url, query=WHOLE, headers=WHOLE, send="form", form=WHOLE)
    run_step(circus, step, {"given": {"X-Shop": "{{ a }}&b", "n": 2}})
    (got,) = shop.received
    assert got.path == "/?X-Shop=%7B%7B%20a%20%7D%7D%26b&n=2"
    assert (got.headers["x-shop"], got.headers["n"], got.body) == ("{{ a }}&b", "2", b"X-Shop=%7B%7B+a+%7D%7D%26b&n=2")


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({" Host": "other.example"}, "“Host” is a header that data may not set"),
        ({"a\r\nb": "c"}, "is not a header's name"),
        ({"a": "b\r\nc: d"}, "would hold a line break"),
        (None, "an empty value is not a group of fields"),
    ],
)
def test_headers_from_data_are_held_to_the_rules_for_typed_ones(circus, service, given, said):
    shop = service()
    step = get("/orders", headers=WHOLE, connection=connect(circus, "bearer", address=shop.url, token="a-long-token"))
    assert said in run_step(circus, step, {"given": given})["message"]
    assert shop.received == []


def test_a_token_written_into_a_formula_for_all_headers_is_hidden_and_refused(circus):
    saved, errors = problems_of(circus, get("https://a.example", headers="{{ {'Authorization': 'a-typed-token'} }}"))
    assert "a-typed-token" not in str(saved)
    assert "Give each header a row of its own" in errors[0]


def test_a_header_line_pasted_in_place_of_the_formula_does_not_show_its_token(circus):
    saved, errors = problems_of(circus, get("https://a.example", headers="Authorization: Bearer a-typed-token"))
    assert ("a-typed-token" in str(saved), len(errors)) == (False, 1)


def test_text_in_place_of_names_and_values_is_a_problem_that_says_what_to_do(circus):
    assert problems_of(circus, get("https://a.example", query="a={{ payload.a }}"))[1] == [
        "“step”: “Query”: Give each name a value, or pick one field that holds them all."
    ]


@pytest.mark.parametrize(
    ("step", "output"),
    [
        (node("MAPPER", fields=WHOLE, keep=False), {"a.b": 1}),
        (node("MAPPER", fields=WHOLE), {"given": {"a.b": 1}, "a.b": 1}),
        (node("MAP_ROWS", items=[{"id": 7, "more": WHOLE}], fields="{{ item.more }}", keep=False), [{"a.b": 1}]),
        (
            node("MATCH_LISTS", items=[{"id": 7}], key="id", other=[], keep="all", otherwise=WHOLE),
            [{"id": 7, "a.b": 1}],
        ),
    ],
)
def test_fields_are_set_from_one_formula_under_the_names_that_the_data_has(circus, step, output):
    assert run_step(circus, step, {"given": {"a.b": 1}})["output"] == output


ROWS = [{"n": 1}, {"n": 5}]
ONE_AND_FIVE = [{"left": "{{ item.n }}", "op": "=", "right": n} for n in (1, 5)]


@pytest.mark.parametrize(
    ("step", "given", "output"),
    [
        (node("FILTER", items=ROWS, rules=[{"left": "{{ item.n }}", "op": WHOLE, "right": 2}]), ">", [{"n": 5}]),
        (node("FILTER", items=ROWS, rules=[{"left": "{{ item.m }}", "op": WHOLE}]), "is_empty", ROWS),
        (node("FILTER", items=ROWS, rules=ONE_AND_FIVE, match=WHOLE), "all", []),
        (node("FILTER", items=ROWS, rules=ONE_AND_FIVE, match=WHOLE), "Any", ROWS),
        (node("MAPPER", fields={"a": 1}, keep=WHOLE), False, {"a": 1}),
        (node("MAPPER", fields={"a": 1}, keep=WHOLE), "yes", {"given": "yes", "a": 1}),
        (node("MAP_ROWS", items=ROWS, fields={"a": 1}, keep="{{ item.n > 2 }}"), None, [{"a": 1}, {"n": 5, "a": 1}]),
        (node("SUMMARIZE", items=ROWS, totals=[{"name": "t", "op": WHOLE, "field": "n"}]), "average", {"t": 3}),
        (node("SUMMARIZE", items=ROWS, totals=[{"name": WHOLE, "op": "count"}]), "rows", {"rows": 2}),
        (node("JOIN", mode=WHOLE), "named", {"start": {"given": "named"}}),
        (node("JOIN", mode=WHOLE), "merge", {"given": "merge"}),
    ],
)
def test_a_choice_or_a_switch_may_come_from_the_data(circus, step, given, output):
    assert run_step(circus, step, {"given": given})["output"] == output


@pytest.mark.parametrize(
    "step", [node("MAPPER", keep=WHOLE), node("FILTER", items=ROWS, rules=ONE_AND_FIVE, match=WHOLE)]
)
def test_a_choice_from_the_data_that_is_none_of_the_choices_fails_and_is_quoted(circus, step):
    error = run_step(circus, step, {"given": "perhaps"})["output"]
    assert (error["code"], "“perhaps”" in error["message"]) == ("BAD_VALUE", True)


@pytest.mark.parametrize(("is_safe", "sent"), [(True, 2), (False, 1)])
def test_the_data_may_say_whether_a_request_is_safe_to_repeat(circus, service, is_safe, sent):
    shop = service(lambda _: 500)
    step = post(shop.url, {"retry": {"attempts": 2, "waitSeconds": 0}}, repeatSafe=WHOLE)
    run_step(circus, step, {"given": is_safe})
    assert len(shop.received) == sent


def test_a_list_of_addresses_may_hold_formulas(circus, smtp):
    connection = smtp.connection(circus)
    step = node("SEND_MAIL", connection=connection, to=["bo@example.com", "{{ payload }}"], subject="Hello")
    assert run_step(circus, step, "ada@example.com")["status"] == "success"
    assert smtp.mails[0].recipients == ["bo@example.com", "ada@example.com"]


def test_a_method_that_comes_out_as_get_sends_no_body(circus, service):
    shop = service()
    run_step(circus, get(shop.url, method="{{ payload }}", json={"a": 1}), "get")
    assert [(got.method, got.body) for got in shop.received] == [("GET", None)]


def test_rows_are_saved_and_found_by_one_formula_and_an_empty_one_finds_nothing(circus):
    table = make_table(circus, {"SKU": "text"}, [{"SKU": "B"}])
    run_step(circus, node("UPDATE_ROWS", table=table, key="SKU", fields=WHOLE), {"given": {"SKU": "A"}})
    find = node("FIND_ROWS", table=table, where=WHOLE)
    assert run_step(circus, find, {"given": {"SKU": "A"}})["output"]["rows"] == [{"SKU": "A"}]
    assert run_step(circus, find, {"given": None})["output"]["code"] == "BAD_VALUE"


def test_an_approval_takes_whom_to_ask_and_what_to_show_from_one_formula_each(circus):
    step = approval(people="{{ payload.people }}", role="", details=WHOLE)
    run = circus.begin(asking(step), {"people": [circus.email], "given": {"Sum": 640}})
    assert request_for(circus, run)["details"] == [{"label": "Sum", "text": "640"}]
    circus.cancel(run)
