"""New since last run.

A run claims the rows that it lets through. The claim holds while the run is under way, so that two runs at once do not
both get a row, and for good once it has succeeded. Any other ending voids it, with nothing to undo. A sub flow
that succeeds hands its claims to its caller, which has yet to deal with the rows.
"""

from typing import Any
from uuid import UUID

from runtime.engine.batching import batched
from runtime.engine.values import Value
from runtime.models import Flow, Run
from runtime.store.orders import Order
from runtime.store.sql import Sql, marks
from runtime.store.transactions import Outbox

_AT_ONCE = 500
_BEGUN = ""
"""The key that every use of a shelf claims, which tells a first run from one after an empty list."""

# A retry ignores its earlier tries: one that succeeded without handing its claims up may be part of a run that failed.
_CLAIMED = """
    SELECT seen."key" FROM lists_seenrow seen LEFT JOIN runtime_run run ON run.id = seen.run_id
    WHERE seen.flow_id = %s AND seen.shelf = %s AND (
        run.id IS NULL OR run.id = %s
        OR ((run.ended_at IS NULL OR run.status = %s) AND COALESCE(run.first_try_id, run.id) <> %s)
    ) AND seen."key" IN
"""


def seen_rows(outbox: Outbox, order: Order) -> Value:
    """The positions of the keys that are `withheld`, and the keys that are `new`."""
    run, shelf, keys = order.run, order.request["shelf"], order.request["keys"]
    Flow.objects.select_for_update(no_key=True).filter(pk=run.flow_id).exists()
    whose = [run.flow_id, shelf, run.id, Run.Status.SUCCESS.value, run.first_try_id or run.id]
    first_mark = run.outermost_id.hex  # Claimed by a first run, so that its later passes count as first too.
    seen = {
        key
        for batch in batched([_BEGUN, first_mark, *keys], _AT_ONCE)
        for (key,) in outbox.sql.rows(f"{_CLAIMED} ({marks(batch)})", [*whose, *batch])
    }
    only_remembers = order.request["skipsFirst"] and (_BEGUN not in seen or first_mark in seen)
    # A retry skips a step that has sent all the rows at once, so rows that have come since must wait for the next run.
    is_retry = order.earlier and order.earlier["by"] == order.request["by"]
    later = set(keys) - seen - set(order.earlier["new"]) if is_retry else set()
    seen |= later
    if not run.is_test:
        # Rows that are only remembered need no success. Or a failure would make the next run skip what came between.
        claimant, own = (None, [_BEGUN, first_mark]) if only_remembers else (run.id, [_BEGUN])
        _claim(outbox.sql, [(run.flow_id, shelf, key, claimant) for key in (*own, *keys) if key not in seen])
    return {
        "withheld": [position for position, key in enumerate(keys) if only_remembers or key in seen],
        "new": [key for key in keys if not (only_remembers or key in seen)],
        "later": len(later),
        "by": order.request["by"],
    }


def hand_claims_up(outbox: Outbox, run_id: UUID, caller_id: UUID) -> None:
    outbox.sql.execute("UPDATE lists_seenrow SET run_id = %s WHERE run_id = %s", [caller_id, run_id])


def _claim(sql: Sql, claims: list[tuple[Any, ...]]) -> None:
    for batch in batched(claims, _AT_ONCE):
        sql.execute(
            f"""INSERT INTO lists_seenrow (flow_id, shelf, "key", run_id)
            VALUES {", ".join(["(%s, %s, %s, %s)"] * len(batch))}
            ON CONFLICT (flow_id, shelf, "key") DO UPDATE SET run_id = excluded.run_id""",  # noqa: S608
            [column for claim in batch for column in claim],
        )
