"""The limits on cost and tokens that sub flows share with their callers, while they call models side by side."""

from collections.abc import Iterator
from decimal import Decimal
from uuid import UUID

from django.db.models import F, Q, Sum
from django.utils import timezone

from runtime.agents.models import SharedUse
from runtime.agents.spending import HELD_FOR
from runtime.models import Run
from runtime.outgoing.usage import Amount
from runtime.plans import plan_of_version

_SPENT = ""
"""In place of a call, for the row that sums up the calls that are over."""


def _limits(run_id: UUID | None, is_priced: bool) -> Iterator[tuple[UUID, Decimal]]:
    """The run's callers, and the run itself if it has sub flows, each with its limit."""
    while run_id and (run := Run.objects.filter(pk=run_id).values_list("flow", "version", "parent").first()):
        plan = plan_of_version(run[0], run[1])
        if plan.flows_called:
            yield run_id, Decimal(plan.settings.max_cost if is_priced else plan.settings.max_unpriced_tokens)
        run_id = run[2]


def _used(run_id: UUID, is_priced: bool, which: Q) -> Decimal:
    rows = SharedUse.objects.filter(which, run=run_id, is_priced=is_priced)
    return Decimal(rows.aggregate(sum=Sum("amount", default=0))["sum"])


def left_to_share(run_id: UUID | None, is_priced: bool) -> Decimal | None:
    """None for a run that shares no limit."""
    lefts = (limit - _used(caller, is_priced, Q(call=_SPENT)) for caller, limit in _limits(run_id, is_priced))
    return min(lefts, default=None)


def fits(run_id: UUID | None, call: str, amount: Amount) -> bool:
    """Beside what other calls have used or set aside."""
    others = Q(call=_SPENT) | (Q(expires_at__gt=timezone.now()) & ~Q(call=call))
    return all(
        _used(caller, amount.is_priced, others) + amount.value <= limit
        for caller, limit in _limits(run_id, amount.is_priced)
    )


def set_aside(run_id: UUID | None, call: str, amount: Amount) -> None:
    held = {"amount": amount.value, "expires_at": timezone.now() + HELD_FOR}
    for caller, _ in _limits(run_id, amount.is_priced):
        SharedUse.objects.update_or_create(held, run_id=caller, call=call, is_priced=amount.is_priced)


def settle(run_id: UUID | None, call: str, amount: Amount) -> None:
    """Records what the call used, in place of what it had set aside."""
    for caller, _ in _limits(run_id, amount.is_priced):
        rows = SharedUse.objects.filter(run=caller, is_priced=amount.is_priced)
        rows.filter(call=call).delete()
        rows.get_or_create(run_id=caller, call=_SPENT, is_priced=amount.is_priced)
        rows.filter(call=_SPENT).update(amount=F("amount") + amount.value)
