"""What Add rows and Update rows do. All is worked out first, so that a bad row leaves the table as it was."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache

from runtime.engine.batching import batched
from runtime.engine.errors import StepError
from runtime.engine.file_texts import check_is_text
from runtime.engine.values import Value, as_text, quote, wrong_value
from runtime.models import Version
from runtime.outgoing.tables import ROWS_IN_A_TURN
from runtime.store.orders import LATER, Order
from runtime.store.transactions import Outbox
from runtime.tables import batches, indexes, rows
from runtime.tables.cells import Cells, fit, key_of, merged
from runtime.tables.models import Batch, Column, Table
from runtime.tables.names import ColumnNames, folded, table_in
from runtime.tables.trials import Trial
from runtime.tables.turns import in_turn, in_turns
from runtime.tables.unfilled import unfilled_columns

_BY_A_FLOW = "by_a_flow"


@dataclass
class _Changes:
    before: dict[int, Cells] = field(default_factory=dict)
    after: dict[int, Cells] = field(default_factory=dict)
    new: list[Cells] = field(default_factory=list)
    updated: int = 0
    skipped: int = 0

    @property
    def counts(self) -> dict[str, int]:
        return {"added": len(self.new), "updated": self.updated, "skipped": self.skipped}


def save_rows(_: Outbox, order: Order) -> Value:
    """What would take long becomes a batch. A step that is tested in the editor has no run that could wait for one."""
    request, run = order.request | {"isTest": bool(order.run.is_test)}, order.run
    table = table_in(run.workspace_id, request["table"], locked=True)
    names, given = ColumnNames(table, Version.objects.filter(pk=run.version_id)), request.pop("rows")
    needs_index = request["key"] and indexes.build_some(table, names.require(request["key"]))
    if run.version_id and (needs_index or len(given) > ROWS_IN_A_TURN):
        check_is_text(given)
        parts = batches.packed(batched(given, ROWS_IN_A_TURN))
        batches.store(table, _BY_A_FLOW, parts, request | {"version": run.version_id}, (run.id, order.step))
        return LATER
    trial = Trial(table, run.id, order.step) if run.is_test and run.version_id else None
    changes, result = _checked(names, request, given, trial)
    if trial:
        trial.save(changes.after, changes.new)
    elif not run.is_test:
        _apply(table, changes)
    return result


def _checked(names: ColumnNames, request: Value, given: list[Value], trial: Trial | None) -> tuple[_Changes, Value]:
    """The changes, and the step's result."""
    changes = _work_out(names, request, given, trial)
    rows.check_room(names.table, len(changes.new))
    unfilled = [] if request["isNamed"] else unfilled_columns(names, given)
    return changes, {"saved": changes.counts, "isTest": request["isTest"]} | (
        {"unfilled": unfilled} if unfilled else {}
    )


def _work_out(names: ColumnNames, request: Value, given: list[Value], trial: Trial | None = None) -> _Changes:
    key = names.require(request["key"]) if request["key"] else None
    fitted = _fitted(names, key, request, given)
    return _by_key(names.table, key, fitted, request, trial) if key else _Changes(new=fitted)


def _apply(table: Table, changes: _Changes) -> None:
    if changes.new or changes.after:
        rows.replace(table, changes.before, changes.after)
        table.note_change(len(rows.insert(table, [merged({}, cells) for cells in changes.new])))


def _fitted(names: ColumnNames, key: Column | None, request: Value, given: list[Value]) -> list[Cells]:
    """Fields that the step names must be columns. Of a whole payload, those that are columns are taken."""
    find = cache(names.require if request["isNamed"] else names.find)
    fitted = []
    for number, row in enumerate(given, 1):
        try:
            cells: Cells = {}
            for name, value in row.items() if isinstance(row, dict) else ():
                if (column := find(name)) and (
                    column.slot not in cells or folded(name) == folded(names.name_of(column))
                ):
                    cells[column.slot] = fit(column, value)
            if not cells:
                raise wrong_value(
                    row, f"has no field named like a column of “{names.table.name}”; set the columns one by one"
                )
            if key and cells.get(key.slot) is None:
                raise StepError(f"there is no value for “{key.name}”, the column by which rows are told apart")
        except StepError as error:
            raise (error.in_row(number) if request["isList"] else error) from None
        fitted.append(cells)
    return fitted


def _by_key(table: Table, column: Column, given: list[Cells], request: Value, trial: Trial | None) -> _Changes:
    """As if the rows came one after another: a later one finds what an earlier one has added."""
    keys = [key_of(column, cells[column.slot]) for cells in given]
    changes, stored = _Changes(), defaultdict[str, dict[int, Cells]](dict)
    for row_id, cells in (
        dict(indexes.rows_with_keys(table, column, set(keys))) | (trial.rows if trial else {})
    ).items():
        stored[key_of(column, cells.get(column.slot))][row_id] = cells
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


def _names_for(table: Table, request: Value) -> ColumnNames:
    return ColumnNames(table, Version.objects.filter(pk=request["version"]))


def _check_batch(table: Table, batch: Batch, parts: list[Value]) -> Value:
    request: Value = batch.options
    if key := request["key"]:
        in_turns(table.pk, lambda locked, _: indexes.build_some(locked, _names_for(locked, request).require(key)))
    trial = Trial(table, batch.run_id, batch.step) if request["isTest"] and batch.run_id else None
    changes, result = _checked(_names_for(table, request), request, [row for part in parts for row in part], trial)
    if trial is None:
        return result | {"saved": _Changes().counts}
    in_turn(table.pk, lambda *_: trial.save(changes.after, changes.new))
    return result


def _apply_part(table: Table, batch: Batch, given: Value) -> None:
    """A row that someone has deleted since the check counts as deleted afterwards, so it fails nothing."""
    request: Value = batch.options
    result: Value = batch.result
    if not request["isTest"]:
        request = request | ({"ifMissing": "skip"} if request["ifMissing"] == "fail" else {})
        _apply(table, changes := _work_out(_names_for(table, request), request, given))
        result["saved"] = {name: result["saved"][name] + count for name, count in changes.counts.items()}


batches.KINDS[_BY_A_FLOW] = batches.BatchKind(_check_batch, _apply_part)
