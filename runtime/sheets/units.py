"""A row under the header that gives each column's unit. Read as data, it would turn every column into text."""

import re
from itertools import zip_longest

from runtime.engine.formulas.spelling.dates import looks_like_date
from runtime.engine.formulas.spelling.numbers import amount_in, looks_like_number, unit_of
from runtime.engine.values import Value, as_text

_UNIT = (
    r"[kcmµ]?[gml][²³23]?|t|lbs?|oz|ft|in|mi|ha|[kM]?Wh?|[kM]?[VAJN]|[khM]?Pa|bar|psi|k?Hz|ppm|rpm|kcal|°[CF]?|K|[kMG]B"
    r"|m?s|sec|min|h|hrs?|d|hours?|days?|weeks?|months?|years?|pcs|pieces|units?|Einheit|each|count|Stk|Stück|text|number|date"
    r"|[YMDJT]{2,4}(?:[-./][YMDJT]{2,4}){2}|hh:mm(?::ss)?"
)
_KNOWN = re.compile(rf"(?:in |per )?(?:{_UNIT})\.?", re.IGNORECASE)
_BRACKETED = re.compile(r"\(.{1,20}\)|\[.{1,20}\]")
_NO_VALUE = re.compile(r"[-–—?]*|#?n[/.]?a\.?|null|none|nan|tb[acd]|unknown", re.IGNORECASE)


def gives_units(row: list[Value], below: list[list[Value]]) -> bool:
    """It has units above numbers or dates, and nothing that could be data."""
    cells = [as_text(cell) for cell in row]
    filled = [
        (cell, column)
        for cell, column in zip(cells, zip_longest(*below, fillvalue=""), strict=False)
        if not _NO_VALUE.fullmatch(cell)
    ]
    above_amounts = [cell for cell, column in filled if _holds_amounts(column)]
    if not above_amounts or any(_is_amount(cell) for cell, _ in filled):
        return False
    others = [cell for cell, column in filled if not _holds_amounts(column)]
    known = sum(map(_is_unit, above_amounts))
    return known * 2 >= len(above_amounts) and all(_is_unit(cell) for cell in others)


def _is_amount(cell: Value) -> bool:
    return not isinstance(cell, str) or looks_like_number(amount_in(cell)[0]) or looks_like_date(cell)


def _holds_amounts(column: tuple[Value, ...]) -> bool:
    filled = [cell for cell in column if cell != ""]
    return sum(map(_is_amount, filled)) * 2 > len(filled)


def _is_unit(cell: str) -> bool:
    parts = [cell] if _KNOWN.fullmatch(cell) else [part.strip() for part in cell.removeprefix("in ").split("/")]
    return bool(_BRACKETED.fullmatch(cell)) or all(
        part and (_KNOWN.fullmatch(part) or unit_of(part) == part) for part in parts
    )
