"""What a cell may hold, and when two cells count as the same."""

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from typing import TypeAlias

from runtime.engine.errors import StepError
from runtime.engine.file_texts import check_is_text
from runtime.engine.formulas.comparing import iso_date, spelt_date
from runtime.engine.formulas.spelling import dates, numbers, typed
from runtime.engine.values import FileText, Value, as_text, quote, wrong_value
from runtime.nodes.start import InputField
from runtime.tables.models import Column

Cells: TypeAlias = dict[str, Value]
"""By slot."""

MAX_CELL_CHARACTERS = 32_000
_LEADING_ZERO_OR_PLUS = re.compile(r"\s*(?:\+|-?0[0-9])")


def fit(column: Column, value: Value) -> Value:
    """The value as the column's type, or null for an empty one. What would lose something on the way is refused."""
    if value is None or (isinstance(value, str) and not value.strip()):
        return None
    if (type(value) is int and column.type == "number") or (
        type(value) is str and column.type == "text" and len(value) <= MAX_CELL_CHARACTERS
    ):
        return value
    try:
        return _as_type(column.type, value)
    except StepError as error:
        error.message = f"in the column “{column.name}”, {error.message}"
        raise


def _as_type(column_type: str, value: Value) -> Value:
    if isinstance(value, dict | list):
        raise wrong_value(value, "does not fit in one cell; choose a single field of it")
    if isinstance(value, FileText):
        check_is_text(value)
    fitted = _field_of(column_type).fit(value)
    if column_type == "number" and isinstance(value, str) and _LEADING_ZERO_OR_PLUS.match(value):
        raise wrong_value(value, "would lose its first character as a number; make the column a text column")
    if isinstance(fitted, str) and len(fitted) > MAX_CELL_CHARACTERS:
        raise wrong_value(fitted, f"is longer than the {MAX_CELL_CHARACTERS:,} characters that a cell holds")
    return iso_date(fitted).strip() if column_type == "date" else fitted


def ways_to_read(column: Column, values: list[Value]) -> Sequence[str]:
    """The decimal marks or orders of day and month that typed values leave open. Other columns have none."""
    texts = (value.strip() for value in values if isinstance(value, str))
    if column.type == "number":
        return numbers.marks_of(texts) or numbers.MARKS
    return (dates.orders_of(texts) or dates.ORDERS) if column.type == "date" else ()


def read_typed(column: Column, value: Value, ways: Sequence[str]) -> Value:
    """What a person meant, where `fit` takes 1.200 as a program means it. Anything else is left to `fit`."""
    if not isinstance(value, str) or spelt_date(value, UTC) or value.isdigit():
        return value
    try:
        if column.type == "date":
            return typed.read_date(value.strip(), ways)
        return value if _LEADING_ZERO_OR_PLUS.match(value) else typed.read_number(value, ways)
    except typed.Ambiguous as doubt:
        raise StepError(f"in the column “{column.name}”, {quote(value)} is not clear. {str(doubt)[:-1]}") from None
    except typed.Unclear:
        return value


@cache
def _field_of(column_type: str) -> InputField:
    return InputField.model_validate({"name": "cell", "type": column_type})


def key_of(column: Column, value: Value) -> str:
    """Equal for equal cells: 1.50 is 1.5, 09:00 is 09:00:00, and a box that was never ticked is a no.

    The index stores digests of these, so a change here needs a migration that drops the entries it affects.
    """
    if column.type == "date" and spelt_date(value, UTC):
        moment = datetime.fromisoformat(value.strip())
        # A table has no time zone, so a time without an offset equals none that has one.
        with suppress(OverflowError):
            moment = moment.astimezone(UTC) if moment.tzinfo else moment
        return moment.isoformat()
    return "" if value is False and column.type == "boolean" else as_text(value)


def digest_of(key: str) -> int:
    return int.from_bytes(hashlib.blake2b(key.encode(), digest_size=8).digest(), signed=True)


def as_words(text: str) -> str:
    return text.casefold().replace("\0", "")


def merged(cells: Cells, changes: Cells) -> Cells:
    return {slot: value for slot, value in (cells | changes).items() if value is not None}
