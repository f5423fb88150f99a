"""Going through the rows of a list, so that an error names its row."""

from collections.abc import Callable
from operator import itemgetter
from typing import Annotated, TypeAlias, TypeVar

import msgspec

from runtime.engine.errors import StepError
from runtime.engine.forms import Form
from runtime.engine.formulas.fields import read
from runtime.engine.formulas.words import Words, field_label
from runtime.engine.scope import ROW_COST, Scope
from runtime.engine.templates import Filled, Templates, fields_used, has_formula, unless_formula
from runtime.engine.values import Value, as_list, as_text, wrong_value

T = TypeVar("T")

Items: TypeAlias = Annotated[Filled, unless_formula(as_list), Form("List", "value", expects="list")]
Column: TypeAlias = Callable[[Scope, list[Value]], list[Value]]

INCOMING_LIST = {"items": "{{ payload }}"}

_NOT_A_NAME = "is what one row holds, not the name of a field; pick the field under “Each row of the list”"

_in_one_spelling = msgspec.json.Encoder(order="sorted", decimal_format="number", enc_hook=str).encode


def field_form(label: str, help_text: str = "", *, advanced: bool = False) -> Form:
    return Form(label, "value", help_text, "Pick a field, or type its name", advanced, items_from="items")


def each_row(scope: Scope, rows: list[Value], formula: Callable[[Scope], T]) -> list[T]:
    """What the formula gives with each row as `item`."""
    scope.spend(ROW_COST * len(rows))
    results: list[T] = []
    try:
        for scope.item in rows:
            results.append(formula(scope))
    except StepError as error:
        raise error.in_row(len(results) + 1) from None
    finally:
        scope.item = None
    return results


def _item_paths(setting: str) -> list[tuple[str | int, ...]]:
    return [use.path for use in fields_used(setting) if use.path[0] == "item"] if has_formula(setting) else []


def compile_column(setting: str, templates: Templates) -> Column:
    """One value for each row. The setting is a field's name, or a formula that reads `item`."""
    formula = templates.value(setting)
    if _item_paths(setting):
        return lambda scope, rows: each_row(scope, rows, formula)
    of_one_row = has_formula(setting) and any(use.path[-2:-1] == (0,) for use in fields_used(setting))

    def column(scope: Scope, rows: list[Value]) -> list[Value]:
        name = as_text(formula(scope))
        scope.spend(ROW_COST * len(rows))
        try:
            return list(map(itemgetter(name), rows))
        except (KeyError, TypeError):
            if of_one_row:
                raise wrong_value(name, _NOT_A_NAME) from None
            return each_row(scope, rows, lambda scope: _nested(scope.item, name))

    return column


def _nested(row: Value, name: str) -> Value:
    if (isinstance(row, dict) and name in row) or not all(name.split(".")):
        return read(row, name)
    for part in name.split("."):
        row = read(row, part)
    return row


def compile_column_name(setting: str, templates: Templates) -> Callable[[Scope], str]:
    """What to call that column: a formula goes by the first field that it reads."""
    if paths := _item_paths(setting):
        return lambda _: str(paths[0][-1])
    return templates.text(setting)


def column_in_words(setting: str, words: Words) -> str:
    return words(setting) if has_formula(setting) else field_label(setting)


def keys_of(scope: Scope, cells: list[Value], *, ignore_case: bool = False) -> list[str]:
    """Cells are alike if they read alike: the number 7 is the text "7", but "007" is not."""
    keys = []
    for cell in cells:
        key = _in_one_spelling(cell).decode() if isinstance(cell, dict | list) else as_text(cell)
        scope.spend(len(key))
        keys.append(key.strip().casefold() if ignore_case else key)
    return keys


def field_names(rows: list[Value]) -> list[str]:
    """Those of all rows, in the order in which they first appear."""
    names: dict[str, Value] = {}
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict):
            raise wrong_value(row, "has no fields; give it some with Map rows first").in_row(number)
        names |= row
    return list(names)
