"""Reading and writing rows, and keeping their index in step. Whoever writes holds the table's lock.

These use plain SQL, since the ORM would hold the lock several times as long on a large paste.
"""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from runtime.engine.batching import batched
from runtime.engine.errors import StepError, TooLarge
from runtime.engine.values import as_text, dump_json, load_json
from runtime.outgoing.tables import ROWS_IN_A_TURN
from runtime.store.sql import Sql, marks
from runtime.tables.cells import Cells, as_words, digest_of, fit, key_of, merged
from runtime.tables.models import Column, Table

T = TypeVar("T")

MAX_ROWS = 500_000
DELETIONS_IN_A_TURN = 5000
_AT_ONCE = 300


def batches(items: Sequence[T]) -> Iterator[list[T]]:
    return batched(items, _AT_ONCE)


def rows_after(table: Table, last_id: int, count: int) -> dict[int, Cells]:
    query = "SELECT id, cells FROM tables_row WHERE table_id = %s AND id > %s ORDER BY id LIMIT %s"
    return {row_id: current(table, load_json(cells)) for row_id, cells in Sql().rows(query, [table.pk, last_id, count])}


def every_row(table: Table) -> Iterator[dict[int, Cells]]:
    """In order, some at a time."""
    last = 0
    while found := rows_after(table, last, 5000):
        yield found
        last = max(found)


def rows_by_id(table: Table, ids: Sequence[int]) -> dict[int, Cells]:
    query = "SELECT id, cells FROM tables_row WHERE table_id = %s AND id IN ({})"
    found = (row for some in batches(ids) for row in Sql().rows(query.format(marks(some)), [table.pk, *some]))
    return {row_id: current(table, load_json(cells)) for row_id, cells in found}


def current(table: Table, stored: Cells) -> Cells:
    """A row as the table's present columns have it, though the sweep may not have reached it."""
    if table.swept_through is None:
        return stored
    return merged({}, {each.slot: fit(each, stored[each.slot]) for each in table.listed_columns if each.slot in stored})


def rewrite_some(table: Table, last_id: int) -> int | None:
    """Stores the next rows as they are read. Returns the id of the last, or None if there were none."""
    some = rows_after(table, last_id, ROWS_IN_A_TURN)
    _write(some)
    return max(some, default=None)


def delete_some(table: Table) -> bool:
    """For a deleted table. Says whether it had any rows left."""
    statement = "DELETE FROM tables_row WHERE id IN (SELECT id FROM tables_row WHERE table_id = %s LIMIT %s)"
    return bool(Sql().execute(statement, [table.pk, DELETIONS_IN_A_TURN]))


def check_room(table: Table, rows_added: int) -> None:
    if table.row_count + rows_added > MAX_ROWS:
        raise TooLarge(f"a table holds at most {MAX_ROWS:,} rows; delete some from “{table.name}”")


def insert(table: Table, rows: Sequence[Cells]) -> list[int]:
    _check_next_types(table, rows)
    ids: list[int] = []
    for some in batches(rows):
        values = ", ".join(["(%s, %s, %s)"] * len(some))
        statement = f"INSERT INTO tables_row (table_id, cells, words) VALUES {values} RETURNING id"  # noqa: S608
        returned = Sql().rows(statement, [part for cells in some for part in (table.pk, *_stored(cells))])
        ids += sorted(row_id for (row_id,) in returned)
    add_to_index(table.listed_columns, dict(zip(ids, rows, strict=True)))
    return ids


def replace(table: Table, before: dict[int, Cells], after: dict[int, Cells]) -> None:
    """A list that is saved again and again mostly repeats what is there, so unchanged rows and keys are left alone."""
    after = {row_id: cells for row_id, cells in after.items() if dump_json(cells) != dump_json(before[row_id])}
    _check_next_types(table, list(after.values()))
    _write(after)
    for column in (column for column in table.listed_columns if column.is_indexed):
        moved = [row_id for row_id in after if after[row_id].get(column.slot) != before[row_id].get(column.slot)]
        _remove_from_index([column], {row_id: before[row_id] for row_id in moved})
        add_to_index([column], {row_id: after[row_id] for row_id in moved})


def _write(rows: dict[int, Cells]) -> None:
    for some in batches(list(rows.items())):
        values = ", ".join(["(%s, %s, %s)"] * len(some))
        statement = f"""UPDATE tables_row SET cells = given.column2, words = given.column3
            FROM (VALUES {values}) AS given WHERE id = given.column1"""  # noqa: S608
        Sql().execute(statement, [part for row_id, cells in some for part in (row_id, *_stored(cells))])


def _check_next_types(table: Table, rows: Sequence[Cells]) -> None:
    """A cell that does not fit the type that its column is about to get is saved, and calls that change off."""
    for column in (column for column in table.listed_columns if column.next_type):
        retyped = Column(name=column.name, type=column.next_type)
        try:
            for cells in rows:
                fit(retyped, cells.get(column.slot))
        except StepError:
            table.columns.filter(pk=column.pk).update(next_type="", next_type_since=None)


def delete(table: Table, rows: dict[int, Cells]) -> None:
    for some in batches(list(rows)):
        Sql().execute(f"DELETE FROM tables_row WHERE id IN ({marks(some)})", some)  # noqa: S608
    _remove_from_index(table.listed_columns, rows)


def add_to_index(columns: list[Column], rows: dict[int, Cells]) -> None:
    """A row that was written while its index was being made has its entry already."""
    _with_entries(
        "INSERT INTO tables_indexentry (column_id, digest, row_id) VALUES {} ON CONFLICT DO NOTHING", columns, rows
    )


def _remove_from_index(columns: list[Column], rows: dict[int, Cells]) -> None:
    given = "SELECT column1, column2, column3 FROM (VALUES {}) AS given"
    _with_entries(f"DELETE FROM tables_indexentry WHERE (column_id, digest, row_id) IN ({given})", columns, rows)  # noqa: S608


def _with_entries(statement: str, columns: list[Column], rows: dict[int, Cells]) -> None:
    for some in batches(sorted(_entries(columns, rows))):
        values = ", ".join(["(%s, %s, %s)"] * len(some))
        Sql().execute(statement.format(values), [part for entry in some for part in entry])


def _entries(columns: list[Column], rows: dict[int, Cells]) -> set[tuple[int, int, int]]:
    indexed = [(column, column.slot) for column in columns if column.is_indexed]
    return {
        (column.pk, digest_of(key_of(column, cells.get(slot))), row_id)
        for column, slot in indexed
        for row_id, cells in rows.items()
    }


def _stored(cells: Cells) -> tuple[str, str]:
    return dump_json(cells).decode(), as_words("\n".join(map(as_text, cells.values())))
