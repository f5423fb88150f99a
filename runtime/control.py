"""What a person can do to runs: cancel them, retry them, or delete them with their flow. None of it needs a worker."""

from uuid import UUID

from django.db.models import QuerySet

from accounts.models import User
from runtime.engine.endings import Ending
from runtime.models import Flow, Run
from runtime.store.ending import end_from_outside
from runtime.store.retrying import start_retry
from runtime.store.transactions import transact

_DELETED_AT_ONCE = 500


class NotRetryable(Exception):
    pass


def cancelled_by(user: User | None) -> Ending:
    return Ending("cancelled", f"Cancelled by {user.email if user else 'a person'}.", "USER_CANCELLED", "user")


def cancel(run_id: UUID, user: User | None) -> None:
    """A run that has already ended stays as it is."""
    transact(lambda outbox: end_from_outside(outbox, run_id, cancelled_by(user)))


def cancel_all(runs: QuerySet[Run], user: User | None) -> None:
    """The held ones first, since cancelling another would let one of them start."""
    for run_id in list(runs.filter(ended_at=None).order_by("-is_held").values_list("pk", flat=True)):
        cancel(run_id, user)


def retry(run: Run, user: User | None) -> Run:
    """If another try of the run is going or has succeeded, that one is returned, so a double click makes one retry."""
    if not run.retryable:
        raise NotRetryable(
            "Only a run that failed for now can be retried. You can carry it on, or run its input again."
        )
    return Run.objects.get(pk=transact(lambda outbox: start_retry(outbox, run.pk, user.pk if user else None)))


def delete_flow(flow: Flow) -> None:
    Flow.objects.filter(pk=flow.pk).update(published=None)
    cancel_all(flow.runs.all(), None)
    while batch := list(flow.runs.values_list("pk", flat=True)[:_DELETED_AT_ONCE]):
        Run.objects.filter(pk__in=batch).only("pk").delete()
    flow.delete()
