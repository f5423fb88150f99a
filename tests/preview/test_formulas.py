import pytest

from tests.support.flows import flow, set_

SAMPLE = {"name": "Ada", "price": 19.99, "due": "2030-01-31", "rows": [{"n": 4}, {"n": 5}]}


@pytest.fixture
def end(panel):
    return panel(flow("start > sample > end", {"timeZone": "Europe/Berlin"}, sample=set_(**SAMPLE)), "end")


@pytest.mark.parametrize(
    ("question", "words", "kind"),
    [
        ({"value": "{{ payload.price * 3 }}"}, "59.97", "number"),
        ({"value": "Hello {{ payload.name }}", "asText": True}, "Hello Ada", None),
        ({"value": "{{ payload.due | at('09:00') }}"}, "2030-01-31T09:00:00+01:00", "date"),
        ({"value": "{{ payload.rows | pick('n') }}"}, "2 items: 4, 5", "list"),
        ({"value": "{{ item.n > 3 }}", "items": "{{ payload.rows }}"}, "yes", "boolean"),
    ],
)
def test_a_formula_gives_what_a_run_would(end, question, words, kind):
    assert end.ask("formula", **question) == {"words": words, "type": kind, "error": None}


@pytest.mark.parametrize(
    ("formula", "words"),
    [("payload.prize", "the nearest is “price”"), ("payload.price *", "unfinished"), ("9 ** 999999999", "digits")],
)
def test_a_formula_that_cannot_be_worked_out_says_why(end, formula, words):
    assert words in end.ask("formula", value=f"{{{{ {formula} }}}}")["error"]


def test_a_condition_says_whether_it_holds_and_the_type_of_its_field(end):
    result = end.ask("rule", rule={"left": "{{ payload.price }}", "op": ">", "right": 10})
    assert result == {"words": "19.99 is over 10?", "type": "number", "holds": True, "error": None}


def test_an_unfinished_condition_gives_its_fields_value_and_no_error(end):
    result = end.ask("rule", rule={"left": "{{ payload.due }}", "op": ">"})
    assert result == {"words": "In the sample: 2030-01-31", "type": "date", "holds": None, "error": None}


def test_a_missing_field_is_empty_but_cannot_be_compared(end):
    assert end.ask("rule", rule={"left": "{{ payload.phone }}", "op": "is_empty"})["holds"] is True
    assert "no field “phone”" in end.ask("rule", rule={"left": "{{ payload.phone }}", "op": "=", "right": 1})["error"]


def test_a_condition_that_fails_only_by_its_capitals_says_so(end):
    assert "Capitals" in end.ask("rule", rule={"left": "de ", "op": "=", "right": "DE"})["hint"]
    assert "hint" not in end.ask("rule", rule={"left": "at", "op": "=", "right": "DE"})


def test_only_a_missing_field_that_is_no_misspelling_is_offered_a_fallback(end):
    errors = [end.ask("formula", value=f"{{{{ payload.{name} }}}}")["error"] for name in ("mobile", "prize")]
    assert ["“Or, if missing”" in error for error in errors] == [True, False]
