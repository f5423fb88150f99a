"""A timeout that measures the other side's silence, and not the worker's own stalls."""

import asyncio
from types import TracebackType
from typing import Self

_TICKS = 8
_LONGEST_TICK_SECONDS = 1


class Timeout:
    """Like `asyncio.timeout`, but counted in ticks. However late a stalled event loop runs a tick, it counts as one."""

    def __init__(self, seconds: float) -> None:
        self._seconds = self._left_seconds = seconds
        self._timeout = asyncio.timeout(None)
        self._next_tick: asyncio.TimerHandle | None = None

    async def __aenter__(self) -> Self:
        await self._timeout.__aenter__()
        self.restart()
        return self

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self.pause()
        await self._timeout.__aexit__(kind, error, traceback)

    def restart(self) -> None:
        """The tick that is under way runs out first, which spares a timer for each part of a reply."""
        self._left_seconds = self._seconds
        if not self._next_tick:
            self._tick()

    def pause(self) -> None:
        if self._next_tick:
            self._next_tick.cancel()
            self._next_tick = None

    def _tick(self) -> None:
        if self._left_seconds > 0:
            seconds = min(self._left_seconds, self._seconds / _TICKS, _LONGEST_TICK_SECONDS)
            self._left_seconds -= seconds
            self._next_tick = asyncio.get_running_loop().call_later(seconds, self._tick)
        elif not self._timeout.expired():
            self._timeout.reschedule(0)
