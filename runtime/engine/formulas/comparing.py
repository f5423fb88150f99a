"""Equality and order."""

import re
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from decimal import Decimal
from functools import lru_cache
from typing import Any

from runtime.engine.errors import StepError
from runtime.engine.formulas.numbers import bare_amount, spelt_number, why_no_number
from runtime.engine.formulas.spelling import dates, numbers, typed
from runtime.engine.scope import ROW_COST, Scope
from runtime.engine.values import Value, as_text, is_empty, quote, wrong_value

_TRUTHS = dict.fromkeys(["true", "yes", "on", "1"], True) | dict.fromkeys(["false", "no", "off", "0"], False)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d.{0,24})?")
_LONGEST_DATE = 40


def spelt_date(value: Value, zone: tzinfo) -> datetime | None:
    """A date with no offset is in the flow's time zone."""
    is_short = isinstance(value, str) and len(text := value.strip()) <= _LONGEST_DATE
    return _date_in(text, zone) if is_short else None


@lru_cache(maxsize=4096)
def _date_in(text: str, zone: tzinfo) -> datetime | None:
    """A list's rows repeat their dates, and are all compared with the same one."""
    try:
        moment = datetime.fromisoformat(text) if _ISO_DATE.fullmatch(text) else None
    except ValueError:
        return None
    return moment and (moment if moment.tzinfo else moment.replace(tzinfo=zone))


def iso_date(value: Value) -> str:
    """As ISO text, from any spelling that leaves no doubt, or from Unix time."""
    if spelt_date(value, UTC):
        return str(value)
    text = as_text(value).strip() if isinstance(value, str | int | Decimal) else ""
    try:
        return dates.from_unix_time(text) or typed.read_date(text)
    except typed.Ambiguous as doubt:
        days, _, advice = str(doubt).removeprefix("This ").partition(". W")
        raise wrong_value(value, f"is not a date that can be read in only one way: it {days}; w{advice[:-1]}") from None
    except typed.Unclear:
        raise wrong_value(value, "is not a date written like 2030-12-31 or 2030-12-31T09:00") from None


def as_date(value: Value, zone: tzinfo) -> datetime:
    moment = spelt_date(value, zone) or spelt_date(iso_date(value), zone)
    assert moment
    return moment


def as_truth(value: Value) -> bool:
    if (truth := _TRUTHS.get(as_text(value).strip().lower())) is None:
        raise wrong_value(value, "is neither yes nor no")
    return truth


def equal(scope: Scope, left: Value, right: Value) -> bool:
    if isinstance(left, str) and isinstance(right, str):
        scope.spend(min(len(left), len(right)) >> 4)
        return left == right or (left[4:5] == "-" == right[4:5] and _are_one_time(scope, left, right))
    if isinstance(left, list) and isinstance(right, list):
        scope.spend(ROW_COST * len(left))
        return len(left) == len(right) and all(equal(scope, a, b) for a, b in zip(left, right, strict=True))
    if isinstance(left, dict) and isinstance(right, dict):
        scope.spend(ROW_COST * len(left))
        return left.keys() == right.keys() and all(equal(scope, field, right[name]) for name, field in left.items())
    if isinstance(left, bool) or isinstance(right, bool):
        return left is right or left == _truth_as_text(right) or right == _truth_as_text(left)
    if isinstance(left, int | Decimal) or isinstance(right, int | Decimal):
        return spelt_number(left) == spelt_number(right)
    return left is right


def _are_one_time(scope: Scope, left: str, right: str) -> bool:
    if not (spelt_date(left, scope.zone) and spelt_date(right, scope.zone)):
        return False
    first, second = _times_in_order(scope.zone, left, right)
    return first == second


def _truth_as_text(value: Value) -> object:
    return as_text(value) if isinstance(value, bool) else NotImplemented


def in_order(scope: Scope, left: Value, right: Value) -> tuple[Any, Any]:
    """The two as numbers or as instants, ready for `<`."""
    a, b = spelt_number(left), spelt_number(right)
    if a is not None and b is not None:
        return a, b
    if spelt_date(left, scope.zone) and spelt_date(right, scope.zone):
        return _times_in_order(scope.zone, left, right)
    scope.spend(4 * ROW_COST)
    (a, unit), (b, other_unit) = _amount(left), _amount(right)
    if a is not None and b is not None:
        # A bare 0.2 may or may not mean 20%.
        if unit != other_unit and ((unit and other_unit) or "%" in (unit, other_unit)):
            raise StepError(f"{quote(left)} and {quote(right)} cannot be compared, since their units differ")
        return a, b
    first, second = _date_or_none(left), _date_or_none(right)
    if first and second:
        return _times_in_order(scope.zone, first, second)
    if a is None and first is None:
        so = "it cannot be put in order" if left == right else f"it cannot be compared with {quote(right)}"
        fix = "; check first that it “is not empty”, or give it a fallback" if is_empty(left) else ""
        raise wrong_value(left, f"is neither a number nor a date, so {so}{fix}")
    if b is None and second is None:
        raise wrong_value(right, f"is neither a number nor a date, so {quote(left)} cannot be compared with it")
    raise StepError(f"{quote(left)} and {quote(right)} cannot be compared: one is a number, the other a date")


def check_orderable(value: Value) -> None:
    if _amount(value)[0] is None and _date_or_none(value) is None:
        raise wrong_value(value, "is neither a number nor a date, so nothing can be compared with it")


def _times_in_order(zone: tzinfo, left: str, right: str) -> tuple[float, float]:
    """Beside a time, a date without one stands for its whole day."""
    first, second = as_date(left, zone), as_date(right, zone)
    if (":" in left) != (":" in right):
        with suppress(OverflowError):
            return first.astimezone(zone).toordinal(), second.astimezone(zone).toordinal()
    return first.timestamp(), second.timestamp()


def _amount(value: Value) -> tuple[numbers.Number | None, str]:
    text, unit = bare_amount(value) if isinstance(value, str) else (value, "")
    if (number := spelt_number(text)) is None and (why := why_no_number(text)):
        raise wrong_value(value, why)
    return number, unit


def _date_or_none(value: Value) -> str | None:
    try:
        return iso_date(value)
    except StepError:
        if isinstance(value, str) and dates.looks_like_date(value.strip()):
            raise
        return None


def contains(scope: Scope, whole: Value, part: Value) -> bool:
    if isinstance(whole, list):
        scope.spend(ROW_COST * len(whole))
        return any(equal(scope, member, part) for member in whole)
    if isinstance(whole, dict):
        return paid_text(scope, part) in whole
    return whole is not None and part is not None and paid_text(scope, part) in paid_text(scope, whole)


def paid_text(scope: Scope, value: Value) -> str:
    text = value if type(value) is str else as_text(value)
    scope.spend(len(text))
    return text
