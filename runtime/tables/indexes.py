"""The index of a column, which is made the first time that a flow looks rows up by it."""

from collections.abc import Iterator

from runtime.outgoing.tables import ROWS_IN_A_TURN
from runtime.store.sql import Sql, marks
from runtime.tables import rows
from runtime.tables.cells import Cells, digest_of
from runtime.tables.models import Column, Table

_COUNTED_AT_MOST = 1000
_ENTRIES = "SELECT row_id FROM tables_indexentry WHERE column_id = %s AND digest = %s AND row_id > %s ORDER BY row_id"


def build_some(table: Table, column: Column) -> bool:
    """Indexes the next rows, and says whether more are left. The caller holds the table's lock."""
    if column.has_whole_index:
        return False
    if not column.is_indexed and drop_some(column):
        return True
    some = rows.rows_after(table, column.indexed_through or 0, ROWS_IN_A_TURN)
    column.is_indexed, column.indexed_through = True, max(some) if len(some) == ROWS_IN_A_TURN else None
    column.save(update_fields=["is_indexed", "indexed_through"])
    rows.add_to_index([column], some)
    return not column.has_whole_index


def drop_some(column: Column) -> bool:
    """Deletes entries of an index that is no longer used, and says whether there were any."""
    some = "SELECT digest, row_id FROM tables_indexentry WHERE column_id = %s ORDER BY digest, row_id LIMIT %s"
    if found := Sql().rows(some, [column.pk, rows.DELETIONS_IN_A_TURN]):
        statement = "DELETE FROM tables_indexentry WHERE column_id = %s AND (digest, row_id) <= (%s, %s)"
        Sql().execute(statement, [column.pk, *found[-1]])
    return bool(found)


def rows_with_keys(table: Table, column: Column, keys: set[str]) -> Iterator[tuple[int, Cells]]:
    """Others may be among them: without an index, every row is."""
    for some in _with_digests(table, column, keys) if column.has_whole_index else rows.every_row(table):
        yield from some.items()


def _with_digests(table: Table, column: Column, keys: set[str]) -> Iterator[dict[int, Cells]]:
    query = "SELECT row_id FROM tables_indexentry WHERE column_id = %s AND digest IN ({})"
    for some in rows.batches(list(set(map(digest_of, keys)))):
        yield rows.rows_by_id(table, [row[0] for row in Sql().rows(query.format(marks(some)), [column.pk, *some])])


def first_ids(column: Column, key: str, after: int = 0) -> list[int]:
    found = Sql().rows(f"{_ENTRIES} LIMIT {_COUNTED_AT_MOST}", [column.pk, digest_of(key), after])
    return [row_id for (row_id,) in found]


def rows_with_key(table: Table, column: Column, key: str) -> Iterator[dict[int, Cells]]:
    """In order, some at a time. Rarely, a row is among them whose key only has the same digest."""
    last = 0
    while ids := first_ids(column, key, last):
        for some in rows.batches(ids):
            yield dict(sorted(rows.rows_by_id(table, some).items()))
        last = ids[-1]
