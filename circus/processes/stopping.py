"""Being told to stop."""

import asyncio
import signal
import sys


async def until_stopped() -> None:
    """Returns at the first SIGINT or SIGTERM. A second one ends the process at once."""
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, stop.set)
    await stop.wait()
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.remove_signal_handler(number)
        signal.signal(number, signal.SIG_DFL)


async def close_outgoing_connections() -> None:
    """A process that made no call has not loaded their library, and need not now."""
    if sessions := sys.modules.get("runtime.outgoing.sessions"):
        await sessions.close_sessions()
