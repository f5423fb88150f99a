"""What a form's sender is told about the run."""

from dataclasses import dataclass
from uuid import UUID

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


def outcome_of(first_run_id: UUID) -> Outcome:
    run = tries_of(first_run_id)[0]
    if run.ended_at is None:
        return _OPEN
    if run.ended_by == "user":
        return Outcome("muted", "Cancelled", "It was received, and then someone called it off.")
    tone, heading, usual = _ENDED[run.status]
    return Outcome(tone, heading, authors_message(run.pk) or usual, is_final=not run.retryable)
