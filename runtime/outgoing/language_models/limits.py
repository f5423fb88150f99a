"""Fitting a call into what its run and its workspace's month have left, before anything is sent."""

import asyncio
import time
from bisect import bisect_right
from dataclasses import dataclass
from decimal import Decimal

from runtime.engine.endings import whose_settings
from runtime.engine.errors import StepError
from runtime.outgoing.attempts import Attempt
from runtime.outgoing.language_models.ledger import Ledger
from runtime.outgoing.usage import Amount, Purse, Tariff, Tokens

LEAST_ANSWER_TOKENS = 16
"""OpenAI takes no lower limit."""
_LOOK_AGAIN_SECONDS = 0.25


def over_the_limit(message: str) -> StepError:
    return StepError(message, "COST_LIMIT", permanent=True)


@dataclass(frozen=True)
class Grant:
    max_tokens: int
    narrowed_by: str
    """The limit in words, if it allows a shorter answer than the node does."""


def amount_of(tokens: Tokens, tariff: Tariff | None) -> Amount:
    return Amount(tariff(tokens), True) if tariff else Amount(Decimal(tokens.total), False)


def run_limit_in_words(purse: Purse, is_priced: bool) -> str:
    is_callers = ("cost" if is_priced else "unpricedTokens") in purse.scope.limited_by_caller
    return _left_in_words(purse.left(is_priced), is_priced, is_callers)


def _left_in_words(left: Decimal, is_priced: bool, is_callers: bool) -> str:
    amount, setting = Amount(max(left, Decimal(0)), is_priced), "Cost limit" if is_priced else "Token limit"
    return f"the run had {amount} left; raise “{setting}” in {whose_settings(is_callers)}"


async def make_room(wanted: Tokens, tariff: Tariff | None, attempt: Attempt) -> Grant:
    """Sets aside the most that the call can use. If only what other calls have set aside is in the way, it waits."""
    ledger, purse, is_priced = attempt.use(Ledger), attempt.purse, tariff is not None
    purse.set_aside.pop(attempt.idempotency_key, None)
    waited_since = time.monotonic()

    def need(output: int) -> Amount:
        return amount_of(Tokens(wanted.input, output), tariff)

    while True:
        month, left = await ledger.room(is_priced), purse.left(is_priced)
        limits = [(left, run_limit_in_words(purse, is_priced)), (month.left, month.in_words)]
        if month.shared is not None:
            limits.append((month.shared, _left_in_words(month.shared, is_priced, is_callers=True)))
        least, limit = min(limits, key=lambda each: each[0])
        room = max(least, Decimal(0))
        output = wanted.output
        if (amount := need(output)).value > room:
            output = bisect_right(range(output), room, key=lambda count: need(count).value) - 1
            if output < LEAST_ANSWER_TOKENS:
                raise over_the_limit(
                    f"the model was not asked, since that takes about {need(LEAST_ANSWER_TOKENS)} and {limit}"
                )
            amount = need(output)
        if not amount.value or amount.value + purse.held(is_priced) <= left:
            purse.set_aside[attempt.idempotency_key] = amount
            if not (full := await ledger.set_aside(amount)):
                return Grant(output, limit if output < wanted.output else "")
            purse.set_aside.pop(attempt.idempotency_key, None)
            if full == "shared":
                waited_since = time.monotonic()
            elif time.monotonic() - waited_since > attempt.idle_seconds:
                raise over_the_limit(f"other calls under way may use up what is left: {month.in_words}")
        else:
            waited_since = time.monotonic()
        await asyncio.sleep(_LOOK_AGAIN_SECONDS)
