"""Reading one try's journal as steps at their positions. Like history, it evaluates nothing."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias
from uuid import UUID

from runtime.engine import format_1, records
from runtime.engine.chunks import DONE, DOUBT, FAIL, REUSE, START
from runtime.engine.course import Course, RecordedEffect, RecordedStep
from runtime.engine.errors import StepError
from runtime.engine.marks import CHANGE, READ, REPEATABLE, RUN, RUN_START, Mark
from runtime.engine.plan import Plan, PlannedNode
from runtime.engine.positions import Positions
from runtime.engine.routes import doomed_ports
from runtime.engine.steps import Steps
from runtime.engine.templates import fields_used
from runtime.engine.values import Value
from runtime.engine.ways import Ways

_REFUSALS = range(400, 500)


@dataclass(frozen=True)
class Child:
    """A sub flow's run, with all its tries."""

    first_try_id: UUID
    flow_id: UUID | None
    has_changed: bool
    is_complete: bool
    is_unsure: bool
    may_have_acted: bool


FindChild: TypeAlias = Callable[[int, str | None], Child | None]
"""From a step and the id of its sub flow's run. Without the id, the last that the step started."""


class RecordedTry:
    def __init__(self, run_id: UUID, plan: Plan, steps: Steps, find_child: FindChild) -> None:
        self._run_id, self._plan, self._steps, self._find_child = run_id, plan, steps, find_child
        self._nodes = list(plan.nodes.values())
        self._ways = Ways(plan, steps)
        self._positions = Positions(plan, steps.pass_labels)
        self._recorded: dict[int, RecordedStep] = {}
        self._stops: list[list[Value]] = []

    def add_to(self, course: Course, target: Plan) -> None:
        """`target` is the version that the next try runs."""
        self._read_tape()
        self._read_records(target)
        changes = [number for number, step in self._recorded.items() if step.holds_its_way]
        changes += self._ways.breaks_beside(changes)
        position_of, outcome_of = self._positions.of_record, self._steps.outcome
        held = self._ways.on_the_way_to(changes, self._has_result)
        for_all_rows = held
        if self._steps.pass_labels:
            for_all_rows = self._ways.on_the_way_to(
                [number for number in changes if not position_of[number].row_key], self._has_result
            )
        for number, step in self._recorded.items():
            last = number if self._node(number).is_loop else outcome_of(number)
            step.is_held, step.is_held_for_all_rows = last in held, last in for_all_rows
        self._note_failures_made_good()
        if self._steps.format_1_entries:
            format_1.index_by_request(course, self._recorded.values())
        course.add((position_of[number], step) for number, step in self._recorded.items())
        course.has_work_left, course.stops = self._has_work_left(held), self._stops

    def _node(self, record: int) -> PlannedNode:
        return self._nodes[int(self._steps.records[record][1])]

    def _step(self, number: int) -> RecordedStep:
        if number not in self._recorded:
            self._recorded[number] = RecordedStep(self._node(number).node_id, self._run_id, self._plan)
        return self._recorded[number]

    # Effects

    def _read_tape(self) -> None:
        begun: dict[int, RecordedEffect] = {}
        effect_counts: Counter[int] = Counter()
        for at, (word, number, *rest) in enumerate(self._steps.tape):
            if word == DOUBT:
                self._stops.append(rest)
                continue
            step = self._step(number)
            step.order = self._run_id.int, at
            if word in {START, REUSE}:
                if at >= self._steps.format_1_entries:
                    mark = rest[word == START] and Mark(*rest[word == START])
                    effect = mark and RecordedEffect(mark.kind, mark.digest, step.order, earlier=mark.earlier)
                elif number not in begun:
                    written = self._steps.records[number][4], rest[word == START]
                    effect = format_1.effect_of(self._node(number), *written, step.order, effect_counts[number])
                    effect_counts[number] += 1
                else:  # A sub flow was first noted as reused, and then started.
                    continue
                if effect:
                    effect.is_reused, begun[number] = word == REUSE, effect
                    effect.is_unsure = word == START and bool(rest[2]) and effect.kind != READ
                    step.summary = rest[2]["summary"] if effect.is_unsure else step.summary
                    step.effects.append(effect)
            elif effect := begun.pop(number, None):
                effect.order, effect.has_failed = step.order, word == FAIL
                effect.load = (
                    partial(self._steps.values.load, rest[0]) if word == DONE else partial(StepError, **rest[0])
                )
                self._judge(number, step, effect)
        for number, effect in begun.items():
            self._judge(number, self._recorded[number], effect)

    def _judge(self, number: int, step: RecordedStep, effect: RecordedEffect) -> None:
        """Work out what the step's latest effect has done."""
        if effect.is_format_1 and format_1.was_a_wait(self._node(number), effect):
            step.effects.pop()
            return
        has_result = effect.load is not None and not effect.has_failed
        if effect.is_unsure and effect.load:
            error = None if has_result else effect.load()
            effect.is_unsure = error is not None and not error.did_nothing
            effect.was_refused = error is not None and error.details.get("status") in _REFUSALS
        effect.has_changed |= effect.is_format_1 and has_result and format_1.is_an_answer(self._node(number), effect)
        if effect.kind == RUN:
            self._judge_run(number, effect, effect.load() if effect.load and has_result else None)
        elif effect.kind == REPEATABLE:  # The service may know a repeat only by its `Idempotency-Key`.
            effect.earlier = effect.earlier or (f"{self._run_id}-{number}" if has_result else None)
        elif effect.kind == CHANGE:  # A question that nobody answered has the result None.
            effect.has_changed = has_result and not (
                self._node(number).kind.waits and effect.load and not effect.load()
            )
        elif effect.kind == RUN_START and (has_result or effect.is_unsure):
            next(run for run in step.effects if run.kind == RUN).has_changed = True
        before = step.effects[-2] if len(step.effects) > 1 else effect
        if (
            before is not effect
            and before.has_failed
            and before.kind == effect.kind
            and effect.digest in (before.digest, None)
        ):
            del step.effects[-2]  # The node itself sees only the last of its attempts.

    def _judge_run(self, number: int, effect: RecordedEffect, result: Value) -> None:
        child = None
        run_id = (result or {}).get("runId") or effect.earlier
        if self._plan.flows_called and (isinstance(run_id, str) or not (run_id or effect.load)):
            child = self._find_child(number, run_id)
        if child:
            effect.earlier, effect.is_unsure = str(child.first_try_id), child.is_unsure
            effect.has_changed, effect.was_refused = child.has_changed, not child.may_have_acted
            effect.flow_id = str(child.flow_id) if child.flow_id else None
            effect.has_failed |= result is not None and result["status"] in {"failure", "failed_transient"}
            effect.is_complete = child.is_complete and result is not None and not effect.has_failed
        elif not effect.has_failed:  # Its operation alone knows how far the work came, and so is always asked.
            effect.earlier, effect.is_complete, effect.load = effect.earlier or result, False, None

    # Steps

    def _read_records(self, target: Plan) -> None:
        steps, doomed = self._steps, [False]
        reading_run = {node for node in self._nodes if any(map(_reads_run, node.templates))}
        is_doomed = doomed_ports(self._plan) | doomed_ports(target)
        for number in range(1, len(steps.records)):
            kind, index, back, port, data = steps.records[number]
            self._positions.add((kind, index, back, port, data))
            node, cause = self._nodes[index], number - back
            left_by = self._node(cause).node_id, steps.records[cause][3]
            doomed.append(doomed[cause] or is_doomed.get(left_by, False))
            is_loop = node.is_loop and kind == records.OPEN
            if (
                is_loop
                or number in self._recorded
                or number in steps.drawn
                or (node in reading_run and kind < records.LATER)
            ):
                step, outcome = self._step(number), steps.outcome(number)
                step.drawn, step.pass_labels = steps.drawn.get(number, []), steps.pass_labels.get(number)
                step.is_doomed = doomed[number]
                step.load_payload, step.load_output = partial(steps.payload, cause), partial(steps.payload, outcome)
                if is_loop and data is not None:
                    step.load_items = partial(steps.values.load, data)
                elif step.effects and (item_pass := self._ways.item_pass(number)):
                    step.load_items = partial(steps.values.load, steps.records[steps.cause(item_pass)][4])
                    step.item_index = steps.records[item_pass][4]
                step.has_succeeded = outcome != number and not steps.error(number) and not step.has_failed

    def _has_result(self, record: int) -> bool:
        is_outcome = self._steps.records[record][0] >= records.LATER
        step = self._recorded.get(self._steps.cause(record) if is_outcome else record)
        return step is not None and not step.has_failed and (is_outcome or not step.effects)

    def _note_failures_made_good(self) -> None:
        succeeded: set[tuple[str, object]] = set()
        for number in sorted(self._recorded, reverse=True):
            step, item = self._recorded[number], self._ways.item_pass(number)
            step.is_made_good = (step.node_id, item) in succeeded
            if step.has_succeeded and step.is_kept:
                succeeded.add((step.node_id, item))

    def _has_work_left(self, held: set[int]) -> bool:
        steps = self._steps
        way_to_ending = set(self._ways.causes(steps.ending_step))
        for number, step in self._recorded.items():
            is_afresh = step.effects and not (step.is_held or step.is_doomed)
            is_done = step.has_succeeded and step.has_changed and all(e.is_complete for e in step.effects)
            if is_afresh and not is_done and (not step.has_succeeded or number in way_to_ending):
                return True
        failures = (number for number in steps.failed if number not in self._recorded)
        return not steps.ending_step or any(number not in held for number in failures)


def _reads_run(template: str) -> bool:
    return any(use.path[0] == "run" for use in fields_used(template))
