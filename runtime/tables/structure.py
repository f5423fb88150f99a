"""Making and deleting tables, and adding, changing and removing their columns."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from uuid import UUID

from django.db import transaction

from runtime.engine.errors import StepError
from runtime.engine.formulas.spelling.numbers import MARKS, marks_of
from runtime.engine.values import Value
from runtime.outgoing.tables import ROWS_IN_A_TURN
from runtime.store.transactions import Outbox
from runtime.tables import batches, editing, rows
from runtime.tables.cells import fit, read_typed
from runtime.tables.models import Column, Table
from runtime.tables.names import folded
from runtime.tables.sweeping import plan_sweep, sweep
from runtime.tables.turns import Overtaken, in_turn
from runtime.tables.uses import refuse_if_column_is_used
from runtime.uses import refuse_if_used

MAX_COLUMNS = 100


def create_table(
    workspace_id: int, name: str, columns: Sequence[Mapping[str, str]], first_rows: Sequence[Sequence[Value]] = ()
) -> Table:
    """Each of the first rows lists its cells in the order of the columns."""
    planned = [Column(**column) for column in columns]
    fitted = [_fitted(planned, values, number) for number, values in enumerate(first_rows, 1)]
    with transaction.atomic():
        table = Table.objects.create(workspace_id=workspace_id, name=name)
        slots = [_add_column(table, **column).slot for column in columns]
        changes = editing.Changes(edit=[], add=[dict(zip(slots, row, strict=False)) for row in fitted], remove=[])
        if len(fitted) <= ROWS_IN_A_TURN:
            editing.apply_changes(table, changes)
            return table
        batch = batches.store(table, editing.BY_HAND, editing.parts_of(changes))
    batches.finish(batch)
    return Table.objects.get(pk=table.pk)


def _fitted(columns: list[Column], values: Sequence[Value], number: int) -> list[Value]:
    try:
        if len(values) > len(columns):
            raise StepError("there are more cells than the table has columns")
        return list(map(fit, columns, values))
    except StepError as error:
        raise error.in_row(number) from None


def _reshape(table_id: UUID, change: Callable[[Table], object]) -> None:
    def reshape(table: Table, _: Outbox) -> bool:
        batches.refuse_during_batch(table)
        due_at = table.sweep_due_at
        change(table)
        table.note_change()
        return table.sweep_due_at != due_at

    if in_turn(table_id, reshape):
        sweep(table_id)


def delete_table(table_id: UUID) -> None:
    def delete(table: Table) -> None:
        refuse_if_used(table)
        table.is_deleted = True
        plan_sweep(table)

    _reshape(table_id, delete)


def add_column(table_id: UUID, name: str, type: str = "text") -> None:  # noqa: A002
    _reshape(table_id, lambda table: _add_column(table, name, type))


def _add_column(table: Table, name: str, type: str = "text") -> Column:  # noqa: A002
    if table.columns.count() >= MAX_COLUMNS:
        raise StepError(f"a table has at most {MAX_COLUMNS} columns")
    _check_name_is_free(table.columns.all(), name)
    return Column.objects.create(table=table, name=name, type=type)


def change_column(table: Table, column: Column, name: str, new_type: str) -> None:
    """A new type is refused unless every cell fits it."""
    _check_name_is_free(table.columns.exclude(pk=column.pk), name)
    checked_since = _check_new_type(table, column, new_type) if new_type != column.type else None

    def change(table: Table) -> None:
        current = _still_there(table, column)
        _check_name_is_free(table.columns.exclude(pk=column.pk), name)
        if checked_since is not None:
            if current.next_type_since != checked_since:
                raise Overtaken("Meanwhile, the column was changed or given a value that does not fit. Try again.")
            current.type, current.next_type, current.next_type_since = new_type, "", None
            current.is_indexed, current.indexed_through = False, None
            plan_sweep(table)
        if name != current.name:
            current.name, current.former_names = name, [*current.former_names, [current.name, time.time()]]
        current.save()

    _reshape(table.pk, change)


def _check_new_type(table: Table, column: Column, new_type: str) -> int:
    """Reads the rows without a lock. Whoever writes a cell meanwhile checks that cell, having seen `next_type`."""

    def announce(table: Table, _: Outbox) -> Table:
        batches.refuse_during_batch(table)
        if table.swept_through is not None:
            raise Overtaken("Someone else is changing this table's columns just now. Try again in a moment.")
        table.note_change()
        table.columns.filter(pk=_still_there(table, column).pk).update(
            next_type=new_type, next_type_since=table.revision
        )
        return table

    sweep(table.pk)
    table = in_turn(table.pk, announce)
    try:
        _check_cells(table, Column(pk=column.pk, name=column.name, type=new_type))
    except StepError:
        announced = table.columns.filter(pk=column.pk, next_type_since=table.revision)
        in_turn(table.pk, lambda *_: announced.update(next_type="", next_type_since=None))
        raise
    return table.revision


def _check_cells(table: Table, column: Column) -> None:
    """A text such as 1.200 becomes 1.2, so the other cells must show that the point is the decimal mark."""
    number, marks, doubt = 0, set(MARKS), None
    for some in rows.every_row(table):
        values = [cells.get(column.slot) for cells in some.values()]
        if column.type == "number":
            marks &= set(marks_of(value for value in values if isinstance(value, str)))
        for value in values:
            number += 1
            try:
                fit(column, value)
            except StepError as error:
                raise error.in_row(number) from None
            try:
                if column.type == "number" and not doubt and marks != {"."}:
                    read_typed(column, value, MARKS)
            except StepError as error:
                doubt = error.in_row(number)
    if doubt and marks != {"."}:
        raise doubt


def remove_column(table_id: UUID, column: Column) -> None:
    def remove(table: Table) -> None:
        current = _still_there(table, column)
        if table.columns.count() == 1:
            raise StepError("a table needs at least one column")
        refuse_if_column_is_used(table, current)
        table.columns.filter(pk=column.pk).update(is_deleted=True, is_indexed=False)
        plan_sweep(table)

    _reshape(table_id, remove)


def _still_there(table: Table, column: Column) -> Column:
    if current := table.columns.filter(pk=column.pk).first():
        return current
    raise Overtaken("Someone has removed this column meanwhile.")


def _check_name_is_free(others: Iterable[Column], name: str) -> None:
    if any(folded(column.name) == folded(name) for column in others):
        raise StepError(f"there is already a column named “{name}”; choose another name")
