"""Renewing OAuth 2 tokens.

Many services accept a refresh token once, and withdraw the whole grant if it comes again. So one process at a time
holds a lease in the database, and the others take what it stores. Within a process, runs share one task.
"""

import asyncio
import time
from functools import partial

from django.db.models import F

from runtime.connections.calling import call
from runtime.connections.models import StoredConnection
from runtime.connections.opening import encrypt_tokens, open_connection
from runtime.engine.errors import StepError
from runtime.outgoing.connections import Connection
from runtime.outgoing.credentials.web import OAuth2
from runtime.outgoing.oauth import newer_tokens
from runtime.outgoing.timeouts import Timeout
from runtime.store.threads import patiently, read, write

_EXCHANGE_SECONDS = 20
_LEASE_SECONDS = 25
_POLL_SECONDS = 0.1

_under_way: dict[tuple[str, int], asyncio.Task[Connection[OAuth2] | StepError]] = {}


async def renew(workspace_id: int, seen: Connection[OAuth2]) -> Connection[OAuth2]:
    if (key := (seen.id, seen.revision)) not in _under_way:
        _under_way[key] = asyncio.create_task(_outcome(workspace_id, seen))
        _under_way[key].add_done_callback(lambda _: _under_way.pop(key))
    # A run that ends meanwhile must not cut the exchange off, or the new refresh token would be lost.
    outcome = await asyncio.shield(_under_way[key])
    if isinstance(outcome, StepError):
        raise StepError(outcome.message, outcome.code, did_nothing=True, permanent=outcome.permanent)
    return outcome


async def _outcome(workspace_id: int, seen: Connection[OAuth2]) -> Connection[OAuth2] | StepError:
    try:
        while (
            current := await read(partial(open_connection, workspace_id, seen.id, OAuth2))
        ).revision == seen.revision:
            if not await _renew_if_free(workspace_id, current):
                await asyncio.sleep(_POLL_SECONDS)
    except StepError as error:
        return error
    if current.settings.destination() != seen.settings.destination():
        return StepError(f"the connection “{seen.name}” was changed meanwhile; try again", "NOT_SIGNED_IN")
    return current


async def _renew_if_free(workspace_id: int, connection: Connection[OAuth2]) -> bool:
    unchanged = StoredConnection.objects.filter(pk=connection.id, revision=connection.revision)
    if not await write(
        lambda _: unchanged.filter(renewing_until__lt=time.time()).update(renewing_until=time.time() + _LEASE_SECONDS)
    ):
        return False
    changes: dict[str, object] = {"renewing_until": 0}
    try:
        async with Timeout(_EXCHANGE_SECONDS):
            tokens = await call(workspace_id, partial(newer_tokens, connection))
        changes |= {"encrypted_tokens": encrypt_tokens(tokens), "revision": F("revision") + 1}
    except StepError as error:
        if error.details.get("is_signed_out"):  # So that the connection shows that it needs someone to sign in.
            changes["encrypted_tokens"] = ""
        raise
    finally:
        await patiently(write, lambda _: unchanged.update(**changes))
    return True
