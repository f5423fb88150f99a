"""Building a run's machine and advancing it, without holding up the worker's other runs."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar
from uuid import UUID
from zoneinfo import ZoneInfo

from runtime.carrying.allowance import Allowance
from runtime.carrying.effects import Effects
from runtime.carrying.memory_budget import Share
from runtime.carrying.parked import ParkedRuns
from runtime.engine import endings
from runtime.engine.course import Course
from runtime.engine.decisions import Decisions
from runtime.engine.journal import Diverged, Journal
from runtime.engine.machine import Machine
from runtime.engine.plan import Plan
from runtime.engine.recall import Recall
from runtime.engine.retry_machine import RetryMachine, keys_rows
from runtime.engine.scope import Scope
from runtime.engine.stored_values import NotRead
from runtime.engine.values import Value
from runtime.inputs import real_input
from runtime.outgoing.attempts import LARGE_BYTES
from runtime.store.chunks import Bodies, bodies_of
from runtime.store.courses import course_before, course_of
from runtime.store.leases import Ticket
from runtime.store.threads import patiently, read, read_at_length

T = TypeVar("T")

SLICE_SECONDS = 0.002
FLUSH_SECONDS = 0.05


class MachineRunner:
    journal: Journal

    def __init__(self, ticket: Ticket, plan: Plan, allowance: Allowance, share: Share) -> None:
        self.ticket, self.plan, self.allowance, self.share = ticket, plan, allowance, share
        self._is_weighed = self._has_slow_steps = False

    async def resume(self, parked_runs: ParkedRuns, request: Value) -> Journal:
        """Bring a machine to where the run's journal ends: the one that this worker parked, or else a new one."""
        if parked := self.ticket.last_seq and parked_runs.take(self.ticket.id.hex):
            self.share.set_held(parked.size_bytes)
            with suppress(NotRead, Diverged):
                await self._replay(parked.journal, parked.last_seq)
                self._is_weighed = True
                return self.journal
        await self._replay(await self._new_journal(request), 0)
        self._is_weighed = not self._is_heavy
        return self.journal

    def advance_briefly(self, effects: Effects) -> bool:
        """One slice, unless its steps may be long. True if the machine came to rest."""
        if self._is_heavy:
            return False
        began = time.thread_time()
        is_at_rest = self._advance(effects, SLICE_SECONDS)
        self._has_slow_steps |= time.thread_time() - began > FLUSH_SECONDS
        self.share.set_held(self.journal.held_bytes)
        return is_at_rest

    async def advance(self, effects: Effects, is_closing: Callable[[], bool]) -> bool:
        """Go on until the next commit is due. True if the machine came to rest before that."""
        if self._is_heavy:
            is_at_rest = await self.share.compute(partial(self._advance, effects, FLUSH_SECONDS))
            self.share.set_held(self.journal.held_bytes)
            return is_at_rest
        async with self.share.turn():
            flush_at = time.monotonic() + FLUSH_SECONDS
            while time.monotonic() < flush_at and not (self._is_heavy or is_closing()):
                await asyncio.sleep(0)
                if self.advance_briefly(effects):
                    return True
        return False

    async def bring_rows_along(self) -> None:
        """Rows that failed runs have given back come with what was done for them."""
        while self.journal.wanted_runs:
            machine = self.journal.machine
            assert isinstance(machine, RetryMachine)
            reading = partial(course_of, UUID(self.journal.wanted_runs.pop()), self.plan)
            machine.recall.bring_along(await patiently(read_at_length, reading))

    def _advance(self, effects: Effects, seconds: float) -> bool:
        effects.record_results()
        is_at_rest = self.journal.advance(seconds)
        self.journal.weigh(at_once=self.share.has_results or not self._is_weighed)
        self._is_weighed = True
        return is_at_rest

    async def _new_journal(self, request: Value) -> Journal:
        ticket, plan, allowance = self.ticket, self.plan, self.allowance
        await self.share.grow(len(ticket.input_json))
        scope = Scope(
            input=await self._work(partial(real_input, ticket.input_json, ticket.context)),
            run=ticket.facts(),
            request=request,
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
        self.journal = journal
        if not self.ticket.last_seq:
            return
        bodies = Bodies([])
        if after_seq < self.ticket.last_seq:
            bodies = await patiently(read, partial(bodies_of, self.ticket.id, after_seq))
            await self.share.grow(bodies.largest_bytes)
        slices = journal.replay(bodies, SLICE_SECONDS)
        while not await self._work(partial(self._replay_for, slices)):
            await self.bring_rows_along()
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
