"""Retrying and cancelling in bulk. Workers do it a few runs at a time, so it goes on whatever restarts."""

import logging
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import TypeAlias
from uuid import UUID

from django.db import connection, transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone
from rest_framework.exceptions import APIException

from accounts.models import User
from accounts.rights import Right, workspaces_of
from runtime.control import cancelled_by
from runtime.insight.models import Handling
from runtime.models import Run
from runtime.recovery.models import Batch, BatchItem
from runtime.recovery.prospects import Prospect, Refused, prospect_of, tries_with
from runtime.store.ending import end_from_outside
from runtime.store.retrying import FAILED, lock_tries
from runtime.store.starting import DiskFull, check_room
from runtime.store.threads import UNAVAILABLE
from runtime.store.transactions import Outbox, transact

logger = logging.getLogger(__name__)

MOST_RUNS = 100_000
KEPT = timedelta(days=7)

_AT_ONCE = 20
_MOST_UNDER_WAY = 100
"""So that new runs never queue behind a whole batch, and stopping one still spares most of it."""
_State = BatchItem.State
_Act: TypeAlias = Callable[[Outbox], dict[str, object]]
"""Deals with one item in a transaction, and gives the item's new fields."""


def candidates(runs: QuerySet[Run], action: str) -> QuerySet[Run]:
    """In the order in which they are taken. A sub flow's run is tried again by its caller, never beside it."""
    if action == Batch.Action.CANCEL:
        # Cancelling a sub flow would send its caller on, and cancelling a run would start one that is held.
        return runs.filter(ended_at=None).order_by(F("parent").asc(nulls_first=True), "-is_held", "pk")
    success = Run.objects.filter(first_try_id=Coalesce(OuterRef("first_try_id"), OuterRef("id")), status="success")
    failed = runs.filter(~Exists(success), parent=None).order_by("pk")
    return failed.filter(status__in=[Run.Status.FAILED_TRANSIENT] if action == Batch.Action.RETRY else FAILED)


def one_try_of_each(runs: QuerySet[Run], most: int) -> list[UUID]:
    """The latest among those given, in the order of the earliest."""
    latest: dict[UUID, UUID] = {}
    for run_id, first_try_id in runs.values_list("pk", "first_try_id").iterator():
        latest[first_try_id or run_id] = run_id
        if len(latest) == most:
            break
    return list(latest.values())


@transaction.atomic
def begin(user: User, action: str, run_ids: list[UUID]) -> Batch:
    batch = Batch.objects.create(user=user, action=action)
    with connection.cursor() as cursor:  # The ORM would hold up every other writer ten times as long.
        statement = "INSERT INTO recovery_batchitem (batch_id, run_id) SELECT %s, id FROM runtime_run WHERE id = %s"
        cursor.executemany(statement, [(batch.pk, run_id) for run_id in run_ids])
    return batch


@transaction.atomic
def stop(batch: Batch) -> None:
    Batch.objects.filter(pk=batch.pk).update(is_finished=True)
    batch.items.filter(state=_State.PENDING).update(state=_State.LEFT_OUT, reason="You stopped before its turn.")


@transaction.atomic
def accept_doubts(batch: Batch) -> bool:
    """False until the batch is finished: only then can the person have seen them all."""
    if not Batch.objects.filter(pk=batch.pk, is_finished=True).update(is_finished=False):
        return False
    batch.items.filter(state=_State.DOUBTFUL).update(state=_State.PENDING)
    return True


def retry_now(user: User, runs: QuerySet[Run]) -> Counter[str]:
    """For admin, whose people need be in no workspace. Counts the reasons for leaving runs out, and "" for the rest."""
    batch, outcomes = Batch(user=user, action=Batch.Action.RETRY, created_at=timezone.now()), Counter[str]()
    for run in list(runs):
        outcome = transact(_prepared(batch, BatchItem(run=run)))
        doubt = "Something may happen twice, so retry it on its own page." if "doubts" in outcome else ""
        outcomes[str(outcome.get("reason", doubt))] += 1
    return outcomes


def work_through_batches() -> None:
    while batch_ids := list(Batch.objects.filter(is_finished=False).values_list("pk", flat=True)):
        began = time.monotonic()
        taken = sum(map(_advance, batch_ids))
        if not taken:
            return
        time.sleep(time.monotonic() - began)  # SQLite has one writer, and runs get at least half its time.


def forget_old_batches() -> None:
    Batch.objects.filter(is_finished=True, created_at__lt=timezone.now() - KEPT).delete()


def _advance(batch_id: int) -> int:
    batch = Batch.objects.filter(pk=batch_id, is_finished=False).first()
    if batch is None or not (batch.action == Batch.Action.CANCEL or _has_room(batch)):
        return 0
    allowed = set(workspaces_of(batch.user, Right.RUN).values_list("pk", flat=True))
    pending = batch.items.filter(state=_State.PENDING).select_related("run").defer("run__packed_output")
    not_allowed = _giving(_left_out("You may no longer run its flow."))
    acts = {
        item.pk: _prepared(batch, item) if item.run.workspace_id in allowed else not_allowed
        for item in list(pending.order_by("pk")[:_AT_ONCE])
    }
    return transact(partial(_carry_out, batch=batch, acts=acts))


def _carry_out(outbox: Outbox, batch: Batch, acts: dict[int, _Act]) -> int:
    """Another worker may have taken the same items meanwhile, or the person have stopped the batch."""
    if not Batch.objects.select_for_update(skip_locked=True).filter(pk=batch.pk, is_finished=False).exists():
        return 0
    pending = batch.items.filter(state=_State.PENDING)
    item_ids = list(pending.filter(pk__in=acts).order_by("pk").values_list("pk", flat=True))
    for item_id in item_ids:
        BatchItem.objects.filter(pk=item_id).update(**acts[item_id](outbox))
    if not pending.exists():
        Batch.objects.filter(pk=batch.pk).update(is_finished=True)
    return len(item_ids)


def _has_room(batch: Batch) -> bool:
    with suppress(DiskFull):
        check_room()
        going = Run.objects.filter(ended_at=None, is_held=False, trigger=Run.Trigger.RETRY, started_by=batch.user)
        return going.exclude(status=Run.Status.WAITING).count() <= _MOST_UNDER_WAY - _AT_ONCE
    return False


def _left_out(reason: str) -> dict[str, object]:
    return {"state": _State.LEFT_OUT, "reason": reason}


def _giving(outcome: dict[str, object]) -> _Act:
    return lambda _: outcome


def _prepared(batch: Batch, item: BatchItem) -> _Act:
    """Call it outside a transaction: reading a run's journals may take seconds."""
    try:
        act = partial(_cancel, batch=batch, item=item) if batch.action == Batch.Action.CANCEL else _retry(batch, item)
    except Exception as error:  # noqa: BLE001
        return _giving(_left_out_for(error, item))

    def guarded(outbox: Outbox) -> dict[str, object]:
        try:
            with transaction.atomic():
                return act(outbox)
        except Exception as error:  # noqa: BLE001
            return _left_out_for(error, item)

    return guarded


def _left_out_for(error: Exception, item: BatchItem) -> dict[str, object]:
    """One run's fault must not hold up every batch for ever."""
    if isinstance(error, Refused | APIException):  # A feature may refuse a start in the API's words.
        return _left_out(str(error))
    if isinstance(error, UNAVAILABLE):
        raise error
    logger.error("A fault in a batch, at run %s", item.run_id, exc_info=error)
    return _left_out("Circus met a fault of its own. The server’s log has the details.")


def _cancel(outbox: Outbox, batch: Batch, item: BatchItem) -> dict[str, object]:
    end_from_outside(outbox, item.run_id, ending := cancelled_by(batch.user))
    if not Run.objects.filter(pk=item.run_id, code=ending.code).exists():
        raise Refused("It had ended by then.")
    return {"state": _State.DONE}


def _retry(batch: Batch, item: BatchItem) -> _Act:
    prospect = _prospect(batch, item)
    if any(doubt not in (item.doubts or ()) for doubt in prospect.doubts):
        return _giving({"state": _State.DOUBTFUL, "doubts": prospect.doubts})

    def start(outbox: Outbox) -> dict[str, object]:
        lock_tries(item.run.first_try_id or item.run_id)
        _prospect(batch, item)  # Refuses if that has changed since.
        return {"state": _State.DONE, "retry": prospect.start(outbox, batch.user_id)}

    return start


def _prospect(batch: Batch, item: BatchItem) -> Prospect:
    tries = tries_with(item.run)
    if tries[0].created_at > batch.created_at:
        raise Refused("It has been tried again meanwhile.")
    if tries[-1].parent_id:
        raise Refused("It is a sub flow’s run. Retry the run that called it.")
    prospect = prospect_of(tries, carries_on=batch.action == Batch.Action.CARRY_ON)
    if Handling.objects.filter(run__in=[item.run_id, prospect.run.pk]).exists():
        raise Refused("It is marked as handled, so someone may have done its work by hand.")
    return prospect
