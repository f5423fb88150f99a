"""`/ws/runs/ID/?after=SEQ`. Events are always read from storage, so each comes once and in order; a ring says when.

With `writing=true`, what models are writing comes between them. That has no `seq`, and is not sent again.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any
from urllib.parse import parse_qsl
from uuid import UUID

from channels.generic.websocket import AsyncWebsocketConsumer
from django.urls import path

from accounts.rights import Right, workspaces_of
from runtime.engine.values import Value, dump_json
from runtime.models import Run
from runtime.store.chunks import events_after
from runtime.store.threads import UNAVAILABLE, read
from runtime.watching import Watch, wait_for_news, watchers, watching

_EVENTS_AT_ONCE = 5000
_CHARACTERS_AT_ONCE = 1024 * 1024
_RECHECK_SECONDS = 10


def _first_batch(events: Iterator[dict[str, Value]]) -> list[dict[str, Value]]:
    """It stays in memory until a slow reader has taken it."""
    batch, characters = [], 0
    for event in events:
        batch.append(event)
        characters += len(event.get("message", ""))
        if len(batch) == _EVENTS_AT_ONCE or characters >= _CHARACTERS_AT_ONCE:
            break
    return batch


class RunEvents(AsyncWebsocketConsumer):
    channel_layer_alias = ""  # `watching` listens for the whole process.
    _streaming: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        scope: Any = self.scope
        run_id, query = scope["url_route"]["kwargs"]["run_id"], dict(parse_qsl(scope["query_string"].decode()))
        after, self._in_batches = query.get("after", "0"), query.get("batch") == "true"
        self._wants_writing = query.get("writing") == "true"
        if not (after.isdecimal() and len(after) < 18) or await read(partial(self._news, run_id, None)) is None:
            await self.close()
            return
        await self.accept()
        self._streaming = asyncio.create_task(self._stream(run_id, int(after)))

    async def disconnect(self, code: int) -> None:
        if self._streaming:
            self._streaming.cancel()

    def _news(self, run_id: UUID, seq: int | None) -> tuple[list[dict[str, Value]], int, bool] | None:
        """Later events, the run's last one's number, and whether it has ended. None if the person may not see it."""
        seen = workspaces_of(self.scope["user"], Right.VIEW)  # type: ignore[arg-type]
        if (run := Run.objects.filter(pk=run_id, workspace__in=seen).values("last_seq", "ended_at").first()) is None:
            return None
        events = [] if seq is None else _first_batch(events_after(run_id, seq))
        return events, run["last_seq"], run["ended_at"] is not None

    @contextmanager
    def _passing_on_writing(self, watch: Watch) -> Iterator[None]:
        """A reader who falls behind gets only the newest text of each step."""
        unsent: dict[int, dict[str, Value]] = {}
        has_news = asyncio.Event()

        def note(step: int, node_id: str, text: str | None) -> None:
            unsent[step] = {"type": "writing", "step": step, "nodeId": node_id, "text": text}
            has_news.set()

        async def pass_on() -> None:
            while await has_news.wait():
                has_news.clear()
                while unsent:
                    await self.send(dump_json(unsent.pop(next(iter(unsent)))).decode())

        watch.read = note if self._wants_writing else None
        passing_on = asyncio.create_task(pass_on())
        try:
            yield
        finally:
            passing_on.cancel()

    async def _stream(self, run_id: UUID, seq: int) -> None:
        with watching(run_id, only_the_ending=False) as watch, suppress(*UNAVAILABLE), self._passing_on_writing(watch):
            while not watchers().is_closing and (news := await read(partial(self._news, run_id, seq))):
                events, last_seq, has_ended = news
                for frame in [events] if events and self._in_batches else events:
                    await self.send(dump_json(frame).decode())
                seq = events[-1]["seq"] if events else seq
                if (has_ended and seq >= last_seq) or (events and events[-1]["type"] == "ending"):
                    watch.read = None
                    await self.close(1000)
                    return
                if seq >= last_seq or not events:
                    await wait_for_news(watch, _RECHECK_SECONDS)
                    watch.news.clear()
        await self.close(4000)


routes: list[Any] = [path("ws/runs/<uuid:run_id>/", RunEvents.as_asgi())]  # type: ignore[arg-type]
