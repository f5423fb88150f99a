"""Following a recorded course on another version without making any effect, to see where a person must decide."""

from time import thread_time

from runtime.engine.course import RecordedStep
from runtime.engine.effects import Sleep
from runtime.engine.graph import Reach
from runtime.engine.journal import Journal
from runtime.engine.marks import mark_of
from runtime.engine.retry_machine import OtherData, RetryMachine
from runtime.engine.tasks import Task

_SLICE_SECONDS = 0.1
_MAX_SECONDS = 10


class Forecast(RetryMachine):
    """What it cannot see, as behind a call that is new, the retry itself checks before it sends."""

    other_data: dict[str, str]
    """Nodes whose done steps would now be about other data, each with the first request that differs."""
    passed_by: list[RecordedStep]
    """Done steps that the run would no longer come to."""

    def follow(self) -> None:
        self.other_data, self.passed_by = {}, []
        journal, deadline = Journal(self), thread_time() + _MAX_SECONDS
        while not self.finished:
            if thread_time() > deadline:
                return
            if journal.advance(_SLICE_SECONDS) and not sum(self._assume(journal, task) for task in journal.hand_out()):
                break
            journal.forget_written()
        if not self.tasks.blocking and not (self.ending and self.ending.status != "success" and self.ending.code):
            self._note_passed_by()

    def counts_as_done(self, task: Task, step: RecordedStep) -> bool:
        if not super().counts_as_done(task, step) and step.node_id not in self.other_data:
            self.other_data[step.node_id] = OtherData(task).in_words(self.plan)
        return True

    def _assume(self, journal: Journal, task: Task) -> bool:
        """A step that would be made afresh is taken to go as it did, if it succeeded."""
        step, mark = self.recorded(task.number), mark_of(task.effect, self.plan)
        effect = step and mark and self.next_effect(task, step, mark.kind)
        if isinstance(task.effect, Sleep):
            result = None
        elif effect and effect.load and not effect.has_failed and self.is_same(task, effect, mark):
            result = effect.load()
        else:
            return False
        journal.start(task)
        journal.settle(task.number, result)
        return True

    def _note_passed_by(self) -> None:
        reached, reach, still_open = set(self.recorder.positions.of_record), Reach(self.plan, lambda *_: True), 0
        for node in self.tasks.per_node:
            still_open |= reach(node)
        for position, step in self.course.steps.items():
            is_done = step.has_changed and not step.is_doomed
            if is_done and position not in reached and not still_open >> self.plan.nodes[step.node_id].index & 1:
                self.passed_by.append(step)
