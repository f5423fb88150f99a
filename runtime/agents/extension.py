from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from importlib import import_module

from runtime.agents import conversations, shared_limits, spending
from runtime.agents.checks import steps_without_a_session_key
from runtime.agents.prices import tariff_of
from runtime.agents.tools import tools_of
from runtime.extending import checks, operation, provides
from runtime.outgoing.attempts import Attempt
from runtime.outgoing.blocking import in_thread
from runtime.outgoing.language_models.ledger import FullLimit, Ledger, Room, Tool, Toolbox
from runtime.outgoing.usage import Amount, Tariff, Tokens
from runtime.store.threads import patiently, read, write

operation("recall_conversation")(conversations.recall)
operation("extend_conversation")(conversations.extend)
checks(steps_without_a_session_key)


@provides(Toolbox)
@dataclass(frozen=True)
class WorkspaceToolbox:
    attempt: Attempt

    async def tools(self, chosen: list[dict[str, str]]) -> dict[str, Tool]:
        return await patiently(read, partial(tools_of, self.attempt.site.workspace_id, chosen)) if chosen else {}


@provides(Ledger)
class WorkspaceLedger:
    _has_price_table = False

    def __init__(self, attempt: Attempt) -> None:
        self._workspace_id, self._call = attempt.site.workspace_id, attempt.idempotency_key
        self._run_id = attempt.site.run_id

    async def tariff(self, provider: str, model: str, address: str) -> Tariff | None:
        if not self._has_price_table:  # Not in a reader's thread, for which other runs would wait.
            await in_thread(partial(import_module, "genai_prices.data"))
            WorkspaceLedger._has_price_table = True
        return await patiently(read, partial(tariff_of, provider, model, address))

    async def room(self, is_priced: bool) -> Room:
        month = await patiently(read, partial(spending.month_of, self._workspace_id))
        shared = await patiently(read, partial(shared_limits.left_to_share, self._run_id, is_priced))
        return Room(month.left(is_priced), month.in_words(is_priced), shared)

    async def set_aside(self, amount: Amount) -> FullLimit | None:
        def hold(_: object) -> FullLimit | None:
            spending.lock_spending(self._workspace_id)
            if not shared_limits.fits(self._run_id, self._call, amount):
                return "shared"
            if not spending.set_aside(self._workspace_id, self._call, amount):
                return "month"
            shared_limits.set_aside(self._run_id, self._call, amount)
            return None

        return await patiently(write, hold) if amount.value else None

    async def settle(self, model: str, tokens: Tokens, cost: Decimal | None) -> str | None:
        used = Amount(Decimal(tokens.total), False) if cost is None else Amount(cost, True)

        def record(_: object) -> str | None:
            spending.lock_spending(self._workspace_id)
            shared_limits.settle(self._run_id, self._call, used)
            return spending.settle(self._workspace_id, self._call, model, tokens, cost)

        return await patiently(write, record)
