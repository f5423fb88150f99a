"""Joining two people's changes to the wires, port by port, so that no branch appears which neither of them drew."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import TypeAlias

from runtime.engine.values import Value
from runtime.nodes import kinds

Outlet: TypeAlias = tuple[str, str]
"""A node's id and one of its ports."""
Ask: TypeAlias = Callable[[Outlet, list[str], list[str]], list[str]]
"""Gives my targets or theirs."""


@dataclass(frozen=True)
class Queued:
    """Both put nodes on one wire. Mine now come after theirs, and before `target`."""

    theirs: set[str]
    mine: set[str]
    target: str


class _Wiring:
    """One side's wires, between the nodes that are kept."""

    def __init__(self, file: dict[str, Value], kept: Collection[str]) -> None:
        self.nodes: dict[str, Value] = file["nodes"]
        self.targets: dict[Outlet, list[str]] = defaultdict(list)
        self._following: dict[str, list[str]] = defaultdict(list)
        for source, port, target in dict.fromkeys((w["source"], w["sourcePort"], w["target"]) for w in file["edges"]):
            if source in kept and target in kept:
                self.targets[source, port].append(target)
                self._following[source].append(target)

    def branch(self, firsts: Iterable[str], old: Collection[str]) -> tuple[set[str], set[str]]:
        """The new nodes from `firsts` on, and the old ones at which they arrive."""
        queue = list(firsts)
        for node_id in queue:
            queue += () if node_id in old else set(self._following[node_id]).difference(queue)
        return {each for each in queue if each not in old}, {each for each in queue if each in old}

    def shapes(self, node_ids: Iterable[str]) -> set[str]:
        return {model.kind.shape if (model := kinds().get(self.nodes[each]["type"])) else "" for each in node_ids}


class WireMerger:
    def __init__(self, files: Iterable[dict[str, Value]], kept: Collection[str], ask: Ask) -> None:
        self._base, self._mine, self._theirs = (_Wiring(file, kept) for file in files)
        self._ask = ask
        self.queued: list[Queued] = []
        self._redirected: dict[tuple[str, str], str] = {}

    def wires(self, order: list[Value]) -> list[Value]:
        """As near to the given order as the order within each port allows."""
        outlets = [*dict.fromkeys([*self._theirs.targets, *self._mine.targets])]
        merged = {outlet: self._targets(outlet) for outlet in outlets}
        places = {outlet: place for place, outlet in enumerate(outlets, len(order))}
        known: dict[Outlet, list[int]] = defaultdict(list)
        for place, wire in enumerate(order):
            known[wire["source"], wire["sourcePort"]].append(place)
        placed = [
            ([*known[source, port], places[source, port]][min(number, len(known[source, port]))], source, port, target)
            for (source, port), targets in merged.items()
            for number, target in enumerate(targets)
        ]
        return [
            {"source": source, "sourcePort": port, "target": self._redirected.get((source, target), target)}
            for _, source, port, target in sorted(placed, key=lambda entry: entry[0])
        ]

    def _targets(self, outlet: Outlet) -> list[str]:
        base, mine, theirs = (side.targets[outlet] for side in (self._base, self._mine, self._theirs))
        # Whoever removed a node removed its wires too, and may have bridged the gap. If it stays, all that is undone.
        for kept, remover in ((mine, self._theirs), (theirs, self._mine)):
            if any(each in self._base.nodes and each not in remover.nodes for each in (outlet[0], *kept)):
                return kept
        if mine in (base, theirs):
            return theirs
        return mine if theirs == base else self._changed_by_both(outlet, base, mine, theirs)

    def _changed_by_both(self, outlet: Outlet, base: list[str], mine: list[str], theirs: list[str]) -> list[str]:
        ours, others = (
            [each for each in one if each not in base + two] for one, two in ((mine, theirs), (theirs, mine))
        )
        if ours and all(each not in self._base.nodes and each in self._theirs.nodes for each in ours):
            return theirs  # This save has been merged before, and its answer was lost.
        replaced = [each for each in base if each not in mine + theirs]
        if replaced and (ours or others):
            if not self._queue(replaced, ours, others):
                return self._ask(outlet, mine, theirs)
            ours = []
        elif ours and others and min(len(mine), len(theirs)) > len(base):
            sides = ((self._mine, ours), (self._theirs, others))
            if not any(self._stands_apart(side, added, is_parallel=bool(base)) for side, added in sides):
                return self._ask(outlet, mine, theirs)
        merged = [each for each in theirs if each in mine or each not in base]
        for target in ours:
            merged.insert(mine.index(target) if len(mine) <= len(base) else len(merged), target)
        return merged

    def _queue(self, replaced: list[str], ours: list[str], others: list[str]) -> bool:
        """Where both put new nodes on one wire, leads theirs into mine."""
        if not len(replaced) == len(ours) == len(others) == 1:
            return False
        my_nodes, my_ends = self._mine.branch(ours, self._base.nodes)
        their_nodes, their_ends = self._theirs.branch(others, self._base.nodes)
        if not (my_nodes and their_nodes and replaced[0] in my_ends & their_ends) or my_nodes & their_nodes:
            return False
        self._redirected |= {(node_id, replaced[0]): ours[0] for node_id in their_nodes}
        self.queued.append(Queued(their_nodes, my_nodes, replaced[0]))
        return True

    def _stands_apart(self, side: _Wiring, added: list[str], *, is_parallel: bool) -> bool:
        """Whether a new branch is meant to run beside others, and neither meets them nor ends the run."""
        new, old = side.branch(added, self._base.nodes)
        return not old and "ending" not in side.shapes(new) and (is_parallel or side.shapes(added) == {"terminal"})
