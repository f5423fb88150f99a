"""Pausing and archiving. What a pause lets through is decided in `runtime.store.pausing`."""

from django.db import transaction
from django.db.models import TextField
from django.db.models.functions import Cast

from runtime.models import Flow
from runtime.plans import plan_of_version
from runtime.triggers.mailboxes.watches import set_watch
from runtime.triggers.models import Watch


class Archived(Exception):
    def __init__(self) -> None:
        super().__init__("This flow is archived. Bring it back from the archive first.")


def callers_of(flow: Flow) -> list[Flow]:
    """The other flows whose published version runs this one, as a sub flow or an agent's tool."""
    others = Flow.objects.filter(workspace=flow.workspace_id, is_archived=False).exclude(pk=flow.pk)
    # The text only spares making every flow's plan: an id can be spelt in several ways, or be merely mentioned.
    likely = others.alias(text=Cast("published__file", TextField())).filter(text__icontains=flow.pk.hex[:8])
    return [
        other
        for other in likely.order_by("name")
        if other.published_id and str(flow.pk) in plan_of_version(other.pk, other.published_id).flows_called
    ]


def pause(flow: Flow) -> None:
    flow.is_paused = True
    flow.save(update_fields=["is_paused"])


@transaction.atomic
def resume(flow: Flow) -> None:
    if not Flow.objects.filter(pk=flow.pk, is_archived=False).update(is_paused=False):
        raise Archived
    flow.refresh_from_db()
    set_watch(flow)


@transaction.atomic
def archive(flow: Flow) -> None:
    """It gives up its place in its mailbox, or coming back would start a run for every mail of the time between."""
    flow.is_paused = flow.is_archived = True
    flow.save(update_fields=["is_paused", "is_archived"])
    Watch.objects.filter(flow=flow).delete()


def unarchive(flow: Flow) -> None:
    """It stays paused until someone resumes it."""
    flow.is_archived = False
    flow.save(update_fields=["is_archived"])
