"""Whether a failed run can give a row back, and with what record."""

from dataclasses import dataclass
from uuid import UUID

from runtime.engine.marks import RUN
from runtime.engine.positions import lost_positions
from runtime.models import Run
from runtime.plans import plan_of_version
from runtime.store.courses import course_of
from runtime.store.leases import Ticket
from runtime.store.retrying import tries_of


@dataclass(frozen=True)
class _Record:
    changed_rows: set[str | None]
    """The keys of the rows for which the run itself changed something, each in a pass of its own."""
    keeps_all_rows: bool
    """It changed something for its rows together, which no later run could leave out for some of them."""


class FailedRuns:
    """For one step that wants rows. Each run is given by the id of its first try."""

    def __init__(self, taker: Ticket, node_id: str | None) -> None:
        self._taker, self._node_id = taker, node_id
        self._records: dict[UUID, _Record | None] = {}
        self._successes: dict[UUID, bool] = {}

    def begun_in(self, row_key: str, holder: UUID, before: list[str]) -> list[str] | None:
        """The runs whose steps come along with the row. None if it must stay with its holder."""
        record = self._record(holder)
        if record is None or record.keeps_all_rows or not all(self._record(UUID(run)) for run in before):
            return None
        return [*before, str(holder)] if row_key in record.changed_rows and str(holder) not in before else before

    def has_succeeded(self, first_try_id: UUID) -> bool:
        if first_try_id not in self._successes:
            self._successes[first_try_id] = tries_of(first_try_id).filter(status=Run.Status.SUCCESS).exists()
        return self._successes[first_try_id]

    def _record(self, first_try_id: UUID) -> _Record | None:
        if first_try_id not in self._records:
            self._records[first_try_id] = self._read(first_try_id)
        return self._records[first_try_id]

    def _read(self, first_try_id: UUID) -> _Record | None:
        """None if the record is gone, or this version could not follow it."""
        tries = list(tries_of(first_try_id).values_list("flow", "erasure"))
        if not tries or any(erasure for _, erasure in tries):
            return None
        if tries[0][0] != self._taker.flow_id:  # A caller, to which a sub flow handed the rows.
            steps = course_of(first_try_id).steps.values()
            return _Record(set(), any(step.is_kept and any(e.kind == RUN for e in step.effects) for step in steps))
        plan = plan_of_version(self._taker.flow_id, self._taker.version_id)
        course = course_of(first_try_id, plan)
        changes = [(position, step) for position, step in course.steps.items() if step.has_changed]
        if any(position.row_key and step.node_id in lost_positions(step.plan, plan) for position, step in changes):
            return None
        return _Record(
            course.changed_rows,
            any(step.node_id == self._node_id and step.is_held_for_all_rows for step in course.steps.values()),
        )
