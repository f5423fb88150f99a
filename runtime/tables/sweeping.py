"""What is left to do to the rows after a column was retyped or removed, or a table deleted.

Each of those takes effect at once, since rows are read through the table's present columns. The stored rows follow
some at a time, and after a crash a worker goes on where that stopped.
"""

import time
from contextlib import suppress
from uuid import UUID

from django.db.models import Q

from runtime.store.transactions import Outbox
from runtime.tables import indexes, rows
from runtime.tables.models import Column, Table
from runtime.tables.turns import Overtaken, in_turns

_CLAIM_SECONDS = 10


def plan_sweep(table: Table) -> None:
    """The caller holds the table's lock, saves the table, and then calls `sweep`."""
    table.swept_through, table.sweep_due_at = 0, time.time() + _CLAIM_SECONDS


def sweep(table_id: UUID) -> None:
    with suppress(Overtaken):
        in_turns(table_id, _sweep_some, even_if_deleted=True)


def finish_due_sweeps() -> None:
    due = Table.with_deleted.filter(~Q(swept_through=None), sweep_due_at__lt=time.time())
    for table_id in list(due.values_list("pk", flat=True)):
        sweep(table_id)


def _sweep_some(table: Table, _: Outbox) -> bool:
    if table.swept_through is None:
        return False
    columns = Column.with_deleted.filter(table=table)
    unused = columns if table.is_deleted else columns.filter(is_indexed=False)
    if not any(map(indexes.drop_some, unused)):
        if not table.is_deleted:
            table.swept_through = rows.rewrite_some(table, table.swept_through)
        elif not rows.delete_some(table):
            table.delete()
            return False
    if table.swept_through is None:
        columns.filter(is_deleted=True).delete()
    table.sweep_due_at = time.time() + _CLAIM_SECONDS
    table.save(update_fields=["swept_through", "sweep_due_at"])
    return True
