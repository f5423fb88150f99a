"""All the runs of one worker: taking offers from Celery, claiming fairly, and letting go at the end."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import TypeVar
from uuid import UUID

from django.conf import settings

from runtime import doorbells, tasks
from runtime.carrying.backlog import Backlog
from runtime.carrying.carriage import Carriage, LeaseLost, Surroundings
from runtime.carrying.memory_budget import MemoryBudget
from runtime.carrying.upkeep import Upkeep
from runtime.engine.endings import abandoned, internal_error
from runtime.engine.journal import Diverged
from runtime.engine.plan import Plan
from runtime.housekeeping.standby import has_been_switched_on
from runtime.models import Version
from runtime.plans import plan_of_version
from runtime.store.ending import end_from_outside
from runtime.store.leases import LEASE_SECONDS, Ticket, claim
from runtime.store.threads import UNAVAILABLE, patiently, read, write

logger = logging.getLogger(__name__)

T = TypeVar("T")

MAX_RUNS = 2000
_CLAIMED_AT_ONCE = 20
_CACHED_PLANS = 256
_STANDBY_SECONDS = 0.5


class Carrier:
    def __init__(self, allowed_hosts: frozenset[str]) -> None:
        self._memory = MemoryBudget(settings.WORKER_MEMORY_MIB << 20)
        self._loop = asyncio.get_running_loop()
        self._backlog = Backlog()
        self._held: dict[Ticket, asyncio.Task[None]] = {}
        self._carriages: dict[str, Carriage] = {}
        self._per_flow: Counter[str] = Counter()
        self._surroundings: dict[str, Surroundings] = {}
        self._plans: dict[tuple[UUID, int], Plan] = {}
        self._may_claim = asyncio.Event()
        self._is_closing = False
        self._upkeep = Upkeep(
            allowed_hosts, lambda: list(self._held), self._from_any_thread(self._let_go), self._is_responsive
        )
        self._unanswered_since: float | None = None
        self._claiming = asyncio.create_task(self._claim_for_ever())
        self._listening = asyncio.create_task(doorbells.listen(doorbells.CARRIERS, self._nudge))
        tasks.carriers.append(self._from_any_thread(self._take_offer))

    def _from_any_thread(self, method: Callable[[T], None]) -> Callable[[T], object]:
        return lambda argument: self._loop.call_soon_threadsafe(method, argument)

    def _is_responsive(self) -> bool:
        """Asked from another thread: whether the event loop has answered within the time of a lease."""
        if (since := self._unanswered_since) is None:
            self._unanswered_since = time.monotonic()
            self._loop.call_soon_threadsafe(setattr, self, "_unanswered_since", None)
        return since is None or time.monotonic() - since < LEASE_SECONDS

    def open(self) -> None:
        """Call from any thread once Celery is consuming: from now on this worker counts as alive."""
        self._upkeep.start()

    async def close(self) -> None:
        self._is_closing = True
        if self._held:
            logger.info("Stopping once the runs under way are handed over. Ctrl-C again stops at once.")
        tasks.carriers.clear()
        self._may_claim.set()
        await self._claiming
        self._memory.lift()
        for carriage in self._carriages.values():
            carriage.nudge()
        if self._held:
            await asyncio.wait(self._held.values())
        self._listening.cancel()
        await asyncio.to_thread(self._upkeep.stop)

    def _take_offer(self, runs: tasks.Offer) -> None:
        self._backlog.add(runs, self._memory.parked.has)
        self._may_claim.set()

    async def _stand_by(self) -> None:
        """A restored copy claims nothing."""
        if await has_been_switched_on():
            return
        logger.warning("This is a restored copy. It runs and sends nothing until `circus switch-on`, or in admin.")
        while not (self._is_closing or await has_been_switched_on()):  # noqa: ASYNC110 (another process decides)
            await asyncio.sleep(_STANDBY_SECONDS)

    async def _claim_for_ever(self) -> None:
        await self._stand_by()
        while not self._is_closing:
            self._may_claim.clear()
            if not (chosen := self._backlog.choose(min(MAX_RUNS - len(self._held), _CLAIMED_AT_ONCE), self._per_flow)):
                await self._may_claim.wait()
                continue
            # A ticket can come so late that its run has been offered again, and is here already.
            self._take_up(Ticket.of(one) for one in chosen if one[2:] and one[0] not in self._carriages)
            if run_ids := [one[0] for one in chosen if not one[2:]]:
                self._take_up(await self._claim(run_ids))

    def _take_up(self, tickets: Iterable[Ticket]) -> None:
        for ticket in tickets:
            self._per_flow[flow_id := ticket.flow_id.hex] += 1
            self._backlog.note_input(flow_id, len(ticket.input_json))
            self._held[ticket] = task = asyncio.create_task(self._carry(ticket))
            task.add_done_callback(partial(self._forget, ticket))

    async def _claim(self, run_ids: list[str]) -> list[Ticket]:
        """If it fails, the reconciler offers the runs again."""
        try:
            with suppress(*UNAVAILABLE):
                return await write(partial(claim, run_ids=run_ids))
        except Exception:
            logger.exception("Claiming runs met a fault")
        return []

    async def _carry(self, ticket: Ticket) -> None:
        try:
            carriage = Carriage(ticket, await self._plan_for(ticket), self._surroundings_of(ticket.flow_id.hex))
            self._carriages[ticket.id.hex] = carriage
            await carriage.carry()
            self._backlog.note_peak(ticket.flow_id.hex, carriage.share.peak_bytes)
        except (LeaseLost, Version.DoesNotExist):  # A flow can be deleted while a ticket is on its way.
            pass
        except Diverged:
            cause = "the run could not be resumed, because its flow no longer takes the recorded course"
            ending = partial(abandoned, what_happened=cause, advice="Retry it.")
            await patiently(write, partial(end_from_outside, run_id=ticket.id, ending=ending))
        except Exception:
            logger.exception("Run %s met a fault", ticket.id)
            await self._end_at_fault(ticket)

    async def _end_at_fault(self, ticket: Ticket) -> None:
        """Another worker would meet the same fault."""
        try:
            await patiently(write, partial(end_from_outside, run_id=ticket.id, ending=internal_error))
        except Exception:
            logger.exception("Run %s was dropped. The reconciler will revive it or end it.", ticket.id)

    async def _plan_for(self, ticket: Ticket) -> Plan:
        key = ticket.flow_id, ticket.version_id
        if key not in self._plans:
            plan = await patiently(read, partial(plan_of_version, *key))
            if len(self._plans) >= _CACHED_PLANS:
                del self._plans[next(iter(self._plans))]
            self._plans[key] = plan
        return self._plans[key]

    def _surroundings_of(self, flow_id: str) -> Surroundings:
        if flow_id not in self._surroundings:
            hosts, is_closing = lambda: self._upkeep.allowed_hosts, lambda: self._is_closing
            self._surroundings[flow_id] = Surroundings(asyncio.Lock(), self._memory, hosts, is_closing)
        return self._surroundings[flow_id]

    def _forget(self, ticket: Ticket, _: object) -> None:
        run_id, flow_id = ticket.id.hex, ticket.flow_id.hex
        del self._held[ticket]
        if (carriage := self._carriages.get(run_id)) and carriage.ticket is ticket:
            del self._carriages[run_id]
        self._per_flow[flow_id] -= 1
        if not self._per_flow[flow_id]:
            del self._per_flow[flow_id]
            self._surroundings.pop(flow_id, None)
        if self._backlog:
            self._may_claim.set()

    def _let_go(self, lost: list[Ticket]) -> None:
        for ticket in lost:
            if task := self._held.get(ticket):
                task.cancel()

    def _nudge(self, news: list[tuple[str, bool]]) -> None:
        for run_id, has_ended in news:
            if carriage := self._carriages.get(run_id):
                carriage.nudge()
                self._let_go([carriage.ticket] if has_ended else [])
            elif has_ended:
                self._memory.parked.drop(run_id)
