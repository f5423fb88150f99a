"""What a step's Stored or Delegated effect asks of the store."""

from dataclasses import dataclass

from runtime.engine.values import Value
from runtime.store.leases import Ticket

LATER = object()
"""What an operation returns when its result will come as a signal."""


@dataclass(frozen=True, slots=True)
class Order:
    operation: str
    request: Value
    run: Ticket
    step: int
    allowance: dict[str, Value]
    """What is left of the run's limits."""
    earlier: Value = None
    """In a retry, what the same order gave in its first try. For a sub flow, that is the id of its run."""
