"""Changes to more rows than one short transaction should hold.

Such a batch is stored whole, then checked whole without a lock, and only then applied part by part. It is refused
with nothing changed, or else applied to its end: a part is deleted in the transaction that applies it, and after a
crash a worker goes on with the parts that are left. The columns cannot change while a table has a batch.
"""

import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Min

from runtime.engine.errors import StepError
from runtime.engine.values import Value, dump_json, load_json
from runtime.store.signals import send_signal
from runtime.store.sql import pack, unpack
from runtime.store.threads import UNAVAILABLE
from runtime.store.transactions import Outbox
from runtime.tables.models import Batch, BatchPart, Table
from runtime.tables.turns import Overtaken, in_turn, in_turns

logger = logging.getLogger(__name__)

_CLAIM_SECONDS = 10
_WAIT_SECONDS = 0.2


@dataclass(frozen=True)
class BatchKind:
    check: Callable[[Table, Batch, list[Value]], Value]
    """Given every part, it raises what would refuse the batch, or returns the batch's result so far."""
    apply: Callable[[Table, Batch, Value], Value]
    """Applies one part, refusing nothing, and adds to the batch's result. What it returns goes to `finish`."""


KINDS: dict[str, BatchKind] = {}


def packed(parts: Iterable[Value]) -> list[bytes]:
    return [pack(dump_json(part)) for part in parts]


def store(
    table: Table, kind: str, parts: list[bytes], options: Value = None, run: tuple[UUID, int] | None = None
) -> Batch:
    """The caller holds the table's lock. A worker finishes a run's batch, and the caller finishes any other."""
    run_id, step = run or (None, 0)
    due_at = 0 if run else time.time() + _CLAIM_SECONDS
    batch = Batch.objects.create(table=table, kind=kind, options=options, run_id=run_id, step=step, due_at=due_at)
    BatchPart.objects.bulk_create((BatchPart(batch=batch, packed=part) for part in parts), batch_size=20)
    return batch


def refuse_during_batch(table: Table) -> None:
    if table.batches.exists():
        raise Overtaken("Many rows are being saved into this table just now. Try again in a moment.")


def finish(batch: Batch) -> list[Value]:
    """After the table's earlier batches. Returns what each part gave, or raises what refused the batch."""
    while earlier := Batch.objects.filter(table=batch.table_id, pk__lt=batch.pk).first():
        Batch.objects.filter(pk=batch.pk).update(due_at=time.time() + _CLAIM_SECONDS)
        if not _take_over(earlier):
            time.sleep(_WAIT_SECONDS)
    return _carry_out(batch)


def finish_due_batches() -> None:
    firsts = Batch.objects.order_by().values("table").annotate(first=Min("pk")).values("first")
    while due := list(Batch.objects.filter(pk__in=firsts, due_at__lt=time.time())):
        for batch in due:
            _take_over(batch)


def _take_over(batch: Batch) -> bool:
    """The claim only spares double work: two who carry out one batch still apply each part once."""
    now = time.time()
    if batch.due_at >= now or not Batch.objects.filter(pk=batch.pk, due_at__lt=now).update(due_at=now + _CLAIM_SECONDS):
        return False
    try:
        _carry_out(batch)
    except (StepError, Overtaken):
        pass
    except UNAVAILABLE:
        raise
    except Exception:
        logger.exception("A fault in saving a table's rows")
        fault = StepError("Circus met a fault of its own, and may have saved some of the rows", "INTERNAL_ERROR")
        in_turn(batch.table_id, lambda _, outbox: _close(outbox, batch, fault))
    return True


def _carry_out(batch: Batch) -> list[Value]:
    given: dict[int, Value] = {}

    def apply_part(table: Table, outbox: Outbox) -> bool:
        if (current := table.batches.filter(pk=batch.pk).first()) is None:
            return False
        if (part := current.parts.first()) is None:
            _close(outbox, current, current.result)
            return False
        given[part.pk] = KINDS[current.kind].apply(table, current, load_json(unpack(part.packed)))
        current.parts.filter(pk=part.pk).delete()
        current.due_at = time.time() + _CLAIM_SECONDS
        current.save()
        return True

    if not batch.is_checked:
        _check(batch)
    in_turns(batch.table_id, apply_part)
    return list(given.values())


def _check(batch: Batch) -> None:
    """If someone else has checked it meanwhile, their verdict stands."""
    unchecked = Batch.objects.filter(pk=batch.pk, is_checked=False)
    parts = [load_json(unpack(part)) for part in list(batch.parts.values_list("packed", flat=True))]
    try:
        result = KINDS[batch.kind].check(Table.objects.get(pk=batch.table_id), batch, parts)
    except (StepError, Overtaken) as error:
        refusal = StepError(str(error)) if isinstance(error, Overtaken) else error
        refusal.did_nothing = True
        if in_turn(batch.table_id, lambda table, outbox: _refuse(table, outbox, batch, refusal)):
            raise
    else:
        in_turn(batch.table_id, lambda *_: unchecked.update(is_checked=True, result=result))


def _refuse(table: Table, outbox: Outbox, batch: Batch, refusal: StepError) -> bool:
    if table.batches.filter(pk=batch.pk, is_checked=True).exists():
        return False
    _close(outbox, batch, refusal)
    return True


def _close(outbox: Outbox, batch: Batch, result: Value) -> None:
    if Batch.objects.filter(pk=batch.pk).delete()[0] and batch.run_id:
        send_signal(outbox, batch.run_id, batch.step, result)
