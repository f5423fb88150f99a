"""Following a recorded course on another version without making any effect, to see where a person must decide."""

from collections import Counter
from time import thread_time

from runtime.engine.course import RecordedEffect, RecordedStep
from runtime.engine.effects import Sleep
from runtime.engine.journal import Journal
from runtime.engine.marks import Mark
from runtime.engine.plan import PlannedNode
from runtime.engine.retry_machine import RetryMachine
from runtime.engine.stops import Stop
from runtime.engine.tasks import Task

_SLICE_SECONDS = 0.1
_MAX_SECONDS = 10
_MOST_LOOKS = 20
"""At the differing steps of one node, since each look goes through its loop's list."""


class Forecast(RetryMachine):
    """What it cannot see, as behind a call that is new, the retry itself checks before it sends."""

    _stops: dict[str, Stop]
    _looks: Counter[PlannedNode]

    def follow(self) -> list[Stop]:
        self._stops, self._looks = {}, Counter()
        journal, deadline = Journal(self), thread_time() + _MAX_SECONDS
        while not self.finished:
            if thread_time() > deadline:
                return list(self._stops.values())
            if journal.advance(_SLICE_SECONDS) and not sum(self._assume(journal, task) for task in journal.hand_out()):
                break
            journal.forget_written()
        has_broken_off = self.tasks.blocking or (self.ending and self.ending.code)
        return [*self._stops.values(), *(() if has_broken_off else super().passed_by())]

    def match(self, task: Task, step: RecordedStep | None, mark: Mark) -> RecordedEffect | Stop | None:
        known = self._stops.get(task.node.node_id)
        if step and known and (not known.may_leave or self._looks[task.node] >= _MOST_LOOKS):
            return self.recall.next_effect(task, step, mark.kind)
        if not isinstance(found := super().match(task, step, mark), Stop):
            return found
        self._looks[task.node] += 1
        if found.node_id not in self._stops or self._stops[found.node_id].may_leave > found.may_leave:
            self._stops[found.node_id] = found
        return self.recall.next_effect(task, step, mark.kind) if step else None

    def passed_by(self) -> list[Stop]:
        return []

    def _assume(self, journal: Journal, task: Task) -> bool:
        """A step that would be made afresh is taken to go as it did, if it succeeded."""
        effect = self.goes_on_from.get(task.number)
        load = effect.load if effect and not effect.has_failed else None
        if not (load or isinstance(task.effect, Sleep)):
            return False
        journal.start(task)
        journal.settle(task.number, load and load())
        return True
