"""A last row that only adds up the others. Read as data, it would double every sum."""

import re
from decimal import Decimal

from runtime.engine.formulas.spelling.numbers import MARKS, bare, read_number
from runtime.engine.values import Value
from runtime.sheets.columns import Column

_LABEL = re.compile(r"(grand )?(totals?|totale|totaal|sum|summe|gesamt(summe)?|somme|suma|razem):?", re.IGNORECASE)
_ROUNDING = Decimal("0.005")


def ends_in_total(columns: list[Column]) -> bool:
    """The label alone is not enough: a company may be called Total."""
    ends = [column for column in columns if len(column.cells) > 2 and column.cells[-1] != ""]
    if not any(type(label := column.cells[-1]) is str and _LABEL.fullmatch(label) for column in ends):
        return False
    return any(_adds_up(column.cells, mark) for column in ends for mark in MARKS)


def _adds_up(cells: list[Value], mark: str) -> bool:
    def number(cell: Value) -> Value:
        return read_number(bare(cell), mark) if type(cell) is str else cell

    total = number(cells[-1])
    return bool(total) and abs(sum(filter(None, map(number, cells[:-1]))) - total) <= _ROUNDING
