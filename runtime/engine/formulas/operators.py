"""The signs of a formula, each as a maker of closures."""

import operator
from collections.abc import Callable
from decimal import Decimal
from typing import Any, TypeAlias

from runtime.engine.errors import Missing, StepError
from runtime.engine.formulas import numbers
from runtime.engine.formulas.comparing import contains, equal, in_order
from runtime.engine.formulas.fields import Formula
from runtime.engine.scales import LIGHT_BYTES, too_large
from runtime.engine.scope import Scope
from runtime.engine.values import MAX_JSON_BYTES, Value, as_text

Test: TypeAlias = Callable[[Scope, Value, Value], bool]

NUMBERS = (int, Decimal)

_ARITHMETIC: dict[str, tuple[Callable[[int, int], int] | None, Callable[[Decimal, Decimal], Decimal]]] = {
    "+": (operator.add, numbers.EXACT.add),
    "-": (operator.sub, numbers.EXACT.subtract),
    "*": (operator.mul, numbers.EXACT.multiply),
    "/": (None, numbers.divide),
    "//": (operator.floordiv, numbers.floor_divide),
    "%": (operator.mod, numbers.remainder),
    "**": (None, numbers.power),
}


def constant(value: Value) -> Formula:
    return lambda _: value


def arithmetic(sign: str, left: Formula, right: Formula) -> Formula:
    on_integers, on_decimals = _ARITHMETIC[sign]
    calculate, max_bits, divides = numbers.calculate, numbers.MAX_BITS, sign in {"//", "%"}

    def result(scope: Scope) -> Value:
        a, b = left(scope), right(scope)
        if type(a) is int and type(b) is int and on_integers and (b or not divides):
            exact = on_integers(a, b)
            if exact.bit_length() < max_bits:
                return exact
        try:
            return calculate(on_decimals, a, b)
        except StepError as error:
            if sign == "+" and isinstance(text := error.details.get("value"), str) and text in (a, b) and text:
                error.message += "; to join text, use & (written ~) in place of +"
            raise

    return result


def _ordering(holds: Callable[[Any, Any], bool]) -> Test:
    def test(scope: Scope, a: Value, b: Value) -> bool:
        return holds(a, b) if type(a) in NUMBERS and type(b) in NUMBERS else holds(*in_order(scope, a, b))

    return test


TESTS: dict[str, Test] = {
    "eq": equal,
    "ne": lambda scope, a, b: not equal(scope, a, b),
    "gt": _ordering(operator.gt),
    "gteq": _ordering(operator.ge),
    "lt": _ordering(operator.lt),
    "lteq": _ordering(operator.le),
    "in": lambda scope, a, b: contains(scope, b, a),
    "notin": lambda scope, a, b: not contains(scope, b, a),
}


def comparison(first: Formula, rest: list[tuple[Test, Formula]]) -> Formula:
    def result(scope: Scope) -> bool:
        left = first(scope)
        for test, operand in rest:
            right = operand(scope)
            if not test(scope, left, right):
                return False
            left = right
        return True

    return result


def joined(parts: list[str | Formula]) -> Callable[[Scope], str]:
    def result(scope: Scope) -> str:
        text = ""
        for part in parts:
            if type(part) is str:
                text += part
            else:
                text += as_text(part(scope))  # type: ignore[operator]
                if len(text) > MAX_JSON_BYTES:
                    raise too_large()
        if len(text) > LIGHT_BYTES:
            scope.spend(len(text))
        return text

    return result


def or_nothing(formula: Formula) -> Formula:
    def result(scope: Scope) -> Value:
        try:
            return formula(scope)
        except Missing:
            return None

    return result


def or_its_absence(formula: Formula) -> Formula:
    """Gives the error in place of a missing field, for a function to raise only if it needs the value."""

    def result(scope: Scope) -> Value:
        try:
            return formula(scope)
        except Missing as absence:
            return absence.with_traceback(None)

    return result
