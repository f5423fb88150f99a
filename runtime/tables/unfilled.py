"""Columns that no field fills, when a step takes the fields that are named like columns."""

from runtime.engine.errors import StepError
from runtime.engine.formulas.fields import nearest
from runtime.engine.values import Value, shorten
from runtime.tables.models import Column
from runtime.tables.names import ColumnNames, folded

_ALIKE = 0.75


def unfilled_columns(names: ColumnNames, given: list[Value]) -> list[str]:
    """Their names, for the log. It is an error if the data has a field to spare, which may be meant for one."""
    fields = {name: value for row in given for name, value in row.items()}
    filled = {column.pk for column in map(names.find, fields) if column}
    unfilled = [column for column in names.table.listed_columns if column.pk not in filled] if given else []
    spare = [name for name, value in fields.items() if not (names.find(name) or isinstance(value, dict | list))]
    for column in unfilled if spare else ():
        if (alike := _alike(column, spare)) or _must_be_filled(column, names):
            raise StepError(
                f"no field is named like the column “{column.name}”, and the field "
                f"“{shorten(alike or nearest(column.name, spare) or '', 60)}” like no column; "
                "say what goes where under “Columns to set”",
                "NO_SUCH_COLUMN",
                permanent=True,
            )
    return [column.name for column in unfilled]


def _alike(column: Column, fields: list[str]) -> str | None:
    longer = (field for field in fields if folded(field).startswith(f"{folded(column.name)} "))
    return next(longer, None) or nearest(column.name, fields, _ALIKE)


def _must_be_filled(column: Column, names: ColumnNames) -> bool:
    """An empty box is a no, and adding a column must not break the flows that are published."""
    return column.type != "boolean" and column.created_at.timestamp() < names.published_at
