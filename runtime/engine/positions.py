"""A step's position: its node, its passes, and which time that is. It is the same in every try, whatever the timing."""

from collections import Counter
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple, TypeAlias

from runtime.engine import records
from runtime.engine.graph import Loops, Reach, mask_of
from runtime.engine.marks import digest_of
from runtime.engine.plan import Plan, PlannedNode, Wire
from runtime.engine.records import Labels

_WireName: TypeAlias = tuple[str, str | None, str]


class Position(NamedTuple):
    within: "tuple[Position | str, int | str] | None"
    """The pass: its loop's position and its number or, for a row with a lasting key, the loop's node and that key."""
    node_id: str
    way: str
    """Tells apart the branches that each run this node in one pass."""
    time: int

    @property
    def row_key(self) -> str | None:
        if self.within is None:
            return None
        loop, label = self.within
        return loop.row_key if isinstance(loop, Position) else str(label).partition(" ")[0]


class Positions:
    """Follows a run's records, in their order."""

    def __init__(self, plan: Plan, pass_labels: dict[int, Labels]) -> None:
        self.of_record = [Position(None, "", "", 0)]
        """For an outcome, that of its step. For the start of a pass, a position inside the pass."""
        self._ports: list[str | None] = [None]
        self._nodes, self._pass_labels = list(plan.nodes.values()), pass_labels
        self._overlapping = _overlapping_wires(plan)
        self._times: Counter[tuple[object, ...]] = Counter()
        self._joined_ways: dict[tuple[object, ...], str] = {}

    def of_next(self, node: PlannedNode, cause: int) -> Position:
        within, source_id, way, _ = self.of_record[cause]
        if (wire := (source_id, self._ports[cause], node.node_id)) in self._overlapping:
            way = digest_of(repr((way, wire)).encode())
        return Position(within, node.node_id, way, self._times[within, node.node_id, way])

    def add(self, record: records.Record) -> None:
        kind, index, back, port, _ = record
        node, cause = self._nodes[index], len(self.of_record) - back
        position = self.of_record[cause]
        if kind < records.LATER:
            position = self.of_next(node, cause)
            self._times[position[:3]] += 1
            if node.kind.joins:  # Whichever branch comes last, the Join sends by the same way.
                self._joined_ways[position[:2]] = min(position.way, self._joined_ways.get(position[:2], position.way))
        elif kind in records.PASS_STARTS:
            number, labels = self._times[(cause,)], self._pass_labels.get(cause)
            self._times[(cause,)] += 1
            label = labels[number] if labels else number
            position = Position((node.node_id if isinstance(label, str) else position, label), node.node_id, "", -1)
        elif node.kind.joins:
            position = position._replace(way=self._joined_ways.pop(position[:2], ""))
        self.of_record.append(position)
        self._ports.append(port)


@lru_cache(maxsize=64)
def _overlapping_wires(plan: Plan) -> dict[_WireName, int]:
    """The wires whose message may come to a node that one from the same port comes to as well, with no Join before.

    Each has the mask of the nodes that it leads to.
    """
    forks = [port for port in plan.ports if len(port.wires) > 1]
    if not forks:
        return {}
    ways_back = Loops(plan).ways_back
    reach = Reach(plan, lambda _, wire: wire not in ways_back)
    joins = [node for node in plan.nodes.values() if node.kind.joins]
    ends = mask_of(node for node in plan.nodes.values() if node.kind.shape in {"ending", "jump"})

    def overlap(one: Wire, other: Wire) -> bool:
        shared = reach(one.target) & reach(other.target) & ~ends
        for join in joins:
            shared &= ~reach(join) if shared >> join.index & 1 else -1
        return bool(shared)

    return {
        (port.node.node_id, port.name, wire.target.node_id): reach(wire.target)
        for port in forks
        for wire, other in permutations(set(port.wires) - ways_back, 2)
        if overlap(wire, other)
    }


@lru_cache(maxsize=64)
def lost_positions(old: Plan, new: Plan) -> dict[str, str]:
    """The nodes whose steps have no position, or another, in a newer version. Each has the reason."""
    if old is new:
        return {}
    old_loops, new_loops = Loops(old), Loops(new)

    def loops_around(loops: Loops, node: PlannedNode) -> set[tuple[str, str]]:
        return {(loop.node_id, loop.kind.type) for loop in loops.inside(node)}

    def forks_before(plan: Plan, node: PlannedNode) -> set[_WireName]:
        return {wire for wire, reach in _overlapping_wires(plan).items() if reach >> node.index & 1}

    def reason(node: PlannedNode) -> str | None:
        heir = new.nodes.get(node.node_id)
        if heir not in new_loops.reachable or heir is None or heir.kind.type != node.kind.type:
            return "it is no longer in the flow"
        if loops_around(old_loops, node) != loops_around(new_loops, heir):
            return "it has been moved into or out of a loop"
        return "other branches lead to it now" if forks_before(old, node) != forks_before(new, heir) else None

    return {node_id: why for node_id, node in old.nodes.items() if (why := reason(node))}
