"""What a form's sender is told about the run."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q

from runtime.approvals.models import Approval
from runtime.models import Run
from runtime.outsiders import authors_message
from runtime.store.retrying import tries_of


@dataclass(frozen=True)
class Outcome:
    tone: str
    heading: str
    message: str
    is_final: bool = True


_OPEN = Outcome(
    "info",
    "Received",
    "It is being dealt with. You can close this page, or keep its address to see the result later.",
    False,
)
_ENDED = {
    "success": ("good", "Done", "Thank you. There is nothing more to do."),
    "failure": (
        "bad",
        "This did not go through",
        "It was received but could not be completed. Ask whoever gave you the form.",
    ),
    "failed_transient": (
        "warn",
        "Held up",
        "It was received but could not be completed yet. There is no need to send it again.",
    ),
    "cancelled": ("muted", "Not going ahead", "It was received, and nothing more will be done."),
}
_NOT_APPROVED = {
    "rejected": Outcome("muted", "Not approved", "It was looked at, and the answer was no."),
    "timed_out": Outcome("info", "No answer", "Nobody answered in time. Ask whoever gave you the form what follows."),
}


def outcome_of(first_run_id: UUID, *, is_public: bool) -> Outcome:
    run = tries_of(first_run_id)[0]
    if run.ended_at is None:
        return _OPEN
    if run.ended_by == "user":
        return Outcome("muted", "Cancelled", "It was received, and then someone called it off.")
    message = authors_message(run.pk, is_public=is_public)
    if run.status == "success" and (refusal := _NOT_APPROVED.get(_last_decision(first_run_id))):
        # A flow that has dealt with a rejection has succeeded, but its sender has not.
        return Outcome("info", "Finished", message) if message else refusal
    tone, heading, usual = _ENDED[run.status]
    return Outcome(tone, heading, message or usual, is_final=not run.retryable)


def _last_decision(first_run_id: UUID) -> str:
    """Of the Approvals in the run, its retries and their sub flows. Empty if there was none."""
    tries = tries_of(first_run_id).values("pk")
    runs = Run.objects.filter(Q(pk__in=tries) | Q(parent__in=tries))
    decided = Approval.objects.filter(run__in=runs, decided_at__isnull=False)
    answers = decided.exclude(decision=Approval.Decision.WITHDRAWN).order_by("decided_at")
    return answers.values_list("decision", flat=True).last() or ""
