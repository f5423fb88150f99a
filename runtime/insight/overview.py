"""A flow's runs counted by ending and by time, each by its latest try. Tests of the draft are left out."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any

from django.db import connection
from django.db.models import Q

from runtime.insight.finding import FAILURES, OPEN, Wanted
from runtime.insight.indexing import IS_SUPERSEDED, MILLISECONDS, QUARTER, QUARTER_SECONDS
from runtime.models import Flow, Run
from runtime.store.sql import Sql

_ENDINGS_WITH_MESSAGES = 20
# Each database's way of being told to look up these few, and not to go through the flow's runs.
_UNINDEXED_RUNS = {
    "sqlite": "insight_unindexed CROSS JOIN runtime_run r USING (id)",
    "postgresql": "insight_unindexed u, LATERAL (SELECT * FROM runtime_run WHERE id = u.id LIMIT 1) r",
}


@dataclass
class Span:
    since: datetime
    until: datetime
    runs: int = 0
    open: int = 0
    failures: int = 0
    milliseconds: int = 0

    def add(self, status: str, runs: int, milliseconds: int) -> None:
        self.runs += runs
        self.open += runs * (status in OPEN)
        self.failures += runs * (status in FAILURES)
        self.milliseconds += milliseconds

    @property
    def mean_milliseconds(self) -> float | None:
        return self.milliseconds / ended if (ended := self.runs - self.open) else None


def span_edges(since: datetime, span_hours: int, span_count: int, zone: tzinfo) -> list[datetime]:
    """Spans of several hours follow the zone's clock, so a day is from midnight to midnight also when that changes."""
    first = since.astimezone(zone)
    if first.timestamp() % QUARTER_SECONDS:
        first = first.replace(minute=0, second=0, microsecond=0)
    first = first.astimezone(UTC) if span_hours == 1 else first
    edges = (first + timedelta(hours=number * span_hours) for number in range(1, span_count + 1))
    return [edge.astimezone(UTC) for edge in (first, *edges)]


def overview(flow: Flow, edges: list[datetime]) -> dict[str, Any]:
    spans, total = list(map(Span, edges, edges[1:])), Span(edges[0], edges[-1])
    endings: Counter[tuple[str, str | None, str | None]] = Counter()
    for number, status, node_id, code, runs, milliseconds in _tallies(flow, edges):
        for span in (spans[number], total):
            span.add(status, int(runs), int(milliseconds or 0))
        if status not in OPEN:
            endings[status, node_id, code] += int(runs)
    described = [
        {"status": status, "node_id": node_id, "code": code, "runs": runs}
        for (status, node_id, code), runs in endings.most_common()
    ]
    for ending in described[:_ENDINGS_WITH_MESSAGES]:
        ending.update(_latest(flow, ending, total))
    return {"total": total, "spans": spans, "endings": described}


def _latest(flow: Flow, ending: dict[str, Any], span: Span) -> dict[str, Any]:
    alike = {name: ending[name] for name in ("status", "node_id", "code")}
    sort = Q(flow_id=flow.pk, workspace_id=flow.workspace_id, is_test=False, is_superseded=False, **alike)
    latest = Wanted(sort).begun(span.since, span.until).newest(1)
    return dict(next(iter(Run.objects.filter(pk__in=latest).values("message", "ended_by")), {}))


def _tallies(flow: Flow, edges: list[datetime]) -> list[tuple[Any, ...]]:
    """One statement, so that a run which is being indexed counts once."""
    vendor, of_flow = connection.vendor, "flow_id = %s AND workspace_id = %s AND NOT is_test"
    quarters = [int(edge.timestamp()) // QUARTER_SECONDS for edge in edges]
    return Sql().rows(
        f"""SELECT {_span_number(quarters, 0, len(edges) - 1)}, status, node_id, code, sum(runs), sum(milliseconds)
        FROM (
            SELECT quarter, status, node_id, code, runs, milliseconds
            FROM insight_sort JOIN insight_tally ON sort_id = id WHERE {of_flow} AND NOT is_superseded
            UNION ALL
            SELECT {QUARTER[vendor]}, status, node_id, code, 1, {MILLISECONDS[vendor]}
            FROM {_UNINDEXED_RUNS[vendor]} WHERE {of_flow} AND NOT {IS_SUPERSEDED}
        ) AS counted WHERE quarter >= %s AND quarter < %s GROUP BY 1, 2, 3, 4""",  # noqa: S608
        [*[flow.pk, flow.workspace_id] * 2, quarters[0], quarters[-1]],
    )


def _span_number(edges: list[int], low: int, high: int) -> str:
    """A binary search in SQL for the span that a quarter is in."""
    if high - low == 1:
        return str(low)
    middle = (low + high) // 2
    earlier, later = _span_number(edges, low, middle), _span_number(edges, middle, high)
    return f"CASE WHEN quarter < {edges[middle]} THEN {earlier} ELSE {later} END"
