"""A message on its way, and what travels with it. A loop makes these for each item, and structs are quick to make."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

from msgspec import Struct

from runtime.engine.values import Value

if TYPE_CHECKING:
    from runtime.engine.loops import ActiveLoop
    from runtime.engine.plan import PlannedNode, Wire


class Pass(Struct, eq=False):
    """One pass of a loop. The run as a whole is the pass with no loop."""

    loop: ActiveLoop | None = None
    number: int = 0
    item: Value = None
    messages: int = 1
    resting: Counter[PlannedNode] | None = None
    """Where its messages stand still: in a call, a wait, an inner loop or a Join."""
    row_keys: Callable[[list[Value]], list[str] | None] | None = None
    """Set by a step that has let rows through: gives the keys of a list's items, if they are all such rows."""
    on_change: Callable[[], None] | None = None
    """Set while its Joins must wait, so that they are not looked at again before one of its messages has moved."""

    def note_change(self) -> None:
        if self.on_change:
            self.on_change()
            self.on_change = None

    def rest(self, node: PlannedNode) -> None:
        if self.resting is None:
            self.resting = Counter()
        self.resting[node] += 1

    def stir(self, node: PlannedNode, messages: int = 1) -> None:
        self.note_change()
        if self.resting is not None:
            self.resting[node] -= messages
            if not self.resting[node]:
                del self.resting[node]


class Fork(Struct, eq=False):
    """Where branches parted, kept for a Join that merges their changes."""

    before: Fork | None
    depth: int
    payload: Value
    merged: tuple[Fork | None, ...] = ()
    """Set where branches met instead: the forks that they came from, whose changes the message now holds."""


class Branch(Struct, eq=False):
    """Shared between messages, so never changed."""

    sent: dict[str, tuple[int, Value]]
    """For each node that a formula reads: the record in which it last sent, and what."""
    error: dict[str, Value] | None
    within: Pass
    fork: Fork | None


Message: TypeAlias = "tuple[Wire, Value, Branch, int]"
"""The wire it is on, its payload, its branch, and the number of the record that sent it."""
