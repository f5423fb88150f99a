"""The line between the nodes that become a sub flow and those that stay."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from typing import TypeAlias

from editor.naming import free_name
from runtime.engine.checks import Survey
from runtime.engine.effects import ERROR
from runtime.engine.flowfile import FileWire, FlowFile
from runtime.engine.graph import EACH
from runtime.engine.plan import PlannedNode, Port, Wire
from runtime.plans import plan_of

Way: TypeAlias = tuple[PlannedNode, ...]
"""The nodes outside to which one port leads."""


def reached(firsts: Iterable[PlannedNode], follows: Callable[[Port, Wire], bool]) -> set[PlannedNode]:
    found = set(queue := list(firsts))
    for node in queue:
        fresh = {wire.target for port in node.outlets for wire in port.wires if follows(port, wire)} - found
        found |= fresh
        queue += fresh
    return found


class Cut:
    def __init__(self, file: FlowFile, chosen: Collection[str], workspace_id: int) -> None:
        self.file, self.workspace_id = file, workspace_id
        self.survey = Survey(plan_of(file, workspace_id))
        self.chosen = frozenset(chosen)
        self.nodes = [node for node in self.survey.nodes if node.node_id in self.chosen]
        self.ports = [port for node in self.nodes for port in node.outlets]

    def __contains__(self, node: PlannedNode | None) -> bool:
        return node is not None and node.node_id in self.chosen

    @cached_property
    def entries(self) -> list[PlannedNode]:
        return [node for node in self.nodes if any(source not in self for source in self.survey.plan.sources[node])]

    @cached_property
    def exits(self) -> dict[Port, Way]:
        ways = {port: tuple(wire.target for wire in port.wires if wire.target not in self) for port in self.ports}
        return {port: way for port, way in ways.items() if way}

    @cached_property
    def statuses(self) -> set[str]:
        """Those with which the chosen nodes end a run."""
        declared: set[str] = {ending.status for node, ending in self.survey.endings.items() if node in self}
        return declared | {"failed_transient" for node in self.nodes if node.kind.on_failure == "ends_run"}

    @cached_property
    def can_end_at_terminals(self) -> bool:
        """Whether a message can be used up inside. That is no ending here, but a sub flow would report a success."""
        found = {node for node in self.nodes if node.kind.shape in {"terminal", "jump"}}
        ports = [port for port in self.ports if port.wires and not (port.node.is_loop and port.name == EACH)]
        while fresh := {port.node for port in ports if all(wire.target in found for wire in port.wires)} - found:
            found |= fresh
        return self.entries[0] in found

    @property
    def is_in_a_loop(self) -> bool:
        return self.survey.loops.innermost(self.entries[0]) is not None

    def variants(self) -> Iterator["Cut"]:
        """A sub flow comes back by one way. These are the cuts that take the ends of the others along, best first."""
        ways = list(dict.fromkeys(self.exits.values()))
        onward = [way for way in ways if any(node.kind.shape not in {"ending", "terminal"} for node in way)]
        if len(onward) > 1 or not ways:
            yield self
            return
        good = [way for way in ways if self._goes_well(way)]
        for kept in onward or [*good[:1], (), *(way for way in ways[:1] if way not in good)]:
            yield self._taking({port: way for port, way in self.exits.items() if way != kept})

    def _goes_well(self, way: Way) -> bool:
        statuses = {self.survey.endings[node].status for node in way if node in self.survey.endings}
        return statuses <= {"success"} and any(port.name != ERROR for port in self.exits if self.exits[port] == way)

    def _taking(self, exits: dict[Port, Way]) -> "Cut":
        """An end to which other wires lead too stays where it is, and a copy of it is taken."""
        if not exits:
            return self
        leaving = {(port.node.node_id, port.name, node.node_id) for port, way in exits.items() for node in way}

        def leaves(wire: FileWire) -> bool:
            return (wire.source, wire.source_port, wire.target) in leaving

        ends = {target for _, _, target in leaving}
        shared = ends & {wire.target for wire in self.file.edges if not leaves(wire)}
        ids = {end: free_name(f"{end}_copy", "_", self.survey.plan.nodes) if end in shared else end for end in ends}
        copies = [n.model_copy(update={"node_id": ids[n.node_id]}) for n in self.file.nodes if n.node_id in shared]
        wires = [w.model_copy(update={"target": ids[w.target]}) if leaves(w) else w for w in self.file.edges]
        file = self.file.model_copy(update={"nodes": [*self.file.nodes, *copies], "edges": wires})
        return Cut(file, self.chosen.union(ids.values()), self.workspace_id)
