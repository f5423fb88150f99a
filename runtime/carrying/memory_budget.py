"""A worker's memory for large data, and its threads for long steps. Runs with little data need neither."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import NamedTuple, TypeVar
from uuid import UUID

from runtime.carrying.allowance import Allowance
from runtime.carrying.parked import ParkedRuns
from runtime.engine.journal import Journal
from runtime.outgoing.attempts import LARGE_BYTES

T = TypeVar("T")

_MEMORY_A_JSON_BYTE = 8
_ROOM_FOR_OTHER_FLOWS = 1.5
_PATIENCE_SECONDS = 60
"""How long a run leaves the room to parked runs that wake soon."""
_threads = ThreadPoolExecutor(4, "circus-steps")


class _Request(NamedTuple):
    share: "Share"
    size_bytes: int
    granted: "asyncio.Future[None]"
    since: float


class MemoryBudget:
    """Sizes are those of the data as JSON. When nothing else could free any memory, one run goes on regardless."""

    def __init__(self, memory_bytes: int) -> None:
        self._limit_bytes = memory_bytes / _MEMORY_A_JSON_BYTE
        self._sizes: dict[Share, int] = {}
        self._requests: list[_Request] = []
        self.parked = ParkedRuns()

    def lift(self) -> None:
        """A worker that is stopping must take the replies to its unsafe calls."""
        self._limit_bytes = math.inf
        self._grant()

    def park(self, share: "Share", run_id: str, journal: Journal, last_seq: int, wakes_at: float | None) -> None:
        self.parked.keep(run_id, share.flow_id, journal, last_seq, wakes_at)
        share.close()
        self.parked.shrink_to(self._limit_bytes - sum(self._sizes.values()))

    def note(self, share: "Share") -> None:
        size_bytes = share.size_bytes if share.size_bytes > LARGE_BYTES else 0
        if size_bytes != self._sizes.get(share, 0):
            self._sizes[share] = size_bytes
            if not size_bytes:
                del self._sizes[share]
            self.parked.shrink_to(self._limit_bytes - sum(self._sizes.values()))
        if self._requests:
            self._grant()

    async def reserve(self, share: "Share", size_bytes: int) -> None:
        request = _Request(share, size_bytes, asyncio.get_running_loop().create_future(), time.monotonic())
        self._requests.append(request)
        try:
            self._grant()
            while not (await asyncio.wait([request.granted], timeout=_PATIENCE_SECONDS))[0]:
                self._grant()
        except asyncio.CancelledError:
            if not request.granted.cancel():
                share.reserved_bytes -= size_bytes
            self.note(share)
            raise

    def _grant(self) -> None:
        """Runs that already hold data go first, since they free it only by getting on."""
        self._requests = [request for request in self._requests if not request.granted.done()]
        while self._requests:
            is_patient = time.monotonic() - self._requests[0].since < _PATIENCE_SECONDS
            waking_bytes = self.parked.waking_bytes if is_patient else 0
            used_bytes, flows = (
                sum(self._sizes.values()) + waking_bytes,
                {share.flow_id for share in self._sizes} | self.parked.waking_flows,
            )
            waiting = {request.share for request in self._requests}
            in_turn = sorted(self._requests, key=lambda request: request.share not in self._sizes)
            first_of_a_flow = (request for request in in_turn if request.share.flow_id not in flows)
            room_bytes = self._limit_bytes * _ROOM_FOR_OTHER_FLOWS - used_bytes
            chosen = next((request for request in first_of_a_flow if request.size_bytes <= room_bytes), None)
            is_stuck = all(
                share in waiting and not (share.reserved_bytes or share.has_results) for share in self._sizes
            )
            is_stuck &= in_turn[0].share in self._sizes or not waking_bytes
            if is_stuck or used_bytes + in_turn[0].size_bytes <= self._limit_bytes:
                chosen = in_turn[0]
            if chosen is None:
                return
            self._requests.remove(chosen)
            chosen.share.reserved_bytes += chosen.size_bytes
            chosen.granted.set_result(None)
            self._sizes[chosen.share] = chosen.share.size_bytes
            self.parked.shrink_to(self._limit_bytes - sum(self._sizes.values()), spares_waking=is_patient)


class Share:
    """One run's part of the worker. While it waits for memory or for its turn, its time limit stands still."""

    def __init__(self, budget: MemoryBudget, flow_id: UUID, flow_turn: asyncio.Lock, allowance: Allowance) -> None:
        self._budget, self.flow_id, self._flow_turn, self._allowance = budget, flow_id, flow_turn, allowance
        self.is_computing = False
        self._held_bytes = self.reserved_bytes = self.peak_bytes = 0
        self.has_results = False
        """A call has brought large data, which the run is yet to take in and weigh."""
        self._is_closed = False

    @property
    def size_bytes(self) -> int:
        return 0 if self._is_closed else self._held_bytes + self.reserved_bytes

    def set_held(self, size_bytes: int, *, has_results: bool = False) -> None:
        was_large, self._held_bytes, self.has_results = self.size_bytes > LARGE_BYTES, size_bytes, has_results
        if was_large or size_bytes > LARGE_BYTES:
            self.peak_bytes = max(self.peak_bytes, size_bytes)
            self._budget.note(self)

    async def reserve(self, size_bytes: int) -> None:
        with self._allowance.paused():
            await self._budget.reserve(self, size_bytes)

    def take_in(self, reserved_bytes: int, *, is_result: bool = False) -> None:
        self.reserved_bytes -= reserved_bytes
        self.set_held(self._held_bytes + reserved_bytes, has_results=is_result or self.has_results)

    async def grow(self, size_bytes: int) -> None:
        if size_bytes > LARGE_BYTES:
            await self.reserve(size_bytes)
            self.take_in(size_bytes)

    def close(self) -> None:
        was_large, self._is_closed = self.size_bytes > LARGE_BYTES, True
        if was_large:
            self._budget.note(self)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        with self._allowance.paused():
            await self._flow_turn.acquire()
        try:
            yield
        finally:
            self._flow_turn.release()

    async def compute(self, work: Callable[[], T]) -> T:
        async with self.turn():
            self.is_computing = True  # It stays so if this is cancelled, since the thread goes on.
            result = await asyncio.get_running_loop().run_in_executor(_threads, work)
            self.is_computing = False
            return result


class CallShare:
    """What one call has of its run's share."""

    def __init__(self, share: Share) -> None:
        self._share, self._reserved_bytes = share, 0

    async def make_room(self, size_bytes: int) -> None:
        self._share.take_in(self._reserved_bytes)  # Or it would wait for the memory that it holds itself.
        self._reserved_bytes = 0
        await self._share.reserve(size_bytes)
        self._reserved_bytes = size_bytes

    async def compute(self, work: Callable[[], T]) -> T:
        return await self._share.compute(work)

    def close(self) -> None:
        if self._reserved_bytes:
            self._share.take_in(self._reserved_bytes, is_result=True)
