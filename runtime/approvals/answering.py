"""Deciding, once."""

from django.utils import timezone

from accounts.models import User
from runtime.approvals.models import Approval
from runtime.engine.formulas.spelling.typed import Unclear, read_number
from runtime.engine.values import Value
from runtime.models import Run
from runtime.nodes.approval_fields import AskedField
from runtime.nodes.start import BadInput
from runtime.nodes.start.fields import fitted
from runtime.store.signals import send_signal
from runtime.store.transactions import Outbox, transact

MAX_COMMENT_CHARACTERS = 5000
MAX_FIELD_CHARACTERS = 100_000


class Closed(Exception):
    pass


def asked_fields(approval: Approval) -> list[AskedField]:
    return [AskedField.model_validate(field) for field in approval.fields]


def why_closed(approval: Approval) -> str:
    if approval.is_answered:
        return f"{approval.decider_name or approval.decided_by} has already {approval.decision} this."
    if approval.decision == Approval.Decision.TIMED_OUT or not (approval.decision or approval.run.ended_at):
        return "The time to answer this has run out."
    return "This no longer needs an answer, because the run that asked has ended or moved on."


def answer(approval: Approval, email: str, decision: str, comment: str, given: dict[str, Value]) -> Approval:
    """The caller has checked that this person may. Raises BadInput, or Closed."""

    def decide(outbox: Outbox) -> Approval:
        Run.objects.select_for_update(no_key=True).filter(pk=approval.run_id).exists()
        current = Approval.objects.select_related("run").filter(pk=approval.pk).first()
        if current is None or not current.is_open:
            raise Closed(why_closed(current) if current else "This request has been deleted.")
        current.filled_in = _filled_in(current, decision, given)
        current.decision, current.comment, current.decided_at = decision, comment, timezone.now()
        current.decided_by = email
        current.decider_name = User.objects.filter(email=email).values_list("name", flat=True).first() or ""
        current.save()
        if current.waiting_step is not None:
            send_signal(outbox, current.run_id, current.waiting_step, current.result())
        return current

    return transact(decide)


def _filled_in(approval: Approval, decision: str, given: dict[str, Value]) -> dict[str, Value]:
    """Nobody has to fill anything in to say no."""
    fields = asked_fields(approval)
    if decision == Approval.Decision.REJECTED:
        fields = [field.model_copy(update={"required": False}) for field in fields]
    values: dict[str, Value] = {}
    for field in fields:
        value = given.get(field.name)
        if isinstance(value, str) and len(value) > MAX_FIELD_CHARACTERS:
            raise BadInput(f"“{field.title}” holds at most {MAX_FIELD_CHARACTERS:,} characters. Shorten it.")
        try:
            if field.type == "number" and isinstance(value, str) and "," in value:  # Some phones offer no point.
                value = read_number(value)
            values |= fitted([field], {field.name: value})
        except Unclear as error:
            raise BadInput(f"“{field.title}”: {error}") from None
        except BadInput as error:
            raise BadInput(str(error).replace(f"input's field “{field.name}”", f"field “{field.title}”")) from None
    return values
