"""The part of a flow that decides what reaches one node. It reads the file as stored, which is quick at any size."""

from collections import defaultdict

from runtime.engine.values import Value
from runtime.models import Run
from runtime.nodes import kinds
from runtime.nodes.join import Join
from runtime.nodes.start import Start


class Upstream:
    def __init__(self, file: dict[str, Value], node_id: str) -> None:
        self.file, self.node_id = file, node_id
        self._sources: dict[str, list[str]] = defaultdict(list)
        for wire in file["edges"]:
            self._sources[wire["target"]].append(wire["source"])
        self._ids = self._leading_here()
        self.earlier = [node for node in file["nodes"] if node["nodeId"] in self._ids and node["nodeId"] != node_id]

    def behaviour(self) -> Value:
        """Equal for two files that bring the node the same messages."""
        nodes = {node["nodeId"]: (node["type"], node.get("config"), node.get("pin")) for node in self.earlier}
        return nodes, [wire for wire in self.file["edges"] if wire["target"] in self._ids], self.file.get("settings")

    def ran_unchanged_in(self, run: Run) -> bool:
        """A pin on Start is a sample that no run has used."""
        return not self.start_pin() and self.behaviour() == Upstream(run.version.file, self.node_id).behaviour()

    def wires_onward(self) -> list[Value]:
        return [wire for wire in self.file["edges"] if wire["source"] in self._ids]

    def as_file(self) -> dict[str, Value]:
        """With the nodes wired straight after these too: a Break among them decides how many passes a loop makes."""
        wires = self.wires_onward()
        kept = self._ids | {wire["target"] for wire in wires}
        return self.file | {"nodes": [node for node in self.file["nodes"] if node["nodeId"] in kept], "edges": wires}

    def labels(self) -> dict[str, str]:
        types = {node["type"] for node in self.earlier}
        titles = {name: model.kind.title for name in types if (model := kinds().get(name))}
        return {node["nodeId"]: node.get("label") or titles.get(node["type"], "Unknown") for node in self.earlier}

    def can_be_bypassed(self, earlier_id: str) -> bool:
        """Whether a message can arrive without that node's result. A Join brings the results of several routes."""
        if any(node["type"] == Join.kind.type for node in self.earlier):
            return False
        reached = self._leading_here(avoiding=earlier_id)
        return any(node["type"] == Start.kind.type and node["nodeId"] in reached for node in self.earlier)

    def _leading_here(self, avoiding: str | None = None) -> set[str]:
        ids, queue = {self.node_id}, [self.node_id]
        for target in queue:
            found = {source for source in self._sources[target] if source != avoiding} - ids
            ids |= found
            queue += found
        return ids

    def pinned(self) -> set[str]:
        return {node["nodeId"] for node in self.earlier if node.get("pin")}

    def pinned_run_ids(self) -> set[str]:
        return {run_id for node in self.earlier for run_id in (node.get("pin") or {}).get("runIds", ())}

    def start_pin(self) -> Value:
        return next((node.get("pin") for node in self.earlier if node["type"] == Start.kind.type), None)
