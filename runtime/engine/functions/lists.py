"""Functions for lists."""

from collections.abc import Callable
from functools import cmp_to_key

import msgspec

from runtime.engine.errors import Missing, StepError
from runtime.engine.formulas.comparing import in_order, paid_text
from runtime.engine.formulas.fields import read
from runtime.engine.formulas.numbers import Number, as_one_column, calculate, divide, spelt_number, total
from runtime.engine.formulas.sort_keys import sort_keys
from runtime.engine.functions.declaring import Group
from runtime.engine.scope import ROW_COST, Scope
from runtime.engine.values import Value, as_list, as_text, is_empty, wrong_value

function = Group("Lists", ("list",))


def column(scope: Scope, value: Value, field: Value = None) -> list[Value]:
    """The items of a list, or one field of each."""
    rows = as_list(value)
    scope.spend(ROW_COST * len(rows))
    if field is None:
        return rows
    cells: list[Value] = []
    try:
        cells.extend(read(row, field) for row in rows)
    except StepError as error:
        raise error.in_row(len(cells) + 1) from None
    return cells


def _filled(scope: Scope, value: Value, field: Value) -> list[Value]:
    return [cell for cell in column(scope, value, field) if not is_empty(cell)]


def _extreme(pick: Callable[..., int], scope: Scope, cells: list[Value]) -> Value:
    meanings = as_one_column(cells)

    def compare(left: int, right: int) -> int:
        a, b = in_order(scope, meanings[left], meanings[right])
        return int(a > b) - int(a < b)

    return cells[pick(range(len(cells)), key=cmp_to_key(compare))] if cells else None


@function("Count", '["a", "b"] | length', 2, takes=("list", "text"))
def length(_: Scope, value: Value) -> int:
    """The number of items in a list, or of characters in text."""
    if not isinstance(value, list | str | dict):
        raise wrong_value(value, "is not a list or text, so it cannot be counted")
    return len(value)


@function("First item", '["a", "b"] | first', "a")
def first(_: Scope, value: Value) -> Value:
    """The first item of a list."""
    if not as_list(value):
        raise Missing("the list is empty, so it has no first item")
    return value[0]


@function("Last item", '["a", "b"] | last', "b")
def last(_: Scope, value: Value) -> Value:
    """The last item of a list."""
    if not as_list(value):
        raise Missing("the list is empty, so it has no last item")
    return value[-1]


@function("One field of each", '[{"name": "Tea"}, {"name": "Jam"}] | pick("name")', ["Tea", "Jam"])
def pick(scope: Scope, value: Value, field: Value) -> list[Value]:
    """Takes the same field from every item."""
    return column(scope, value, field)


@function("Sum", "[19.99, 0.1, 0.2] | sum", spelt_number("20.29"))
def sum_(scope: Scope, value: Value, field: Value = None) -> Number:
    """Adds up the items, or one field of each, as in sum("price"). Empty ones are left out."""
    return total(_filled(scope, value, field))


@function("Average", "[1, 2, 6] | average", 3)
def average(scope: Scope, value: Value, field: Value = None) -> Number | None:
    """The average of the items, or of one field of each. Empty ones are left out."""
    cells = _filled(scope, value, field)
    return calculate(divide, total(cells), len(cells)) if cells else None


@function("Smallest", "[4, 2, 9] | min", 2)
def min_(scope: Scope, value: Value, field: Value = None) -> Value:
    """The smallest number or earliest date."""
    return _extreme(min, scope, _filled(scope, value, field))


@function("Largest", "[4, 2, 9] | max", 9)
def max_(scope: Scope, value: Value, field: Value = None) -> Value:
    """The largest number or latest date."""
    return _extreme(max, scope, _filled(scope, value, field))


@function("Join into text", '["tea", "milk"] | join(", ")', "tea, milk")
def join(scope: Scope, value: Value, separator: Value = ", ") -> str:
    """Writes the items one after another, with the separator between them."""
    members, mark = column(scope, value), as_text(separator)
    scope.spend(len(members) * len(mark))
    return mark.join(paid_text(scope, member) for member in members)


@function("Sort", "[10, 9, 2] | sort", [2, 9, 10])
def sort(scope: Scope, value: Value, field: Value = None) -> list[Value]:
    """Puts the items in rising order, or in that of one of their fields."""
    cells = column(scope, value, field)
    scope.spend(4 * ROW_COST * len(cells))
    keys = sort_keys(scope, cells)
    return [value[position] for position in sorted(range(len(keys)), key=keys.__getitem__)]


@function("Reverse", "[1, 2, 3] | reverse", [3, 2, 1])
def reverse(scope: Scope, value: Value) -> list[Value]:
    """Turns a list back to front."""
    return column(scope, value)[::-1]


@function("Without repeats", '["a", "b", "a"] | unique', ["a", "b"])
def unique(scope: Scope, value: Value) -> list[Value]:
    """Keeps the first of items that are alike."""
    kept: dict[bytes | str, Value] = {}
    for member in column(scope, value):
        key = msgspec.json.encode(member, order="sorted", enc_hook=str) if isinstance(member, dict) else as_text(member)
        scope.spend(len(key))
        kept.setdefault(key, member)
    return list(kept.values())


@function("Add an item", '["a"] | append("b")', ["a", "b"])
def append(scope: Scope, value: Value, member: Value) -> list[Value]:
    """The list with one more item at its end."""
    return concat(scope, value, [member])


@function("Add a list", '["a"] | concat(["b", "c"])', ["a", "b", "c"])
def concat(scope: Scope, value: Value, other: Value) -> list[Value]:
    """The items of both lists."""
    scope.hold(value)
    scope.hold(other)
    return as_list(value) + as_list(other)
