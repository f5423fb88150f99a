"""New since last run.

A run claims the rows that it lets through. The claim holds while the run is under way, so that two runs at once do not
both get a row, and for good once it has succeeded. After any other ending the next run may take the row, and is told
what was done for it. A sub flow that succeeds hands its claims to its caller, which has yet to deal with the rows.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple
from uuid import UUID

from runtime.engine.batching import batched
from runtime.engine.values import Value, dump_json, load_json
from runtime.lists.failed_runs import FailedRuns
from runtime.models import Flow, Run
from runtime.store.orders import Order
from runtime.store.sql import Sql, as_id, marks
from runtime.store.transactions import Outbox

_AT_ONCE = 500
_BEGUN = ""
"""The key that every use of a shelf claims, which tells a first run from one after an empty list."""

_CLAIMS = """
    SELECT seen."key", run.id, COALESCE(run.first_try_id, run.id), run.ended_at IS NULL OR run.status = %s,
        seen.stays, seen.begun_in
    FROM lists_seenrow seen LEFT JOIN runtime_run run ON run.id = seen.run_id
    WHERE seen.flow_id = %s AND seen.shelf = %s AND seen."key" IN
"""


class _Claim(NamedTuple):
    key: str
    run_id: UUID | None
    first_try_id: UUID | None
    holds: bool
    stays: bool
    begun_in: list[str]


def seen_rows(outbox: Outbox, order: Order) -> Value:
    """The positions of the keys that are `withheld`, the keys that are `new`, and the runs that gave those back."""
    run, request = order.run, order.request
    shelf, keys, own_first_try = request["shelf"], request["keys"], run.first_try_id or run.id
    Flow.objects.select_for_update(no_key=True).filter(pk=run.flow_id).exists()
    first_mark = run.outermost_id.hex  # Claimed by a first run, so that its later passes count as first too.
    failed_runs = FailedRuns(run, request.get("nodeId"))
    digests = dict(zip(keys, request.get("rows") or (), strict=False))
    seen: set[str] = set()
    begun_in: dict[str, list[str]] = {}
    as_they_were: dict[str, list[Value]] = {}
    staying: dict[str, UUID] = {}
    for claim in _claims(outbox.sql, run.flow_id, shelf, [_BEGUN, first_mark, *keys]):
        # A retry ignores its earlier tries: one that succeeded as a sub flow may be part of a run that failed.
        if claim.first_try_id == own_first_try and claim.run_id != run.id:
            begun_in[claim.key] = claim.begun_in
        elif claim.first_try_id is None or claim.holds:
            seen.add(claim.key)
        elif claim.key != _BEGUN:
            stays = claim.stays or failed_runs.has_failed_again(claim.key, claim.first_try_id, digests.get(claim.key))
            runs = None if stays else failed_runs.begun_in(shelf + claim.key, claim.first_try_id, claim.begun_in)
            if runs is None:
                staying[claim.key] = claim.first_try_id
            begun_in[claim.key] = runs or []
            as_they_were[claim.key] = failed_runs.as_it_was(claim.key, claim.first_try_id) if runs else []
    only_remembers = request["skipsFirst"] and (_BEGUN not in seen or first_mark in seen)
    seen |= staying.keys()
    # A retry finishes the rows of its first try, so those that have come since wait for the next run.
    is_retry = order.earlier and order.earlier["by"] == request["by"]
    later = set(keys) - seen - set(order.earlier["new"]) if is_retry else set()
    seen |= later
    new = [key for key in keys if not (only_remembers or key in seen)]
    if not run.is_test:
        # Rows that are only remembered need no success. Or a failure would make the next run skip what came between.
        claimant, own = (None, [_BEGUN, first_mark]) if only_remembers else (run.id, [_BEGUN])
        taken = [key for key in (*own, *keys) if key not in seen]
        _claim(outbox.sql, [(run.flow_id, shelf, key, claimant, _written(begun_in.get(key))) for key in taken])
        _mark_as_staying(outbox.sql, run.flow_id, shelf, list(staying))
    holders = [(first, count, failed_runs.status_of(first)) for first, count in Counter(staying.values()).items()]
    return {
        "withheld": [position for position, key in enumerate(keys) if only_remembers or key in seen],
        "new": new,
        "asTheyWere": {key: row for key in new for row in as_they_were.get(key) or _kept_by(order.earlier, key)},
        "later": len(later),
        "by": request["by"],
        "givenBackBy": sorted({first for key in new for first in begun_in.get(key, ())} - {str(own_first_try)}),
        "staying": [
            [run.facts_of(first)["url"], count, status] for first, count, status in holders if status != "success"
        ],
    }


def _kept_by(earlier: Value, key: str) -> list[Value]:
    rows = (earlier or {}).get("asTheyWere", {})
    return [rows[key]] if key in rows else []


def _claims(sql: Sql, flow_id: UUID, shelf: str, keys: list[str]) -> Iterator[_Claim]:
    for batch in batched(keys, _AT_ONCE):
        rows = sql.rows(f"{_CLAIMS} ({marks(batch)})", [Run.Status.SUCCESS.value, flow_id, shelf, *batch])
        for key, run_id, first_try_id, holds, stays, begun_in in rows:
            ids = run_id and as_id(run_id), first_try_id and as_id(first_try_id)
            yield _Claim(key, *ids, holds, stays, load_json(begun_in) if begun_in else [])


def _written(run_ids: list[str] | None) -> str | None:
    return dump_json(run_ids).decode() if run_ids else None


def _mark_as_staying(sql: Sql, flow_id: UUID, shelf: str, keys: list[str]) -> None:
    for batch in batched(keys, _AT_ONCE):
        which = f'flow_id = %s AND shelf = %s AND NOT stays AND "key" IN ({marks(batch)})'
        sql.execute(f"UPDATE lists_seenrow SET stays = TRUE WHERE {which}", [flow_id, shelf, *batch])  # noqa: S608


def hand_claims_up(outbox: Outbox, run_id: UUID, caller_id: UUID) -> None:
    outbox.sql.execute("UPDATE lists_seenrow SET run_id = %s WHERE run_id = %s", [caller_id, run_id])


def _claim(sql: Sql, claims: list[tuple[Any, ...]]) -> None:
    for batch in batched(claims, _AT_ONCE):
        sql.execute(
            f"""INSERT INTO lists_seenrow (flow_id, shelf, "key", run_id, begun_in)
            VALUES {", ".join(["(%s, %s, %s, %s, %s)"] * len(batch))}
            ON CONFLICT (flow_id, shelf, "key")
            DO UPDATE SET run_id = excluded.run_id, begun_in = excluded.begun_in, stays = FALSE""",  # noqa: S608
            [column for claim in batch for column in claim],
        )
