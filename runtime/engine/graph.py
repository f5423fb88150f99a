"""What can be known of a flow's routes without running it."""

from collections import deque
from collections.abc import Callable, Iterable

from runtime.engine.effects import ERROR
from runtime.engine.plan import Plan, PlannedNode, Port, Wire

EACH = "each"
DONE = "done"


class Loops:
    """Which nodes are in which loop, found by walking the wires as messages do."""

    def __init__(self, plan: Plan) -> None:
        self.around: dict[PlannedNode, set[PlannedNode | None]] = {node: set() for node in plan.nodes.values()}
        """For each node, the innermost loops in which a message can reach it. None stands for outside any."""
        self.ways_back: set[Wire] = set()
        self._nesting: dict[PlannedNode | None, frozenset[PlannedNode]] = {None: frozenset()}
        for start in plan.starts:
            self._walk(start)
        self.reachable = {node for node, loops in self.around.items() if loops}
        for node in plan.nodes.values():  # A loop that is not wired in yet still has a body to draw.
            if node.is_loop and not self.around[node]:
                self._walk(node)

    def _walk(self, first: PlannedNode) -> None:
        queue: deque[tuple[PlannedNode, PlannedNode | None]] = deque([(first, None)])
        while queue:
            node, loop = queue.popleft()
            if loop in self.around[node]:
                continue
            self.around[node].add(loop)
            if node.is_loop:
                self._nesting.setdefault(node, self._nesting[loop] | {node})
            for port in node.outlets:
                inside = node if node.is_loop and port.name == EACH else loop
                for wire in port.wires:
                    if wire.target in self._nesting[inside]:
                        self.ways_back.add(wire)
                    else:
                        queue.append((wire.target, inside))

    def innermost(self, node: PlannedNode) -> PlannedNode | None:
        """None also for a node that is shared with what lies outside."""
        loops = self.around[node]
        return min(loops, key=lambda loop: (len(self._nesting[loop]), loop.index if loop else 0), default=None)

    def inside(self, node: PlannedNode) -> frozenset[PlannedNode]:
        return self._nesting[self.innermost(node)]


class Reach:
    """For every node, the set of nodes that a message can get to from it, itself included, as a mask of bits."""

    def __init__(self, plan: Plan, follows: Callable[[Port, Wire], bool]) -> None:
        targets: list[list[int]] = [[] for _ in plan.nodes]
        for port in plan.ports:
            targets[port.node.index] += (wire.target.index for wire in port.wires if follows(port, wire))
        self._masks = masks = [1 << index for index in range(len(targets))]
        sources: list[list[int]] = [[] for _ in targets]
        for index, following in enumerate(targets):
            for target in following:
                sources[target].append(index)
        order, stale = _targets_first(targets), set(range(len(targets)))
        while stale:
            for index in order:
                if index in stale:
                    stale.remove(index)
                    mask = masks[index]
                    for target in targets[index]:
                        mask |= masks[target]
                    if mask != masks[index]:
                        masks[index] = mask
                        stale.update(sources[index])
            order.reverse()  # What is left goes against the order, along a cycle.

    def __call__(self, node: PlannedNode) -> int:
        return self._masks[node.index]


def _targets_first(targets: list[list[int]]) -> list[int]:
    order: list[int] = []
    seen: set[int] = set()
    stack = [(-1, iter(range(len(targets))))]
    while stack:
        index, following = stack[-1]
        if (fresh := next((target for target in following if target not in seen), None)) is None:
            stack.pop()
            order.append(index)
        else:
            seen.add(fresh)
            stack.append((fresh, iter(targets[fresh])))
    return order[:-1]


def can_finish(plan: Plan, follows: Callable[[Port, Wire], bool]) -> set[PlannedNode]:
    """The nodes after which every message can come to an end with no error: one port is taken, but all of its wires."""
    found: set[PlannedNode] = set()

    def finishes(node: PlannedNode) -> bool:
        ports = [port for port in node.outlets if is_happy(port) and not (node.is_loop and port.name == EACH)]
        return not ports or any(all(w.target in found or not follows(port, w) for w in port.wires) for port in ports)

    queue = list(plan.nodes.values())
    waiting = set(queue)
    for node in queue:
        waiting.remove(node)
        if finishes(node):
            found.add(node)
            fresh = set(plan.sources[node]) - found - waiting
            waiting |= fresh
            queue += fresh
    return found


def mask_of(nodes: Iterable[PlannedNode]) -> int:
    return sum(1 << node.index for node in nodes)


def is_happy(port: Port) -> bool:
    return port.name != ERROR
