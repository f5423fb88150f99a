"""What a call to a model needs from its workspace."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, Protocol, TypeAlias

from runtime.engine.values import Value
from runtime.outgoing.usage import Amount, Tariff, Tokens

FullLimit: TypeAlias = Literal["month", "shared"]


@dataclass(frozen=True)
class Tool:
    flow_id: str
    title: str
    description: str
    schema: dict[str, Value]
    field_names: list[str]


@dataclass(frozen=True)
class Room:
    """What the month has left, in dollars or in tokens without a price."""

    left: Decimal
    in_words: str
    shared: Decimal | None
    """What is left of the tightest limit that the run shares with callers or sub flows, if there is one."""


class Ledger(Protocol):
    """From `attempt.use`."""

    async def tariff(self, provider: str, model: str, address: str) -> Tariff | None: ...

    async def room(self, is_priced: bool) -> Room: ...

    async def set_aside(self, amount: Amount) -> FullLimit | None:
        """The limit under which it does not fit beside what is set aside for other calls, or None if it fits."""

    async def settle(self, model: str, tokens: Tokens, cost: Decimal | None) -> str | None:
        """Record what was used in place of what was set aside. Says in words if that passed the month's limit."""


class Toolbox(Protocol):
    """From `attempt.use`."""

    async def tools(self, chosen: list[dict[str, str]]) -> dict[str, Tool]:
        """By the names that the model calls them."""
