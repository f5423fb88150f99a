"""Erasing a run's data. Its row stays, with how it ended and the path that it took."""

from typing import Any
from uuid import UUID

from django.db import connection, models
from django.dispatch import Signal as Announcement
from django.utils import timezone

from runtime.engine.chunks import ending_event, progress_event, read_events, write_events
from runtime.engine.endings import Ending
from runtime.engine.values import Value, dump_json
from runtime.housekeeping import kin, pins
from runtime.housekeeping.models import Erasure
from runtime.housekeeping.tables import Column
from runtime.models import JournalChunk, Run, RunInput
from runtime.store.sql import Sql, pack, unpack
from runtime.store.transactions import Outbox, transact

ERASED_MESSAGE = "The message was erased with the run’s data."

erased = Announcement()
"""Sent in the transaction with `run_ids`, for a feature that keeps a copy of what those runs held."""

# With this in place of its calls, nothing retries the run without a person: not a webhook's repeat, nor a bulk retry.
_UNKNOWN_CALLS = [{"nodeId": "", "summary": "The record of this run’s calls was erased."}]


class StillNeeded(Exception):
    pass


def erase_run(run_id: UUID, email: str) -> None:
    """With its other tries and its sub flows' runs, their messages, and with pins and tests made from them."""

    def erase(outbox: Outbox) -> None:
        def callers() -> list[kin.Try]:
            return [one for family in kin.lines_above([run_id]).get(run_id, []) for one in family]

        kin.lock([*callers(), *kin.with_all_below(run_id)])
        if not (runs := kin.with_all_below(run_id)):  # Retention was quicker.
            return
        if any(one.ended_at is None for one in (*runs, *callers())):
            raise StillNeeded(
                "This run has not ended, or a retry of it or the run that called it has not. Cancel that one or wait."
            )
        origin = _with_tests_pinned_from(runs)
        if connection.vendor == "sqlite":
            outbox.sql.rows("PRAGMA secure_delete = ON")
        pins.erasing_pins.send(Erasure, origin=origin)
        for batch in kin.batches(origin.run_ids):
            Run.objects.filter(pk__in=batch).update(
                message=ERASED_MESSAGE, external_execution_id=None, session_key=None
            )
            erase_data(outbox.sql, batch, email)
        for flow_id in set(_flows_of(origin.run_ids).values()):
            pins.clear_test_versions(flow_id, timezone.now())

    transact(erase)


def _flows_of(run_ids: set[UUID]) -> dict[UUID, UUID]:
    batches = (Run.objects.filter(pk__in=batch).values_list("pk", "flow") for batch in kin.batches(run_ids))
    return {run_id: flow_id for batch in batches for run_id, flow_id in batch}


def _with_tests_pinned_from(runs: set[kin.Try]) -> pins.Origin:
    """Pins that name no run are compared too: a person's wish to have data gone outweighs a sample typed by hand."""
    compared = _flows_of({one.id for one in runs})
    workspace_id = Run.objects.values_list("workspace", flat=True).get(pk=next(iter(compared)))
    while True:  # A further pin may have been made from one of those tests.
        origin = pins.Origin(workspace_id, {one.id for one in runs}, compared)
        if not (test_ids := set(pins.tests_pinned_from(origin)) - origin.run_ids):
            return origin
        tests = {one for test_id in test_ids for one in kin.with_all_below(test_id)}
        kin.lock(tests)
        if any(one.ended_at is None for one in tests):
            raise StillNeeded("A test run that has this run’s data pinned has not ended. Cancel that one or wait.")
        runs = runs | tests


def erase_data(sql: Sql, run_ids: list[UUID], email: str = "") -> None:
    """For ended runs that nothing needs any more."""
    erasures = {run_id: Erasure(run_id=run_id, at=timezone.now(), by=email) for run_id in run_ids}
    Erasure.objects.bulk_create(
        erasures.values(), update_conflicts=True, unique_fields=["run"], update_fields=["at", "by"]
    )
    paths = _paths(run_ids)
    for link in _links_to_data():
        link.model._base_manager.filter(**{f"{link.name}__in": run_ids}).delete()
    RunInput.objects.filter(run__in=run_ids).update(json="null", context={"site": ""})
    for run in Run.objects.filter(pk__in=run_ids).order_by().defer("packed_output", "unsure_calls"):
        count, events = _last_events(run, erasures[run.pk], paths.get(run.pk, {}))
        sql.execute(
            "INSERT INTO runtime_journalchunk (run_id, last_seq, events) VALUES (%s, %s, %s)",
            [run.pk, run.last_seq + count, pack(events)],
        )
        unknown = dump_json(_UNKNOWN_CALLS).decode() if run.status == Run.Status.FAILED_TRANSIENT else None
        sql.execute(
            "UPDATE runtime_run SET packed_output = NULL, unsure_calls = %s, last_seq = %s WHERE id = %s",
            [unknown, run.last_seq + count, run.pk],
        )
    erased.send(Erasure, run_ids=run_ids)


def _links_to_data() -> list[Column]:
    """Whatever would be deleted with a run is its data, so a new table is erased unless it sets `outlives_erasure`."""
    return [
        relation.field
        for relation in Run._meta.get_fields(include_hidden=True)
        if isinstance(relation, models.ManyToOneRel)
        and relation.on_delete is models.CASCADE
        and relation.related_model is not RunInput
        and not getattr(relation.related_model, "outlives_erasure", False)
    ]


def _paths(run_ids: list[UUID]) -> dict[UUID, dict[str, dict[str, int]]]:
    """How many messages each port sent."""
    paths: dict[UUID, dict[str, dict[str, int]]] = {}
    chunks = JournalChunk.objects.filter(run__in=run_ids).order_by("run_id", "last_seq")
    for run_id, events in chunks.values_list("run_id", "events").iterator(kin.AT_ONCE):
        for event in read_events(unpack(events), 0):
            for node_id, ports in event.get("sent", {}).items():
                paths.setdefault(run_id, {}).setdefault(node_id, {}).update(ports)
    return paths


def _last_events(run: Run, erasure: Erasure, sent: dict[str, Value]) -> tuple[int, bytes]:
    assert run.ended_at
    status: Any = run.status
    ending = Ending(status, run.message, run.code, run.ended_by or "engine", run.node_id)
    return write_events(
        [(erasure.at.timestamp(), "info", None, erasure.sentence)],
        progress_event(run.status, run.node_executions, sent, [], {}),
        ending_event(ending, run.ended_at.timestamp(), run.external_execution_id),
    )
