"""What a page of a list says about the whole list: how many rows it has, and whether more pages follow."""

import re
from collections.abc import Iterator

from runtime.engine.values import Value, as_text

# Matched in lower case, without punctuation.
_TOTAL = re.compile(
    r"(x|xwp|xpagination)?total(count|results|items|entries|records|rows|elements|size|hits)?|odatacount"
)
_PAGE_COUNT = re.compile(r"(x|xwp)?totalpages|pages|pagecount|lastpage|numpages|numberofpages")
_HAS_MORE = re.compile(r"has(more|next)(page|pages|results|items)?|more(results|records|itemsincollection)?")
_NEXT = re.compile(r"(odata|x)?next(page)?(cursor|token|link|url|uri|offset|recordsurl)?|cursor|continuation(token)?")
_DEEPEST = 5


def _fields(value: Value, depth: int = 0) -> Iterator[tuple[str, Value]]:
    """Those beside the rows, or in groups beside them."""
    for name, field in value.items() if isinstance(value, dict) and depth < _DEEPEST else ():
        yield name, field
        yield from _fields(field, depth + 1)


def _named(pattern: re.Pattern[str], value: Value) -> Iterator[tuple[str, Value]]:
    return (pair for pair in _fields(value) if pattern.fullmatch(re.sub("[^a-z]", "", pair[0].lower())))


def _counts(pattern: re.Pattern[str], reply: Value) -> Iterator[tuple[str, int]]:
    for name, field in _named(pattern, {"headers": reply["headers"], "body": reply["body"]}):
        if isinstance(field, int | str) and re.fullmatch("[0-9]{1,18}", as_text(field)):
            yield name, int(field)


def total_in(reply: Value) -> int | None:
    return next((count for _, count in _counts(_TOTAL, reply)), None)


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
