"""Telling other processes to look at the database. Whoever listens also polls, so a lost ring only costs time."""

import asyncio
import logging
import math
import time
from collections.abc import Callable
from typing import Any

from channels.layers import get_channel_layer

from runtime.engine.batching import batched

logger = logging.getLogger(__name__)

WATCHERS = "watchers"
"""Web processes, told of runs that have news."""
READERS = "readers"
"""Web processes, given what models are writing just now. That alone is not in the database."""
CARRIERS = "carriers"
"""Workers, told of runs that were ended or answered from outside."""

_OFFERED_AT_ONCE = 100
_TIMEOUT_SECONDS = 2
_REST_SECONDS = 0.02
_QUIET_SECONDS = 30


class _Process:
    loop: asyncio.AbstractEventLoop | None = None
    bells: "dict[str, _Bell]"
    complained_at = -math.inf


def attach() -> None:
    """Name the running loop as this process's: a channel layer may be used from one loop only."""
    _Process.loop, _Process.bells = asyncio.get_running_loop(), {}


def _layer() -> Any:
    return get_channel_layer()


def _complain(error: Exception) -> None:
    if time.monotonic() - _Process.complained_at > _QUIET_SECONDS:
        _Process.complained_at = time.monotonic()
        logger.warning("Redis cannot be reached (%s). Nothing is lost, but runs start late until it is back.", error)


def offer_to_workers(runs: list[tuple[Any, ...]]) -> None:
    from runtime.tasks import send_offer

    try:
        for some in batched(runs, _OFFERED_AT_ONCE):
            send_offer(some)
    except Exception as error:  # noqa: BLE001 (the runs are stored, and the reconciler offers them again)
        _complain(error)


def ring(group: str, news: list[Any], *, is_urgent: bool = True) -> None:
    """From any thread."""
    if (loop := _Process.loop) and not loop.is_closed():
        loop.call_soon_threadsafe(_gather, group, news, is_urgent)


def _gather(group: str, news: list[Any], is_urgent: bool) -> None:
    if group not in _Process.bells:
        _Process.bells[group] = _Bell(group)
    bell = _Process.bells[group]
    bell.news += news
    if is_urgent or not bell.is_resting:
        bell.due.set()


class _Bell:
    """News that comes during a ring goes with the next, and if it is not urgent, after a short rest."""

    def __init__(self, group: str) -> None:
        self.news: list[Any] = []
        self.due = asyncio.Event()
        self.is_resting = False
        self._task = asyncio.create_task(self._ring_for_ever(group))

    async def _ring_for_ever(self, group: str) -> None:
        while await self.due.wait():
            self.due.clear()
            news, self.news = self.news, []
            if not self.is_resting:
                self.is_resting = True
                asyncio.get_running_loop().call_later(_REST_SECONDS, self._wake)
            try:
                async with asyncio.timeout(_TIMEOUT_SECONDS):
                    await _layer().group_send(group, {"type": "ring", "news": news})
            except Exception as error:  # noqa: BLE001
                _complain(error)

    def _wake(self) -> None:
        self.is_resting = False
        if self.news:
            self.due.set()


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
