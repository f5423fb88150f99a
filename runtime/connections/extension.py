from dataclasses import dataclass
from functools import partial
from typing import Any

from runtime.connections.opening import open_connection
from runtime.connections.renewing import renew
from runtime.connections.typed_keys import keys_for_any_host
from runtime.connections.uses import connection_problems
from runtime.extending import checks, provides
from runtime.outgoing.attempts import Attempt
from runtime.outgoing.connections import Connection, Connections, Kind
from runtime.store.threads import patiently, read

checks(connection_problems)
checks(keys_for_any_host)


@provides(Connections)
@dataclass(frozen=True)
class WorkspaceConnections:
    attempt: Attempt

    async def open(self, connection_id: str, kind: type[Kind]) -> Connection[Kind]:
        """Read afresh for every call, so that mending a connection mends its runs and their retries."""
        opening = partial(open_connection, self.attempt.site.workspace_id, connection_id, kind)
        connection: Connection[Kind] = await patiently(read, opening)
        self.attempt.secrets += connection.secrets
        return connection

    async def renew(self, connection: Connection[Any]) -> Connection[Any]:
        renewed = await renew(self.attempt.site.workspace_id, connection)
        self.attempt.secrets += renewed.secrets
        self.attempt.made_progress()
        return renewed
