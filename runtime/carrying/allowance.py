"""A run's limits, which a sub flow shares with its callers, and the clock that counts toward the one on time."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal

from runtime.engine.plan import Plan
from runtime.engine.scope import Scope
from runtime.engine.values import Value
from runtime.store.leases import Ticket
from runtime.store.tabs import Tab, Used


class Allowance:
    def __init__(self, ticket: Ticket, plan: Plan) -> None:
        settings = plan.settings
        limits: dict[str, Value] = {
            "executions": settings.max_node_executions,
            "cost": settings.max_cost,
            "unpricedTokens": settings.max_unpriced_tokens,
            "seconds": settings.timeout_seconds,
        }
        self.limited_by_caller: frozenset[str] = frozenset()
        self.tabs: list[Tab] = []
        if inherited := ticket.context.get("inherited"):
            self.tabs = [Tab(*tab) for tab in inherited.get("tabs", ())]
            tighter = {name: inherited[name] for name, own in limits.items() if inherited.get(name, own) < own}
            self.limited_by_caller, limits = frozenset(tighter), limits | tighter
        if plan.flows_called:
            self._open_tab(Tab(ticket.id.hex, settings.max_node_executions, settings.max_cost))
        self._on_tabs = Used()
        self.executions: int = limits["executions"]
        self.unpriced_tokens: int = limits["unpricedTokens"]
        self.cost, self.seconds = Decimal(limits["cost"]), float(limits["seconds"])
        self._counted_seconds = ticket.active_seconds
        self._running_since: float | None = None
        self._counts, self._pauses = False, 0

    def _open_tab(self, own: Tab) -> None:
        """Not if a caller's is as tight, since that would always be met first."""
        if not any(tab.max_executions <= own.max_executions and tab.max_cost <= own.max_cost for tab in self.tabs):
            self.tabs.append(own)

    def newly_used(self, scope: Scope) -> Used:
        """By the run's own steps, since this was last asked."""
        if not self.tabs:
            return self._on_tabs
        before = self._on_tabs
        self._on_tabs = now = Used(scope.executions - scope.executions_of_children, scope.cost - scope.cost_of_children)
        return Used(now.executions - before.executions, now.cost - before.cost)

    @property
    def used_seconds(self) -> float:
        return self._counted_seconds + (time.monotonic() - self._running_since if self._running_since else 0)

    def count_time(self, counts: bool) -> None:
        """Time spent only waiting does not count."""
        self._counted_seconds, self._counts = self.used_seconds, counts
        self._running_since = time.monotonic() if counts and not self._pauses else None

    @contextmanager
    def paused(self) -> Iterator[None]:
        """While the run waits for the worker, because of other runs."""
        self._pauses += 1
        self.count_time(self._counts)
        try:
            yield
        finally:
            self._pauses -= 1
            self.count_time(self._counts)

    def forgive(self, seconds: float) -> None:
        """Time just gone by that was not the run's doing."""
        if self._running_since:
            self._running_since = min(self._running_since + seconds, time.monotonic())

    def catch_up(self, child_clock_seconds: float) -> None:
        """A child's clock began at ours. Children that worked side by side are thus counted once."""
        self._counted_seconds += max(child_clock_seconds - self.used_seconds, 0)

    def left(self, scope: Scope) -> dict[str, Value]:
        return {
            "executions": max(self.executions - scope.executions, 0),
            "cost": max(self.cost - scope.cost, 0),
            "unpricedTokens": max(self.unpriced_tokens - scope.unpriced_tokens, 0),
            "seconds": round(max(self.seconds - self.used_seconds, 0), 3) + 0.001,
            "tabs": self.tabs,
            "clockSeconds": round(self.used_seconds, 3),
        }
