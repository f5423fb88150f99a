"""Numbers as people write them."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import TypeAlias
from unicodedata import category, normalize

Number: TypeAlias = int | Decimal

MARKS = ".,"

_MAX_CHARACTERS = 60
_SIGNIFICANT_DIGITS = 15
_ALWAYS_GROUPING = "'’\u202f\u2009 "


def _spelling(mark: str, other: str) -> re.Pattern[str]:
    """No leading zero and no plus sign: a number would lose them."""
    grouped = "|".join(rf"(?:[{sign}][0-9]{{3}})+" for sign in (other, _ALWAYS_GROUPING))
    in_lakhs = r"|[1-9][0-9]?(?:,[0-9][0-9])+,[0-9]{3}" if mark == "." else ""
    whole, fraction = rf"(?:0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?:{grouped}){in_lakhs})", rf"[{mark}][0-9]+"
    plain = rf"[-−]?(?:{whole}(?:{fraction})?|{fraction})(?:[eE][+-][0-9]{{1,3}})?"
    # An accountant's (12.50) and 12.50- are negative. Without decimals they could be a footnote or part of a code.
    return re.compile(rf"{plain}|\({whole}{fraction}\)|{whole}{fraction}-")


_SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}
_TO_PLAIN = {
    mark: str.maketrans({**dict.fromkeys(f"{_ALWAYS_GROUPING}{other})"), mark: ".", "−": "-", "(": "-"})
    for mark, other in ((".", ","), (",", "."))
}
_CODES = "USD|EUR|GBP|CHF|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|RON|JPY|CNY|INR|BRL|MXN|ZAR|SGD|HKD|zł|Kč|Ft|kr|Fr"
_SIGNS = r"(?:US|CA?|AU?|NZ|HK|S|R)?\$|[£¥\u20a0-\u20bf]"
_CURRENCY = re.compile(rf" ?({_SIGNS}|(?<![^\W\d])(?:{_CODES})(?![^\W\d]))(?:(?<=kr|Fr)\.)? ?")
_CURRENCY_OF_SIGN = {"€": "EUR", "£": "GBP", "₹": "INR", "US$": "USD", "zł": "PLN", "Kč": "CZK"}
_MINUS = re.compile(r"^[-−–] *")
_NO_CENTS = re.compile(r"(?<=[0-9])([.,])[-–]{1,2}$")
_NEGATIVE = re.compile(r"\((.+)\)|(.+)-")
_PADDING = re.compile(r"^(?:\+|(-))?(?:0+(?=[0-9]))?")
_ID = re.compile(rf"[0-9]{{{_SIGNIFICANT_DIGITS + 1},}}|(?:[0-9]{{1,3}}\.){{3}}[0-9]{{3}}")
_PLAIN_WHOLES = re.compile(rf"(?:(?:0|-?[1-9][0-9]{{0,{_SIGNIFICANT_DIGITS - 1}}}+)\0)*+")
_PERHAPS_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
_TELEPHONE = re.compile(r"[0-9]{3}(?: [0-9]{3}){2,}")


def fits(text: str, mark: str) -> bool:
    return len(text) <= _MAX_CHARACTERS and _SPELLINGS[mark].fullmatch(text) is not None


def looks_like_number(text: str) -> bool:
    return fits(text, ".") or fits(text, ",")


def may_be_thousands(text: str) -> bool:
    """As 1.200, which is 1.2 to a program and twelve hundred to many people."""
    return _PERHAPS_THOUSANDS.fullmatch(text) is not None


def are_plain_wholes(texts: list[str]) -> bool:
    """The commonest column of many different cells, judged in one go."""
    joined = "\0".join(texts) + "\0"
    return _PLAIN_WHOLES.fullmatch(joined) is not None and joined.count("\0") == len(texts)


def bare(text: str) -> str:
    """Without what a number would lose: zeros, a plus, a currency. For a column that a person says holds numbers."""
    # Normalizing would make 52 of 5², or of a 5 with a footnote.
    if len(text) > _MAX_CHARACTERS or (not text.isascii() and any(category(sign) == "No" for sign in text)):
        return text
    text = normalize("NFKC", text).strip()
    if (currency := _CURRENCY.search(text)) and not (
        _has_digit(text[: currency.start()]) and _has_digit(text[currency.end() :])
    ):
        text = text[: currency.start()] + text[currency.end() :]
    text = _NO_CENTS.sub(r"\g<1>00", _MINUS.sub("-", text))
    if negative := _NEGATIVE.fullmatch(text):
        text = f"-{negative[1] or negative[2]}"
    return _PADDING.sub(r"\1", text, 1)


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def unit_of(text: str) -> str:
    """The currency or the percent sign of an amount, as it is written, or empty text."""
    if text.rstrip().endswith("%"):
        return "%"
    return found[1] if len(text) <= _MAX_CHARACTERS and (found := _CURRENCY.search(text)) else ""


def amount_in(text: str) -> tuple[str, str]:
    """What may spell its number, and its unit. A currency has one name, whether it is written € or EUR."""
    unit = unit_of(text)
    return bare(text.rstrip().removesuffix("%")), _CURRENCY_OF_SIGN.get(unit, unit)


def marks_of(texts: Iterable[str]) -> list[str]:
    """The decimal marks that all of a column's numbers can have: 2,50 shows what 1.200 beside it means."""
    marked = [text for text in texts if ("." in text or "," in text) and looks_like_number(text)]
    return [mark for mark in MARKS if all(fits(text, mark) for text in marked)]


def are_ids(texts: list[str]) -> bool:
    """Digits that other programs would round, addresses of machines, and telephone numbers."""
    return any(map(_ID.fullmatch, texts)) or all(map(_TELEPHONE.fullmatch, texts))


def read_number(text: str, mark: str) -> Number | None:
    if not fits(text, mark):
        return None
    if text.isdigit():
        return int(text)
    plain = (f"-{text[:-1]}" if text[-1] == "-" else text).translate(_TO_PLAIN[mark])
    return int(plain) if plain.lstrip("-").isdigit() else Decimal(plain)
