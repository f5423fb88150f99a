"""`POST /hooks/KEY`."""

import asyncio
import re
from contextlib import ExitStack, nullcontext, suppress
from functools import partial
from typing import Any
from uuid import UUID

from channels.db import database_sync_to_async

from runtime.bare import RETRY_LATER, Receive, Send, read_body, send_json
from runtime.columns import new_run_id
from runtime.engine.endings import Ending
from runtime.engine.values import dump_json
from runtime.outsiders import authors_message
from runtime.requests import request_context
from runtime.store.ending import stored_ending
from runtime.store.starting import NOT_STORED, DiskFull, check_room
from runtime.store.threads import UNAVAILABLE, read, write
from runtime.watching import wait_for_ending, wait_for_news, watching
from runtime.webhooks.accepting import Delivery, accept, no_such_webhook, read_slow_body
from runtime.webhooks.bodies import Refused, fields_in, is_read_in_parts, payload_json_in
from runtime.webhooks.compression import compression_in
from runtime.webhooks.lines import line_for

PREFIX = "/hooks/"
ANSWER_SECONDS = 30

_PATH = re.compile(rf"{PREFIX}([\w-]{{1,64}})/?", re.ASCII)
_STATUSES = {"failure": 422, "failed_transient": 503, "cancelled": 409}
_NOT_THE_AUTHORS = {
    "failure": "The run failed. Its history says why.",
    "failed_transient": "The run failed for now. Its history says why.",
    "cancelled": "The run was cancelled.",
}
_EXTRA_HEADERS = {405: ((b"allow", b"POST"),), 429: RETRY_LATER, 503: RETRY_LATER}
_unpacking = asyncio.Semaphore(4)
"""The server's limit on memory counts a body at the size in which it was sent."""


async def webhooks(scope: Any, receive: Receive, send: Send) -> None:
    if (body := await read_body(receive)) is None:
        return
    try:
        status, answer = await _deliver(scope, body)
    except Refused as refusal:
        status, answer = refusal.status, dump_json({"detail": str(refusal)})
    await send_json(send, status, answer, _EXTRA_HEADERS.get(status, ()))


def _delivery(key: str, run_id: UUID, scope: Any, body: bytes) -> Delivery:
    headers: dict[str, str] = {}
    for raw_name, raw_value in scope["headers"]:
        name, value = raw_name.decode(), raw_value.decode(errors="replace")
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    try:
        query = fields_in(scope["query_string"].decode()) if scope["query_string"] else {}
    except ValueError:
        raise Refused(400, "The query is not URL-encoded UTF-8.") from None
    content_type, context = headers.get("content-type", ""), request_context(headers, query, key)
    is_slow = body and (("content-encoding" in headers and compression_in(headers)) or is_read_in_parts(content_type))
    payload_json = None if is_slow else payload_json_in(body, content_type)
    return Delivery(key, run_id, payload_json or b"", context, headers, body)


async def _deliver(scope: Any, body: bytes) -> tuple[int, bytes]:
    if not (path := _PATH.fullmatch(scope["path"])):
        raise no_such_webhook()
    if scope["method"] != "POST":
        raise Refused(405, "A webhook is called with POST.")
    with ExitStack() as later:
        async with line_for(path[1]):
            new_id = new_run_id()
            watch = later.enter_context(watching(new_id, only_the_ending=True))
            run_id, respond = await _store(_delivery(path[1], new_id, scope, body))
        if respond == "at_once":
            return _accepted(run_id)
        with suppress(*UNAVAILABLE):
            if run_id == new_id:
                await wait_for_news(watch, ANSWER_SECONDS)
            else:
                await wait_for_ending(run_id, ANSWER_SECONDS)
            if ending := watch.ending or await read(partial(stored_ending, run_id)):
                return await _answer(run_id, ending)
        return _accepted(run_id)


async def _store(delivery: Delivery) -> tuple[UUID, str]:
    try:
        check_room()
        if delivery.payload_json:
            accepted = await write(partial(accept, delivery=delivery))
        else:
            async with _unpacking if compression_in(delivery.headers) else nullcontext():
                await database_sync_to_async(read_slow_body, thread_sensitive=False)(delivery)
                accepted = await write(partial(accept, delivery=delivery))
    except DiskFull as error:
        raise Refused(503, str(error)) from None
    except UNAVAILABLE:
        raise Refused(503, NOT_STORED) from None
    if isinstance(accepted, Refused):
        raise accepted
    return accepted


def _accepted(run_id: UUID) -> tuple[int, bytes]:
    return 202, dump_json({"runId": run_id})


async def _answer(run_id: UUID, ending: Ending) -> tuple[int, bytes]:
    if ending.status == "success":
        return 200, ending.output or b"null"
    message = await read(partial(authors_message, run_id)) or _NOT_THE_AUTHORS[ending.status]
    return _STATUSES[ending.status], dump_json({"runId": run_id, "status": ending.status, "message": message})
