"""Writing and reading dates by a pattern such as DD.MM.YYYY. A part that is not known is an error, never text."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime, time
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from runtime.engine.errors import StepError
from runtime.engine.formulas.spelling.dates import month_numbers, whole_year
from runtime.engine.values import quote, wrong_value


class _Part(NamedTuple):
    means: str
    spelling: str
    """A regular expression for reading it."""
    write: Callable[[datetime], str]


def _by_code(means: str, spelling: str, code: str) -> _Part:
    return _Part(means, spelling, lambda moment: moment.strftime(code))


def _ordinal(moment: datetime) -> str:
    ending = "th" if 10 < moment.day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(moment.day % 10, "th")
    return f"{moment.day}{ending}"


_DIGITS, _NAME, _ZONE = "[0-9]{1,2}", r"[^\W\d_]{2,12}\.??", "Z|[+-][0-9]{2}:?[0-9]{2}"
_PARTS = {
    **dict.fromkeys(["YYYY", "yyyy"], _by_code("year", "[0-9]{4}", "%Y")),
    **dict.fromkeys(["YY", "yy"], _by_code("year", "[0-9]{2}", "%y")),
    "Q": _Part("quarter", "[1-4]", lambda moment: str((moment.month + 2) // 3)),
    "MMMM": _by_code("month", _NAME, "%B"),
    "MMM": _by_code("month", _NAME, "%b"),
    "MM": _by_code("month", _DIGITS, "%m"),
    "M": _by_code("month", _DIGITS, "%-m"),
    "WW": _by_code("week", _DIGITS, "%V"),
    **dict.fromkeys(["DD", "dd"], _by_code("day", _DIGITS, "%d")),
    **dict.fromkeys(["D", "d"], _by_code("day", _DIGITS, "%-d")),
    "Do": _Part("day", f"{_DIGITS}(?:st|nd|rd|th)", _ordinal),
    "dddd": _by_code("weekday", _NAME, "%A"),
    "ddd": _by_code("weekday", _NAME, "%a"),
    "HH": _by_code("hour", _DIGITS, "%H"),
    "H": _by_code("hour", _DIGITS, "%-H"),
    "hh": _by_code("hour_of_twelve", _DIGITS, "%I"),
    "h": _by_code("hour_of_twelve", _DIGITS, "%-I"),
    "mm": _by_code("minute", "[0-9]{2}", "%M"),
    "ss": _by_code("second", "[0-9]{2}", "%S"),
    "SSS": _Part("fraction", "[0-9]{1,9}", lambda moment: f"{moment.microsecond // 1000:03}"),
    "A": _Part("half", r"[ap]\.?m\.?", lambda moment: "AM" if moment.hour < 12 else "PM"),
    "a": _Part("half", r"[ap]\.?m\.?", lambda moment: "am" if moment.hour < 12 else "pm"),
    "Z": _Part("zone", _ZONE, lambda moment: re.sub("(?<=^...)", ":", f"{moment:%z}")),
    "ZZ": _by_code("zone", _ZONE, "%z"),
    "X": _Part("unix_time", "-?[0-9]{1,11}", lambda moment: str(int(moment.timestamp()))),
}
_YEAR_OF_WEEK = {"YYYY": "%G", "yyyy": "%G", "YY": "%g", "yy": "%g"}

_PIECE = re.compile(r"(\[[^\[\]]*\]|'[TZ]')|(%?[A-Za-zÀ-ÖØ-öø-ɏ]+)|(.)", re.DOTALL)
_RUN = re.compile(r"Do|(.)\1*")
_MEANT_AS_PARTS = re.compile(r"%.*|([A-Za-z])\1*|.*(?:YY|yy|MM|DD|HH).*|Mon|MON|MI")
_ADVICE = "use parts such as YYYY, MM, DD, HH, mm and ss, and put other letters in [brackets]"


class _Piece(NamedTuple):
    text: str
    part: _Part | None = None


@lru_cache(maxsize=256)
def _pieces(pattern: str) -> tuple[_Piece, ...]:
    pieces: list[_Piece] = []
    for bracketed, word, sign in _PIECE.findall(pattern):
        runs = [run[0] for run in _RUN.finditer(word)]
        if word and all(run in _PARTS or run == "T" for run in runs) and not _is_a_word(runs):
            pieces += (_Piece(run, _PARTS.get(run)) for run in runs)
        elif _MEANT_AS_PARTS.fullmatch(word):
            raise wrong_value(word, f"is not a part of a date pattern; {_ADVICE}")
        else:
            pieces.append(_Piece(bracketed[1:-1] or word or sign))
    if mistake := _mistake_in([piece.part.means for piece in pieces if piece.part]):
        raise StepError(f"the date pattern {quote(pattern)} {mistake}")
    return tuple(pieces)


def _is_a_word(runs: list[str]) -> bool:
    """Such as "had" or "Mass", whose letters happen to be parts. The part for AM or PM only ever ends a time."""
    return any(run in {"a", "A"} for run in runs[:-1])


def _mistake_in(meanings: list[str]) -> str:
    """Mistakes that would give a date which looks right."""
    has, neighbours = set(meanings), set(pairwise(meanings))
    if not has:
        return f"has no part of a date; {_ADVICE}"
    if ("hour_of_twelve" in has) != ("half" in has):
        return (
            "needs both h and A for a time like 3:05 PM; write HH for hours up to 23, and other letters in [brackets]"
        )
    minutes_after_hours = len(neighbours & {("hour", "minute"), ("hour_of_twelve", "minute")})
    if meanings.count("minute") > minutes_after_hours and has & {"year", "day"} and "month" not in has:
        return "has mm, which is the minute; write MM for the month"
    if "minute" not in has and neighbours & {("hour", "month"), ("hour_of_twelve", "month")}:
        return "has MM, which is the month, after the hour; write mm for the minute"
    return ""


def write_date(moment: datetime, pattern: str) -> str:
    """Beside a week and no month, the year is the one that the week belongs to."""
    pieces = _pieces(pattern)
    has = {piece.part.means for piece in pieces if piece.part}
    codes = _YEAR_OF_WEEK if "week" in has and "month" not in has else {}
    return "".join(
        text if part is None else moment.strftime(codes[text]) if text in codes else part.write(moment)
        for text, part in pieces
    )


def read_date(text: str, pattern: str) -> str:
    """As ISO text. With no day in the pattern, it is the first of the month."""
    pieces = _pieces(pattern)
    meanings = [piece.part.means for piece in pieces if piece.part]
    if not ({"year", "month"} <= set(meanings) or "unix_time" in meanings):
        raise StepError(f"the date pattern {quote(pattern)} needs a year and a month to read a date by")
    if len(meanings) > len(set(meanings)):
        raise StepError(f"the date pattern {quote(pattern)} has one part twice, so no date can be read by it")
    if found := re.fullmatch(_spelling_of(pieces), " ".join(text.split()), re.IGNORECASE):
        with suppress(ValueError):
            return _iso(dict(zip(meanings, found.groups(), strict=True)))
    raise wrong_value(text, f"is not a date that exists and is written like {quote(pattern)}")


def _spelling_of(pieces: tuple[_Piece, ...]) -> str:
    """Where no sign parts two numbers, each needs both its digits: 2030111 could be in January or in November."""
    is_digits = [False, *(part is not None and part.spelling.startswith("[0-9]") for _, part in pieces), False]
    spelling = ""
    for at, (sign, part) in enumerate(pieces):
        is_joined = part and part.spelling == _DIGITS and (is_digits[at] or is_digits[at + 2])
        spelling += f"({'[0-9]{2}' if is_joined else part.spelling})" if part else re.escape(sign)
    return spelling


def _iso(parts: dict[str, str]) -> str:
    if "unix_time" in parts:
        return datetime.fromtimestamp(int(parts["unix_time"]), UTC).isoformat()
    month = month_numbers().get(parts["month"].rstrip(".").casefold()) or int(parts["month"])
    day = date(whole_year(parts["year"]), month, int(re.sub(r"\D", "", parts.get("day", "1"))))
    if "half" in parts:
        if not 1 <= (hour := int(parts["hour_of_twelve"])) <= 12:
            raise ValueError
        hour = hour % 12 + (12 if parts["half"][0] in "pP" else 0)
    elif "hour" in parts:
        hour = int(parts["hour"])
    else:
        return day.isoformat()
    microseconds = int(parts.get("fraction", "").ljust(6, "0")[:6])
    clock = time(hour, int(parts.get("minute", 0)), int(parts.get("second", 0)), microseconds)
    return datetime.fromisoformat(f"{day}T{clock}{parts.get('zone', '').upper()}").isoformat()
