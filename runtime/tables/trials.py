"""What a test run has pretended to save, which its later steps and its sub flows see in place of the stored rows."""

import heapq
from collections.abc import Iterable, Iterator
from operator import itemgetter
from uuid import UUID

from runtime.engine.values import dump_json, load_json
from runtime.models import Run
from runtime.store.sql import pack, unpack
from runtime.tables.cells import Cells
from runtime.tables.models import Table, TrialChange

_FIRST_NEW_ID = 1 << 62


class Trial:
    def __init__(self, table: Table, run_id: UUID, step: int | None = None) -> None:
        """A step that is carried out again after a crash does not see its own change."""
        self._table, self._made_by = table, f"{run_id}-{step}"
        while parent_id := Run.objects.filter(pk=run_id).values_list("parent", flat=True).first():
            run_id = parent_id
        self._run_id = run_id
        changes = TrialChange.objects.filter(run=run_id, table=table).exclude(made_by=self._made_by)
        self.rows: dict[int, Cells] = {}
        for packed in changes.values_list("packed", flat=True):
            changed, new = load_json(unpack(packed))
            self.rows |= dict(changed)
            self.rows |= dict(enumerate(new, _FIRST_NEW_ID + len(self.rows)))

    def over(self, stored: Iterable[tuple[int, Cells]]) -> Iterator[tuple[int, Cells]]:
        """The stored rows, which are in order, and every row of the trial among them."""
        others = (row for row in stored if row[0] not in self.rows)
        return heapq.merge(others, sorted(self.rows.items()), key=itemgetter(0))

    def save(self, changed: dict[int, Cells], new: list[Cells]) -> None:
        packed = pack(dump_json([list(changed.items()), new]))
        TrialChange.objects.update_or_create(
            run_id=self._run_id, table=self._table, made_by=self._made_by, defaults={"packed": packed}
        )
