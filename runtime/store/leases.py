"""Claiming runs and keeping them. Whoever holds a run's current lease number, and nobody else, may write for it.

The lease 0 goes with a new run's first offer. A worker that is offered its whole ticket starts at once, and its first
commit is its claim.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Self
from uuid import UUID

from runtime.engine.values import Value, load_json
from runtime.store.sql import Sql, as_id, marks
from runtime.store.transactions import Outbox

LEASE_SECONDS = 8


@dataclass(slots=True, eq=False)
class Ticket:
    """What the store needs to know of a run in order to write for it."""

    id: UUID
    flow_id: UUID
    parent_id: UUID | None
    first_try_id: UUID | None
    workspace_id: int
    version_id: int
    is_test: bool
    trigger: str
    external_execution_id: str | None
    session_key: str | None
    parent_step: int | None
    lease: int
    last_seq: int
    active_seconds: float
    lost_workers: int
    context: dict[str, Value]
    input_json: str

    def __post_init__(self) -> None:
        if "learnedExternalId" in self.context:  # A Hand Off learned it on the way, and so must a replay or a retry.
            self.external_execution_id = None

    @classmethod
    def of(cls, row: Sequence[Any]) -> Self:
        """From its fields as they are stored."""
        fields: list[Any] = [*(column and as_id(column) for column in row[:4]), *row[4:-2], load_json(row[-2]), row[-1]]
        return cls(*fields)

    @property
    def is_claimed(self) -> bool:
        return bool(self.lease or self.last_seq)

    @property
    def outermost_id(self) -> UUID:
        """That of the run which began the calls that led to this one. It always has the first tab."""
        tabs = self.context.get("inherited", {}).get("tabs")
        return UUID(tabs[0][0]) if tabs else self.id

    def facts(self) -> dict[str, Value]:
        """`run` in formulas."""
        return self.facts_of(self.id) | {"externalExecutionId": self.external_execution_id}

    def facts_of(self, run_id: UUID) -> dict[str, Value]:
        """Those that differ between its tries."""
        started_at = datetime.fromtimestamp((run_id.int >> 80) // 1000, UTC).isoformat()
        return {"id": str(run_id), "url": f"{self.context['site']}/runs/{run_id}/", "startedAt": started_at}


_TICKET = """
    SELECT id, flow_id, parent_id, first_try_id, workspace_id, version_id, is_test, "trigger", external_execution_id,
        session_key, parent_step, lease, last_seq, active_seconds, lost_workers, context, json
    FROM runtime_run JOIN runtime_runinput ON run_id = id WHERE id IN
"""


def tickets(sql: Sql, run_ids: list[Any]) -> list[Ticket]:
    rows = sql.rows(f"{_TICKET} ({marks(run_ids)}) ORDER BY id", run_ids) if run_ids else ()
    return [Ticket.of(row) for row in rows]


def claim(outbox: Outbox, run_ids: list[str]) -> list[Ticket]:
    """Those of the runs that were still queued. One that is locked just now is offered again if it stays queued."""
    claimed = outbox.sql.rows(
        f"""UPDATE runtime_run SET status = 'running', lease = lease + 1, due_at = %s, waiting_for = '' WHERE id IN (
            SELECT id FROM runtime_run WHERE id IN ({marks(run_ids)}) AND status = 'queued' AND NOT is_held
            {outbox.sql.unless_locked}
        ) RETURNING id""",
        [time.time() + LEASE_SECONDS, *run_ids],
    )
    return tickets(outbox.sql, [run_id for (run_id,) in claimed])


def renew(outbox: Outbox, held: list[Ticket]) -> list[Ticket]:
    """Returns those that were lost.

    A locked run is passed over, or this would deadlock with the worker's own commits, which renew the lease too.
    """
    by_lease: dict[int, list[UUID]] = {}
    for ticket in held:
        by_lease.setdefault(ticket.lease, []).append(ticket.id)
    kept: set[tuple[UUID, int]] = set()
    for lease, run_ids in by_lease.items():
        still_ours = f"SELECT id FROM runtime_run WHERE id IN ({marks(run_ids)}) AND lease = %s"
        kept.update((as_id(run_id), lease) for (run_id,) in outbox.sql.rows(still_ours, [*run_ids, lease]))
        outbox.sql.execute(
            f"""UPDATE runtime_run SET due_at = %s
            WHERE id IN ({still_ours} AND status = 'running' {outbox.sql.unless_locked})""",
            [time.time() + LEASE_SECONDS, *run_ids, lease],
        )
    return [ticket for ticket in held if (ticket.id, ticket.lease) not in kept]
