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
_LEAST_REPLAY_SECONDS = 0.005
_BYTES_OF_A_MACHINE = 4096


class Parked(NamedTuple):
    journal: Journal
    last_seq: int
    size_bytes: int
    expiry: asyncio.TimerHandle


class ParkedRuns:
    def __init__(self) -> None:
        self._runs: dict[UUID, Parked] = {}
        self._size_bytes = 0

    def keep(self, run_id: UUID, journal: Journal, last_seq: int, wakes_at: float | None) -> None:
        seconds = journal.replay_seconds * _KEPT_TIMES_ITS_REPLAY
        if journal.replay_seconds < _LEAST_REPLAY_SECONDS or (wakes_at or 0) - time.time() > seconds:
            return
        expiry = asyncio.get_running_loop().call_later(seconds, self.take, run_id)
        self._runs[run_id] = parked = Parked(journal, last_seq, journal.held_bytes + _BYTES_OF_A_MACHINE, expiry)
        self._size_bytes += parked.size_bytes

    def has(self, run_id: UUID) -> bool:
        return run_id in self._runs

    def take(self, run_id: UUID) -> Parked | None:
        if parked := self._runs.pop(run_id, None):
            parked.expiry.cancel()
            self._size_bytes -= parked.size_bytes
        return parked

    def shrink_to(self, size_bytes: float, *, spares_newest: bool = False) -> None:
        """Those that were parked first go first."""
        while self._size_bytes > size_bytes and len(self._runs) > spares_newest:
            self.take(next(iter(self._runs)))
