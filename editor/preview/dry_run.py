"""Running a draft on a sample, to see what arrives at one node. Nothing is sent, stored or waited for."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeAlias

from editor.preview.tested import Tested
from runtime.engine.effects import ERROR, Act, Call, Effect, Loop, Outcome, Send, Steps
from runtime.engine.endings import Ending
from runtime.engine.errors import StepError
from runtime.engine.graph import EACH
from runtime.engine.machine import Machine
from runtime.engine.messages import Message
from runtime.engine.plan import Plan, PlannedNode
from runtime.engine.scope import Scope
from runtime.engine.values import Value

Read: TypeAlias = Callable[[PlannedNode, Call], Value]

MAX_PASSES = 200
MAX_STEPS = 50_000
MAX_SECONDS = 2
EXAMPLE_ERROR = "this is an example of an error"


@dataclass(frozen=True)
class DryRun:
    arrivals: list[Scope]
    is_forced: bool
    """The sample would not come this way by itself."""
    is_shortened: bool
    """A loop made only its first passes."""
    uses_tests: bool = False
    failed_id: str | None = None
    """The first node on the way that fails on the sample, and had to be stepped over."""
    failed_join: tuple[PlannedNode, str] | None = None
    """With the cause. No fields can be made up for a Join, so the sample gets no further."""


def fresh(scope: Scope) -> Scope:
    """The same data with nothing spent, logged or drawn, so that one sample can serve many requests at once."""
    return Scope(
        scope.input, scope.run, scope.request, scope.zone, scope.payload, scope.branch, memory=dict(scope.memory)
    )


def play(node: PlannedNode, steps: Steps, read: Read | None = None) -> tuple[Send, list[Effect]]:
    """Answer each effect with the kind's sample result, and list those. Calls that only read go to `read` instead."""
    answered: list[Effect] = []
    result: Value = None
    try:
        while True:
            effect = steps.throw(result) if isinstance(result, StepError) else steps.send(result)
            if read and isinstance(effect, Call) and effect.only_reads:
                result = read(node, effect)
            else:
                answered.append(effect)
                result = node.kind.sample_result
    except StopIteration as stop:
        return stop.value, answered


def route_to(plan: Plan, target: PlannedNode) -> dict[PlannedNode, str] | None:
    """The ports along a shortest way from Start, by way of an error only if there is no other."""
    for avoided in (ERROR, None):
        came_by = dict.fromkeys(plan.starts[:1])
        queue = list(came_by)
        for node in queue:
            for port in node.outlets:
                for wire in port.wires if port.name != avoided else ():
                    if wire.target not in came_by:
                        came_by[wire.target] = port
                        queue.append(wire.target)
        if target in came_by:
            route, last = {}, came_by[target]
            while last:
                route[last.node] = last.name
                last = came_by[last.node]
            return route
    return None


def run_dry(
    plan: Plan, target: PlannedNode, start: Scope, tests: list[Tested], results: Mapping[str, Send], read: Read
) -> DryRun:
    """`tests`, or else `results`, stand in for the calls of the nodes they name. The plan is used up."""
    route = route_to(plan, target)
    if route is None:
        return DryRun([], is_forced=False, is_shortened=False)
    stage = _Stage(plan, target, tests, results, read)
    stage.run(start)
    if not stage.arrivals:
        stage.route = route
        stage.run(start)
    failed_join = None if stage.arrivals else stage.failed_join
    return DryRun(stage.arrivals, bool(stage.route), stage.is_shortened, stage.uses_tests, stage.failed_id, failed_join)


class _Endless(Machine):
    """A draft is full of loose ends, and none of them should keep the other branches from being seen."""

    failed_join: tuple[PlannedNode, str] | None = None

    def end(self, ending: Ending) -> None:
        pass

    def fail(self, node: PlannedNode, message: Message, error: Exception, open_record: int = 0) -> None:
        if node.kind.joins:
            self.failed_join = self.failed_join or (node, str(error))
        super().fail(node, message, error, open_record)


class _Stage:
    def __init__(
        self, plan: Plan, target: PlannedNode, tests: list[Tested], results: Mapping[str, Send], read: Read
    ) -> None:
        self.plan, self.tests, self.results, self.read = plan, tests, results, read
        self.route: dict[PlannedNode, str] = {}
        self.arrivals: list[Scope] = []
        self.failed_id: str | None = None
        self.failed_join: tuple[PlannedNode, str] | None = None
        self.is_shortened = self.uses_tests = False
        for node in plan.nodes.values():
            node.act = self._arrive if node is target else partial(self._act, node, node.act)
            node.is_read, node.is_slow = True, False

    def run(self, start: Scope) -> None:
        (machine := _Endless(self.plan, fresh(start), MAX_STEPS)).advance(MAX_SECONDS)
        self.failed_join = machine.failed_join

    def _arrive(self, scope: Scope) -> Send:
        if len(self.arrivals) < MAX_PASSES:
            self.arrivals.append(fresh(scope))
        return None, scope.payload, None

    def _act(self, node: PlannedNode, own: Act, scope: Scope) -> Outcome:
        port = self.route.get(node)
        if port == ERROR:
            raise StepError(EXAMPLE_ERROR, status=500) if node.kind.calls_out else StepError(EXAMPLE_ERROR)
        try:
            outcome = self._without_effects(node, own, scope)
        except StepError:
            if port is None:
                raise
            self.failed_id = self.failed_id or node.node_id
            outcome = Loop([], 0) if node.is_loop else (port, _outline(node, port, scope.payload), None)
        if isinstance(outcome, Loop) and port == EACH and not outcome.times:
            return Loop([{}], 1)
        return (port, outcome[1], None) if port and isinstance(outcome, tuple) else outcome

    def _without_effects(self, node: PlannedNode, own: Act, scope: Scope) -> Outcome:
        for test in self.tests:
            if test.node_id == node.node_id and test.given == scope.payload:
                self.uses_tests = True
                return test.sent
        if (result := self.results.get(node.node_id)) and result[0] in node.ports:
            return result
        outcome = own(scope)
        if isinstance(outcome, Generator):
            return play(node, outcome, self.read)[0]
        if isinstance(outcome, Loop):
            self.is_shortened |= outcome.times > MAX_PASSES
            items = outcome.items and outcome.items[:MAX_PASSES]
            return replace(outcome, items=items, times=min(outcome.times, MAX_PASSES), seconds_between=0)
        return outcome


def _outline(node: PlannedNode, port: str, payload: Value) -> Value:
    """For a node that fails on the sample: the fields that it would send, empty where their values are unknown."""
    if node.kind.sample_result is not None:
        return node.kind.sample_result
    fields = payload if isinstance(payload, dict) else {}
    names = node.settings and node.settings.provides(port, frozenset(fields))
    if not names:
        return [] if node.kind.group == "Lists" and not isinstance(payload, list) else payload
    return {name: fields.get(name) for name in [*fields, *sorted(names)] if name in names}
