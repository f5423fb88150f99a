"""Whether a failed run can give a row back, and with what record."""

from dataclasses import dataclass, field
from uuid import UUID

from runtime.engine.marks import RUN
from runtime.engine.positions import lost_positions
from runtime.engine.values import Value
from runtime.models import Run
from runtime.nodes.remove_duplicates import digest_of_row
from runtime.plans import plan_of_version
from runtime.store.courses import course_of
from runtime.store.leases import Ticket
from runtime.store.retrying import tries_of


@dataclass(frozen=True)
class _Record:
    changed_rows: set[str | None]
    """The keys of the rows for which the run itself changed something, each in a pass of its own."""
    kept_rows: set[str | None]
    """Those about which a person must decide."""
    keeps_all_rows: bool
    """It changed something for its rows together, which no later run could leave out for some of them."""
    rows: dict[str, Value] = field(default_factory=dict)
    """As the run let them through, by their keys."""
    brought_back: set[str] = field(default_factory=set)
    """The keys of those that it got as an earlier run had had them."""


class FailedRuns:
    """For one step that wants rows. Each run is given by the id of its first try."""

    def __init__(self, taker: Ticket, node_id: str | None) -> None:
        self._taker, self._node_id = taker, node_id
        self._records: dict[UUID, _Record | None] = {}

    def begun_in(self, row_key: str, holder: UUID, before: list[str]) -> list[str] | None:
        """The runs whose steps come along with the row. None if it must stay with its holder."""
        record = self._record(holder)
        if record is None or record.keeps_all_rows or row_key in record.kept_rows:
            return None
        if not all(self._record(UUID(run)) for run in before):
            return None
        return [*before, str(holder)] if row_key in record.changed_rows and str(holder) not in before else before

    def as_it_was(self, key: str, holder: UUID) -> list[Value]:
        """What is left to do for a row must be about the same data as what was done. Empty if that is not known."""
        record = self._record(holder)
        return [record.rows[key]] if record and key in record.rows else []

    def has_failed_again(self, key: str, holder: UUID, digest_now: int | None) -> bool:
        """A run has already failed on the row as it was, and the row has changed: its old data may be the cause."""
        record = self._record(holder)
        return bool(record and key in record.brought_back and digest_now not in (None, digest_of_row(record.rows[key])))

    def status_of(self, first_try_id: UUID) -> str | None:
        """A success if any try was one, and else as its first try ended."""
        statuses = list(tries_of(first_try_id).values_list("status", flat=True))
        return Run.Status.SUCCESS.value if Run.Status.SUCCESS in statuses else next(reversed(statuses), None)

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
            has_acted = (step.is_unsure or (step.is_kept and RUN in {e.kind for e in step.effects}) for step in steps)
            return _Record(set(), set(), any(has_acted))
        plan = plan_of_version(self._taker.flow_id, self._taker.version_id)
        course = course_of(first_try_id, plan)
        changes = [(position, step) for position, step in course.steps.items() if step.has_changed]
        if any(position.row_key and step.node_id in lost_positions(step.plan, plan) for position, step in changes):
            return None
        # A failure that the flow went on from is tried again by the next run only if nothing else had failed.
        in_doubt = {
            position.row_key
            for position, step in course.steps.items()
            if not step.is_doomed and (step.is_unsure or (step.is_held_failure and course.has_work_left))
        }
        own = [step for step in course.steps.values() if step.node_id == self._node_id and step.has_succeeded]
        rows: dict[str, Value] = {}
        brought_back: set[str] = set()
        for step in own:
            if step.effects and (load := step.effects[0].load) and step.load_output:
                rows |= zip((found := load())["new"], step.load_output(), strict=True)
                brought_back.update(found.get("asTheyWere", ()))
        is_held = any(step.is_held_for_all_rows for step in own)
        return _Record(course.changed_rows, in_doubt, is_held or None in in_doubt, rows, brought_back)
