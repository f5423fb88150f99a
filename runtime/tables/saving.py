"""What Add rows and Update rows do. All is worked out first, so that a bad row leaves the table as it was."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

from runtime.engine.errors import StepError
from runtime.engine.values import Value, as_text, quote, wrong_value
from runtime.store.orders import Order
from runtime.store.transactions import Outbox
from runtime.tables import rows
from runtime.tables.cells import Cells, fit, key_of, merged
from runtime.tables.finding import build_index, rows_with_keys
from runtime.tables.models import Column, Table
from runtime.tables.structure import column_named, required_column, table_in


@dataclass
class _Changes:
    before: dict[int, Cells] = field(default_factory=dict)
    after: dict[int, Cells] = field(default_factory=dict)
    new: list[Cells] = field(default_factory=list)
    updated: int = 0
    skipped: int = 0


def save_rows(_: Outbox, order: Order) -> Value:
    request = order.request
    table = table_in(order.run.workspace_id, request["table"], locked=True)
    columns = list(table.columns.all())
    key = required_column(table, columns, request["key"]) if request["key"] else None
    given = _fitted(table, columns, key, request)
    changes = _by_key(table, key, given, request) if key else _Changes(new=given)
    rows.check_room(table, len(changes.new))
    if not order.run.is_test and (changes.new or changes.after):
        rows.replace(columns, changes.before, changes.after)
        table.note_change(len(rows.insert(table, columns, [merged({}, cells) for cells in changes.new])))
    counts = {"added": len(changes.new), "updated": changes.updated, "skipped": changes.skipped}
    return {"saved": counts, "isTest": order.run.is_test}


def _fitted(table: Table, columns: list[Column], key: Column | None, request: Value) -> list[Cells]:
    """Fields that the step names must be columns. Of a whole payload, those that are columns are taken."""
    find: Callable[[str], Column | None] = cache(
        lambda name: required_column(table, columns, name) if request["isNamed"] else column_named(columns, name)
    )
    fitted = []
    for number, row in enumerate(request["rows"], 1):
        try:
            fields = row.items() if isinstance(row, dict) else ()
            cells = {column.slot: fit(column, value) for name, value in fields if (column := find(name))}
            if not cells:
                raise wrong_value(
                    row, f"has no field named like a column of “{table.name}”; set the columns one by one"
                )
            if key and cells.get(key.slot) is None:
                raise StepError(f"there is no value for “{key.name}”, the column by which rows are told apart")
        except StepError as error:
            raise (error.in_row(number) if request["isList"] else error) from None
        fitted.append(cells)
    return fitted


def _by_key(table: Table, column: Column, given: list[Cells], request: Value) -> _Changes:
    """As if the rows came one after another: a later one finds what an earlier one has added."""
    build_index(table, column)
    keys = [key_of(column, cells[column.slot]) for cells in given]
    stored, changes = rows_with_keys(table, column, keys), _Changes()
    added: dict[str, Cells] = {}
    for key, cells in zip(keys, given, strict=True):
        is_there = key in stored or key in added
        action = request["ifThere"] if is_there else request["ifMissing"]
        if action == "fail":
            missing = quote(as_text(cells[column.slot]))
            raise StepError(f"no row of “{table.name}” has {missing} as its “{column.name}”", "NO_SUCH_ROW")
        if action == "skip":
            changes.skipped += 1
        elif key in stored:
            changes.before |= stored[key]
            for row_id, before in stored[key].items():
                changes.after[row_id] = merged(changes.after.get(row_id, before), cells)
            changes.updated += len(stored[key])
        else:
            added[key] = added.get(key, {}) | cells
            changes.updated += is_there
    changes.new = list(added.values())
    return changes
