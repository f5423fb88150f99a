"""Telling other processes to look at the database. Whoever listens also polls, so a lost ring only costs time."""

import asyncio
import logging
import math
import time
from collections.abc import Callable
from typing import Any

from channels.layers import get_channel_layer

logger = logging.getLogger(__name__)

WATCHERS = "watchers"
"""Web processes, told of runs that have news."""
READERS = "readers"
"""Web processes, given what models are writing just now. That alone is not in the database."""
CARRIERS = "carriers"
"""Workers, told of runs that were ended or answered from outside."""

_TIMEOUT_SECONDS = 2
_QUIET_SECONDS = 30


class _Process:
    loop: asyncio.AbstractEventLoop | None = None
    complained_at = -math.inf


_ringing: set[asyncio.Task[None]] = set()


def attach() -> None:
    """Name the running loop as this process's: a channel layer may be used from one loop only."""
    _Process.loop = asyncio.get_running_loop()


def _layer() -> Any:
    return get_channel_layer()


def _complain(error: Exception) -> None:
    if time.monotonic() - _Process.complained_at > _QUIET_SECONDS:
        _Process.complained_at = time.monotonic()
        logger.warning("Redis cannot be reached (%s). Nothing is lost, but runs start late until it is back.", error)


def offer_to_workers(runs: list[tuple[str, str]]) -> None:
    from runtime.tasks import send_offer

    try:
        send_offer(runs)
    except Exception as error:  # noqa: BLE001 (the runs are stored, and the reconciler offers them again)
        _complain(error)


def ring(group: str, news: list[Any]) -> None:
    """From any thread."""
    if (loop := _Process.loop) and not loop.is_closed():
        loop.call_soon_threadsafe(_start_ringing, group, news)


def _start_ringing(group: str, news: list[Any]) -> None:
    task = asyncio.create_task(_ring(group, news))
    _ringing.add(task)
    task.add_done_callback(_ringing.discard)


async def _ring(group: str, news: list[Any]) -> None:
    try:
        async with asyncio.timeout(_TIMEOUT_SECONDS):
            await _layer().group_send(group, {"type": "ring", "news": news})
    except Exception as error:  # noqa: BLE001
        _complain(error)


async def listen(group: str, hear: Callable[[list[Any]], None]) -> None:
    """Runs until cancelled."""
    layer = _layer()
    while True:
        try:
            channel = await layer.new_channel()
            await layer.group_add(group, channel)
            while True:
                hear((await layer.receive(channel))["news"])
        except Exception as error:  # noqa: BLE001
            _complain(error)
            await asyncio.sleep(1)
