"""What a workspace has spent this month, and what it may."""

from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from django.db.models import F, Q, Sum
from django.utils import timezone

from accounts.models import Workspace
from runtime.agents.models import Budget, Hold, Spending
from runtime.outgoing.usage import Amount, Tokens, dollars

_NAME_CHARACTERS = 200
HELD_FOR = timedelta(minutes=15)
_ADVICE = "an admin can raise that under Account › Administration › Monthly limits"


@dataclass(frozen=True)
class Month:
    cost: Decimal
    unpriced_tokens: int
    budget: Budget

    def in_words(self, is_priced: bool) -> str:
        if is_priced:
            spent, allowed = dollars(self.cost), dollars(self.budget.cost)
            return f"the workspace has spent {spent} this month, and may spend {allowed}; {_ADVICE}"
        used, limit = self.unpriced_tokens, self.budget.unpriced_tokens
        return (
            f"the workspace has used {used:,} tokens of models without a price this month, and may use {limit:,}; "
            f"{_ADVICE}"
        )

    def left(self, is_priced: bool) -> Decimal:
        return (
            self.budget.cost - self.cost if is_priced else Decimal(self.budget.unpriced_tokens - self.unpriced_tokens)
        )

    def breach(self, *, is_priced: bool = True) -> str | None:
        """The limit that such calls have passed, in words that fit a StepError."""
        return self.in_words(is_priced) if self.left(is_priced) < 0 else None


def _first_of_month() -> date:
    return timezone.now().date().replace(day=1)


def month_of(workspace_id: int) -> Month:
    rows = Spending.objects.filter(workspace=workspace_id, month=_first_of_month())
    sums = rows.aggregate(cost=Sum("cost", default=0), tokens=Sum("unpriced_tokens", default=0))
    return Month(sums["cost"], sums["tokens"], Budget.objects.filter(workspace=workspace_id).first() or Budget())


def record_spending(workspace_id: int, name: str, cost: Decimal | None, tokens: Tokens | None = None) -> Month:
    """Add one call of that model or service. A cost of None says that it has no price."""
    tokens = tokens or Tokens()
    row, _ = Spending.objects.get_or_create(
        workspace_id=workspace_id, month=_first_of_month(), name=name.strip().lower()[:_NAME_CHARACTERS]
    )
    Spending.objects.filter(pk=row.pk).update(
        calls=F("calls") + 1,
        input_tokens=F("input_tokens") + tokens.input,
        output_tokens=F("output_tokens") + tokens.output,
        unpriced_tokens=F("unpriced_tokens") + (tokens.total if cost is None else 0),
        cost=F("cost") + (cost or 0),
    )
    return month_of(workspace_id)


def lock_spending(workspace_id: int) -> None:
    Workspace.objects.select_for_update(no_key=True).filter(pk=workspace_id).exists()


def set_aside(workspace_id: int, call: str, amount: Amount) -> bool:
    """Under `lock_spending`. False if it does not fit beside what other calls have set aside."""
    holds, now = Hold.objects.filter(workspace=workspace_id), timezone.now()
    holds.filter(Q(call=call) | Q(expires_at__lte=now)).delete()
    held = holds.filter(is_priced=amount.is_priced).aggregate(sum=Sum("amount", default=0))["sum"]
    if held + amount.value > month_of(workspace_id).left(amount.is_priced):
        return False
    Hold.objects.create(
        call=call,
        workspace_id=workspace_id,
        amount=amount.value,
        is_priced=amount.is_priced,
        expires_at=now + HELD_FOR,
    )
    return True


def settle(workspace_id: int, call: str, model: str, tokens: Tokens, cost: Decimal | None) -> str | None:
    """In a transaction. Gives the limit that the call has passed, in words."""
    Hold.objects.filter(call=call).delete()
    if not tokens.total:
        return None
    month = record_spending(workspace_id, model, cost, tokens)
    return None if cost == 0 else month.breach(is_priced=cost is not None)
