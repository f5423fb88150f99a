"""Django's views on fixed sets of threads: for people, programs and previews, so that none crowds out another.

Django by itself gives each request a new thread and a new database connection, without limit.
"""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIHandler
from django.core.signals import request_started
from django.db import close_old_connections, connection, reset_queries
from django.http import HttpRequest, HttpResponseBase

from runtime.bare import BUSY, RETRY_LATER, send_json
from runtime.holding import release
from runtime.webhooks.application import PREFIX

MAX_REQUESTS_IN_A_LANE = 250


def is_from_outside(path: str, *, has_token: bool) -> bool:
    """Programs and the public can send any number of requests, and members must still get through."""
    return has_token or path.startswith((PREFIX, "/forms/"))


class _Lane:
    def __init__(self, name: str, threads: int) -> None:
        self.threads = ThreadPoolExecutor(threads, f"circus-{name}")
        # The line is kept on the loop, so that a loop that falls behind starts fewer views and has the GIL to itself.
        self.free_threads = asyncio.Semaphore(threads)
        self.requests: set[int] = set()


class Views(ASGIHandler):
    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self._people, self._programs = _Lane("people", 16), _Lane("programs", 6)
        self._previews = _Lane("previews", 8)  # They wait for scripts and spreadsheets, at every keystroke.
        # For these Django would start a thread, only to tidy the connection that it does not have.
        request_started.disconnect(reset_queries)
        request_started.disconnect(close_old_connections)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        scope["lane"] = lane = self._lane_for(scope)
        if len(lane.requests) >= MAX_REQUESTS_IN_A_LANE:
            await send_json(send, 503, BUSY, RETRY_LATER)
            return
        lane.requests.add(id(scope))
        try:
            await super().__call__(scope, receive, send)
        finally:
            lane.requests.discard(id(scope))

    def _lane_for(self, scope: Any) -> _Lane:
        if is_from_outside(scope["path"], has_token=any(name == b"authorization" for name, _ in scope["headers"])):
            return self._programs
        return self._previews if "/preview/" in scope["path"] else self._people

    async def get_response_async(self, request: Any) -> HttpResponseBase:
        lane = request.scope["lane"]
        async with lane.free_threads:
            response = await sync_to_async(self._respond, thread_sensitive=False, executor=lane.threads)(request)
        lane.requests.discard(id(request.scope))
        await release(response)
        return response

    def _respond(self, request: HttpRequest) -> HttpResponseBase:
        try:
            return self.get_response(request)
        finally:
            # PostgreSQL's goes back to its pool. SQLite's is kept, since a new one first reads the whole schema.
            if connection.vendor != "sqlite" or connection.errors_occurred:
                connection.close()
