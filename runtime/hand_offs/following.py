"""What a Hand Off step has the store do."""

import time
from decimal import Decimal
from uuid import UUID, uuid4

from django.db.models import F

from runtime.agents.spending import month_of
from runtime.engine.errors import StepError
from runtime.engine.values import Value
from runtime.hand_offs.models import Agent, Entry, HandOff
from runtime.plans import plan_of_version
from runtime.store.afterwords import Afterwords
from runtime.store.orders import LATER, Order
from runtime.store.signals import send_signal
from runtime.store.transactions import Outbox

_ENTRIES_AT_ONCE = 200


def open_hand_off(_: Outbox, order: Order) -> Value:
    """A retry hands off again, unless the workflow completed in an earlier try."""
    run, request, new_id, now = order.run, order.request, uuid4(), time.time()
    first = order.earlier
    completed = first and HandOff.objects.filter(first_try_id=first["id"], outcome=HandOff.Outcome.COMPLETED).first()
    if completed:
        return {"result": completed.result}
    may_spend = request["agents"] or request["services"] or Agent.objects.filter(workspace=run.workspace_id).exists()
    if may_spend and (breach := month_of(run.workspace_id).breach()):
        raise StepError(breach, "COST_LIMIT")
    HandOff.objects.create(
        id=new_id,
        run_id=run.id,
        first_try_id=first["id"] if first else new_id,
        node_id=request["nodeId"],
        summary=request["summary"],
        services=request["services"],
        max_seconds=plan_of_version(run.flow_id, run.version_id).settings.timeout_seconds,
        max_cost=Decimal(request["maxCost"]),
        silence_seconds=request["silenceSeconds"],
        began_at=now,
        silent_at=now + request["silenceSeconds"],
    )
    return {"id": str(new_id), "reason": "retry" if first else "new"}


def hear_hand_off(_: Outbox, order: Order) -> Value:
    """What has happened since the step last heard. The step waits only if that is nothing."""
    request, hand_off = order.request, HandOff.objects.get(pk=order.request["id"])
    hand_off.heard_entry = request.get("after", 0)
    if "silentAt" not in request:  # The silence begins once the request is sent, however long that took.
        hand_off.silent_at = time.time() + hand_off.silence_seconds
    is_renewed = hand_off.silent_at != request.get("silentAt")
    if failure := request.get("failure"):
        close(hand_off, HandOff.Outcome.FAILED, failure["cause"], may_have_acted=not failure["didNothing"])
    elif request.get("isDue") and not is_renewed:
        close(hand_off, HandOff.Outcome.ABANDONED, hand_off.result, may_have_acted=True)
    news = _news(hand_off)
    waits = not (is_renewed or news["outcome"] or news["lines"])
    hand_off.waiting_step = order.step if waits else None
    hand_off.save()
    return LATER if waits else news


def charge_hand_off(_: Outbox, order: Order) -> None:
    """In the commit that adds the cost to the run's, so that it is never counted twice or not at all."""
    _charge(order.request["id"], order.request["cost"])


def _charge(hand_off_id: UUID, cost: Decimal) -> None:
    hand_off = HandOff.objects.only("uncharged").get(pk=hand_off_id)
    hand_off.uncharged -= cost
    hand_off.save(update_fields=["uncharged"])


def add_late_entries(run_id: UUID, to: Afterwords) -> None:
    """The n8n nodes run once for each item, so entries go on coming after the first `complete`."""
    late = Entry.objects.filter(hand_off__run=run_id, is_late=True)
    for entry in list(late.order_by("pk").annotate(node_id=F("hand_off__node_id"))):
        to.cost += entry.cost
        if entry.lines:
            to.lines += ((time.time(), level, entry.node_id, message) for level, message in entry.lines)
            to.new_cost += entry.cost
            _charge(entry.hand_off_id, entry.cost)
            late.filter(pk=entry.pk).update(lines=[])


def close(hand_off: HandOff, outcome: HandOff.Outcome, result: Value, *, may_have_acted: bool = False) -> None:
    """The first outcome stands."""
    if not hand_off.outcome:
        hand_off.outcome, hand_off.result, hand_off.may_have_acted = outcome, result, may_have_acted


def save_and_tell(outbox: Outbox, hand_off: HandOff) -> None:
    """A step that is not waiting just now finds the news when it next asks."""
    if hand_off.waiting_step is not None:
        send_signal(outbox, hand_off.run_id, hand_off.waiting_step, _news(hand_off))
        hand_off.waiting_step = None
    hand_off.save()


def _news(hand_off: HandOff) -> dict[str, Value]:
    entries = list(
        hand_off.entries.filter(pk__gt=hand_off.heard_entry, is_late=False).order_by("pk")[:_ENTRIES_AT_ONCE]
    )
    outcome = hand_off.outcome if len(entries) < _ENTRIES_AT_ONCE else ""
    unsure = {"nodeId": hand_off.node_id, "summary": hand_off.summary}
    return {
        "lines": [line for entry in entries for line in entry.lines],
        "cost": sum(entry.cost for entry in entries),
        "after": entries[-1].pk if entries else hand_off.heard_entry,
        "silentAt": hand_off.silent_at,
        "externalId": hand_off.external_id,
        "hasCalled": hand_off.has_called,
        "outcome": str(outcome),
        "result": hand_off.result if outcome else None,
        "limit": hand_off.limit or None,
        "unsureCalls": [unsure] if outcome and hand_off.may_have_acted else [],
    }
