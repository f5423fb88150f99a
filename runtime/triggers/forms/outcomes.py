"""What a form's sender is told about the run."""

from dataclasses import dataclass
from uuid import UUID

from runtime.approvals.models import Approval
from runtime.outsiders import authors_message, with_sub_flows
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
_PARTLY_APPROVED = Outcome("info", "Not all approved", "Not every answer was yes. Ask whoever gave you the form.")


def outcome_of(first_run_id: UUID, *, is_public: bool) -> Outcome:
    run = tries_of(first_run_id)[0]
    if run.ended_at is None:
        return _OPEN
    if run.ended_by == "user":
        return Outcome("muted", "Cancelled", "It was received, and then someone called it off.")
    message = authors_message(run.pk, is_public=is_public)
    if run.status == "success" and (refusal := _refusal(first_run_id)):
        # A flow that has dealt with a rejection has succeeded, but its sender has not.
        return Outcome("info", "Finished", message) if message else refusal
    tone, heading, usual = _ENDED[run.status]
    return Outcome(tone, heading, message or usual, is_final=not run.retryable)


def _refusal(first_run_id: UUID) -> Outcome | None:
    """None unless an Approval in the run, its retries or their sub flows was rejected or stayed unanswered."""
    runs = with_sub_flows(tries_of(first_run_id).values_list("pk", flat=True))
    decided = Approval.objects.filter(run__in=runs, decided_at__isnull=False).exclude(decision="withdrawn")
    approvals = list(decided.only("node_id", "question", "decision", "asked_at", "decided_at"))
    answered = [approval for approval in approvals if approval.is_answered]
    decisions = {approval.decision for approval in approvals if not _was_asked_again(approval, answered)}
    if decisions <= {"approved"}:
        return None
    if "approved" in decisions:
        return _PARTLY_APPROVED
    return _NOT_APPROVED["rejected" if "rejected" in decisions else "timed_out"]


def _was_asked_again(approval: Approval, answered: list[Approval]) -> bool:
    """After its time ran out: by another step, as in an escalation, or once more in the same words."""
    if approval.is_answered or not (ran_out_at := approval.decided_at):
        return False
    later = (each for each in answered if each.asked_at >= ran_out_at)
    return any(each.node_id != approval.node_id or each.question == approval.question for each in later)
