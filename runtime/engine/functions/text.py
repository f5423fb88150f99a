"""Functions for text."""

import re
from urllib.parse import quote as percent_encoded

from runtime.engine.errors import Missing
from runtime.engine.formulas import patterns
from runtime.engine.formulas.comparing import paid_text
from runtime.engine.formulas.numbers import as_whole
from runtime.engine.functions.declaring import Group
from runtime.engine.scope import ROW_COST, Scope
from runtime.engine.values import MAX_JSON_BYTES, Value, quote, shorten

function = Group("Text", ("text",))


@function("Upper case", '"Tea" | upper', "TEA")
def upper(scope: Scope, value: Value) -> str:
    """Makes every letter a capital."""
    return paid_text(scope, value).upper()


@function("Lower case", '"Tea" | lower', "tea")
def lower(scope: Scope, value: Value) -> str:
    """Makes every letter small."""
    return paid_text(scope, value).lower()


@function("Capitalize each word", '"green TEA" | title', "Green Tea")
def title(scope: Scope, value: Value) -> str:
    """Starts each word with a capital, and makes the other letters small."""
    text = paid_text(scope, value)
    scope.spend(ROW_COST * len(text))
    return re.sub(r"[^\s(\-]+", lambda word: word[0].capitalize(), text)


@function("Trim spaces", '"  tea " | trim', "tea")
def trim(scope: Scope, value: Value) -> str:
    """Removes spaces and line breaks from both ends."""
    return paid_text(scope, value).strip()


@function("Replace", '"green tea" | replace("green", "black")', "black tea")
def replace(scope: Scope, value: Value, old: Value, new: Value = "") -> str:
    """Replaces one piece of text with another, wherever it stands."""
    text, old, new = (paid_text(scope, part) for part in (value, old, new))
    scope.spend(text.count(old) * (len(new) + 8))
    return text.replace(old, new) if old else text


@function("Split into a list", '"tea, milk" | split(",")', ["tea", "milk"])
def split(scope: Scope, value: Value, separator: Value = ",") -> list[str]:
    """Cuts text at each separator, and trims the pieces."""
    text, mark = paid_text(scope, value), paid_text(scope, separator)
    scope.spend(ROW_COST * text.count(mark))
    return [piece.strip() for piece in (text.split(mark) if mark and text else text)]


@function("Find by a pattern", '"Order 4711 is late" | extract("[0-9]+")', "4711")
def extract(scope: Scope, value: Value, pattern: Value) -> str:
    """The first piece of text that fits a pattern, or the part of it in the pattern's first round brackets. If none
    fits, it counts as missing."""
    if (found := patterns.search(scope, value, pattern)) is None:
        raise _not_found(value, f"nothing that fits the pattern {quote(pattern)}")
    return next(
        (str(group) for group in found.groups() if group is not None), "" if found.groups() else str(found.group(0))
    )


@function("Text between", '"Name: Ada; City: York" | between("Name:", ";")', "Ada")
def between(scope: Scope, value: Value, start: Value, end: Value = "") -> str:
    """The text after one piece of text and before another, trimmed. Leave either empty to take all on that side. If
    one is not there, it counts as missing."""
    text, opening, closing = (paid_text(scope, part) for part in (value, start, end))
    if (at := text.find(opening)) < 0:
        raise _not_found(value, f"no {quote(opening)}")
    rest = text[at + len(opening) :]
    if closing and closing not in rest:
        raise _not_found(value, f"no {quote(closing)} after {quote(opening)}")
    return (rest.partition(closing)[0] if closing else rest).strip()


def _not_found(value: Value, what: str) -> Missing:
    return Missing(f"{quote(value)} has {what}; if that can happen, add the function “Or, if missing”")


@function("For a web address", '"tea & jam" | url_encode', "tea%20%26%20jam")
def url_encode(scope: Scope, value: Value) -> str:
    """Writes text so that it can stand in a link. An HTTP request does this to its address by itself."""
    text = paid_text(scope, value)
    scope.spend(12 * len(text))
    return percent_encoded(text, safe="")


@function("Shorten", '"A long story" | truncate(7)', "A long…")
def truncate(scope: Scope, value: Value, length: Value) -> str:
    """Cuts text that is longer than so many characters, and ends it with an ellipsis."""
    return shorten(paid_text(scope, value), as_whole(length, 1, MAX_JSON_BYTES))


@function("Pad at the start", '417 | pad(5, "0")', "00417", takes=("text", "number"))
def pad(scope: Scope, value: Value, length: Value, filler: Value = "0") -> str:
    """Fills up the start of short text until it has so many characters."""
    text, width, sign = paid_text(scope, value), as_whole(length, 0, 1000), paid_text(scope, filler)[:1] or " "
    return text.zfill(width) if sign == "0" and text.startswith("-") else text.rjust(width, sign)
