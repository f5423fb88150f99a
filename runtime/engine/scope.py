"""What a step can see and do while it works."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from decimal import Decimal
from typing import TypeAlias

from runtime.engine.errors import StepError, TooLarge
from runtime.engine.messages import Branch, Pass
from runtime.engine.scales import Scales
from runtime.engine.values import Value, as_text

Line: TypeAlias = tuple[float, str, str | None, str]
"""A log entry: time, level, node, message."""

STEP_BUDGET = 256_000_000
"""Work is counted rather than timed, so that a replayed step goes exactly as it went. A unit is about a character."""
ROW_COST = 50


@dataclass(slots=True, eq=False)
class Scope:
    """One for each run: the run loop points `payload` and `branch` at the message in hand."""

    input: Value = None
    run: dict[str, Value] = field(default_factory=dict)
    request: Value = None
    zone: tzinfo = UTC

    payload: Value = None
    branch: Branch = field(default_factory=lambda: Branch({}, None, Pass(), None))
    item: Value = None
    spent: int = 0

    cost: Decimal = Decimal(0)
    max_cost: Decimal = Decimal("Infinity")
    limited_by_caller: frozenset[str] = frozenset()
    """Of `cost`, `unpricedTokens`, `executions` and `seconds`, where its caller left it less than its own."""
    unpriced_tokens: int = 0
    executions: int = 0
    executions_of_children: int = 0
    cost_of_children: Decimal = Decimal(0)
    memory: dict[str, Value] = field(default_factory=dict)
    scales: Scales = field(default_factory=Scales)
    lines: list[Line] = field(default_factory=list)
    console: list[str] = field(default_factory=list)
    drawn: list[Value] = field(default_factory=list)
    drawn_by: list[int] = field(default_factory=list)
    step_at_work: Callable[[], int] = int
    drawn_before: deque[Value] = field(default_factory=deque)
    """What this run drew before it was resumed."""
    drawn_earlier: deque[Value] | None = None
    """What the step at work drew in an earlier try, if a change rests on it."""

    def spend(self, units: int) -> None:
        self.spent += units
        if self.spent > STEP_BUDGET:
            raise TooLarge("its formulas take too much work; use less data, or split the work over several steps")

    def hold(self, value: Value) -> None:
        """Pay for putting a bulky value inside a new one."""
        self.spend(len(value) if type(value) is str else self.scales.weigh(value))

    def charge(self, cost: int | Decimal) -> None:
        self.cost += cost
        if self.cost > self.max_cost:
            limit = as_text(self.max_cost)
            allowed = (
                f"the flow that called it had {limit} left; raise “Cost limit” in that flow's settings"
                if "cost" in self.limited_by_caller
                else f"the flow's settings allow {limit}; raise “Cost limit” there if it may spend more"
            )
            raise StepError(f"the run has cost {as_text(self.cost)}, and {allowed}", "COST_LIMIT")

    def log(self, node_id: str | None, message: str, level: str = "info") -> None:
        self.lines.append((time.time(), level, node_id, message))

    def draw(self, source: Callable[[], Value]) -> Value:
        """Take a time or a random value. It is recorded, so that a resumed run sees the same one."""
        value = source()
        if self.drawn_earlier and type(self.drawn_earlier[0]) is type(value):
            value = self.drawn_earlier.popleft()
        if self.drawn_before:
            return self.drawn_before.popleft()
        self.drawn.append(value)
        self.drawn_by.append(self.step_at_work())
        return value

    def now(self) -> datetime:
        return datetime.fromtimestamp(self.draw(lambda: int(time.time())), self.zone)
