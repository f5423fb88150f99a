"""Carrying out retention, a small batch at a time, so that runs go on meanwhile."""

import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from uuid import UUID

from django.db.models import QuerySet

from runtime.columns import first_id_at
from runtime.housekeeping import kin, pins
from runtime.housekeeping.erasing import erase_data, erased
from runtime.housekeeping.models import Erasure, Retention
from runtime.models import Flow, Run
from runtime.store.transactions import Outbox, transact

GRACE = timedelta(minutes=1)
"""Even a flow that keeps no data has it for so long, since its caller may still be fetching the output."""


def retention_of(flow: Flow) -> Retention | None:
    own = Retention.objects.filter(flow=flow).first()
    return own or Retention.objects.filter(workspace=flow.workspace_id).first()


def apply_retention(now: datetime) -> None:
    if not Retention.objects.exists():
        return
    for flow in list(Flow.objects.only("workspace")):
        for is_deleting in (True, False):
            for run_ids in _due(flow, now, is_deleting):
                began = time.monotonic()
                transact(partial(_remove, flow=flow, run_ids=run_ids, now=now, is_deleting=is_deleting))
                time.sleep(time.monotonic() - began)  # SQLite has one writer, and runs get at least half its time.
        if retention_of(flow):
            pins.clear_test_versions(flow.pk, now)


def _ended_before(retention: Retention | None, now: datetime, is_deleting: bool) -> datetime | None:
    if retention is None:
        return None
    days = retention.run_days if is_deleting else retention.data_days
    return None if days is None else now - max(timedelta(days), GRACE)


def _due(flow: Flow, now: datetime, is_deleting: bool) -> Iterator[list[UUID]]:
    if (limit := _ended_before(retention := retention_of(flow), now, is_deleting)) is None:
        return
    runs: QuerySet[Run] = flow.runs.filter(pk__lt=first_id_at(limit), ended_at__lt=limit).order_by("pk")
    due = (runs if is_deleting else runs.filter(erasure=None)).values_list("pk", flat=True)
    after = UUID(int=0)
    while run_ids := list(due.filter(pk__gt=after)[: kin.AT_ONCE]):
        after = run_ids[-1]
        # Those that are spared come up at every sweep, and should not cost a write each time.
        if free := [run_id for run_id, line in kin.lines_above(run_ids).items() if _is_free(line, retention, limit)]:
            yield free


def _is_free(line: list[list[kin.Try]], retention: Retention | None, limit: datetime) -> bool:
    """A family's time begins when its last try has ended."""
    if retention is None or any(one.ended_at is None for family in line for one in family):
        return False
    if retention.spares_retryable and any(_awaits_retry(family) for family in line):
        return False
    return all(one.ended_at and one.ended_at < limit for one in line[0])


def _awaits_retry(family: list[kin.Try]) -> bool:
    last = family[-1]
    untouched = Run.objects.filter(pk=last.id, erasure=None, handling=None)
    return last.status == Run.Status.FAILED_TRANSIENT and untouched.exists()


def _remove(outbox: Outbox, flow: Flow, run_ids: list[UUID], now: datetime, is_deleting: bool) -> None:
    """Everything is judged again under the locks: a retry may have begun, or an owner thought better of it."""
    if (limit := _ended_before(retention := retention_of(flow), now, is_deleting)) is None:
        return
    kin.lock(one for line in kin.lines_above(run_ids).values() for family in line for one in family)
    doomed: set[UUID] = set()
    emptied: set[UUID] = set()
    for line in kin.lines_above(run_ids).values():
        if _is_free(line, retention, limit):
            (doomed if is_deleting and not _is_evidence(line) else emptied).update(one.id for one in line[0])
    pins.erasing_pins.send(Erasure, origin=pins.Origin(flow.workspace_id, doomed | emptied))
    for batch in kin.batches(emptied):
        if whole := list(Run.objects.filter(pk__in=batch, erasure=None).values_list("pk", flat=True)):
            erase_data(outbox.sql, whole)
    for batch in kin.batches(doomed):
        erased.send(Erasure, run_ids=batch)
        Run.objects.filter(pk__in=batch).only("pk").delete()


def _is_evidence(line: list[list[kin.Try]]) -> bool:
    """Without a sub flow's row, a caller that is tried again would take it for never called, and call it afresh."""
    return any(one.status != Run.Status.SUCCESS for family in line[1:] for one in family)
