"""Changes made by hand. Each says what it found in the cell, so that nobody overwrites what they have not seen."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypedDict
from uuid import UUID

from runtime.engine.batching import batched
from runtime.engine.errors import StepError
from runtime.engine.values import Value, quote
from runtime.outgoing.tables import ROWS_IN_A_TURN
from runtime.tables import batches, rows
from runtime.tables.cells import Cells, fit, key_of, merged, read_typed, ways_to_read
from runtime.tables.models import Batch, Column, Table
from runtime.tables.turns import Overtaken, in_turn

BY_HAND = "by_hand"


class Edit(TypedDict):
    id: int
    cells: Cells
    was: Cells


class Removal(TypedDict):
    id: int
    cells: Cells


class Changes(TypedDict):
    edit: list[Edit]
    add: list[Cells]
    remove: list[Removal]


@dataclass
class _Outcome:
    before: dict[int, Cells]
    after: dict[int, Cells]
    removed: dict[int, Cells]
    new: list[Cells]


def change_rows(table_id: UUID, changes: Changes) -> dict[int, Cells]:
    """All of the changes or none. Returns the edited and added rows as they now are."""
    if len(changes["edit"]) + len(changes["add"]) + len(changes["remove"]) <= ROWS_IN_A_TURN:
        return in_turn(table_id, lambda table, _: apply_changes(table, changes))
    parts = parts_of(changes)
    batch = in_turn(table_id, lambda table, _: batches.store(table, BY_HAND, parts))
    return {row_id: cells for changed in batches.finish(batch) for row_id, cells in changed.items()}


def read_as_typed(table: Table, changes: Changes) -> None:
    """Turns typed numbers and dates into what they mean. The cells of one column show how each other is written."""
    given = [*(edit["cells"] for edit in changes["edit"]), *changes["add"]]
    for column in table.listed_columns:
        slot = column.slot
        if ways := ways_to_read(column, [cells.get(slot) for cells in given]):
            for number, cells in enumerate(given, 1):
                try:
                    if slot in cells:
                        cells[slot] = read_typed(column, cells[slot], ways)
                except StepError as error:
                    raise (error.in_row(number) if len(given) > 1 else error) from None


def parts_of(changes: Changes) -> list[bytes]:
    def parts() -> Iterator[Value]:
        for action, listed in dict[str, Value](changes).items():
            for some in batched(listed, ROWS_IN_A_TURN):
                yield {"edit": [], "add": [], "remove": [], action: some}

    return batches.packed(parts())


def apply_changes(table: Table, changes: Changes, *, was_checked: bool = False) -> dict[int, Cells]:
    """The caller holds the table's lock."""
    outcome = _work_out(table, changes, was_checked=was_checked)
    rows.replace(table, outcome.before, outcome.after)
    rows.delete(table, outcome.removed)
    added = dict(zip(rows.insert(table, outcome.new), outcome.new, strict=True))
    table.note_change(len(added) - len(outcome.removed))
    return outcome.after | added


def _work_out(table: Table, changes: Changes, *, was_checked: bool) -> _Outcome:
    """What someone has changed since the check counts as changed afterwards, so their value stays."""
    columns = {column.slot: column for column in table.listed_columns}
    before = rows.rows_by_id(table, [row["id"] for listed in (changes["edit"], changes["remove"]) for row in listed])
    outcome = _Outcome(before, {}, {}, [])

    def is_as_seen(slot: str, current: Cells, *acceptable: Value) -> bool:
        column, value = columns[slot], current.get(slot)
        if key_of(column, value) in [key_of(column, seen) for seen in acceptable]:
            return True
        if was_checked:
            return False
        raise Overtaken(f"“{column.name}” was changed to {quote(value)} meanwhile, so your change was not saved.")

    for edit in changes["edit"]:
        if (current := outcome.after.get(edit["id"], before.get(edit["id"]))) is not None:
            given = _fitted(columns, edit["cells"]).items()
            taken = {slot: value for slot, value in given if is_as_seen(slot, current, edit["was"].get(slot), value)}
            outcome.after[edit["id"]] = merged(current, taken)
        elif not was_checked:
            raise Overtaken("Someone has deleted this row meanwhile, so your change was not saved.")
    for removal in changes["remove"]:
        current = outcome.after.pop(removal["id"], before.get(removal["id"]))
        if current is not None and all(is_as_seen(slot, current, removal["cells"].get(slot)) for slot in columns):
            outcome.removed[removal["id"]] = before[removal["id"]]
    additions = changes["add"]
    outcome.new = [_new_row(columns, cells, number, len(additions)) for number, cells in enumerate(additions, 1)]
    if not was_checked:
        rows.check_room(table, len(outcome.new) - len(outcome.removed))
    return outcome


def _new_row(columns: dict[str, Column], cells: Cells, number: int, count: int) -> Cells:
    try:
        return merged({}, _fitted(columns, cells))
    except StepError as error:
        raise (error.in_row(number) if count > 1 else error) from None


def _fitted(columns: dict[str, Column], cells: Cells) -> Cells:
    if not cells.keys() <= columns.keys():
        raise Overtaken("Someone has removed this column meanwhile, so your change was not saved.")
    return {slot: fit(columns[slot], value) for slot, value in cells.items()}


def _check_batch(table: Table, _: Batch, parts: list[Value]) -> None:
    edit, add, remove = ([change for part in parts for change in part[action]] for action in ("edit", "add", "remove"))
    _work_out(table, Changes(edit=edit, add=add, remove=remove), was_checked=False)


batches.KINDS[BY_HAND] = batches.BatchKind(
    _check_batch, lambda table, _, part: apply_changes(table, part, was_checked=True)
)
