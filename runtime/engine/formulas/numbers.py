"""Decimal arithmetic, in which text that spells a number counts as that number."""

import decimal
import re
from collections.abc import Callable
from decimal import Decimal
from functools import cache, lru_cache
from typing import TypeAlias

from runtime.engine.errors import StepError, TooLarge
from runtime.engine.formulas.spelling import numbers as spelling
from runtime.engine.formulas.spelling import typed
from runtime.engine.values import MAX_DIGITS, Value, wrong_value

Number: TypeAlias = spelling.Number

MAX_BITS = MAX_DIGITS * 33 // 10
EXACT = decimal.Context(prec=MAX_DIGITS, Emax=MAX_DIGITS, Emin=-MAX_DIGITS, rounding=decimal.ROUND_HALF_UP)
_ENDLESS_DIGITS = 28
_SPELT = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)")
_PUNCTUATED = re.compile(r"[-−–(]? ?[0-9.,][0-9.,'’\s]{1,50}[-)]?")


def spelt_number(value: Value) -> Number | None:
    """A lone point is a decimal point, as programs write it. Other spellings count if they leave no doubt."""
    if type(value) is int or type(value) is Decimal:
        return value
    if isinstance(value, str) and len(text := value.strip()) <= MAX_DIGITS:
        if _SPELT.fullmatch(text):
            return Decimal(text) if "." in text else int(text)
        if _PUNCTUATED.fullmatch(text):
            return _as_people_write(text)
    return None


@lru_cache(maxsize=4096)
def _as_people_write(text: str) -> Number | None:
    try:
        return None if spelling.are_ids([text]) and "." in text else typed.read_number(text)
    except typed.Unclear:
        return None


def as_number(value: Value) -> Number:
    if (number := spelt_number(value)) is None:
        raise wrong_value(value, why_no_number(value) or "is not a number")
    return number


def bare_amount(value: str) -> tuple[str, str]:
    """What may spell its number, and its unit. People write prices, so 1.200 € may be twelve hundred."""
    text, unit = spelling.amount_in(value)
    if unit not in {"", "%"} and spelling.may_be_thousands(text):
        raise wrong_value(value, "could be thousands or have three decimals; use “As a number” with its decimal mark")
    return text, unit


def as_one_column(cells: list[Value]) -> list[Value]:
    """With 1.200 read as twelve hundred where other cells, such as 5,50, show the comma to be the decimal mark."""
    texts = [cell.strip() for cell in cells if type(cell) is str]
    if not any("," in text for text in texts) or not (unclear := set(filter(spelling.may_be_thousands, texts))):
        return cells
    if not (marks := spelling.marks_of(texts)):
        raise wrong_value(
            min(unclear), "could be thousands or have three decimals, since both marks are used beside it"
        )
    if marks != [","]:
        return cells
    return [int(cell.replace(".", "")) if type(cell) is str and cell.strip() in unclear else cell for cell in cells]


def why_no_number(value: Value) -> str:
    """For text that a person would take for a number."""
    text, unit = spelling.amount_in(value) if isinstance(value, str) else ("", "")
    if not spelling.looks_like_number(text):
        return ""
    if unit:
        return f"is not a number, since it has the unit {unit}; leave that out, or use the function “As a number”"
    if spelt_number(text) is not None:
        return ""
    whole = re.sub("[.,]", "", text)
    return f"is not a number that can be read in only one way; write {whole} for thousands, or {text}0 for decimals"


def as_whole(value: Value, least: int, most: int) -> int:
    number = as_number(value)
    if not least <= number <= most or number != int(number):
        raise wrong_value(value, f"is not a whole number from {least:,} to {most:,}")
    return int(number)


def calculate(operation: Callable[[Decimal, Decimal], Decimal], left: Value, right: Value) -> Number:
    try:
        result = operation(
            left if type(left) is Decimal else Decimal(left if type(left) is int else as_number(left)),
            right if type(right) is Decimal else Decimal(right if type(right) is int else as_number(right)),
        )
        if not result.is_finite():
            raise ZeroDivisionError
        return int(result) if result == result.to_integral_value() else EXACT.normalize(result)
    except ZeroDivisionError:
        raise StepError("a number cannot be divided by zero; check for 0 with an If first", value=0) from None
    except decimal.Overflow:
        raise TooLarge(f"the result would have more than {MAX_DIGITS:,} digits") from None
    except decimal.DecimalException:
        raise wrong_value(left, "gives no result in this calculation") from None


@cache
def _with_digits(count: int) -> decimal.Context:
    return decimal.Context(prec=count)


def _cut_if_endless(result: Decimal) -> Decimal:
    if f"{result.copy_abs():e}".find("e") <= MAX_DIGITS:  # Its digits and a point. Listing them takes far longer.
        return result
    return _with_digits(_ENDLESS_DIGITS + max(result.adjusted(), 0)).plus(result)


def divide(left: Decimal, right: Decimal) -> Decimal:
    if not right:
        raise ZeroDivisionError
    return _cut_if_endless(EXACT.divide(left, right))


def floor_divide(left: Decimal, right: Decimal) -> Decimal:
    return EXACT.divide(EXACT.subtract(left, remainder(left, right)), right)


def remainder(left: Decimal, right: Decimal) -> Decimal:
    """Takes the sign of the divisor, as spreadsheets do."""
    if not right:
        raise ZeroDivisionError
    rest = EXACT.remainder(left, right)
    return EXACT.add(rest, right) if rest and (rest < 0) != (right < 0) else rest


def power(base: Decimal, exponent: Decimal) -> Decimal:
    if exponent == exponent.to_integral_value():
        return _cut_if_endless(EXACT.power(base, exponent)) if exponent else Decimal(1)
    rough = decimal.Context(prec=_ENDLESS_DIGITS, Emax=MAX_DIGITS, Emin=-MAX_DIGITS)
    return rough.power(rough.plus(base), rough.plus(exponent))


def total(values: list[Value]) -> Number:
    if (types := set(map(type, values))) <= {int}:
        return calculate(EXACT.add, sum(values), 0)

    def add_all(start: Decimal, _: Decimal) -> Decimal:
        with decimal.localcontext(EXACT):
            return Decimal(sum(values if types <= {int, Decimal} else map(as_number, as_one_column(values)), start))

    return calculate(add_all, 0, 0)
