"""Moving a flow to another workspace.

Runs hold what their workspace's connections and tables gave them, and a retry of one uses its secrets. So runs never
move. The flow is made anew in the other workspace, where every reference in its file is looked up and found wanting
like one in an imported file, and the original is archived with its runs.
"""

from contextlib import suppress

from django.db import transaction
from django.db.models import Q

from accounts.models import User
from editor import drafts
from editor.changes.models import Edit
from editor.changes.shelf import shelved
from editor.changes.standing import archive, refuse_if_called
from runtime import versions
from runtime.engine.flowfile import read_flow
from runtime.housekeeping.models import Retention
from runtime.lists.models import SeenRow
from runtime.models import Flow, MemoryEntry, Run, Version
from runtime.triggers.addresses import renew_webhook_address
from runtime.triggers.models import FormLink


class CannotMove(Exception):
    pass


@transaction.atomic
def move(flow: Flow, workspace_id: int, mover: User) -> Flow:
    draft = drafts.locked(flow)
    # Unlike the usual lock, this one also waits for a run that is being stored, and keeps further ones out.
    flow = Flow.objects.select_for_update().get(pk=flow.pk)
    if flow.workspace_id == workspace_id:
        raise CannotMove("The flow is in that workspace already. Choose another.")
    if flow.runs.filter(ended_at=None).exists():
        raise CannotMove("Some of its runs have not ended. Pause the flow, and wait for them or cancel them.")
    refuse_if_called(flow, "moved")
    file = draft.read()
    moved = drafts.create_flow(workspace_id, versions.without_pins(file)).flow
    moved.is_archived = flow.is_archived
    _copy_versions(flow, moved)
    _hand_over_addresses(flow, moved)
    _hand_over_memory(flow, moved)
    if flow.published:
        with suppress(versions.HasProblems):
            versions.publish(moved, read_flow(flow.published.file), mover, f"Moved from {flow.workspace}"[:500])
    # While it waits to be mended, a paused flow asks those who call its webhook to come back, rather than give up.
    moved.is_paused = flow.is_paused or bool(flow.published_id and not moved.published_id)
    moved.save(update_fields=["is_paused", "is_archived"])
    if flow.published_id or flow.runs.exists():
        archive(flow)
        drafts.save(flow, file.model_copy(update={"name": f"{file.name[:180]} (before its move)"}), draft.revision)
    else:
        flow.delete()
    return moved


def _copy_versions(flow: Flow, moved: Flow) -> None:
    for version in shelved(flow).order_by("pk").iterator(20):
        copy = moved.versions.create(
            number=version.number, file=version.file, note=version.note, author_id=version.author_id
        )
        Version.objects.filter(pk=copy.pk).update(created_at=version.created_at)
    edits = Edit.objects.filter(flow=flow).order_by("pk").values("number", "part", "editor_id")
    Edit.objects.bulk_create(Edit(flow=moved, **edit) for edit in edits)
    # An owner who had it keep no data has not changed their mind.
    for retention in Retention.objects.filter(flow=flow):
        retention.pk, retention.flow = None, moved
        retention.save()


def _hand_over_addresses(flow: Flow, moved: Flow) -> None:
    moved.webhook_key = flow.webhook_key
    renew_webhook_address(flow)
    moved.save(update_fields=["webhook_key"])
    if FormLink.objects.filter(flow=flow).update(flow=moved):
        FormLink.objects.create(flow=flow)


def _hand_over_memory(flow: Flow, moved: Flow) -> None:
    """Without these it would count from nought, and send every row that it has sent before."""
    MemoryEntry.objects.filter(flow=flow, sandbox="").update(
        flow=moved, workspace=moved.workspace_id, owner=str(moved.pk)
    )
    SeenRow.objects.filter(Q(run=None) | Q(run__status=Run.Status.SUCCESS), flow=flow).update(flow=moved, run=None)
