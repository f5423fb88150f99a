"""Codes that are spelt like numbers or dates: the section 1.10, the sort code 20-11-45."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Any, NamedTuple

from runtime.engine.values import Value, as_text

_NAMES_CODES = re.compile(
    r"(\w+ ?)?code|(\w+ )?(id|version)|(section|chapter|clause|sku|ref)( no| number)?"
    r"|\w*nummer|(\w+ ?)?nr|(article|item|part) (no|number)"
)
_NAMES_DATES = re.compile(r"dat(e|um|a)|fecha|due|expir")
_NAMES_MONTHS = re.compile(r"month|monat|maand|period|zeitraum")
_MONTH = re.compile(r"1?[0-9]\.(19|20)[0-9]{2}")
_LEVELS = re.compile(r"[0-9]+(\.(0|[1-9][0-9]*))?")
"""Nobody counts 5.00 or 5.05, so one such cell shows a column of amounts."""
_THREE_PARTS = re.compile(r"[0-9][0-9]?([-/.])[0-9][0-9]?\1[0-9][0-9]")
_SORT_CODE = re.compile(r"[0-9]{2}-[0-9]{2}-[0-9]{2}")


class Code(NamedTuple):
    """A cell that shows its column to hold codes, or leaves that open."""

    cell: str
    is_certain: bool


def among_numbers(name: str, texts: list[str], cells: Iterable[Value], *, from_workbook: bool) -> Code | None:
    """Amounts drop a last zero too, so that alone shows nothing. `cells` has a workbook's numbers as well."""
    if not all(map(_LEVELS.fullmatch, texts)):
        return None
    losing = [text for text in texts if "." in text and text[-1] == "0"]
    if not losing or not all(map(_LEVELS.fullmatch, spelt := list(map(as_text, cells)))):
        return None
    are_months = _NAMES_MONTHS.search(_words(name)) and all(map(_MONTH.fullmatch, texts))
    if are_months or _NAMES_CODES.fullmatch(_words(name)):
        return Code(losing[0], is_certain=True)
    short = {text[:-2] for text in spelt if text[-2:-1] == "."}
    uneven = [text for text in losing if text[-2] != "." and text.partition(".")[0] in short]
    if not uneven:
        return None
    # Counting reaches .10 before any other last zero, and gives an order that makes no sense for amounts.
    tenth = next((text for text in uneven if text.endswith(".10")), None)
    counts = (
        len(spelt) > 2
        and _is_in_order([tuple(map(int, text.split("."))) for text in spelt])
        and not _is_in_order(list(map(Decimal, spelt)))
    )
    signs = bool(tenth) + counts
    # In a workbook, somebody chose to store the cell as text.
    return Code(tenth or uneven[0], is_certain=signs + from_workbook > 1) if signs else None


def among_dates(name: str, texts: list[str]) -> Code | None:
    if _NAMES_DATES.search(name := _words(name)):
        return None
    if _NAMES_CODES.fullmatch(name) and all(map(_THREE_PARTS.fullmatch, texts)):
        return Code(texts[0], is_certain=True)
    if not all(map(_SORT_CODE.fullmatch, texts)):
        return None
    # Few dates lie in the 2040s, and as many codes end in the forties as anywhere else.
    return next((Code(text, is_certain=False) for text in texts if text[-2] == "4"), None)


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))


def _is_in_order(keys: list[Any]) -> bool:
    return sorted(keys) in (keys, keys[::-1])
