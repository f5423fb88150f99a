"""What a page of a list says about the whole list: how many rows it has, and whether more pages follow."""

import re
from collections.abc import Iterator
from decimal import Decimal

from runtime.engine.formulas.numbers import spelt_number
from runtime.engine.values import Value, as_text

# Matched in lower case, without punctuation.
_TOTAL = re.compile(
    r"(x|xwp|xpagination)?total(count|results|items|entries|records|rows|elements|size|hits)?|odatacount"
)
_PAGE_COUNT = re.compile(r"(x|xwp)?totalpages|pages|pagecount|lastpage|numpages|numberofpages")
_HAS_MORE = re.compile(r"has(more|next)(page|pages|results|items)?|more(results|records|itemsincollection)?")
_NEXT = re.compile(r"(odata|x)?next(page)?(cursor|token|link|url|uri|offset|recordsurl)?|cursor|continuation(token)?")
_SAYS_LITTLE = re.compile(r"total|pages")
"""These may as well be an amount of money, or a book's pages."""
_ABOUT_THE_LIST = re.compile(
    r"headers|body|meta.*|.*pag(e|es|er|ing|inat).*|.*info|links|cursor|results?|response|data"
)
_MONEY = re.compile(r"currency(code)?|subtotal|tax|vat")
_ERROR = re.compile(r"errors?|errormessages?")
_NUMBERS_ROWS = re.compile(r"(?i:^(id|n|no|number|index|position|rank)|_id)$|Id$")
_DEEPEST = 5


def _is_named(pattern: re.Pattern[str], name: str) -> bool:
    return pattern.fullmatch(re.sub("[^a-z]", "", name.lower())) is not None


def _fields(group: Value, group_name: str = "body", depth: int = 0) -> Iterator[tuple[str, Value]]:
    """Those beside the rows, or in groups beside them."""
    for name, field in group.items() if isinstance(group, dict) and depth < _DEEPEST else ():
        if not _is_named(_SAYS_LITTLE, name) or isinstance(field, dict) or _is_about_the_list(group, group_name):
            yield name, field
        if isinstance(field, dict):
            yield from _fields(field, name, depth + 1)


def _is_about_the_list(group: dict[str, Value], name: str) -> bool:
    is_near = _is_named(_ABOUT_THE_LIST, name) or any(isinstance(field, list) for field in group.values())
    return is_near and not any(_is_named(_MONEY, each) for each in group)


def _named(pattern: re.Pattern[str], value: Value) -> Iterator[tuple[str, Value]]:
    return (pair for pair in _fields(value) if _is_named(pattern, pair[0]))


def _counts(pattern: re.Pattern[str], reply: Value) -> Iterator[tuple[str, int]]:
    for name, field in _named(pattern, {"headers": reply["headers"], "body": reply["body"]}):
        if isinstance(field, int | str) and re.fullmatch("[0-9]{1,18}", as_text(field)):
            yield name, int(field)


def total_in(reply: Value) -> int | None:
    """One whose name says that it counts rows."""
    return next((count for name, count in _counts(_TOTAL, reply) if not _is_named(_SAYS_LITTLE, name)), None)


def bare_total_in(reply: Value) -> int | None:
    return next((count for name, count in _counts(_TOTAL, reply) if _is_named(_SAYS_LITTLE, name)), None)


def is_sum_of(total: int, rows: list[Value]) -> bool:
    """Whether it adds up one of the rows' fields, and so does not count the rows."""
    names = rows[0] if rows and all(isinstance(row, dict) for row in rows) else ()
    columns = ((row.get(name) for row in rows) for name in names if not _NUMBERS_ROWS.search(name))
    return total > 0 and any(sum((spelt_number(cell) or 0 for cell in cells), Decimal()) == total for cells in columns)


def errors_in(body: Value) -> Value:
    """What a service that refuses with status 200 gives in place of rows."""
    fields = body.items() if isinstance(body, dict) else ()
    return next((field for name, field in fields if field and _is_named(_ERROR, name)), None)


def page_count_in(reply: Value) -> int | None:
    return next((count for _, count in _counts(_PAGE_COUNT, reply)), None)


def has_more_in(body: Value) -> bool | None:
    """None if it does not say."""
    return next((field for _, field in _named(_HAS_MORE, body) if isinstance(field, bool)), None)


def sign_of_a_second_page(reply: Value) -> str | None:
    """The name of a field or header in the first page's reply that tells of another."""
    names = [name for name, count in _counts(_PAGE_COUNT, reply) if count > 1]
    names += (name for name, field in _named(_NEXT, reply) if field and field != "0" and not isinstance(field, list))
    return names[0] if names and has_more_in(reply["body"]) is not False else None
