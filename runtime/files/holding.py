"""How long a file stays: until the last run that had it is deleted, and no memory names it."""

import re
from collections.abc import Iterable
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from runtime.engine.batching import batched
from runtime.engine.values import dump_json
from runtime.files.models import File, Hold
from runtime.models import Flow, MemoryEntry, Run
from runtime.store.starting import NewRun

SAMPLES_A_FLOW = 20

_REFERENCE = re.compile(rb'"\$file"\s*:\s*"([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"')
_AT_ONCE = 500


def hold_for_run(run_id: UUID, file_ids: Iterable[UUID]) -> None:
    """The runs that called it hold them too, since its output may hand them up."""
    runs: list[UUID] = []
    next_id: UUID | None = run_id
    while next_id and (found := Run.objects.filter(pk=next_id).values_list("pk", "parent_id").first()):
        runs.append(found[0])
        next_id = found[1]
    _add([Hold(file_id=file_id, run_id=holder) for file_id in file_ids for holder in runs])


def files_named_in(json: bytes) -> list[UUID]:
    return list({UUID(found.decode()) for found in _REFERENCE.findall(json)})


def hold_input(run: NewRun) -> None:
    for named in batched(files_named_in(run.input_json), _AT_ONCE):
        files = File.objects.filter(pk__in=named, workspace=run.workspace_id)
        _add([Hold(file_id=file_id, run_id=run.id) for file_id in files.values_list("pk", flat=True)])


def hold_as_sample(flow: Flow, file: File) -> None:
    """Earlier samples stay for a while, so that Undo brings one back."""
    _add([Hold(file=file, flow=flow)])
    older = Hold.objects.filter(flow=flow).order_by("-pk").values_list("pk", flat=True)[SAMPLES_A_FLOW:]
    Hold.objects.filter(pk__in=list(older)).delete()


def hold_remembered(instance: MemoryEntry, **_: object) -> None:
    """Last month's file must still be there when that month's run has been erased."""
    if instance.sandbox:
        return
    holds = Hold.objects.filter(memory_entry=instance)
    held, named = set(holds.values_list("file_id", flat=True)), set(files_named_in(dump_json(instance.value)))
    for added in batched(named - held, _AT_ONCE):
        files = File.objects.filter(pk__in=added, workspace=instance.workspace_id)
        _add([Hold(file_id=file_id, memory_entry=instance) for file_id in files.values_list("pk", flat=True)])
    for dropped in batched(held - named, _AT_ONCE):
        holds.filter(file__in=dropped).delete()


def _add(holds: list[Hold]) -> None:
    with transaction.atomic():
        Hold.objects.bulk_create(holds, ignore_conflicts=True)
        File.objects.filter(pk__in={hold.file_id for hold in holds}).exclude(kept_until=None).update(kept_until=None)


def let_go(instance: Hold, **_: object) -> None:
    _delete_unheld(File.objects.filter(pk=instance.file_id))


def sweep() -> None:
    """Uploads that no run took, and files whose last two holders went at the same moment."""
    _delete_unheld(File.objects.exclude(kept_until__gt=timezone.now()))


def _delete_unheld(files: QuerySet[File]) -> None:
    for file_id in list(files.filter(holds=None).values_list("pk", flat=True)):
        File.objects.filter(pk=file_id, holds=None).delete()
