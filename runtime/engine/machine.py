"""The run loop.

A machine does no I/O. It goes as far as it can, hands out the effects that its steps await, and goes on when given
their results. Its course depends on nothing but the plan, the input, those results in their order, and what the scope
has drawn. So playing the journal's results into a new machine rebuilds a run exactly.
"""

import logging
import math
from collections import Counter, deque
from collections.abc import Iterator
from time import perf_counter
from types import GeneratorType
from typing import TypeAlias

from runtime.engine import endings, records
from runtime.engine.effects import ERROR, NEXT, Effect, End, Gather, Leave, Loop, Outcome, Send, Steps
from runtime.engine.endings import Ending
from runtime.engine.errors import InternalError, StepError
from runtime.engine.joins import Held, Joins
from runtime.engine.loop_results import without_dropped
from runtime.engine.loops import ActiveLoop
from runtime.engine.messages import Branch, Fork, Message, Pass
from runtime.engine.narration import NARRATED_FAILURES, NARRATED_STEPS, narrate, narrate_cut
from runtime.engine.plan import TOOK, Plan, PlannedNode, Port, Wire
from runtime.engine.records import Labels, Recorder
from runtime.engine.retries import with_retries
from runtime.engine.scales import checked_json
from runtime.engine.scope import Scope
from runtime.engine.tasks import Task, Tasks
from runtime.engine.values import Value

logger = logging.getLogger(__name__)

Result: TypeAlias = tuple[int, Value]
"""A task's number, and its effect's value or StepError."""


class Machine:
    def __init__(self, plan: Plan, scope: Scope, max_executions: int, recorder: Recorder | None = None) -> None:
        self.plan, self.scope, self.max_executions = plan, scope, max_executions
        self.recorder = recorder or Recorder(scope.scales)
        scope.step_at_work = self.recorder.step_at_work
        self.tasks = Tasks()
        self.results: deque[Result] = deque()
        self.stored_results: deque[Result] = deque()
        self.sent = [0] * len(plan.ports)
        self.loops: dict[PlannedNode, ActiveLoop] = {}
        """The latest of each loop node, for showing progress."""
        self.ending: Ending | None = None
        self.finished = False
        self.moves = 0
        self.last_node = start = plan.starts[0]

        self._quick: deque[Message] = deque([(Wire(start, start), scope.input, scope.branch, 0)])
        self._slow: deque[Message] = deque()
        self._joins = Joins(plan)
        self._in_line: dict[PlannedNode, deque[Message]] = {}
        self._failed_terminals: set[PlannedNode] = set()
        self._never_started: Counter[PlannedNode] = Counter()
        self._tracks_forks = plan.has_joins

    def advance(self, seconds: float = math.inf, until_move: float = math.inf) -> bool:
        """Go on for about so long. True once nothing more can happen without a result."""
        deadline, quick, tasks = perf_counter() + seconds, self._quick, self.tasks
        while self.moves < until_move:
            if quick and not tasks.blocking:
                self._take(quick.popleft())
            elif not self._move_otherwise():
                return True
            self.moves += 1
            if perf_counter() > deadline:
                break
        return False

    def receive(self, number: int, result: Value, *, is_stored: bool, is_reused: bool = False) -> None:
        (self.stored_results if is_stored else self.results).append((number, result))

    def labels_of_passes(self, loop_step: int, items: list[Value], row_keys: list[str] | None) -> Labels | None:
        """A retry may have to know a loop's passes as an earlier try did."""
        return row_keys

    def discard(self) -> None:
        """Let go of its data. Loops and their passes refer to each other, and should not wait for the collector."""
        if not self.loops:
            return
        for loop in self.loops.values():
            loop.discard()
        self.loops.clear()
        self.tasks, self._joins, self.scope.branch = Tasks(), Joins(self.plan), Branch({}, None, Pass(), None)
        self._quick.clear()
        self._slow.clear()
        self._in_line.clear()

    def held_values(self) -> Iterator[Value]:
        """The data that the run may still need, less what loops have collected."""
        yield from (self.scope.input, *self.scope.memory.values())
        messages = [*self._quick, *self._slow, *(task.message for task in self.tasks.open.values())]
        messages += (message for line in self._in_line.values() for message in line)
        messages += (m for joins in self._joins.held.values() for held in joins.values() for m in held.messages)
        for _, payload, branch, _ in (*messages, *(loop.message for loop in self.loops.values())):
            yield from (payload, *(sent for _, sent in branch.sent.values()))
        yield from (loop.order.items for loop in self.loops.values())

    def _move_otherwise(self) -> bool:
        if self.finished:
            return False
        if self.tasks.blocking:
            if not self.stored_results:
                return False
            self._settle(*self.stored_results.popleft())
        elif self._slow:
            self._take_slow(self._slow.popleft())
        elif self._joins.held and (held := self._joins.release()):
            self._send_joined(held)
        elif not self.tasks.open:
            self.end(self.ending or endings.at_terminals(self.last_node))
            self._finish()
        elif self.results:
            self._settle(*self.results.popleft())
        else:
            return False
        return True

    # Taking a message

    def _take(self, message: Message) -> None:
        wire, payload, branch, cause = message
        node, scope = wire.target, self.scope
        if scope.executions >= self.max_executions:
            self.halt(endings.too_many_steps(node, self.max_executions, "executions" in scope.limited_by_caller))
            return
        scope.executions += 1
        self.last_node = node
        if node.is_loop and (loop := branch.within.loop) and node in loop.loops:
            self._come_back(node, message)
            return
        scope.payload, scope.branch, scope.spent = payload, branch, 0
        try:
            outcome = node.act(scope)
            if type(outcome) is not tuple:
                self._follow(node, message, outcome)
                return
            record = self.recorder.add_send(node.index, cause, payload, outcome)
        except Exception as error:  # noqa: BLE001 (whatever a node raises, the run must end and say why)
            self.fail(node, message, error)
        else:
            self.send(node.ports[outcome[0] or TOOK], outcome[1], branch, record)

    def _take_slow(self, message: Message) -> None:
        node, within = message[0].target, message[2].within
        if node in self._failed_terminals or (self.ending and node.kind.shape != "terminal"):
            self._never_started[node] += 1
            within.rest(node)
        elif node.kind.shape == "terminal" and node in self.tasks.per_node:
            self._in_line.setdefault(node, deque()).append(message)
        else:
            self._take(message)

    def _follow(self, node: PlannedNode, message: Message, outcome: Outcome) -> None:
        _, payload, branch, cause = message
        if isinstance(outcome, GeneratorType):
            retry = node.step_settings.retry
            self._begin(node, message, with_retries(outcome, node, retry, self.scope) if retry else outcome)
        elif isinstance(outcome, Loop):
            ActiveLoop(self, node, message, outcome)
        elif isinstance(outcome, Gather):
            self._joins.hold(
                node, message, self.recorder.add(records.SAME, node.index, cause, None), merges=outcome.merge
            )
        else:
            if isinstance(outcome, End):
                text = outcome.message if outcome.message.strip() else f"Ended at {node.name}."
                output = outcome.output if outcome.status == "success" else without_dropped(outcome.output)
                ending = Ending(outcome.status, text, None, "node", node.node_id, checked_json(output), output)
                self.end(ending.at(self.recorder.count + 1))
            elif isinstance(outcome, Leave) and outcome.whole_loop and branch.within.loop:
                branch.within.loop.broken = True
            self.send(node.ports[TOOK], payload, branch, self.recorder.add(records.SAME, node.index, cause, None))

    def _come_back(self, node: PlannedNode, message: Message) -> None:
        _, payload, branch, cause = message
        record = self.recorder.add(records.SAME, node.index, cause, None)
        within = branch.within
        while (loop := within.loop) and loop.node is not node:
            within = loop.outer
        assert loop
        loop.take_back(within.number, record, payload, branch)
        self._use_up(branch.within)

    # Steps with effects

    def _begin(self, node: PlannedNode, message: Message, steps: Steps) -> None:
        _, payload, branch, cause = message
        try:
            effect = next(steps)
        except StopIteration as stop:
            self._conclude(node, message, stop.value, self.recorder.add_send(node.index, cause, payload, stop.value))
        else:
            record = self.recorder.add(records.OPEN, node.index, cause, None, getattr(effect, "summary", None))
            branch.within.rest(node)
            self.tasks.add(Task(record, node, message, steps, effect))

    def _settle(self, number: int, result: Value) -> None:
        if (task := self.tasks.remove(number)) is None:
            return
        node, message, scope = task.node, task.message, self.scope
        _, scope.payload, scope.branch, _ = message
        scope.spent, self.last_node = 0, node
        try:
            try:
                effect = self._resume(task, result)
            except StopIteration as stop:
                if not task.is_step:
                    return
                send = stop.value
                record = self.recorder.add_send(node.index, number, message[1], send, records.LATER)
            else:
                self.tasks.add(Task(number, node, message, task.steps, effect))
                return
        except Exception as error:  # noqa: BLE001
            message[2].within.stir(node)
            self.fail(node, message, error, number)
        else:
            message[2].within.stir(node)
            self._conclude(node, message, send, record)

    def _resume(self, task: Task, result: Value) -> Effect:
        self.recorder.resumed_step = task.number if task.is_step else 0
        try:
            return task.steps.throw(result) if isinstance(result, StepError) else task.steps.send(result)
        finally:
            self.recorder.resumed_step = 0

    def _conclude(self, node: PlannedNode, message: Message, send: Send, record: int) -> None:
        if line := self._in_line.get(node):
            self._slow.appendleft(line.popleft())
        self.send(node.ports[send[0] or TOOK], send[1], message[2], record)

    def _send_joined(self, held: Held) -> None:
        node, branch = held.node, held.branch()
        wire, taken, _, cause = held.messages[-1]
        try:
            payload = held.payload(self.scope.scales)
            record = self.recorder.add_send(node.index, held.record, taken, (NEXT, payload, None), records.LATER)
        except StepError as error:
            self.fail(node, (wire, taken, branch, cause), error, held.record)
        else:
            self.send(node.ports[NEXT], payload, branch, record)

    # Sending

    def send(self, port: Port, payload: Value, branch: Branch, record: int, error: StepError | None = None) -> None:
        node, wires = port.node, port.wires
        self.sent[port.index] = count = self.sent[port.index] + 1
        if count <= (NARRATED_FAILURES if error else NARRATED_STEPS):
            narrate(self.scope, port, error)
        if node.is_read:
            branch = Branch({**branch.sent, node.node_id: (record, payload)}, branch.error, branch.within, branch.fork)
        if len(wires) > 1:
            branch.within.messages += len(wires) - 1
            if self._tracks_forks:
                fork = Fork(branch.fork, branch.fork.depth + 1 if branch.fork else 0, payload)
                branch = Branch(branch.sent, branch.error, branch.within, fork)
        elif not wires:
            if port.name != TOOK:
                self.end(endings.unwired(port, payload, error).at(record))
            self._use_up(branch.within)
        for wire in wires:
            (self._slow if wire.target.is_slow else self._quick).append((wire, payload, branch, record))

    def _use_up(self, within: Pass) -> None:
        within.messages -= 1
        if not within.messages and within.loop:
            within.loop.pass_over()

    def fail(self, node: PlannedNode, message: Message, error: Exception, open_record: int = 0) -> None:
        if not isinstance(error, StepError):
            logger.error("A fault in the node type %s", node.kind.type, exc_info=error)
            error = InternalError()
        _, payload, branch, cause = message
        told = {"message": f"{node.name} failed: {error.message}", "code": error.code, "nodeId": node.node_id}
        told |= error.details
        port = node.ports.get(ERROR) if error.code != "COST_LIMIT" else None
        kind = records.FAILED + (records.LATER if open_record else 0)
        record = self.recorder.add(kind, node.index, open_record or cause, ERROR if port else None, told)
        if port:
            self.send(port, payload, Branch(branch.sent, told, branch.within, branch.fork), record, error)
            return
        if node.kind.shape == "terminal":
            self._failed_terminals.add(node)
            self._slow.extend(self._in_line.pop(node, ()))
        ending = endings.node_failed(node, error)
        (self.halt if ending.code in endings.LIMIT_CODES else self.end)(ending.at(record))
        self.send(node.ports[TOOK], payload, branch, record, error)

    # Ending

    def end(self, ending: Ending) -> None:
        """Cut off calls and waits. Quick steps still go on, and what reaches a terminal is delivered."""
        if self.ending is None:
            self._cut([task for task in self.tasks.open.values() if task.node.kind.shape != "terminal"])
        if self.ending is None or self.ending.gives_way_to(ending):
            self.ending = ending

    def halt(self, ending: Ending) -> None:
        """End at a limit: nothing more happens."""
        self.end(ending)
        self._cut(list(self.tasks.open.values()))
        self._quick.clear()
        self._finish()

    def _cut(self, tasks: list[Task]) -> None:
        for task in tasks:
            self.tasks.drop(task.number)
        narrate_cut(self.scope, Counter(task.node for task in tasks if task.is_step), "was cut off")

    def _finish(self) -> None:
        self.finished = True
        narrate_cut(self.scope, self._never_started, "was not started")
