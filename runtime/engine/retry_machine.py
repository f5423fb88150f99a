"""The run loop of a retry. A step that an earlier try has settled gets that result, in the order in which it came."""

import heapq
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Container
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, TypeVar
from uuid import UUID

from runtime.engine import endings
from runtime.engine.course import Course, RecordedEffect, RecordedStep
from runtime.engine.decisions import Decisions
from runtime.engine.effects import Effect, Send, Sleep
from runtime.engine.endings import Ending
from runtime.engine.machine import Machine
from runtime.engine.marks import CLAIM, KINDS, Mark, digest_of, mark_of
from runtime.engine.messages import Message
from runtime.engine.narration import NARRATED_FAILURES
from runtime.engine.plan import Plan, PlannedNode
from runtime.engine.positions import Positions
from runtime.engine.records import Recorder
from runtime.engine.scales import Scales
from runtime.engine.scope import Scope
from runtime.engine.tasks import Task
from runtime.engine.values import Value, dump_json, load_json, shorten

T = TypeVar("T")

_SHOWN_CHARACTERS = 600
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


@dataclass(frozen=True)
class OtherData:
    """A step that was done would now be about something else."""

    task: Task

    def in_words(self, plan: Plan) -> str:
        effect = self.task.effect
        assert not isinstance(effect, Sleep)
        subject = load_json(plan.redactor.json(dump_json(getattr(effect, "subject", None) or effect.request)))
        told = plan.redactor.text(f"{getattr(effect, 'summary', '')}\n{_readable(subject)}".strip())
        return shorten(told, _SHOWN_CHARACTERS)

    def ending(self) -> Ending:
        return endings.needs_decision(self.task.node, "was done in an earlier try, and would now be about other data")


def _readable(subject: Value) -> str:
    fields = subject.items() if isinstance(subject, dict) else [("data", subject)]
    filled = ((name, value) for name, value in fields if value not in (None, "", [], {}) and name != "method")
    return "\n".join(
        f"{name}: {value if isinstance(value, str) else dump_json(value).decode()}" for name, value in filled
    )


@lru_cache(maxsize=256)
def keys_rows(plan: Plan) -> bool:
    """Its runs may get rows that a failed run has given back, and so follow a course although they are no retries."""
    return any(node.settings and node.settings.keys_rows() for node in plan.nodes.values())


class _PositionRecorder(Recorder):
    def __init__(self, scales: Scales, plan: Plan) -> None:
        super().__init__(scales)
        self.keys: dict[int, list[str]] = {}
        self.positions = Positions(plan, self.keys)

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
        self,
        plan: Plan,
        scope: Scope,
        max_executions: int,
        course: Course,
        decisions: Decisions,
        facts_of: Callable[[UUID], dict[str, Value]],
    ) -> None:
        super().__init__(plan, scope, max_executions, _PositionRecorder(scope.scales, plan))
        self.course, self.decisions, self._facts_of = course, decisions, facts_of
        self.brought_along: set[RecordedStep] = set()
        self._effects_so_far: Counter[tuple[int, str]] = Counter()
        self._draws: dict[int, deque[Value] | None] = {}
        self._is_reused: defaultdict[int, deque[bool]] = defaultdict(deque)
        self._due: list[_Due] = []
        self._doubts: list[OtherData] = []
        self._afresh: list[Task] = []
        self._told: Counter[PlannedNode] = Counter()

    def recorded(self, number: int) -> RecordedStep | None:
        return self.course.steps.get(self.recorder.positions.of_record[number])

    def bring_along(self, course: Course) -> None:
        """Add what a failed run did for the rows that it has given back."""
        for position, step in course.steps.items():
            own = self.course.steps.get(position)
            if position.row_key and step.is_kept and not (own and own.is_kept and own.changes >= step.changes):
                step.choose_kept()
                self.course.steps[position] = step
                self.brought_along.add(step)

    # Times, random values and `run`

    def _take(self, message: Message) -> None:
        step = self.course.steps.get(self.recorder.positions.of_next(message[0].target, message[3]))
        number, draws = self.recorder.count + 1, deque(step.drawn) if step and step.is_kept else None
        self._as_in(step, draws, lambda: Machine._take(self, message))
        if number in self.tasks.open:
            self._draws[number] = draws

    def _resume(self, task: Task, result: Value) -> Effect:
        is_reused, scope = self._is_reused[task.number].popleft(), self.scope
        if not self._is_reused[task.number]:
            del self._is_reused[task.number]
        counted, draws = [getattr(scope, name) for name in _COUNTED], self._draws.pop(task.number, None)
        try:
            effect = self._as_in(self.recorded(task.number), draws, lambda: Machine._resume(self, task, result))
        finally:
            for name, before in zip(_COUNTED, counted, strict=True) if is_reused and task.is_step else ():
                setattr(scope, name, before)  # What a reused result cost was counted in its own try.
        self._draws[task.number] = draws
        return effect

    def _as_in(self, step: RecordedStep | None, draws: deque[Value] | None, work: Callable[[], T]) -> T:
        scope, own = self.scope, self.scope.run
        if not (step and step.is_kept):
            return work()
        scope.run, scope.drawn_earlier = own | (earlier := self._facts_of(step.run_id)), draws
        try:
            return work()
        finally:
            scope.run, scope.drawn_earlier = scope.run | {name: own[name] for name in earlier}, None

    def keys_of_passes(self, loop_step: int, keys: list[str] | None, times: int) -> list[str] | None:
        step = self.recorded(loop_step)
        if step and step.is_held and step not in self.brought_along and not set(keys or ()) & set(step.pass_keys or ()):
            # The rows are told apart in another way now, so they go by their order.
            keys = step.pass_keys and [*step.pass_keys, *map(str, range(len(step.pass_keys), times))]
        if keys:
            self.recorder.keys[loop_step] = keys
        return keys

    # Results

    def receive(self, number: int, result: Value, *, is_stored: bool, is_reused: bool = False) -> None:
        self._is_reused[number].append(is_reused)
        super().receive(number, result, is_stored=is_stored)

    def count_effect(self, number: int, kind: str) -> None:
        self._effects_so_far[number, kind] += 1

    def next_from_earlier(self, begun: Container[int]) -> Reuse | OtherData | None:
        """Call it when the machine is at rest. None once every step that is left must be made afresh."""
        for task in self.tasks.hand_out():
            match None if task.number in begun else self._look_up(task):
                case None:
                    self._afresh.append(task)
                case OtherData() as doubt:
                    self._doubts.append(doubt)
                case _Due() as due if task is self.tasks.blocking:
                    return self._reuse(due)
                case due:
                    heapq.heappush(self._due, due)
        if self._doubts:
            return self._doubts.pop()
        while self._due and not self.tasks.blocking:
            if self.tasks.open.get((due := heapq.heappop(self._due)).task.number) is due.task:
                return self._reuse(due)
        return None

    def hand_out(self) -> list[Task]:
        if self.tasks.blocking:
            return [self._afresh.pop()] if self._afresh and self._afresh[-1] is self.tasks.blocking else []
        afresh, self._afresh = self._afresh, []
        return [task for task in afresh if self.tasks.open.get(task.number) is task]

    def take_back(self) -> None:
        self._afresh, self._due = [], []
        self.tasks.take_back()

    def earlier_result(self, task: Task, mark: Mark) -> Value:
        """What a RUN or a CLAIM that is made afresh is told of its earlier try."""
        step = self.recorded(task.number)
        effect = step and self.next_effect(task, step, mark.kind)
        if not (step and effect):
            return None
        if effect.kind == CLAIM:
            return effect.load() if step.is_held and effect.load and not effect.has_failed else None
        goes_on = self.is_same(task, effect, mark) or (effect.has_changed and self.counts_as_done(task, step))
        return effect.earlier if goes_on else None

    def _look_up(self, task: Task) -> _Due | OtherData | None:
        step, mark = self.recorded(task.number), mark_of(task.effect, self.plan)
        effect = step and mark and self.next_effect(task, step, mark.kind)
        is_same = bool(effect and self.is_same(task, effect, mark))
        if mark and not (is_same and effect and effect.is_kept) and (known := self._known_by_request(task)):
            return _Due(known.order, task.number, task, known, mark)
        if step is None:
            return None
        if mark is None:
            is_over = step.is_held or self._has_change_ahead(task, step)
            return _Due(step.order, task.number, task, None, None) if is_over else None
        if effect and not is_same and self._has_change_ahead(task, step):
            if not self.counts_as_done(task, step):
                return None if self.decisions.about("other_data", step.node_id) else OtherData(task)
            if step.is_doomed and effect.digest and not effect.is_format_1:  # It must still be seen to differ later.
                mark = mark._replace(digest=effect.digest)
            is_same = True
        return _Due(effect.order, task.number, task, effect, mark) if effect and is_same and effect.is_kept else None

    def counts_as_done(self, task: Task, step: RecordedStep) -> bool:
        """Whatever it would be about now."""
        return step.is_doomed or step in self.brought_along or self.decisions.about("other_data", step.node_id) is False

    def next_effect(self, task: Task, step: RecordedStep, kind: str) -> RecordedEffect | None:
        """A failure that is kept answers all the step's further attempts too."""
        effects, at = step.by_kind.get(kind, []), self._effects_so_far[task.number, kind]
        if at < len(effects):
            return effects[at]
        return effects[-1] if effects and effects[-1].has_failed and effects[-1].is_kept else None

    def _has_change_ahead(self, task: Task, step: RecordedStep) -> bool:
        return any(self._effects_so_far[task.number, kind] <= at for kind, at in step.last_changes.items())

    def is_same(self, task: Task, effect: RecordedEffect, mark: Mark | None) -> bool:
        if effect.is_format_1:
            return not effect.is_checked or effect.digest in (None, self._digest_of_request(task))
        return mark is not None and effect.digest == mark.digest

    def _known_by_request(self, task: Task) -> RecordedEffect | None:
        by_request = self.course.by_request
        known = by_request and by_request.get((task.node.node_id, self._digest_of_request(task)))
        return known.pop() if known else None

    @staticmethod
    def _digest_of_request(task: Task) -> str:
        return digest_of(dump_json(getattr(task.effect, "request", None)))

    def _reuse(self, due: _Due) -> Reuse:
        node, effect = due.task.node, due.effect
        if due.task.is_step and not any(self._effects_so_far[due.task.number, kind] for kind in KINDS):
            self._told[node] += 1
            if self._told[node] <= NARRATED_FAILURES:
                has_changed = (step := self.recorded(due.task.number)) is None or step.has_changed
                why = "was done in an earlier try" if has_changed else "led to a step that an earlier try has done"
                self.scope.log(node.node_id, f"{node.name} {why}, so that result is used.")
        return Reuse(due.task.number, due.mark, effect.load() if effect and effect.load else None)
