"""Moving ended runs into the index, behind the work of running them."""

# ruff: noqa: S608
import time
from datetime import timedelta
from typing import Any

from django.db import connection
from django.utils import timezone

from runtime.columns import first_id_at
from runtime.housekeeping.tables import quoted
from runtime.insight.models import Sort, Unindexed
from runtime.store.sql import Sql, marks
from runtime.store.transactions import transact

LONGEST_INDEXED_CHARACTERS = 20_000
_RUNS_AT_ONCE = 200
_RUSH_RUNS_A_SECOND = 30
_BEARABLE_BACKLOG = 20_000
_SORTED_BY = "flow_id", "version_id", "workspace_id", "is_test", "trigger", "status", "node_id", "code", "is_superseded"

# Of a row of runtime_run: the quarter of an hour since 1970 in which it began, and how long it took. Every time zone's
# days begin on a quarter.
QUARTER_SECONDS = 900
QUARTER = {
    "sqlite": "CAST(strftime('%%s', substr(created_at, 1, 19)) AS integer) / 900",
    "postgresql": "floor(date_part('epoch', created_at) / 900)::integer",
}
MILLISECONDS = {
    "sqlite": "CAST(round((julianday(ended_at) - julianday(created_at)) * 86400000) AS integer)",
    "postgresql": "(date_part('epoch', ended_at - created_at) * 1000)::bigint",
}
# `runtime.insight.tries` in SQL, of a row of runtime_run called r.
IS_SUPERSEDED = """EXISTS (SELECT 1 FROM runtime_run later
    WHERE later.first_try_id = coalesce(r.first_try_id, r.id) AND later.id > r.id)"""


def catch_up() -> None:
    while not _can_wait():
        began = time.monotonic()
        if transact(lambda outbox: index_some(outbox.sql)) < _RUNS_AT_ONCE:
            return
        time.sleep(2 * (time.monotonic() - began))  # SQLite has one writer, and runs come first.


def _can_wait() -> bool:
    """A rush of runs is let pass, until so many are unindexed that reading them one by one would be felt."""
    newest = Unindexed.objects.filter(pk__gte=first_id_at(timezone.now() - timedelta(seconds=2)))
    if newest[2 * _RUSH_RUNS_A_SECOND :].exists():
        return not Unindexed.objects.all()[_BEARABLE_BACKLOG:].exists()
    return not Sql().rows(f"{_ENDED} LIMIT 1")


_ENDED = """SELECT id FROM insight_unindexed u
    WHERE (SELECT ended_at FROM runtime_run r WHERE r.id = u.id) IS NOT NULL ORDER BY id"""


def index_some(sql: Sql, most: int = _RUNS_AT_ONCE) -> int:
    """Returns how many runs it took. Call it in a transaction."""
    lock = ""
    if connection.vendor == "postgresql":
        lock = "FOR UPDATE SKIP LOCKED"
        sql.execute("SET LOCAL lock_timeout = '300ms'")  # In a deadlock with a deletion, it is this that gives way.
    ids = [row[0] for row in sql.rows(f"{_ENDED} LIMIT %s {lock}", [most])]
    if not ids:
        return 0
    vendor, chosen = connection.vendor, f"id IN ({marks(ids)})"
    is_long = f"length(i.json) > {LONGEST_INDEXED_CHARACTERS}"
    sql.execute(
        f"""WITH sorted (id, sort_id) AS (VALUES {", ".join(["(%s, %s)"] * len(ids))})
        INSERT INTO insight_entry (id, sort_id, created_at, milliseconds, is_long, words)
        SELECT id, sort_id, created_at, {MILLISECONDS[vendor]}, coalesce({is_long}, false),
            lower(message || '\n' || coalesce(external_execution_id, '') || '\n'
                || CASE WHEN NOT {is_long} THEN i.json ELSE '' END)
        FROM sorted JOIN runtime_run USING (id) LEFT JOIN runtime_runinput i ON i.run_id = id ORDER BY id""",
        [value for pair in _sort_ids(sql, ids).items() for value in pair],
    )
    sql.execute(
        f"""INSERT INTO insight_tally AS t (sort_id, quarter, runs, milliseconds)
        SELECT sort_id, {QUARTER[vendor]}, count(*), sum(milliseconds) FROM insight_entry
        WHERE {chosen} GROUP BY 1, 2 ORDER BY 1, 2
        ON CONFLICT (sort_id, quarter)
        DO UPDATE SET runs = t.runs + excluded.runs, milliseconds = t.milliseconds + excluded.milliseconds""",
        ids,
    )
    return sql.execute(f"DELETE FROM insight_unindexed WHERE {chosen}", ids)


def _sort_ids(sql: Sql, run_ids: list[Any]) -> dict[Any, int]:
    """Each test has a version of its own, and would have a sort of its own if a draft's were not left out."""
    runs = sql.rows(
        f"""SELECT r.id, r.flow_id, v.id, r.workspace_id, r.is_test, r."trigger", r.status, r.node_id, r.code,
            {IS_SUPERSEDED}
        FROM runtime_run r LEFT JOIN runtime_version v ON v.id = r.version_id AND v.number IS NOT NULL
        WHERE r.id IN ({marks(run_ids)})""",
        run_ids,
    )
    flow_ids, version_ids = list({run[1] for run in runs}), list({run[2] or 0 for run in runs})
    sorts = sql.rows(
        f"""SELECT id, {quoted(*_SORTED_BY)} FROM insight_sort
        WHERE flow_id IN ({marks(flow_ids)}) AND coalesce(version_id, 0) IN ({marks(version_ids)})""",
        [*flow_ids, *version_ids],
    )
    known = {sort[1:]: sort[0] for sort in sorts}
    for new in {run[1:] for run in runs} - known.keys():
        known[new] = Sort.objects.create(**dict(zip(_SORTED_BY, new, strict=True))).pk
    return {run[0]: known[run[1:]] for run in runs}
