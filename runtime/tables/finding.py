"""Looking rows up by the values in their columns."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from uuid import UUID

from runtime.engine.scales import too_large
from runtime.engine.values import MAX_JSON_BYTES, Value, dump_json
from runtime.outgoing.attempts import Attempt, Site
from runtime.outgoing.tables import Search
from runtime.store.threads import patiently, read, write
from runtime.tables import indexes, rows
from runtime.tables.cells import Cells, fit, key_of
from runtime.tables.models import Batch, Table
from runtime.tables.names import ColumnNames, table_in
from runtime.tables.trials import Trial

_PAUSE_SECONDS = 0.005
_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class StoredTables:
    attempt: Attempt

    async def find(self, search: Search) -> list[Value]:
        site = self.attempt.site
        while (found := await patiently(read, lambda: _find(site, search))) is None:
            with self.attempt.off_the_clock():
                while await patiently(write, lambda _: _index_some(site, search)):  # noqa: ASYNC110
                    await asyncio.sleep(_PAUSE_SECONDS)
                while await patiently(read, lambda: _is_half_saved(search)):  # noqa: ASYNC110
                    await asyncio.sleep(_POLL_SECONDS)
        return found


def _index_some(site: Site, search: Search) -> bool:
    table = table_in(site.workspace_id, search["table"], locked=True)
    names = ColumnNames.in_run(table, site.run_id)
    return any(indexes.build_some(table, names.require(name)) for name in search["where"])


def _is_half_saved(search: Search) -> bool:
    return Batch.objects.filter(table=UUID(search["table"]), is_checked=True).exists()


def _find(site: Site, search: Search) -> list[Value] | None:
    """None until the columns are indexed, and while only a part of a long list has been saved."""
    table = table_in(site.workspace_id, search["table"])
    names = ColumnNames.in_run(table, site.run_id)
    named = [(names.require(name), value) for name, value in search["where"].items()]
    wanted = [(column, key_of(column, fit(column, value))) for column, value in named]
    if not all(column.has_whole_index for column, _ in wanted) or _is_half_saved(search):
        return None
    if wanted:  # By the column that narrows the search most.
        candidates = indexes.rows_with_key(table, *min(wanted, key=lambda pair: len(indexes.first_ids(*pair))))
    else:
        candidates = rows.every_row(table)
    listed: Iterator[tuple[int, Cells]] = (row for some in candidates for row in some.items())
    if site.is_test and site.run_id:
        listed = Trial(table, site.run_id).over(listed)
    matching = (cells for _, cells in listed if all(key_of(each, cells.get(each.slot)) == key for each, key in wanted))
    fields = [(name, each.slot, False if each.type == "boolean" else None) for name, each in names.fields().items()]
    found, size_bytes = [], 0
    for cells in islice(matching, search["limit"]):
        found.append({name: cells.get(slot, empty) for name, slot, empty in fields})
        if (size_bytes := size_bytes + len(dump_json(found[-1]))) > MAX_JSON_BYTES:
            raise too_large()
    return None if _has_been_reshaped(table) else found


def _has_been_reshaped(table: Table) -> bool:
    """Since it was read. No lock was held, so the rows may then have been of either shape."""
    if Table.objects.filter(pk=table.pk, revision=table.revision).exists():
        return False
    now = table_in(table.workspace_id, table.pk)
    has_new_sweep = table.swept_through is None and now.sweep_due_at != table.sweep_due_at
    before, after = ([(column.pk, column.type) for column in each.listed_columns] for each in (table, now))
    return has_new_sweep or before != after
