"""Pausing and archiving. What a pause lets through is decided in `runtime.store.pausing`."""

from django.db import transaction

from runtime.models import Flow
from runtime.triggers.mailboxes.watches import set_watch
from runtime.triggers.models import Watch
from runtime.uses import InUse, Use, UsedBy, uses_of


class Archived(Exception):
    def __init__(self) -> None:
        super().__init__("This flow is archived. Bring it back from the archive first.")


def _calls_to(flow: Flow) -> list[Use]:
    """An archived flow calls nothing, and archiving or moving destroys nothing that it would need on its return."""
    return [use for use in uses_of([flow])[flow.pk] if use.by != UsedBy.ARCHIVED]


def callers_of(flow: Flow) -> list[Flow]:
    """The other flows that can still run this flow, as a sub flow or an agent's tool."""
    return list(Flow.objects.filter(pk__in=[use.flow_id for use in _calls_to(flow) if use.flow_id]).order_by("name"))


def refuse_if_called(flow: Flow, action: str) -> None:
    if calls := _calls_to(flow):
        raise InUse(flow.name, action, calls)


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
    refuse_if_called(flow, "archived")
    flow.is_paused = flow.is_archived = True
    flow.save(update_fields=["is_paused", "is_archived"])
    Watch.objects.filter(flow=flow).delete()


def unarchive(flow: Flow) -> None:
    """It stays paused until someone resumes it."""
    flow.is_archived = False
    flow.save(update_fields=["is_archived"])
