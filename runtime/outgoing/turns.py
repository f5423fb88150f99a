"""Taking turns at a server. Mail servers and databases allow few connections, and others need theirs too."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from runtime.outgoing.attempts import Attempt

_gates: WeakValueDictionary[tuple[object, str], asyncio.Semaphore] = WeakValueDictionary()


@asynccontextmanager
async def turn_at(connection_id: str, most_at_once: int, attempt: Attempt) -> AsyncIterator[None]:
    """The limit is for this process. Waiting for a turn is not idle time."""
    gate = _gates.setdefault((asyncio.get_running_loop(), connection_id), asyncio.Semaphore(most_at_once))
    with attempt.off_the_clock():
        await gate.acquire()
    try:
        yield
    finally:
        gate.release()
