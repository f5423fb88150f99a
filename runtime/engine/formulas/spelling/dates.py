"""Dates as people write them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from typing import NamedTuple

from runtime.engine.values import Value, as_text

ORDERS = ("dmy", "mdy", "ymd")

_LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pt")
_LAST_SHORT_YEAR = 49
"""Two digits stand for a year from 1950 to 2049."""
_MAX_CHARACTERS = 60
_DAY_COUNT = re.compile(r"[1-7][0-9]{4}(?:[.,][0-9]+)?")
_UNIX_TIME = re.compile(
    r"(?!20[0-9]{2}[01][0-9][0-3][0-9][0-2][0-9][0-5][0-9]$)([1-9][0-9]{8,9})(?:\.[0-9]+|[0-9]{3})?"
)
"""Seconds or milliseconds, from 1973 on. A smaller number is more likely a year, or a count of days, and
203012310900 a time without its signs."""
_DAY_ZERO = datetime(1899, 12, 30)  # noqa: DTZ001

_CLOCK = (
    r"(?:(?:T|,? +(?:at )?)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?P<fraction>[.,]\d{1,9})?)?"
    r"(?: ?(?P<half>[ap])\.?m\.?)?(?: ?(?P<zone>Z|UTC|GMT|[+-]\d\d(?::?\d\d)?))?)?"
)
_DAY, _MONTH, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?", r"(?P<month>[^\W\d]{3,10})\.?", r"(?P<year>\d{4}|\d\d)"
_WEEKDAY = r"(?:[^\W\d]{2,10}\.?, )?"
_IN_DIGITS = re.compile(rf"([0-9]{{1,4}})([-/.]) ?([0-9][0-9]?)\2 ?([0-9]{{1,4}}){_CLOCK}", re.IGNORECASE)
_IN_WORDS = [
    re.compile(rf"{_WEEKDAY}{_DAY}(?: de | of |[-/ ]){_MONTH}(?: de |, |[-/ ]){_YEAR}{_CLOCK}", re.IGNORECASE),
    re.compile(rf"{_WEEKDAY}{_MONTH}[- ]{_DAY}(?:, |[- ]){_YEAR}{_CLOCK}", re.IGNORECASE),
]


class Readings(NamedTuple):
    """What a text can mean, as ISO text."""

    by_order: dict[str, str]
    names_order: bool
    """False if it reads the same whatever the file's order, as 2030-12-31 and 3 May 2030 do."""


def looks_like_date(text: str) -> bool:
    return readings(text) is not None


def readings(text: str) -> Readings | None:
    if len(text) > _MAX_CHARACTERS:
        return None
    if found := _IN_DIGITS.fullmatch(text):
        first, sign, middle, last = found.group(1, 2, 3, 4)
        if len(first) == 4:
            return _certain(_iso(first, middle, last, found))
        if sign == "." and len(last) != 4 and len(first + middle) < 4:  # A version, such as 1.2.10.
            return None
        parts = {"dmy": (last, middle, first), "mdy": (last, first, middle), "ymd": (first, middle, last)}
        by_order = {order: iso for order in ORDERS if (iso := _iso(*parts[order], found))}
        return Readings(by_order, names_order=True) if by_order else None
    for pattern in _IN_WORDS:
        if (found := pattern.fullmatch(text)) and (month := month_numbers().get(found["month"].casefold())):
            return _certain(_iso(found["year"], str(month), found["day"], found))
    return None


def orders_of(texts: Iterable[str]) -> list[str]:
    """The orders that all of a column's dates can be in: 13/04/2030 shows what 03/04/2030 beside it means."""
    found = [each.by_order for each in map(readings, texts) if each]
    return [order for order in ORDERS if all(order in by_order for by_order in found)]


def from_unix_time(text: str) -> str | None:
    found = _UNIX_TIME.fullmatch(text)
    return datetime.fromtimestamp(int(found[1]), UTC).isoformat() if found else None


def declared_readings(cell: Value) -> Readings | None:
    """In a column that a person says holds dates, 20301231 is one too, and so is a spreadsheet's count of days."""
    text = as_text(cell)
    if _DAY_COUNT.fullmatch(text):
        moment = _DAY_ZERO + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
        return _certain(moment.isoformat().removesuffix("T00:00:00"))
    if iso := from_unix_time(text):
        return _certain(iso)
    return readings(f"{text[:4]}-{text[4:6]}-{text[6:]}" if len(text) == 8 and text.isdigit() else text)


def _certain(iso: str | None) -> Readings | None:
    return Readings(dict.fromkeys(ORDERS, iso), names_order=False) if iso else None


def _iso(year: str, month: str, day: str, clock: re.Match[str]) -> str | None:
    if len(year) not in {2, 4} or len(day) > 2:
        return None
    with suppress(ValueError):
        return date(whole_year(year), int(month), int(day)).isoformat() + (_time(clock) if clock["hour"] else "")
    return None


def whole_year(year: str) -> int:
    return int(year) + (0 if len(year) == 4 else 2000 if int(year) <= _LAST_SHORT_YEAR else 1900)


def _time(clock: re.Match[str]) -> str:
    hour, zone = int(clock["hour"]), (clock["zone"] or "").upper()
    if half := clock["half"]:
        hour = hour % 12 + (12 if half.lower() == "p" else 0) if hour <= 12 else 99
    if zone:
        zone = "Z" if zone.isalpha() else f"{zone[:3]}:{zone[3:].lstrip(':') or '00'}"
    fraction = (clock["fraction"] or "").replace(",", ".")
    return f"T{time(hour, int(clock['minute']), int(clock['second'] or 0))}{fraction}{zone}"


@cache
def month_numbers() -> dict[str, int]:
    from babel.dates import get_month_names

    names = {
        name.rstrip(".").casefold(): number
        for language in _LANGUAGES
        for width in ("wide", "abbreviated")
        for number, name in get_month_names(width, locale=language).items()
    }
    return names | {"mär": 3, "mrz": 3}


def in_words(iso: str) -> str:
    day = date.fromisoformat(iso[:10])
    return f"{day.day} {day:%B} {day.year}"
