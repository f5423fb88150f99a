"""Rows that only add up others. Read as data, they would double every sum."""

import re
from decimal import Decimal

from runtime.engine.formulas.spelling.numbers import MARKS, bare, read_number
from runtime.engine.values import Value
from runtime.sheets.columns import Column

_TOTAL = r"totals?|totale|totaal|sum|summe|gesamt(summe|ergebnis)?|somme|suma|razem"
_LABEL = re.compile(rf"(grand )?({_TOTAL}):?", re.IGNORECASE)
_SUBTOTAL_LABEL = re.compile(rf"(sub[- ]?|sous-|zwischen|.+ )?({_TOTAL}|ergebnis)( .+|:)?", re.IGNORECASE)
_ROUNDING = Decimal("0.005")


def total_rows(columns: list[Column]) -> set[int]:
    """The positions of a last row of totals, and of the subtotals above it.

    A label alone is not enough: a company may be called Total.
    """
    labels = next(
        (each.cells for each in columns if len(each.cells) > 2 and _is(_SUBTOTAL_LABEL, each.cells[-1])), None
    )
    if labels is None:
        return set()
    amounts = [
        [_number(cell, mark) for cell in column.cells] for column in columns if column.cells[-1] != "" for mark in MARKS
    ]
    found, start, last = set[int](), 0, len(labels) - 1
    for at in (at for at, label in enumerate(labels) if _is(_SUBTOTAL_LABEL, label)):
        if at > start and any(_adds_up(cells[start:at], cells[at]) for cells in amounts):
            found.add(at)
        start = at + 1
    if _is(_LABEL, labels[last]):
        rows = [at for at in range(last) if at not in found]
        if any(_adds_up([cells[at] for at in rows], cells[last]) for cells in amounts):
            return found | {last}
    return found if last in found and len(found) > 1 else set()


def _is(label: re.Pattern[str], cell: Value) -> bool:
    return type(cell) is str and len(cell) < 100 and label.fullmatch(cell) is not None


def _number(cell: Value, mark: str) -> Value:
    return read_number(bare(cell), mark) if type(cell) is str else cell


def _adds_up(parts: list[Value], total: Value) -> bool:
    """Each part that has decimals may have been rounded by itself."""
    parts = list(filter(None, parts))
    rounded = sum(type(part) is not int for part in parts)
    return bool(total) and abs(sum(parts) - total) <= _ROUNDING * max(rounded, 1)
