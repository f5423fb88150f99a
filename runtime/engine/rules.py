"""Conditions: rows of a field, a comparison and a value."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from operator import eq, ge, gt, le, lt, ne
from typing import Annotated, Self, TypeAlias

from pydantic import Field, model_validator

from runtime.engine.errors import StepError
from runtime.engine.forms import Form, Settings
from runtime.engine.formulas import patterns
from runtime.engine.formulas.comparing import check_orderable, contains, paid_text
from runtime.engine.formulas.numbers import spelt_number
from runtime.engine.formulas.operators import NUMBERS, TESTS, Test
from runtime.engine.formulas.spelling.numbers import amount_in, read_number
from runtime.engine.formulas.words import Words
from runtime.engine.scope import ROW_COST, Scope
from runtime.engine.templates import Templates, has_formula, one_of
from runtime.engine.values import Value, as_text, is_empty

Condition: TypeAlias = Callable[[Scope], bool]


def _matches(scope: Scope, value: Value, source: Value) -> bool:
    return patterns.search(scope, value, source) is not None


def is_true(value: Value) -> bool:
    """Forms and files say yes in text."""
    return value.strip().lower() in {"true", "yes", "on", "1"} if isinstance(value, str) else value == 1


def _is_one_of(scope: Scope, value: Value, options: Value) -> bool:
    if not isinstance(options, list):
        text = paid_text(scope, options)
        scope.spend(ROW_COST * text.count(","))
        options = [option for part in text.split(",") if (option := part.strip())]
    return contains(scope, options, value)


@dataclass(frozen=True)
class Comparison:
    label: str
    types: tuple[str, ...]
    test: Test
    needs_value: bool = True
    forgives_missing: bool = False
    date_label: str = ""

    def words(self, *, of_dates: bool) -> str:
        return (of_dates and self.date_label) or self.label


_SINGLE = ("text", "number", "date")
_ORDERED = ("number", "date")
_ANY = (*_SINGLE, "boolean", "list", "object")
COMPARISONS = {
    "=": Comparison("is", (*_SINGLE, "boolean"), TESTS["eq"]),
    "!=": Comparison("is not", (*_SINGLE, "boolean"), TESTS["ne"]),
    "is_one_of": Comparison("is one of", _SINGLE, _is_one_of),
    "is_none_of": Comparison("is none of", _SINGLE, lambda s, a, b: not _is_one_of(s, a, b)),
    ">": Comparison("is over", _ORDERED, TESTS["gt"], date_label="is after"),
    ">=": Comparison("is at least", _ORDERED, TESTS["gteq"], date_label="is on or after"),
    "<": Comparison("is under", _ORDERED, TESTS["lt"], date_label="is before"),
    "<=": Comparison("is at most", _ORDERED, TESTS["lteq"], date_label="is on or before"),
    "contains": Comparison("contains", ("text", "list"), contains),
    "does_not_contain": Comparison("does not contain", ("text", "list"), lambda s, a, b: not contains(s, a, b)),
    "starts_with": Comparison("starts with", ("text",), lambda s, a, b: paid_text(s, a).startswith(paid_text(s, b))),
    "ends_with": Comparison("ends with", ("text",), lambda s, a, b: paid_text(s, a).endswith(paid_text(s, b))),
    "matches": Comparison("matches the pattern", ("text",), _matches),
    "is_true": Comparison("is yes", ("boolean",), lambda _, a, __: is_true(a), needs_value=False),
    "is_empty": Comparison("is empty", _ANY, lambda _, a, __: is_empty(a), needs_value=False, forgives_missing=True),
    "is_not_empty": Comparison(
        "is not empty", _ANY, lambda _, a, __: not is_empty(a), needs_value=False, forgives_missing=True
    ),
}

_PLAINLY_A_DATE = re.compile(r"\d{4}-\d\d-\d\d.*|\{\{ *(today|tomorrow|now)\(\)( *\| *add_\w+\([^)]*\))* *\}\}")
_ORDERINGS = {">": gt, ">=": ge, "<": lt, "<=": le}
_ON_NUMBERS = {"=": eq, "!=": ne, **_ORDERINGS}


def _without_grouping(typed: Value) -> Value:
    """A flow is written with decimal points, so the 1,000 that its author typed is a thousand."""
    if not isinstance(typed, str) or "," not in typed:
        return typed
    return typed if read_number(amount_in(typed)[0], ".") is None else typed.replace(",", "")


class Rule(Settings):
    left: Value = ""
    op: str = "="
    right: Value = None

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        comparison = COMPARISONS.get(self.op)
        if not (comparison or has_formula(self.op)):
            raise ValueError(f"“{self.op}” is not a comparison. Choose one of {', '.join(COMPARISONS)}.")
        if self.left == "":
            raise ValueError("Choose the field to check.")
        if comparison and comparison.needs_value and self.op not in {"=", "!="} and is_empty(self.right):
            raise ValueError("Enter the value to compare with.")
        try:
            if self.op == "matches" and not has_formula(self.right):
                patterns.compiled(as_text(self.right))
            elif self.op in _ORDERINGS and not has_formula(self.right):
                check_orderable(_without_grouping(self.right))
        except StepError as error:
            raise ValueError(f"{error.message}.") from None
        return self

    def compile(self, templates: Templates) -> Condition:
        return templates.by_choice(self.op, COMPARISONS, partial(self._compile_as, templates))

    def _compile_as(self, templates: Templates, op: str) -> Condition:
        comparison = COMPARISONS[op]
        left = templates.optional_value(self.left) if comparison.forgives_missing else templates.value(self.left)
        test, right = comparison.test, templates.value(self.right if comparison.needs_value else None)
        typed = _without_grouping(self.right) if op in _ORDERINGS else self.right
        if (number := spelt_number(_without_grouping(typed))) is not None and (on_numbers := _ON_NUMBERS.get(op)):
            return lambda scope: on_numbers(a, number) if type(a := left(scope)) in NUMBERS else test(scope, a, typed)
        if not (has_formula(typed) or isinstance(typed, list | dict)):
            return lambda scope: test(scope, left(scope), typed)
        return lambda scope: test(scope, left(scope), right(scope))

    def describe(self, words: Words) -> str:
        if not (comparison := COMPARISONS.get(self.op)):
            return f"{words(self.left)} [{words(self.op)}] {words(self.right)}"
        said = comparison.words(of_dates=bool(_PLAINLY_A_DATE.fullmatch(as_text(self.right))))
        return f"{words(self.left)} {said}" + (f" {words(self.right)}" if comparison.needs_value else "")


Rules: TypeAlias = Annotated[list[Rule], Field(min_length=1), Form("Conditions", "rules")]
_MATCHES = {"all": "All conditions", "any": "Any condition"}
Match: TypeAlias = Annotated[str, one_of(_MATCHES), Form("What must hold", "choice", choices=_MATCHES)]


def compile_rules(rules: Sequence[Rule], match: str, templates: Templates) -> Condition:
    conditions = [rule.compile(templates) for rule in rules]
    return templates.by_choice(match, _MATCHES, partial(_together, conditions))


def _together(conditions: list[Condition], match: str) -> Condition:
    if len(conditions) == 1:
        return conditions[0]
    decisive = match == "any"

    def holds(scope: Scope) -> bool:
        for condition in conditions:
            if condition(scope) == decisive:
                return decisive
        return not decisive

    return holds


def describe_rules(rules: Sequence[Rule], match: str, words: Words) -> str:
    return {"all": " and ", "any": " or "}.get(match, " and/or ").join(rule.describe(words) for rule in rules)
