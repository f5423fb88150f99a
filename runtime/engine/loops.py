"""Loops at work: starting passes, taking back their results, and leaving by `done`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from runtime.engine import records
from runtime.engine.effects import Loop, Sleep, Steps
from runtime.engine.graph import DONE, EACH
from runtime.engine.loop_results import LoopResults
from runtime.engine.messages import Branch, Message, Pass
from runtime.engine.plan import PlannedNode
from runtime.engine.values import Value

if TYPE_CHECKING:
    from runtime.engine.machine import Machine


class ActiveLoop:
    """The message that entered the loop rests here, in its own pass, until the loop is done."""

    def __init__(self, machine: Machine, node: PlannedNode, message: Message, order: Loop) -> None:
        _, self.payload, self.branch, cause = message
        self.machine, self.node, self.order, self.message = machine, node, order, message
        items = None if order.items is None else machine.recorder.keep(order.items)
        self.record = machine.recorder.add(records.OPEN, node.index, cause, None, items)
        self.outer = self.branch.within
        self.loops: frozenset[PlannedNode] = frozenset({node, *(self.outer.loop.loops if self.outer.loop else ())})
        self.started = self.running = 0
        self.broken = False
        self._pause: int | None = None
        self.results = LoopResults(machine.plan, node)
        self._effects_seen = machine.tasks.finished_count
        self._last: tuple[int, Value, Branch] = cause, self.payload, self.branch
        if order.items and (
            labels := machine.labels_of_passes(self.record, order.items, _keys_of_rows(self.outer, order.items))
        ):
            machine.recorder.pass_labels[self.record] = labels
        self.outer.rest(node)
        machine.loops[node] = self
        self._go_on()

    def discard(self) -> None:
        self._last = 0, None, self.branch

    def take_back(self, number: int, record: int, payload: Value, branch: Branch) -> None:
        self._last = record, payload, branch
        if self.order.items is not None:
            self.results.collected.append((number, record, payload))

    def pass_over(self) -> None:
        self.running -= 1
        if self._effects_seen != self.machine.tasks.finished_count:  # Its passes reach outside, so weigh now.
            self._effects_seen = self.machine.tasks.finished_count
            self.broken |= not self.results.weigh()
        self._go_on()

    def _go_on(self) -> None:
        order, machine = self.order, self.machine
        while self.started < order.times and self.running < order.parallel:
            if self.broken or machine.ending or self._pause:
                break
            record = self._start_pass()
            if order.seconds_between and self.started < order.times and not machine.ending:
                self._pause = record
                machine.tasks.start_timer(record, self.node, self.message, self._pace())
        if not self.running and (self.broken or self.started == order.times) and not (machine.ending and order.times):
            if self._pause:
                machine.tasks.drop(self._pause)
            self._finish()

    def _pace(self) -> Steps:
        yield Sleep(self.order.seconds_between)
        self._pause = None
        self._go_on()
        return None, None, None

    def _start_pass(self) -> int:
        node, recorder, position = self.node, self.machine.recorder, self.started
        self.started += 1
        self.running += 1
        if (items := self.order.items) is not None:
            payload, origin = items[position], self.branch
            record = recorder.add(records.ITEM_PASS, node.index, self.record, EACH, position)
        else:
            last, payload, origin = self._last
            record = recorder.add(records.REPEAT_PASS, node.index, self.record, EACH, recorder.count + 1 - last)
        branch = Branch(origin.sent, self.branch.error, Pass(self, self.started, payload), None)
        self.machine.send(node.ports[EACH], payload, branch, record)
        return record

    def _finish(self) -> None:
        node, machine = self.node, self.machine
        last, payload, origin = self._last
        self.discard()  # The pass refers to this loop, and a cycle would keep all its data.
        self.outer.stir(node)
        data: Value
        if self.order.items is None:
            kind, data = records.LAST_RESULT, machine.recorder.count + 1 - last
        elif self.results.weigh():
            payload, kind, data = self.results.finish(machine.recorder)
        else:
            machine.fail(node, self.message, self.results.refusal(), self.record)
            return
        record = machine.recorder.add(kind, node.index, self.record, DONE, data)
        machine.send(
            node.ports[DONE], payload, Branch(origin.sent, self.branch.error, self.outer, self.branch.fork), record
        )


def _keys_of_rows(within: Pass, items: list[Value]) -> list[str] | None:
    """Each ends with the numbers of the passes begun since the rows were let through, which keeps it unique."""
    numbers = ""
    while not within.row_keys and within.loop:
        numbers, within = f"{numbers} {within.number}", within.loop.outer
    keys = within.row_keys(items) if within.row_keys else None
    return keys and [key + numbers for key in keys]
