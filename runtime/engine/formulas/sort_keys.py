"""The keys by which a column of cells is sorted."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Any
from unicodedata import normalize

from runtime.engine.errors import StepError
from runtime.engine.formulas.comparing import paid_text, spelt_date
from runtime.engine.formulas.numbers import spelt_number
from runtime.engine.formulas.spelling import dates, numbers
from runtime.engine.scope import ROW_COST, Scope
from runtime.engine.values import Value, is_empty, quote

_ACCENTS = re.compile("[\u0300-\u036f]")
_CLOCK = re.compile(r"([0-9]{1,2})((?::[0-9]{2}){1,2})(?: ?([ap])\.?m\.?)?")
_NUMBER, _DATE, _TEXT, _EMPTY = range(4)
_CELLS_TRIED = 50

Key = tuple[int, Any]


def sort_keys(scope: Scope, cells: Sequence[Value]) -> list[Key]:
    """Numbers, then dates, then text without regard to case or accents, then what is empty."""
    keys = [_key(scope, cell) for cell in cells]
    unread = (
        cell
        for cell, (kind, _) in zip(cells, keys, strict=True)
        if kind == _TEXT or (kind == _NUMBER and type(cell) is str and "," in cell)
    )
    if not any(type(cell) is str and _is_amount_or_date(cell) for cell in islice(unread, _CELLS_TRIED)):
        return keys
    texts = list(dict.fromkeys(cell for cell in cells if type(cell) is str))
    scope.spend(2 * ROW_COST * len(texts))
    if sum(map(_is_amount_or_date, texts)) * 2 < len(texts):
        return keys
    meanings = _amounts(texts) | _dates(scope, texts)
    return [meanings.get(cell, key) if type(cell) is str else key for cell, key in zip(cells, keys, strict=True)]


def are_of_one_scale(keys: list[Key]) -> bool:
    """Whether they are all numbers, or all dates."""
    return {kind for kind, _ in keys} in ({_NUMBER}, {_DATE})


def _key(scope: Scope, cell: Value) -> Key:
    if (number := spelt_number(cell)) is not None:
        return _NUMBER, number
    if moment := spelt_date(cell, scope.zone):
        return _DATE, moment.timestamp()
    text = paid_text(scope, cell).casefold()
    if ":" in text[1:3] and (clock := _CLOCK.fullmatch(text)):
        hour = int(clock[1]) % 12 + 12 * (clock[3] == "p") if clock[3] else int(clock[1])
        text = f"{hour:02}{clock[2]}"
    return _EMPTY if is_empty(cell) else _TEXT, text if text.isascii() else _ACCENTS.sub("", normalize("NFKD", text))


def _is_amount_or_date(text: str) -> bool:
    return numbers.looks_like_number(numbers.amount_in(text)[0]) or _is_date(text)


def _is_date(text: str) -> bool:
    """Without a whole year, it may be a version or a code."""
    return re.search("[0-9]{4}", text) is not None and dates.looks_like_date(text.strip())


def _amounts(texts: list[str]) -> dict[str, Key]:
    amounts = {text: found for text in texts if numbers.looks_like_number((found := numbers.amount_in(text))[0])}
    first, *others = {unit: text for text, (_, unit) in amounts.items() if unit}.values() or [""]
    if others:
        raise StepError(f"{quote(first)} and {quote(others[0])} cannot be put in order, since their units differ")
    readings = [
        {text: (_NUMBER, numbers.read_number(spelt, mark)) for text, (spelt, _) in amounts.items()}
        for mark in numbers.marks_of(spelt for spelt, _ in amounts.values())
    ]
    return _one_order(readings, "As a number", "its decimal mark")


def _dates(scope: Scope, texts: list[str]) -> dict[str, Key]:
    found = {text: each.by_order for text in texts if _is_date(text) and (each := dates.readings(text.strip()))}
    readings = [
        {text: _key(scope, by_order[order]) for text, by_order in found.items()}
        for order in dates.orders_of(map(str.strip, found))
    ]
    return _one_order(readings, "Read a date", "their pattern")


def _one_order(readings: list[dict[str, Key]], function: str, hint: str) -> dict[str, Key]:
    """Cells that can be read in two ways can still be sorted, if both ways give one order."""
    orders = [sorted(reading, key=reading.__getitem__) for reading in readings]
    if not orders or orders[0] != orders[-1]:
        raise StepError(
            "the values can be read in more than one way, so their order is not clear; "
            f"first put them through the function “{function}”, with {hint}"
        )
    return readings[0]
