"""Each webhook's calls stand in a line of their own, so that a flood on one does not delay the storing of others."""

import asyncio
import time
from types import TracebackType

from runtime.webhooks.bodies import Refused

MAX_IN_LINE = 2000
_FIRST_PLACES = 4
_MOST_PLACES = 32
_WIDENS_AFTER_SECONDS = 0.05
_TOO_MANY = "This webhook is called faster than its runs can be stored, so this one was not started. Try again shortly."


class Line:
    """Entered for as long as a call is read and stored.

    Calls that are stored together wait for each other at every later stage, so a burst is let in a few at a time. A
    line that lasts gets more places, since larger commits store more in a second.
    """

    def __init__(self, key: str) -> None:
        self._key, self._length, self._places = key, 0, asyncio.Semaphore(_FIRST_PLACES)
        self._width, self._widened_at = _FIRST_PLACES, time.monotonic()

    async def __aenter__(self) -> None:
        if self._length >= MAX_IN_LINE:
            raise Refused(429, _TOO_MANY)
        self._length += 1
        try:
            await self._places.acquire()
        except BaseException:
            self._leave()
            raise

    async def __aexit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        self._places.release()
        if self._width < _MOST_PLACES and time.monotonic() - self._widened_at > _WIDENS_AFTER_SECONDS:
            for _place in range(self._width):
                self._places.release()
            self._width, self._widened_at = 2 * self._width, time.monotonic()
        self._leave()

    def _leave(self) -> None:
        self._length -= 1
        if not self._length:
            del _lines[self._key]


_lines: dict[str, Line] = {}


def line_for(key: str) -> Line:
    return _lines.get(key) or _lines.setdefault(key, Line(key))
