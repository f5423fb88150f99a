"""Playing a draft against a recording. Each effect that would reach outside is answered from the recording."""

import heapq
import math
import time
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import count
from typing import Literal, TypeAlias, TypeVar
from zoneinfo import ZoneInfo

from editor.preview.dry_run import Read
from editor.rehearsal.matcher import Matcher
from editor.rehearsal.recordings import WAIT, WORK, Exchange, Given, Outcome, Recording, exchange_of, outcome_of
from runtime.engine.effects import Call, Sleep, Stored
from runtime.engine.errors import StepError
from runtime.engine.machine import Machine
from runtime.engine.plan import Plan
from runtime.engine.redaction import Redactor
from runtime.engine.scope import Scope
from runtime.engine.tasks import Task
from runtime.engine.values import Value
from runtime.nodes.start import BadInput, Start
from runtime.outgoing.scripts.running import REPORT
from runtime.requests import revealed_request

AnyScope = TypeVar("AnyScope", bound=Scope)
AskSubFlow: TypeAlias = Callable[[Exchange, Exchange], Value]
"""Given what a sub flow is asked now, and the recorded exchange."""

SLICE_SECONDS = 0.1
MAX_SECONDS_A_RUN = 3

# A rehearsal gives a script less time than a run does, and a test's files may have gone with its run.
_NOT_THE_DRAFTS_FAULT = {"NODE_TIMEOUT", "NO_SUCH_FILE"}


class NotRehearsed(Exception):
    """The message completes "It was not rehearsed, because …"."""


@dataclass(frozen=True)
class Difference:
    kind: Literal["changed", "new", "dropped"]
    before: Exchange | None
    after: Exchange | None
    has_answer: bool = False
    """A new call that the run did make, though the published version would not."""

    @property
    def exchange(self) -> Exchange:
        latest = self.after or self.before
        assert latest
        return latest


@dataclass
class Performance:
    exchanges: list[Exchange] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)
    outcome: Outcome | None = None
    """None if it came to a call whose answer it needs and was never recorded."""
    sent: dict[str, dict[str, int]] = field(default_factory=dict)
    drawn: list[Value] = field(default_factory=list)


def opening_scope(kind: type[AnyScope], plan: Plan, given: Given) -> tuple[AnyScope, Redactor]:
    request, redactor = revealed_request(given.context, plan)
    zone = ZoneInfo(plan.settings.time_zone)
    return kind(given.input, given.facts, request, zone, max_cost=plan.settings.max_cost), redactor


def time_limit() -> Callable[[], None]:
    """Counts the processor's time, so that a busy server gives the same verdicts as an idle one."""
    deadline = time.process_time() + MAX_SECONDS_A_RUN

    def check() -> None:
        if time.process_time() > deadline:
            raise NotRehearsed(f"replaying takes over {MAX_SECONDS_A_RUN} s")

    return check


class _AsItWas(Scope):
    """Times and random values are the run's own, though the draft may ask for more of them, or in another order."""

    def recall(self, given: Given) -> None:
        self._left: defaultdict[type, deque[Value]] = defaultdict(deque)
        for value in given.drawn:
            self._left[type(value)].append(value)
        self._last_time = int(datetime.fromisoformat(given.facts["startedAt"]).timestamp())

    def draw(self, source: Callable[[], Value]) -> Value:
        left = self._left[type(fresh := source())]
        self.drawn.append(value := left.popleft() if left else fresh)
        return value

    def now(self) -> datetime:
        if times := self._left[int]:
            self._last_time = times.popleft()
        self.drawn.append(self._last_time)
        return datetime.fromtimestamp(self._last_time, self.zone)


class _Stage:
    def __init__(self, plan: Plan, recording: Recording, read: Read, ask_sub_flow: AskSubFlow | None) -> None:
        self.plan, self.recording, self.read, self.performance = plan, recording, read, Performance()
        self.ask_sub_flow = ask_sub_flow
        self.scope, self.redactor = opening_scope(_AsItWas, plan, recording.given)
        self.scope.recall(recording.given)
        self.matcher = Matcher(recording.exchanges)
        # Answers come in the order in which they came, so that a race between branches goes as it went.
        self.due: list[tuple[float, int, Task, Exchange]] = []
        self.arrivals = count()

    def perform(self) -> Performance:
        if self.plan.problems:  # The draft has none of its own, so a node has turned down a secret's stand-in.
            raise NotRehearsed("the draft cannot be played without its hidden values")
        start = self.plan.starts[0]
        try:
            assert isinstance(start.settings, Start)
            self.scope.input = start.settings.accept(self.scope.input)
        except BadInput as error:
            refusal = Outcome("being refused at Start", "failure", "BAD_INPUT", start.node_id, str(error))
            return Performance(outcome=refusal)
        machine, check_time = Machine(self.plan, self.scope, self.plan.settings.max_node_executions), time_limit()
        while not machine.finished:
            check_time()
            if machine.advance(SLICE_SECONDS) and not machine.finished and not self._answer_one(machine):
                break
        else:
            assert machine.ending
            self._conclude(outcome_of(machine.ending, self.plan, self.redactor))
        for port, sent in zip(self.plan.ports, machine.sent, strict=True):
            if sent:
                self.performance.sent.setdefault(port.node.node_id, {})[port.name] = sent
        return self.performance

    def _answer_one(self, machine: Machine) -> bool:
        if not all(map(self._ask, machine.tasks.hand_out())):
            return False
        _, _, task, exchange = heapq.heappop(self.due)
        if machine.tasks.open.get(task.number) is not task:
            self.performance.exchanges.append(exchange)
            return True
        if exchange.answer is None:  # The run was over before this was answered, and now it is not.
            self.performance.differences.append(Difference("new", None, exchange))
            if (assumed := _assumed(task, exchange)) is None:
                return False
            exchange = assumed
        self.performance.exchanges.append(exchange)
        (machine.stored_results if task is machine.tasks.blocking else machine.results).append(
            (task.number, exchange.result())
        )
        return True

    def _ask(self, task: Task) -> bool:
        """False if the rehearsal cannot go on."""
        exchange, differences = exchange_of(task, self.redactor), self.performance.differences
        match, turn = self.matcher.take(exchange), math.inf
        if exchange.operation == WORK and not (match and match.is_same and match.before.answer):
            exchange, turn = exchange.answered(self._work_out(task)), match.index if match else -1
        elif match:
            exchange.answer, turn = match.before.answer, match.index
            if exchange.operation == "sub_flow" and match.before.answer and self.ask_sub_flow:
                exchange = exchange.answered(self.ask_sub_flow(exchange, match.before))
            if not match.is_same:
                differences.append(Difference("changed", match.before, exchange))
        else:
            differences.append(Difference("new", None, exchange))
            if (assumed := _assumed(task, exchange)) is None:
                return False
            exchange, turn = assumed, -1
        if isinstance(task.effect, Sleep) and not (match and exchange.answer):
            exchange, turn = exchange.answered(None), len(self.recording.exchanges) + task.effect.seconds
        elif isinstance(task.effect, Stored):  # Nothing else moves until the store has answered.
            turn = -math.inf
        elif exchange.answer is None:
            turn = math.inf
        heapq.heappush(self.due, (turn, next(self.arrivals), task, exchange))
        return True

    def _work_out(self, task: Task) -> Value:
        assert isinstance(task.effect, Call)
        result = self.read(task.node, task.effect)
        error = result.as_data() if isinstance(result, StepError) else _reported_error(result)
        if error.get("code") in _NOT_THE_DRAFTS_FAULT:
            raise NotRehearsed(f"{task.node.name} could not be worked out anew")
        return result

    def _conclude(self, outcome: Outcome) -> None:
        performance = self.performance
        performance.outcome, performance.drawn = outcome, self.scope.drawn
        performance.exchanges += (exchange for *_, exchange in sorted(self.due))
        performance.differences += (Difference("dropped", each, None) for each in self.matcher.left() if each.answer)


def _reported_error(result: Value) -> dict[str, Value]:
    return dict(result.get("error", {})) if isinstance(result, dict) and REPORT in result else {}


def _assumed(task: Task, exchange: Exchange) -> Exchange | None:
    """A step that sends on nothing of its answer is taken to succeed, as in the editor's previews."""
    kind = task.node.kind
    if exchange.operation == WAIT:
        return exchange.answered(None)
    return exchange.answered(kind.sample_result) if kind.passes_on or kind.shape == "terminal" else None


def perform(plan: Plan, recording: Recording, read: Read, ask_sub_flow: AskSubFlow | None) -> Performance:
    """`read` makes the calls that only work something out, where the recording does not have their answer."""
    performance = _Stage(plan, recording, read, ask_sub_flow).perform()
    performance.differences = _of_calls(performance.differences)
    return performance


def compared(published: Performance, draft: Performance) -> Performance:
    """The draft's performance, with its differences from the published version's instead of from the recording."""
    matcher, differences = Matcher(published.exchanges), []
    unrecorded = {each.exchange.node_id for each in draft.differences if each.kind == "new"}
    for exchange in draft.exchanges:
        match = matcher.take(exchange)
        if match and not match.is_same:
            differences.append(Difference("changed", match.before, exchange))
        elif not match and exchange.answer:
            differences.append(Difference("new", None, exchange, has_answer=exchange.node_id not in unrecorded))
    if draft.outcome:
        differences += (Difference("dropped", each, None) for each in matcher.left() if each.answer)
    else:  # The call that it could not get past.
        differences += draft.differences[-1:]
    return replace(draft, differences=_of_calls(differences))


def _of_calls(differences: list[Difference]) -> list[Difference]:
    return [each for each in differences if each.exchange.operation not in {WAIT, WORK}]
