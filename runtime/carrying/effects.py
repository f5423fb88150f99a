"""A run's effects in flight: its calls, its timers, and the answers it awaits from the store."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice

from runtime.carrying.allowance import Allowance
from runtime.carrying.memory_budget import CallShare, Share
from runtime.carrying.writing import show_writing
from runtime.engine.effects import Call, Delegated, Sleep
from runtime.engine.endings import NEEDS_DECISION, Ending, needs_decision
from runtime.engine.errors import InternalError
from runtime.engine.journal import Journal
from runtime.engine.redaction import Redactor
from runtime.engine.tasks import Task
from runtime.engine.values import Value
from runtime.outgoing.attempts import Attempt, Site, outcome_unknown
from runtime.outgoing.usage import Purse
from runtime.requests import revealed_request
from runtime.store.leases import Ticket
from runtime.store.orders import Order

logger = logging.getLogger(__name__)

MAX_CALLS_AT_ONCE = 1000


@dataclass(eq=False)
class Effects:
    ticket: Ticket
    journal: Journal
    allowance: Allowance
    share: Share
    redactor: Redactor
    allowed_hosts: Callable[[], frozenset[str]]
    news: asyncio.Event = field(default_factory=asyncio.Event)

    calls: dict[int, asyncio.Task[None]] = field(default_factory=dict)
    timers: dict[int, tuple[float, asyncio.TimerHandle]] = field(default_factory=dict)
    awaited: set[int] = field(default_factory=set)
    may_have_signals: bool = False
    """Apart from `news`, which a call's result sets too, and which is cleared without a look at the store."""
    consumed_signals: list[int] = field(default_factory=list)
    undecided: Ending | None = None
    """How the run must end, since a sub flow has stopped for a person."""
    _results: deque[tuple[int, Value]] = field(default_factory=deque)
    """Not yet in the journal, which another thread may be working on."""
    _not_begun: deque[Task] = field(default_factory=deque)
    _purse: Purse | None = None

    def prepare(self) -> tuple[list[Task], list[Order]]:
        """Write the effects that are next into the journal. They may begin once that is committed."""
        tasks = self.journal.machine.tasks
        if tasks.blocking:
            chosen = self.journal.hand_out()
        else:
            if self._purse and self._purse.set_aside:  # The machine is at rest, so finished calls are paid for.
                self._purse.keep_only(map(self._key_of, (*self.calls, *(number for number, _ in self._results))))
            self._not_begun += self.journal.hand_out()
            room = min(MAX_CALLS_AT_ONCE - len(self.calls), len(self._not_begun))
            chosen = [self._not_begun.popleft() for _ in range(room)]
        orders: list[Order] = []
        return [task for task in chosen if tasks.open.get(task.number) is task and self._prepare(task, orders)], orders

    @property
    def has_more(self) -> bool:
        return bool(self._not_begun) and len(self.calls) < MAX_CALLS_AT_ONCE and not self.journal.machine.tasks.blocking

    def _prepare(self, task: Task, orders: list[Order]) -> bool:
        effect, scope = task.effect, self.journal.machine.scope
        if task.number in self.journal.started:  # Another worker began it.
            if isinstance(effect, Call) and not effect.safe_to_repeat:
                self._settle(task.number, outcome_unknown("its worker was lost while the request was under way"))
                return False
            return True
        earlier = self.journal.start(task)
        if not isinstance(effect, Call | Sleep):
            orders.append(
                Order(effect.operation, effect.request, self.ticket, task.number, self.allowance.left(scope), earlier)
            )
        return True

    def begin(self, task: Task) -> None:
        try:
            self._begin(task)
        except Exception:
            logger.exception("A fault in beginning a step of run %s", self.ticket.id)
            self._settle(task.number, InternalError())

    def _begin(self, task: Task) -> None:
        effect, number = task.effect, task.number
        if isinstance(effect, Call):
            self.calls[number] = asyncio.create_task(self._call(task, effect))
        elif isinstance(effect, Sleep):
            self._set_timer(
                number, self.journal.started[number] + effect.seconds if effect.until is None else effect.until
            )
        else:
            self.awaited.add(number)
            if isinstance(effect, Delegated) and effect.until is not None:
                self._set_timer(number, effect.until)

    def _set_timer(self, number: int, due_at: float) -> None:
        self.timers[number] = due_at, asyncio.get_running_loop().call_later(due_at - time.time(), self._ring, number)

    async def _call(self, task: Task, call: Call) -> None:
        share = CallShare(self.share)
        try:
            result = self.redactor.result(await self._attempt(task, share).perform(call))
        except Exception:
            logger.exception("A fault in a call of run %s", self.ticket.id)
            result = InternalError()
        finally:
            share.close()
        del self.calls[task.number]
        self._settle(task.number, result)

    def _attempt(self, task: Task, share: CallShare) -> Attempt:
        run = self.ticket
        site = Site(run.workspace_id, run.flow_id, run.id, bool(run.is_test))
        self._purse = self._purse or Purse(self.journal.machine.scope, self.allowance.unpriced_tokens)
        key, hosts, show = self._key_of(task.number), self.allowed_hosts(), partial(self._show, task)
        # The call must know them: once a reply is cut short or turned into base64, it is too late to mask them.
        secrets = list(self.journal.machine.plan.secrets)
        return Attempt(key, hosts, task.node.idle_seconds, site, secrets, purse=self._purse, show=show, resources=share)

    def _key_of(self, number: int) -> str:
        return self.journal.idempotency_keys.get(number) or f"{self.ticket.id}-{number}"

    def _show(self, task: Task, text: str | None) -> None:
        masked = text and self._webhook_redactor.text(self.redactor.text(text))
        show_writing(self.ticket.id, task.number, task.node.node_id, masked)

    @cached_property
    def _webhook_redactor(self) -> Redactor:
        return revealed_request(self.ticket.context, self.journal.machine.plan)[1]

    def _ring(self, number: int) -> None:
        self.stop([number])
        self._settle(number, None)

    def nudge(self) -> None:
        self.may_have_signals = True
        self.news.set()

    def answer(self, results: dict[int, Value]) -> None:
        for number, result in results.items():
            if number in self.awaited:
                self.consumed_signals.append(number)
                self.stop([number])
                self._settle(number, result)
                if (task := self.journal.machine.tasks.open[number]).starts_run and isinstance(result, dict):
                    self.allowance.catch_up(float(result.get("clockSeconds", 0)))
                    if result.get("code") == NEEDS_DECISION:  # No route of the caller's may stand in for the person.
                        self.undecided = needs_decision(
                            task.node, "has a step that was done in an earlier try, and has changed since"
                        )
            elif number not in self.journal.machine.tasks.open:  # It came after its step had stopped waiting.
                self.consumed_signals.append(number)

    def _settle(self, number: int, result: Value) -> None:
        self._results.append((number, result))
        self.news.set()

    def record_results(self) -> None:
        while self._results:
            self.journal.settle(*self._results.popleft())

    def stop(self, numbers: list[int]) -> None:
        for number in numbers:
            self.awaited.discard(number)
            if call := self.calls.pop(number, None):
                call.cancel()
            if timer := self.timers.pop(number, None):
                timer[1].cancel()

    def stop_all(self, *, spare_unsafe_calls: bool = False) -> None:
        spared = self.journal.unsure.keys() & self.calls.keys() if spare_unsafe_calls else set()
        self.stop([number for number in (*self.calls, *self.timers, *self.awaited) if number not in spared])

    @property
    def wakes_at(self) -> float | None:
        return min((due_at for due_at, _ in self.timers.values()), default=None)

    def waiting_for(self) -> str:
        if self.calls:
            return ""
        tasks = islice(self.journal.machine.tasks.open.values(), 100)
        reasons = dict.fromkeys(
            f"{'An answer to' if task.awaits_store else 'The end of'} {task.node.name}" for task in tasks
        )
        return "; ".join(list(reasons)[:3])
