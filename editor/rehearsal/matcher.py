"""Finds the recorded exchange that answers what a draft asks."""

from collections import defaultdict, deque
from collections.abc import Hashable
from dataclasses import dataclass

from editor.rehearsal.recordings import Exchange
from runtime.engine.values import dump_json


@dataclass(frozen=True)
class Match:
    before: Exchange
    index: int
    """Its place in the recording."""
    is_same: bool
    """Whether the request is unchanged."""


def _keys(exchange: Exchange) -> tuple[Hashable, Hashable, Hashable]:
    """The closest first. A draft may reorder a loop's items, or change what a step sends."""
    step, passes, request = (exchange.operation, exchange.node_id), tuple(exchange.passes), dump_json(exchange.request)
    return (step, passes, request), (step, None, request), (step, passes, None)


class Matcher:
    """Hands out each recorded exchange once, to the same node: for the same request, or else in the same pass."""

    def __init__(self, recorded: list[Exchange]) -> None:
        self._left = dict(enumerate(recorded))
        self._indexes: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for index, exchange in self._left.items():
            for key in _keys(exchange):
                self._indexes[key].append(index)

    def take(self, asked: Exchange) -> Match | None:
        *by_request, by_pass = _keys(asked)
        for key in (*by_request, by_pass):
            indexes = self._indexes.get(key)
            while indexes:
                if before := self._left.pop(index := indexes.popleft(), None):
                    return Match(before, index, is_same=key is not by_pass)
        return None

    def left(self) -> list[Exchange]:
        """The exchanges that nothing has asked for."""
        return list(self._left.values())
