"""One run in a worker's hands: advance the machine, commit, begin its effects, wait, and go round again.

The rule that makes crashes safe: no effect begins before everything that led to it is committed.
"""

import asyncio
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import TypeVar
from uuid import UUID
from zoneinfo import ZoneInfo

from runtime.carrying.allowance import Allowance
from runtime.carrying.effects import Effects
from runtime.carrying.memory_budget import MemoryBudget, Share
from runtime.engine import endings
from runtime.engine.course import Course
from runtime.engine.decisions import Decisions
from runtime.engine.journal import Journal
from runtime.engine.machine import Machine
from runtime.engine.plan import Plan
from runtime.engine.recall import Recall
from runtime.engine.retry_machine import RetryMachine, keys_rows
from runtime.engine.scope import Scope
from runtime.engine.stored_values import NotRead
from runtime.engine.tasks import Task
from runtime.inputs import real_input
from runtime.outgoing.attempts import LARGE_BYTES
from runtime.requests import revealed_request
from runtime.store.chunks import Bodies, bodies_of
from runtime.store.committing import Commit, Committed, commit
from runtime.store.courses import course_before, course_of
from runtime.store.ending import UNSURE_CALLS_SHOWN, Spent
from runtime.store.leases import LEASE_SECONDS, Ticket
from runtime.store.orders import Order
from runtime.store.signals import signals_for
from runtime.store.threads import patiently, read, read_at_length, write

console = logging.getLogger("circus.console")

T = TypeVar("T")

SLICE_SECONDS = 0.002
FLUSH_SECONDS = 0.05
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
        self._is_resumed = self._is_kept = self._is_weighed = self._has_slow_steps = False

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
        parked = self.surroundings.memory.parked.take(ticket.id.hex) if ticket.last_seq else None
        if parked:
            self.share.set_held(parked.size_bytes)
            try:
                await self._replay(parked.journal, parked.last_seq)
            except NotRead:
                parked = None
        if not parked:
            await self._replay(await self._new_journal(), 0)
        self.effects = Effects(ticket, self.journal, self.allowance, self.share, self.plan.redactor, hosts)
        self._is_resumed, self._is_weighed = True, bool(parked) or not self._is_heavy
        self.allowance.newly_used(self.machine.scope)  # That is on the tabs already.
        if ticket.lost_workers:
            self.machine.scope.log(None, "The run lost its worker, and goes on from its last recorded step.", "warning")
        self.allowance.count_time(True)

    async def _new_journal(self) -> Journal:
        ticket, plan, allowance = self.ticket, self.plan, self.allowance
        await self.share.grow(len(ticket.input_json))
        scope = Scope(
            input=await self._work(partial(real_input, ticket.input_json, ticket.context)),
            run=ticket.facts(),
            request=self._request,
            zone=ZoneInfo(plan.settings.time_zone),
            max_cost=allowance.cost,
            limited_by_caller=allowance.limited_by_caller,
        )
        if not (ticket.first_try_id or keys_rows(plan)):
            return Journal(Machine(plan, scope, allowance.executions))
        course = await patiently(read_at_length, partial(course_before, ticket)) if ticket.first_try_id else Course()
        decisions = Decisions(ticket.flow_id, ticket.context.get("decisions", {}))
        moved = None if ticket.last_seq else next(decisions.undecided_moves(course, plan), None)
        decisions.apply(course, plan)
        machine = RetryMachine(scope, allowance.executions, Recall(plan, course, decisions), ticket.facts_of)
        if moved:
            node = moved[0].node
            stop = endings.needs_decision(node, f"was done in an earlier try, but {moved[1]}")
            machine.halt(replace(stop, node_id=plan.starts[0].node_id))
        return Journal(machine)

    async def _replay(self, journal: Journal, after_seq: int) -> None:
        self.journal, self.machine = journal, journal.machine
        if not self.ticket.last_seq:
            return
        bodies = Bodies([])
        if after_seq < self.ticket.last_seq:
            bodies = await patiently(read, partial(bodies_of, self.ticket.id, after_seq))
            await self.share.grow(bodies.largest_bytes)
        slices = journal.replay(bodies, SLICE_SECONDS)
        while not await self._work(partial(self._replay_for, slices)):
            await self._bring_rows_along()
            await asyncio.sleep(0)

    def _replay_for(self, slices: Iterator[None]) -> bool:
        until = time.monotonic() + SLICE_SECONDS * (25 if self._is_heavy else 1)
        is_done = all(time.monotonic() < until and not self.journal.wanted_runs for _ in slices)
        self.journal.weigh()
        return is_done

    @property
    def _is_heavy(self) -> bool:
        return self._has_slow_steps or self.share.size_bytes > LARGE_BYTES

    async def _work(self, work: Callable[[], T]) -> T:
        """A step cannot be interrupted, so one that may be long is taken in a thread, and the loop stays free."""
        return await self.share.compute(work) if self._is_heavy else work()

    def _advance(self, seconds: float) -> bool:
        self.effects.record_results()
        is_at_rest = self.journal.advance(seconds)
        self.journal.weigh(at_once=self.share.has_results or not self._is_weighed)
        self._is_weighed = True
        return is_at_rest

    def _advance_a_slice(self) -> bool:
        began = time.thread_time()
        is_at_rest = self._advance(SLICE_SECONDS)
        self._has_slow_steps |= time.thread_time() - began > FLUSH_SECONDS
        self.share.set_held(self.journal.held_bytes)
        return is_at_rest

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
            await self._bring_rows_along()
        self._check_limits()
        # A run is claimed before it waits for its turn, or it would be offered again meanwhile.
        is_at_rest = not self._is_heavy and self._advance_a_slice()
        is_at_rest = is_at_rest or (self.ticket.is_claimed and await self._compute())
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

    async def _bring_rows_along(self) -> None:
        """Rows that failed runs have given back come with what was done for them."""
        while self.journal.wanted_runs:
            assert isinstance(self.machine, RetryMachine)
            reading = partial(course_of, UUID(self.journal.wanted_runs.pop()), self.plan)
            self.machine.recall.bring_along(await patiently(read_at_length, reading))

    async def _compute(self) -> bool:
        """Go on until the next commit is due. True if the machine came to rest before that."""
        if self._is_heavy:
            is_at_rest = await self.share.compute(partial(self._advance, FLUSH_SECONDS))
            self.share.set_held(self.journal.held_bytes)
            return is_at_rest
        async with self.share.turn():
            flush_at = time.monotonic() + FLUSH_SECONDS
            while time.monotonic() < flush_at and not (self._is_heavy or self.surroundings.is_closing()):
                await asyncio.sleep(0)
                if self._advance_a_slice():
                    return True
        return False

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
