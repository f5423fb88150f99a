"""Waiting runs that would be costly to rebuild from their journals, kept ready by the worker that parked them.

This is only a cache. Any worker may take the run up, and one that has an older state replays just what came after it.
"""

import asyncio
import time
from typing import NamedTuple
from uuid import UUID

from runtime.engine.journal import Journal

_KEPT_TIMES_ITS_REPLAY = 10_000
"""So that replays take at most a ten-thousandth of the time that runs wait."""
_SOON_TIMES_ITS_REPLAY = 30
_LEAST_REPLAY_SECONDS = 0.005
_BYTES_OF_A_MACHINE = 4096


class Parked(NamedTuple):
    flow_id: UUID
    journal: Journal
    last_seq: int
    size_bytes: int
    expiry: asyncio.TimerHandle
    wakes_soon: bool
    """So soon that rebuilding it would be much of its cost."""


class ParkedRuns:
    def __init__(self) -> None:
        self._runs: dict[str, Parked] = {}
        self._size_bytes = 0
        self.waking_bytes = 0
        """Of the runs that wake soon. Other runs wait for that room rather than take it."""

    def keep(self, run_id: str, flow_id: UUID, journal: Journal, last_seq: int, wakes_at: float | None) -> None:
        seconds, wait_seconds = journal.replay_seconds * _KEPT_TIMES_ITS_REPLAY, (wakes_at or 0) - time.time()
        if journal.replay_seconds < _LEAST_REPLAY_SECONDS or wait_seconds > seconds:
            return
        expiry = asyncio.get_running_loop().call_later(seconds, self.drop, run_id)
        wakes_soon = wakes_at is not None and wait_seconds < journal.replay_seconds * _SOON_TIMES_ITS_REPLAY
        size_bytes = journal.held_bytes + _BYTES_OF_A_MACHINE
        self._runs[run_id] = Parked(flow_id, journal, last_seq, size_bytes, expiry, wakes_soon)
        self._size_bytes += size_bytes
        self.waking_bytes += size_bytes * wakes_soon

    @property
    def waking_flows(self) -> set[UUID]:
        return {parked.flow_id for parked in self._runs.values() if parked.wakes_soon} if self.waking_bytes else set()

    def has(self, run_id: str) -> bool:
        return run_id in self._runs

    def take(self, run_id: str) -> Parked | None:
        if parked := self._runs.pop(run_id, None):
            parked.expiry.cancel()
            self._size_bytes -= parked.size_bytes
            self.waking_bytes -= parked.size_bytes * parked.wakes_soon
        return parked

    def drop(self, run_id: str) -> None:
        if parked := self.take(run_id):
            parked.journal.machine.discard()

    def shrink_to(self, size_bytes: float, *, spares_waking: bool = True) -> None:
        """Those that were parked first go first."""
        for run_id, parked in list(self._runs.items()) if self._size_bytes > size_bytes else ():
            if self._size_bytes > size_bytes and not (spares_waking and parked.wakes_soon):
                self.drop(run_id)
