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
from zoneinfo import ZoneInfo

from runtime.carrying.allowance import Allowance
from runtime.carrying.effects import Effects
from runtime.engine import endings
from runtime.engine.deeds import Deeds
from runtime.engine.journal import Journal
from runtime.engine.machine import Machine
from runtime.engine.plan import Plan
from runtime.engine.scope import Scope
from runtime.engine.tasks import Task
from runtime.inputs import real_input
from runtime.requests import revealed_request
from runtime.store.chunks import bodies_of
from runtime.store.committing import Commit, Committed, commit
from runtime.store.ending import UNSURE_CALLS_SHOWN, Spent
from runtime.store.leases import LEASE_SECONDS, Ticket
from runtime.store.orders import Order
from runtime.store.retrying import deeds_before
from runtime.store.signals import signals_for
from runtime.store.threads import patiently, read, write

console = logging.getLogger("circus.console")

SLICE_SECONDS = 0.002
FLUSH_SECONDS = 0.05
HAND_OVER_SECONDS = 20
MAX_HISTORY_BYTES = 2 << 30
_POLL_SECONDS = 1


class LeaseLost(Exception):
    """The run has been ended from outside, or given to another worker."""


@dataclass(slots=True)
class Surroundings:
    """What the runs of one flow in one worker share."""

    turn: asyncio.Lock
    """Long computations take turns, so that a flow with many runs gets no more of the loop than a flow with one."""
    allowed_hosts: Callable[[], frozenset[str]]
    is_closing: Callable[[], bool]


class Carriage:
    def __init__(self, ticket: Ticket, plan: Plan, surroundings: Surroundings) -> None:
        self.ticket, self.surroundings = ticket, surroundings
        self.allowance = Allowance(ticket, plan)
        request, self._redactor = revealed_request(ticket.context, plan)
        scope = Scope(
            input=real_input(ticket.input_json, ticket.context),
            run=ticket.facts(),
            request=request,
            zone=ZoneInfo(plan.settings.time_zone),
            max_cost=self.allowance.cost,
            limited_by_caller=self.allowance.limited_by_caller,
        )
        self.machine = Machine(plan, scope, self.allowance.executions)
        self.journal = Journal(self.machine)
        self.effects = Effects(ticket, self.journal, self.allowance, Deeds(), plan.redactor, surroundings.allowed_hosts)
        self._committed_at = self._active_at = time.monotonic()

    async def carry(self) -> None:
        """Returns when the run has ended, is parked or is handed over."""
        try:
            await self._resume()
            while await self._go_on():
                pass
        finally:
            self.effects.stop_all()
            self.machine.loops.clear()  # They refer to the machine, which should not have to wait for the collector.

    async def _resume(self) -> None:
        ticket = self.ticket
        if ticket.first_try_id:
            self.effects.deeds = await patiently(read, partial(deeds_before, ticket))
        if ticket.last_seq:
            bodies, breathed_at = await patiently(read, partial(bodies_of, ticket.id)), time.monotonic()
            for _ in self.journal.replay(bodies, SLICE_SECONDS):
                if time.monotonic() - breathed_at > SLICE_SECONDS:
                    await asyncio.sleep(0)
                    breathed_at = time.monotonic()
            self.allowance.newly_used(self.machine.scope)  # That is on the tabs already.
            for fingerprint in self.journal.reused:
                self.effects.deeds.take(fingerprint)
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
        self._check_limits()
        # A run is claimed before it waits for its turn, or it would be offered again meanwhile.
        is_at_rest = machine.advance(SLICE_SECONDS) or (self.ticket.is_claimed and await self._compute())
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

    async def _compute(self) -> bool:
        """Go on in slices until the next commit is due. True if the machine came to rest before that."""
        self.allowance.count_time(False)
        async with self.surroundings.turn:
            self.allowance.count_time(True)
            flush_at = time.monotonic() + FLUSH_SECONDS
            while time.monotonic() < flush_at and not self.surroundings.is_closing():
                await asyncio.sleep(0)
                if self.machine.advance(SLICE_SECONDS):
                    return True
        return False

    def _check_limits(self) -> None:
        machine = self.machine
        if self.allowance.used_seconds >= self.allowance.seconds:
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
            # Waking a parked run replays its journal, so a run with a long one stays in memory through short waits.
            linger_seconds = max(1, self.journal.chunk_count / 100 + self.machine.moves / 2000)
            wakes_at, rested_seconds = effects.wakes_at, time.monotonic() - self._active_at
            timer_is_far = wakes_at is None or wakes_at - time.time() > linger_seconds
            if timer_is_far and (not effects.awaited or rested_seconds >= linger_seconds):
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
        committed = await self._commit("waiting", awaits_signals=bool(self.effects.awaited))
        self.effects.answer(committed.results)
        self.allowance.count_time(True)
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
