"""Steps and cost of runs that work side by side under one caller's limits.

Each sub flow starts with all that its caller has left, so alone it could not tell that others are using that too.
"""

import secrets
from decimal import Decimal
from typing import Any, NamedTuple
from uuid import UUID

from runtime.store.sql import Sql

# Each process keeps rows of its own, so that no worker waits for another's.
_WRITER = secrets.randbits(62)


class Tab(NamedTuple):
    """A caller, and its limits."""

    run_id: str
    max_executions: int
    max_cost: Decimal


class Used(NamedTuple):
    executions: int = 0
    cost: Decimal = Decimal(0)


def put_on_tab(sql: Sql, run_id: UUID, used: Used) -> Used:
    """Returns all that is on it."""
    sql.execute(
        """INSERT INTO runtime_tabentry AS t (run_id, writer, executions, cost) VALUES (%s, %s, %s, %s)
        ON CONFLICT (run_id, writer)
        DO UPDATE SET executions = t.executions + excluded.executions, cost = t.cost + excluded.cost""",
        [run_id, _WRITER, *used],
    )
    return _total(sql.rows("SELECT executions, cost FROM runtime_tabentry WHERE run_id = %s", [run_id]))


def close_tab(sql: Sql, run_id: UUID) -> Used:
    return _total(sql.rows("DELETE FROM runtime_tabentry WHERE run_id = %s RETURNING executions, cost", [run_id]))


def _total(rows: list[tuple[Any, ...]]) -> Used:
    """SQLite adds in floating point."""
    return Used(sum(executions for executions, _ in rows), round(Decimal(sum(cost for _, cost in rows)), 8))
