"""What an Approval step has the store do."""

from datetime import timedelta

from django.utils import timezone

from runtime.approvals.audience import audience, roles_of_members
from runtime.approvals.details import shown_details
from runtime.approvals.models import Addressee, Approval
from runtime.engine.errors import StepError
from runtime.engine.values import Value, load_json, quote, wrong_value
from runtime.models import Run
from runtime.plans import start_of
from runtime.store.leases import Ticket
from runtime.store.orders import LATER, Order
from runtime.store.transactions import Outbox

MAX_QUESTION_CHARACTERS = 1000


def ask_approval(_: Outbox, order: Order) -> Value:
    run, ask = order.run, order.request["ask"]
    question = ask["question"].replace("\0", "").strip()
    if not 0 < len(question) <= MAX_QUESTION_CHARACTERS:
        raise wrong_value(question, f"cannot be a question, which has 1 to {MAX_QUESTION_CHARACTERS:,} characters")
    members = roles_of_members(run.workspace_id)
    addressees = [Addressee(email=email, is_guest=email not in members) for email in ask["people"]]
    starter, sender = ("", "") if run.is_test or ask.get("starterMayAnswer") else _starter_and_sender(run)
    people = audience(run.workspace_id, ask["role"], addressees, starter, sender)
    if not ask["canMail"] and members.keys().isdisjoint(people):  # The others would never hear of it.
        starter, sender, people = "", "", audience(run.workspace_id, ask["role"], addressees)
    is_in_an_inbox = not members.keys().isdisjoint(people)
    if not people:
        raise StepError("there is nobody to ask; choose people who are still here, or a role", "NOBODY_TO_ASK")
    if not (is_in_an_inbox or ask["canMail"]):
        cause = f"{quote(people[0])} has no inbox in this workspace; choose a mail connection, or have them added"
        raise StepError(cause, "NOBODY_TO_ASK")
    now = timezone.now()
    approval = Approval.objects.create(
        workspace_id=run.workspace_id,
        run_id=run.id,
        node_id=ask["nodeId"],
        question=question,
        details=shown_details(run.workspace_id, ask["details"]),
        fields=ask["fields"],
        role=ask["role"],
        starter=starter,
        sender=sender,
        asked_at=now,
        due_at=now + timedelta(seconds=order.request["seconds"]),
    )
    for addressee in addressees:
        addressee.approval = approval
    Addressee.objects.bulk_create(addressees)
    reached = [email for email in people if ask["canMail"] or email in members]
    return approval.result() | {"people": reached, "isInAnInbox": is_in_an_inbox}


def _starter_and_sender(run: Ticket) -> tuple[str, str]:
    """The addresses of whoever gave the input, and of the form's sender that it names.

    A sub flow or a retry only carries on what they began.
    """
    runs = Run.objects.defer("packed_output").select_related("started_by")
    first = runs.get(pk=run.id)
    while (earlier_id := first.parent_id or first.first_try_id) and (earlier := runs.filter(pk=earlier_id).first()):
        first = earlier
    form = start_of(first.flow_id, first.version_id).form
    given = load_json(first.given.json) if form and form.access == "members" else None
    sender = given.get("submittedBy") if isinstance(given, dict) else None
    starter = first.started_by.email if first.started_by else ""
    return starter, sender if isinstance(sender, str) and sender in roles_of_members(run.workspace_id) else ""


def await_approval(_: Outbox, order: Order) -> Value:
    approval = Approval.objects.get(pk=order.request["id"])
    if approval.decision:
        return approval.result()
    approval.waiting_step = order.step
    approval.reminded_at = timezone.now() if order.request["isReminder"] else None
    approval.save(update_fields=["waiting_step", "reminded_at"])
    return LATER


def close_approval(_: Outbox, order: Order) -> Value:
    """An answer that came first stands."""
    approvals = Approval.objects.filter(pk=order.request["id"])
    approvals.filter(decision="").update(decision=order.request["decision"], decided_at=timezone.now())
    return approvals.get().result()
