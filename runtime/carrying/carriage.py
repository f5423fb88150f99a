"""One run in a worker's hands: advance the machine, commit, begin its effects, wait, and go round again.

The rule that makes crashes safe: no effect begins before everything that led to it is committed.
"""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

from runtime.carrying.allowance import Allowance
from runtime.carrying.effects import Effects
from runtime.carrying.machine_runner import MachineRunner
from runtime.carrying.memory_budget import MemoryBudget, Share
from runtime.engine import endings
from runtime.engine.journal import Journal
from runtime.engine.machine import Machine
from runtime.engine.plan import Plan
from runtime.engine.tasks import Task
from runtime.requests import revealed_request
from runtime.store.committing import Commit, Committed, commit
from runtime.store.ending import UNSURE_CALLS_SHOWN, Spent
from runtime.store.leases import LEASE_SECONDS, Ticket
from runtime.store.orders import Order
from runtime.store.signals import signals_for
from runtime.store.threads import patiently, read, write

console = logging.getLogger("circus.console")

HAND_OVER_SECONDS = 20
MAX_HISTORY_BYTES = 2 << 30
_POLL_SECONDS = 1
_LINGER_SECONDS = 1
_SLOW_COMMIT_SECONDS = 0.25


class LeaseLost(Exception):
    """The run has been ended from outside, or given to another worker."""


@dataclass(slots=True)
class Surroundings:
    """What the runs of one flow in one worker share."""

    turn: asyncio.Lock
    """Long computations take turns, so that a flow with many runs gets no more of the loop than a flow with one."""
    memory: MemoryBudget
    allowed_hosts: Callable[[], frozenset[str]]
    is_closing: Callable[[], bool]


class Carriage:
    machine: Machine
    journal: Journal
    effects: Effects

    def __init__(self, ticket: Ticket, plan: Plan, surroundings: Surroundings) -> None:
        self.ticket, self.plan, self.surroundings = ticket, plan, surroundings
        self.allowance = Allowance(ticket, plan)
        self.share = Share(surroundings.memory, ticket.flow_id, surroundings.turn, self.allowance)
        self._request, self._redactor = revealed_request(ticket.context, plan)
        self._committed_at = self._active_at = time.monotonic()
        self._runner = MachineRunner(ticket, plan, self.allowance, self.share)
        self._is_resumed = self._is_kept = False

    def nudge(self) -> None:
        if self._is_resumed:
            self.effects.nudge()

    async def carry(self) -> None:
        """Returns when the run has ended, is parked or is handed over."""
        try:
            await self._resume()
            while await self._go_on():
                pass
        finally:
            self.share.close()
            if self._is_resumed:
                self.effects.stop_all()
                if not (self.share.is_computing or self._is_kept):
                    self.machine.discard()

    async def _resume(self) -> None:
        ticket, hosts = self.ticket, self.surroundings.allowed_hosts
        self.journal = await self._runner.resume(self.surroundings.memory.parked, self._request)
        self.machine = self.journal.machine
        self.effects = Effects(ticket, self.journal, self.allowance, self.share, self.plan.redactor, hosts)
        self._is_resumed = True
        self.allowance.newly_used(self.machine.scope)  # That is on the tabs already.
        if ticket.lost_workers:
            self.machine.scope.log(None, "The run lost its worker, and goes on from its last recorded step.", "warning")
        self.allowance.count_time(True)

    async def _go_on(self) -> bool:
        machine, effects = self.machine, self.effects
        if self.surroundings.is_closing():
            await self._hand_over()
            return False
        effects.news.clear()
        if effects.may_have_signals and effects.awaited:
            effects.may_have_signals = False
            effects.answer(await patiently(read, partial(signals_for, self.ticket.id)))
        if machine.tasks.blocking:
            effects.record_results()
            await self._runner.bring_rows_along()
        self._check_limits()
        # A run is claimed before it waits for its turn, or it would be offered again meanwhile.
        is_at_rest = self._runner.advance_briefly(effects) or (
            self.ticket.is_claimed and await self._runner.advance(effects, self.surroundings.is_closing)
        )
        effects.stop(machine.tasks.dropped)
        machine.tasks.dropped.clear()
        if machine.finished:
            assert machine.ending
            await self._commit(machine.ending.status)
            return False
        if not is_at_rest:
            await self._commit("running")
            return True
        tasks, orders = effects.prepare()
        if tasks or self.journal.has_news:
            self._active_at = time.monotonic()
            await self._commit_and_begin(tasks, orders)
        return effects.news.is_set() or effects.has_more or await self._rest()

    def _check_limits(self) -> None:
        machine = self.machine
        if self.effects.undecided:
            machine.halt(self.effects.undecided)
        elif self.allowance.used_seconds >= self.allowance.seconds:
            node = endings.busiest(machine.tasks.per_node) or machine.last_node
            machine.halt(endings.out_of_time(node, self.allowance.seconds, machine.scope))
        elif self.journal.size_bytes > MAX_HISTORY_BYTES:
            machine.halt(endings.history_too_large(machine.last_node, MAX_HISTORY_BYTES))

    async def _commit_and_begin(self, tasks: list[Task], orders: list[Order]) -> None:
        awaits = any(task.awaits_store for task in tasks) and not (orders and self.machine.tasks.blocking)
        results = (await self._commit("running", orders, awaits_signals=awaits)).results
        # A worker that was frozen since that commit must learn whether the run is still its own before it sends.
        while time.monotonic() - self._committed_at > LEASE_SECONDS / 2:
            await self._commit("running")
        for task in tasks:
            self.effects.begin(task)
        self.effects.answer(results)

    async def _rest(self) -> bool:
        """Wait for news, or park the run and return False."""
        effects, seconds = self.effects, self.allowance.seconds - self.allowance.used_seconds
        if not effects.calls:
            wakes_at, rested_seconds = effects.wakes_at, time.monotonic() - self._active_at
            timer_is_far = wakes_at is None or wakes_at - time.time() > _LINGER_SECONDS
            if timer_is_far and (not effects.awaited or rested_seconds >= _LINGER_SECONDS):
                return await self._park()
            seconds = _POLL_SECONDS
        self.allowance.count_time(bool(effects.calls))
        with suppress(TimeoutError):
            async with asyncio.timeout(min(seconds, _POLL_SECONDS) if effects.awaited else seconds):
                await effects.news.wait()
        effects.may_have_signals |= not effects.news.is_set()  # A nudge can be lost.
        self.allowance.count_time(True)
        return True

    async def _park(self) -> bool:
        self.allowance.count_time(False)
        wakes_at = self.effects.wakes_at
        committed = await self._commit("waiting", awaits_signals=bool(self.effects.awaited))
        self.effects.answer(committed.results)
        self.allowance.count_time(True)
        if committed.status != "running":
            memory, run_id = self.surroundings.memory, self.ticket.id.hex
            memory.park(self.share, run_id, self.journal, committed.last_seq, wakes_at)
            self._is_kept = memory.parked.has(run_id)
        return committed.status == "running"

    async def _hand_over(self) -> None:
        """Only an unsafe call is worth waiting for: the next worker can have every other effect again."""
        self.effects.stop_all(spare_unsafe_calls=True)
        if self.effects.calls:
            await asyncio.wait(self.effects.calls.values(), timeout=HAND_OVER_SECONDS)
        self.effects.stop_all()
        await self._commit("queued")

    async def _commit(
        self, status: str, orders: list[Order] | None = None, *, awaits_signals: bool = False
    ) -> Committed:
        journal, effects, scope = self.journal, self.effects, self.machine.scope
        effects.record_results()
        if self._redactor:
            self._mask_credentials()
        ending = self.machine.ending if self.machine.finished else None
        unsure = list(islice(chain.from_iterable(journal.unsure.values()), UNSURE_CALLS_SHOWN))
        entry = Commit(
            ticket=self.ticket,
            plan=self.machine.plan,
            status=status,
            has_moved=journal.has_moved,
            tabs=self.allowance.tabs,
            used=self.allowance.newly_used(scope),
            chunk=journal.cut(status),
            spent=Spent(
                scope.executions,
                scope.cost,
                self.allowance.used_seconds,
                self._redactor.result(unsure),
                scope.unpriced_tokens,
            ),
            waiting_for=effects.waiting_for() if status == "waiting" else "",
            wakes_at=effects.wakes_at if status == "waiting" else None,
            ending=ending,
            orders=orders or [],
            consumed_signals=effects.consumed_signals,
            awaits_signals=awaits_signals,
        )
        effects.consumed_signals, self._committed_at = [], time.monotonic()
        effects.may_have_signals &= not awaits_signals
        if (committed := await patiently(write, partial(commit, entry=entry))) is None:
            raise LeaseLost
        self.ticket.last_seq = committed.last_seq
        if (waited_seconds := time.monotonic() - self._committed_at) > _SLOW_COMMIT_SECONDS:
            self.allowance.forgive(waited_seconds - _SLOW_COMMIT_SECONDS)
        for line in scope.console:
            console.info("%s", self._redactor.text(line))
        scope.console.clear()
        return committed

    def _mask_credentials(self) -> None:
        scope, redactor = self.machine.scope, self._redactor
        scope.lines = [(at, level, node_id, redactor.text(message)) for at, level, node_id, message in scope.lines]
        if ending := self.machine.ending:
            ending.message, ending.output = (
                redactor.text(ending.message),
                ending.output and redactor.json(ending.output),
            )
