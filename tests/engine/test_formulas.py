import json
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.engine.errors import BadFormula, StepError
from runtime.engine.rules import Rule
from runtime.engine.scope import Scope
from runtime.engine.templates import Templates
from runtime.engine.values import BadJson, dump_json, parse_json

DATA = {
    "items": [3, 1, 2],
    "keys": "k",
    "First name": "Zoë",
    "price": Decimal("19.99"),
    "whole": Decimal("12.00"),
    "long": 12345678901234567890123,
    "none": None,
    "typed": " 9 ",
    "code": "{{ 1 + 1 }}",
}


def evaluate(template, payload=DATA, **scope):
    return Templates().value(template)(Scope(payload=payload, **scope))


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{{ 0.1 + 0.2 }}", "0.3"),
        ("{{ payload.price * 3 }}", "59.97"),
        ("{{ 0.12345678901234567890123 + 0 }}", "0.12345678901234567890123"),
        ("{{ payload.long + 1 }}", "12345678901234567890124"),
        ("{{ payload.long * 10 / 10 }}", "12345678901234567890123"),
        ("{{ 1 / 3 }}", "0.3333333333333333333333333333"),
        ("{{ 1.5 * 2 }}", "3"),
        ("{{-1}}", "-1"),
        ("{{ [-7 // 2, -7 % 2, 7.5 % 2, 2 ** 10, 9 ** 0.5, 0 ** 0] }}", "[-4,1,1.5,1024,3,1]"),
        ("{{ payload.typed + 1 }}", "10"),
        ("{{ ['20' < '100', '7' == 7, '007' == '7', true == 1, none == 0] }}", "[true,true,false,false,false]"),
        ("{{ '2030-01-01T00:30+01:00' < '2030-01-01' }}", "true"),
        ("{{ payload.items }}", "[3,1,2]"),
        ("{{ payload.keys ~ payload['First name'] ~ payload.items[0] ~ payload.items[-1] }}", '"kZoë32"'),
        ("  {{ payload.items[1:] }} ", "[1,2]"),
        ("{{ payload.whole }} {{ payload.none }}|{{ payload.items }} {{ true }}", '"12 |[3,1,2] true"'),
        ("{{ payload.code }}!", '"{{ 1 + 1 }}!"'),
        ("a {# b #}\r\n{{ '}}' }}\n", '"a {# b #}\\r\\n}}\\n"'),
        ("{{ {'a': {'b': 1}} }}", '{"a":{"b":1}}'),
        ("{{ payload.no.such | default(0) }}", "0"),
        ("{{ [payload.none | default('x'), 0 | default('x')] }}", '["x",0]'),
        ("{{ [0 | default(payload.no), 1 | default(fallback=payload.no.such)] }}", "[0,1]"),
        ("{{ payload.no | default(payload.nor) | default(payload.keys) }}", '"k"'),
        ("{{ [payload.items[2.0], payload.items['1.0']] }}", "[2,1]"),
        ("{{ payload.whole-payload.items[0]-round(1.2)-1 }}", "7"),
        ("{{ 'yes' if 2 in payload.items and not payload.none else 'no' }}", '"yes"'),
        ("{{ payload.no is defined }}", "false"),
        ("{{ round(payload.price * 2, 1) }}", "40"),
        ("{{ 1234.5 | money('EUR', 'de') }}", '"1.234,50\u00a0€"'),
        ("{{ '2030-03-09T07:05' | date('dddd, DD.MM.YYYY at HH:mm') }}", '"Saturday, 09.03.2030 at 07:05"'),
    ],
)
def test_a_formula_gives_exactly_this(template, expected):
    assert dump_json(evaluate(template)).decode() == expected


def test_days_keep_their_time_across_a_clock_change_and_hours_do_not():
    berlin = {"zone": ZoneInfo("Europe/Berlin")}
    assert evaluate("{{ '2030-03-30T09:00' | add_days(1) }}", **berlin) == "2030-03-31T09:00:00+02:00"
    assert evaluate("{{ '2030-03-30T09:00' | add_hours(24) }}", **berlin) == "2030-03-31T10:00:00+02:00"
    assert evaluate("{{ '2030-03-30T23:30Z' | date }}", **berlin) == "2030-03-31"


@pytest.mark.parametrize(
    ("template", "words"),
    [
        ("{{ payload.prise }}", "no field “prise”; the nearest is “price”"),
        ("{{ payload.items.price }}", "a list of 3 items"),
        ("{{ payload.items[3] }}", "no item [3] in a list of 3"),
        ("{{ payload.items[0.5] }}", "no item [0.5] in a list of 3"),
        ("{{ payload.items.length }}", "written | length"),
        ("{{ payload.Keys }}", "the nearest is “keys”"),
        ("{{ payload.none | default(payload.prise) }}", "no field “prise”"),
        ("{{ 'a' + 'b' }}", "to join text"),
        ("{{ payload.__class__ }}", "no field “__class__”"),
        ("{{ payload['First name'] * 2 }}", "“Zoë” is not a number"),
        ("{{ 'a' * 1000000 }}", "“a” is not a number"),
        ("{{ true + 1 }}", "“true” is not a number"),
        ("{{ 'pear' > 'apple' }}", "“pear” is neither a number nor a date"),
        ("{{ 1 / 0 }}", "divided by zero"),
        ("{{ 9 ** (9 ** 9) }}", "more than 1,000 digits"),
        ("{{ loop.item }}", "not inside a loop"),
        ("{{ '9999-12-31' | add_days(5) }}", "out of range"),
        ("{{ [{'a': 1}, {}] | sum('a') }}", "in row 2"),
    ],
)
def test_an_error_names_the_field_or_the_value(template, words):
    with pytest.raises(StepError) as caught:
        evaluate(template)
    assert words in caught.value.message


@pytest.mark.parametrize(
    "template",
    [
        "{{ 1 + }}",
        "{{ }}",
        "{{ payload",
        "{{ 1 2 }}",
        "{{ payload.a = 1 }}",
        "{{ total }}",
        "{{ item }}",
        "{{ payload.keys() }}",
        "{{ range(9) }}",
        "{{ 1 | attr('real') }}",
        "{{ 1 | round(1, 2, 3) }}",
        "{{ '\\ud800' }}",
        "{% for x in payload %}",
        pytest.param("{{ " + "(" * 900 + "1" + ")" * 900 + " }}", id="deep"),
        pytest.param("{{ " + "1+" * 1500 + "1 }}", id="long"),
    ],
)
def test_what_is_no_formula_is_refused_before_running(template):
    with pytest.raises(BadFormula):
        Templates().value(template)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("1 +", "is unfinished"),
        ("(1 + '$?'", "is unfinished"),
        ("1)", "Check its signs"),
        ("'open", "Close its quote"),
        ("$json.n", "without $"),
        ("payload.a && payload.b", "“and”"),
        ("payload.a || payload.b", "“or”"),
        ("payload.a === 1", "== or !="),
        ("!payload.a", "“not”"),
        ("payload.a ? 1 : 2", "a if test else b"),
        ("payload?.a", "default"),
        ("payload.a == “yes”", "straight quotes"),
        ("paylod.n", "Did you mean payload?"),
        ("items", "payload.items"),
        ("payload.First name", "payload['First name']"),
        ("round(payload.Unit price, 2)", "payload['Unit price']"),
        ("payload.a payload.b", "Put a sign"),
        ("payload.x-api-key | upper", "payload['x-api-key']"),
    ],
)
def test_a_slip_in_a_formula_is_answered_with_what_to_write(formula, words):
    with pytest.raises(BadFormula) as caught:
        Templates().value("{{ " + formula + " }}")
    assert words in str(caught.value)


@pytest.mark.parametrize(
    "formula",
    [
        "payload | replace('a', payload)",
        "payload | split('') | join(payload)",
        "[" + "payload, " * 300 + "]",
        " ~ ".join(["payload"] * 40),
    ],
    ids=["replace", "join", "list", "text"],
)
def test_a_formula_cannot_eat_the_memory(formula):
    with pytest.raises(StepError) as caught:
        evaluate("{{ " + formula + " }}", "a" * 1_000_000)
    assert caught.value.code == "TOO_LARGE"


@pytest.mark.parametrize(
    ("left", "op", "right", "holds"),
    [
        ("{{ payload.price }}", "=", "19.990", True),
        ("{{ payload.typed }}", ">=", 9, True),
        ("{{ payload.items }}", "contains", "2", True),
        ("{{ payload.none }}", "contains", "a", False),
        ("{{ payload.none }}", "does_not_contain", "a", True),
        ("{{ payload.items }}", "does_not_contain", "2", False),
        ("AT", "is_one_of", "DE, AT ,CH", True),
        ("A", "is_one_of", "DE, AT", False),
        ("{{ '' }}", "is_one_of", "DE, AT,", False),
        (7, "is_one_of", "5, 7", True),
        (7, "is_one_of", 7, True),
        ("2", "is_one_of", "{{ payload.items }}", True),
        ("Smith, Jo", "is_one_of", ["Smith, Jo"], True),
        ("007", "is_none_of", "5, 7", True),
        ("{{ payload.long }}", "starts_with", 123, True),
        ("{{ payload.keys }}", "ends_with", "K", False),
        ("a" * 5000 + "!", "matches", "^(a+)+$", False),
        ("Zoë", "matches", r"^\pL+$", True),
        ("{{ payload.nothing }}", "is_empty", None, True),
        ("{{ {} }}", "is_empty", None, True),
        (0, "is_empty", None, False),
        (False, "is_not_empty", None, True),
        ("false", "is_true", None, False),
        ("Yes", "is_true", None, True),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_condition_compares_as_people_expect(left, op, right, holds):
    assert Rule(left=left, op=op, right=right).compile(Templates())(Scope(payload=DATA)) is holds


_ATOMS = [
    "payload",
    "payload.items",
    "payload.price",
    "payload.none",
    "0",
    "-1.5",
    "1e999",
    "'x'",
    "'2030-01-31'",
    "[]",
]
_SIGNS = ["+", "-", "*", "/", "//", "%", "**", "~", "<", "==", "in", "and", "if"]


def _formulas():
    from runtime.engine.functions import FUNCTIONS

    def larger(part):
        call = st.tuples(st.sampled_from(sorted(FUNCTIONS)), st.lists(part, max_size=3))
        return st.one_of(
            st.tuples(part, st.sampled_from(_SIGNS), part).map(lambda three: f"({' '.join(three)})"),
            st.tuples(part, part).map(lambda two: f"({two[0]})[{two[1]}]"),
            call.map(lambda two: f"{two[0]}({', '.join(two[1])})"),
        )

    return st.recursive(st.sampled_from(_ATOMS), larger, max_leaves=5)


@given(st.lists(_formulas() | st.text(max_size=12), min_size=10, max_size=10))
def test_any_formula_gives_json_or_a_plain_error(formulas):
    for formula in formulas:
        try:
            parse_json(dump_json(evaluate("{{ " + formula + " }}")))
        except (BadFormula, StepError) as error:
            assert getattr(error, "message", str(error))  # noqa: PT017


@given(st.integers(98, 103), st.text('[]{}"\\a', max_size=200))
def test_nesting_is_counted_by_structure_and_never_by_text(depth, text):
    value = text
    for level in range(depth):
        value = [text, value, []] if level % 2 else {text: value}
    data = json.dumps(value).encode()
    if depth <= 100:
        assert parse_json(data) == value
    else:
        with pytest.raises(BadJson, match="100 levels"):
            parse_json(data)
