"""What a flow's wires say about which earlier steps a change rests on."""

from collections.abc import Container
from functools import lru_cache

from runtime.engine.graph import Loops
from runtime.engine.plan import Plan, PlannedNode, Port


@lru_cache(maxsize=64)
def doomed_nodes(plan: Plan) -> frozenset[PlannedNode]:
    """Those after which a run can only fail. There are none in a flow that cannot succeed at all."""
    doomed: set[PlannedNode] = set()
    queue = list(plan.nodes.values())
    for node in queue:
        declared = node.settings and node.settings.declared()
        ports = (_is_doomed(port, doomed, plan) for port in node.outlets)
        if node not in doomed and (declared.status != "success" if declared else node.outlets and all(ports)):
            doomed.add(node)
            queue += plan.sources[node]
    return frozenset(() if doomed.issuperset(plan.starts) else doomed)


@lru_cache(maxsize=64)
def doomed_ports(plan: Plan) -> dict[tuple[str, str | None], bool]:
    """For each port, whether a message that leaves by it puts the run on a route that can only end in failure."""
    doomed = doomed_nodes(plan)
    return {(port.node.node_id, port.name): bool(port.wires) and _is_doomed(port, doomed, plan) for port in plan.ports}


def _is_doomed(port: Port, doomed: Container[PlannedNode], plan: Plan) -> bool:
    return not port.wires or any(wire.target in doomed and wire not in _loops(plan).ways_back for wire in port.wires)


_loops = lru_cache(maxsize=64)(Loops)


def loops_around(plan: Plan, node: PlannedNode) -> frozenset[PlannedNode]:
    return _loops(plan).inside(node)


def is_break(node: PlannedNode) -> bool:
    return node.kind.type == "BREAK"


@lru_cache(maxsize=64)
def loops_left_early(plan: Plan) -> set[PlannedNode | None]:
    """Those in which a pass begins only because no earlier one has found what the loop is looking for."""
    successes = (
        node
        for node in plan.nodes.values()
        if (end := node.settings and node.settings.declared()) and end.status == "success"
    )
    return {_loops(plan).innermost(node) for node in (*successes, *filter(is_break, plan.nodes.values()))}
