"""One number or date as a person typed it. What could mean two things is asked about, never guessed."""

import re
from collections.abc import Sequence

from runtime.engine.formulas.spelling import dates, numbers
from runtime.engine.formulas.spelling.numbers import Number


class Unclear(ValueError):
    """The message is for the person who typed it."""


class Ambiguous(Unclear):
    """It is a number or a date, and could be either of two."""


def read_number(typed: str, marks: Sequence[str] = numbers.MARKS) -> Number:
    """A currency is not dropped, since the flow may mean another. `marks` are the decimal marks that it may have."""
    if (unit := numbers.unit_of(typed)) and not unit.isalpha():
        raise Unclear(f"Write the amount alone, without the {unit}.")
    text = "" if any(map(str.isalpha, typed)) else numbers.bare(typed)
    meanings = {number for mark in marks if (number := numbers.read_number(text, mark)) is not None}
    if len(meanings) > 1:
        whole = re.sub(r"[.,]", "", text)
        raise Ambiguous(f"This could be read in two ways. Write {whole} for thousands, or {text}0 for decimals.")
    if not meanings:
        raise Unclear("Write a number, like 12 or 1234.50.")
    return meanings.pop()


def read_date(typed: str, orders: Sequence[str] = dates.ORDERS) -> str:
    """As ISO text. The century is not guessed: it may be a date of birth. `orders` are those that it may be in."""
    found = dates.readings(typed) if re.search(r"[0-9]{4}", typed) else None
    meanings = sorted({iso for order, iso in found.by_order.items() if order in orders}) if found else []
    if not meanings:
        raise Unclear("Write a date that exists, with its whole year, like 2030-12-31.")
    if len(meanings) > 1:
        first, second = meanings[:2]
        days = f"{dates.in_words(first)} or {dates.in_words(second)}"
        raise Ambiguous(f"This could be {days}. Write {first} or {second}.")
    return meanings[0]
