"""Calls that are made for a connection itself, outside any run."""

from collections.abc import Awaitable, Callable
from typing import TypeVar
from uuid import UUID, uuid4

from runtime.connections.models import StoredConnection
from runtime.engine.effects import Call
from runtime.engine.errors import StepError
from runtime.hosts import allowed_hosts
from runtime.outgoing.attempts import Attempt, Site
from runtime.outgoing.connections import Connections
from runtime.outgoing.credentials.declaring import NOT_PROVEN, Credentials
from runtime.sentences import as_sentence
from runtime.store.threads import read

T = TypeVar("T")

PATIENCE_SECONDS = 15


async def call(workspace_id: int, work: Callable[[Attempt], Awaitable[T]]) -> T:
    """Under a timeout, and with the secrets masked in any StepError."""
    results: list[T] = []

    async def perform(_: None, attempt: Attempt) -> None:
        results.append(await work(attempt))

    hosts = await read(allowed_hosts)
    attempt = Attempt(str(uuid4()), hosts, PATIENCE_SECONDS, Site(workspace_id, UUID(int=0), None, is_test=False))
    if isinstance(error := await attempt.perform(Call(perform, None, "", safe_to_repeat=True)), StepError):
        raise error
    return results[0]


async def try_connection(stored: StoredConnection) -> dict[str, bool | str | None]:
    async def work(attempt: Attempt) -> str:
        connection = await attempt.use(Connections).open(str(stored.pk), Credentials)
        return await connection.settings.test(connection, attempt)

    try:
        return {"works": True, "message": await call(stored.workspace_id, work)}
    except StepError as error:
        if error.code == "NODE_TIMEOUT":
            error.message += "; check the address, and any port and encryption"
        return {"works": None if error.code == NOT_PROVEN else False, "message": as_sentence(error.message)}
