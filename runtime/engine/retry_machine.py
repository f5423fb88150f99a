"""The run loop of a retry. A step that an earlier try has settled gets that result, in the order in which it came."""

import heapq
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Container
from functools import lru_cache
from typing import NamedTuple, TypeVar
from uuid import UUID

from runtime.engine.course import RecordedEffect, RecordedStep
from runtime.engine.effects import Effect, Send
from runtime.engine.machine import Machine
from runtime.engine.marks import CLAIM, READ, Mark, kind_of, mark_of
from runtime.engine.messages import Message
from runtime.engine.narration import NARRATED_FAILURES
from runtime.engine.plan import Plan, PlannedNode
from runtime.engine.positions import Positions
from runtime.engine.recall import Recall
from runtime.engine.records import Labels, Recorder
from runtime.engine.routes import doomed_nodes
from runtime.engine.scales import Scales
from runtime.engine.scope import Scope
from runtime.engine.stops import Stop
from runtime.engine.tasks import Task
from runtime.engine.values import Value

T = TypeVar("T")

_COUNTED = ("cost", "cost_of_children", "unpriced_tokens", "executions", "executions_of_children")


class Reuse(NamedTuple):
    number: int
    mark: Mark | None
    result: Value


class _Due(NamedTuple):
    order: tuple[int, int]
    number: int
    task: Task
    effect: RecordedEffect | None
    mark: Mark | None


@lru_cache(maxsize=256)
def keys_rows(plan: Plan) -> bool:
    """Its runs may get rows that a failed run has given back, and so follow a course although they are no retries."""
    return any(node.settings and node.settings.keys_rows() for node in plan.nodes.values())


class _PositionRecorder(Recorder):
    def __init__(self, scales: Scales, plan: Plan) -> None:
        super().__init__(scales)
        self.labels: dict[int, Labels] = {}
        self.positions = Positions(plan, self.labels)

    def add(self, kind: int, node_index: int, cause: int, port: str | None, data: Value = None) -> int:
        number = super().add(kind, node_index, cause, port, data)
        self.positions.add(self.records[-1])
        return number

    def add_send(self, node_index: int, cause: int, taken: Value, send: Send, later: int = 0) -> int:
        number = super().add_send(node_index, cause, taken, send, later)
        self.positions.add(self.records[-1])
        return number


class RetryMachine(Machine):
    recorder: _PositionRecorder

    def __init__(
        self, scope: Scope, max_executions: int, recall: Recall, facts_of: Callable[[UUID], dict[str, Value]]
    ) -> None:
        super().__init__(recall.plan, scope, max_executions, _PositionRecorder(scope.scales, recall.plan))
        self.recall, self._facts_of = recall, facts_of
        # What is left must fit what was done, as when it saves the time at which the run started.
        if begun_in := [step.run_id for step in recall.course.steps.values() if step.holds_its_way]:
            scope.run = scope.run | facts_of(min(begun_in)) | {"url": scope.run["url"]}
        self.goes_on_from: dict[int, RecordedEffect] = {}
        """For effects that are about to be made afresh, what stood in their place."""
        self._draws: dict[int, deque[Value] | None] = {}
        self._is_reused: defaultdict[int, deque[bool]] = defaultdict(deque)
        self._due: list[_Due] = []
        self._afresh: list[Task] = []
        self._told: Counter[PlannedNode] = Counter()

    def _recorded(self, number: int) -> RecordedStep | None:
        return self.recall.course.steps.get(self.recorder.positions.of_record[number])

    # Times, random values and `run`

    def _take(self, message: Message) -> None:
        step = self.recall.course.steps.get(self.recorder.positions.of_next(message[0].target, message[3]))
        number, draws = self.recorder.count + 1, deque(step.drawn) if step and step.is_kept else None
        if step:
            self.recall.note_reached(step)
        self._as_in(step, draws, lambda: Machine._take(self, message))
        if number in self.tasks.open:
            self._draws[number] = draws

    def _resume(self, task: Task, result: Value) -> Effect:
        is_reused, scope = self._is_reused[task.number].popleft(), self.scope
        if not self._is_reused[task.number]:
            del self._is_reused[task.number]
        counted, draws = [getattr(scope, name) for name in _COUNTED], self._draws.pop(task.number, None)
        try:
            effect = self._as_in(self._recorded(task.number), draws, lambda: Machine._resume(self, task, result))
        finally:
            for name, before in zip(_COUNTED, counted, strict=True) if is_reused and task.is_step else ():
                setattr(scope, name, before)  # What a reused result cost was counted in its own try.
        self._draws[task.number] = draws
        return effect

    def _as_in(self, step: RecordedStep | None, draws: deque[Value] | None, work: Callable[[], T]) -> T:
        if not (step and step.is_kept):
            return work()
        scope, own_url = self.scope, self.scope.run["url"]
        scope.run, scope.drawn_earlier = scope.run | {"url": self._facts_of(step.run_id)["url"]}, draws
        try:
            return work()
        finally:
            scope.run, scope.drawn_earlier = scope.run | {"url": own_url}, None

    def labels_of_passes(self, loop_step: int, items: list[Value], row_keys: list[str] | None) -> Labels | None:
        step = self._recorded(loop_step)
        labels = self.recall.labels_of_passes(step, items, row_keys) if step and step.is_held else row_keys
        if labels:
            self.recorder.labels[loop_step] = labels
        return labels

    # Results

    def receive(self, number: int, result: Value, *, is_stored: bool, is_reused: bool = False) -> None:
        self._is_reused[number].append(is_reused)
        super().receive(number, result, is_stored=is_stored)

    def next_from_earlier(self, begun: Container[int]) -> Reuse | Stop | None:
        """Call it when the machine is at rest. None once every step that is left must be made afresh."""
        if self.finished:
            return next(iter(self.passed_by()), None) if self.ending and self.ending.status == "success" else None
        for task in self.tasks.hand_out():
            found = None if task.number in begun else self._look_up(task)
            if isinstance(found, Stop):
                return found
            if found and task is self.tasks.blocking:
                return self._reuse(found)
            if found:
                heapq.heappush(self._due, found)
            else:
                self._afresh.append(task)
        while self._due and not self.tasks.blocking:
            if self.tasks.open.get((due := heapq.heappop(self._due)).number) is due.task:
                return self._reuse(due)
        # What is sent now might stand in for a step that was done on another route.
        sending = (task.node for task in self._afresh if kind_of(task.effect) not in {None, READ})
        would_send = not (self.tasks.blocking or self.ending) and not doomed_nodes(self.plan).issuperset(sending)
        return next(iter(self.passed_by()), None) if would_send else None

    def passed_by(self) -> list[Stop]:
        loops = (node for node, loop in self.loops.items() if loop.running)
        return self.recall.passed_by(() if self.finished else (*self.tasks.per_node, *loops))

    def hand_out(self) -> list[Task]:
        if self.tasks.blocking:
            return [self._afresh.pop()] if self._afresh and self._afresh[-1] is self.tasks.blocking else []
        afresh, self._afresh = self._afresh, []
        return [task for task in afresh if self.tasks.open.get(task.number) is task]

    def take_back(self) -> None:
        self._afresh, self._due = [], []
        self.recall.forget_unwritten()
        self.tasks.take_back()

    def earlier_result(self, number: int) -> Value:
        """What a RUN or a CLAIM that is made afresh is told of its earlier try."""
        effect, step = self.goes_on_from.pop(number, None), self._recorded(number)
        if effect and effect.kind == CLAIM:
            return effect.load() if step and step.is_held and effect.load and not effect.has_failed else None
        return effect and effect.earlier

    def match(self, task: Task, step: RecordedStep | None, mark: Mark) -> RecordedEffect | Stop | None:
        return self.recall.match(task, step, mark)

    def _look_up(self, task: Task) -> _Due | Stop | None:
        step, mark = self._recorded(task.number), mark_of(task.effect, self.plan)
        if mark is None:
            is_over = step and self.recall.is_wait_over(task, step)
            return _Due(step.order, task.number, task, None, None) if step and is_over else None
        if not isinstance(found := self.match(task, step, mark), RecordedEffect):
            return found
        if found.is_kept:
            return _Due(found.order, task.number, task, found, mark)
        self.goes_on_from[task.number] = found
        return None

    def _reuse(self, due: _Due) -> Reuse:
        node, effect = due.task.node, due.effect
        if due.task.is_step and not self.recall.has_begun(due.number):
            self._told[node] += 1
            if self._told[node] <= NARRATED_FAILURES:
                has_changed = (step := self._recorded(due.number)) is None or step.has_changed
                why = "was done in an earlier try" if has_changed else "led to a step that an earlier try has done"
                self.scope.log(node.node_id, f"{node.name} {why}, so that result is used.")
        return Reuse(due.number, due.mark, effect.load() if effect and effect.load else None)
