"""Turning some nodes of a flow into a sub flow. Where that would change what the flow does, it is refused."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from secrets import token_hex

from django.db import transaction

from accounts.models import User
from editor.drafts import create_flow
from editor.flow_files.needs import texts_in
from runtime.engine.effects import ERROR
from runtime.engine.errors import BadFormula
from runtime.engine.flowfile import FileNode, FileWire, FlowFile
from runtime.engine.templates import fields_used
from runtime.engine.values import Value
from runtime.models import Flow
from runtime.nodes import kinds
from runtime.review import review
from runtime.secrets import seal
from runtime.versions import publish

_COLUMN_WIDTH, _LANE_HEIGHT = 288, 128


class CannotExtract(Exception):
    pass


@dataclass(frozen=True)
class Extracted:
    parent: FlowFile
    node_id: str
    flow: Flow


@dataclass(frozen=True)
class _Cut:
    """A flow's nodes and wires, sorted by where they lie in relation to the chosen nodes."""

    file: FlowFile
    chosen: frozenset[str]

    @property
    def nodes(self) -> list[FileNode]:
        return [node for node in self.file.nodes if node.node_id in self.chosen]

    def wires(self, *, start_inside: bool, end_inside: bool) -> list[FileWire]:
        ends = (start_inside, end_inside)
        return [wire for wire in self.file.edges if (wire.source in self.chosen, wire.target in self.chosen) == ends]

    @property
    def exits(self) -> list[FileWire]:
        return self.wires(start_inside=True, end_inside=False)

    @property
    def first(self) -> FileNode:
        entries = {wire.target for wire in self.wires(start_inside=False, end_inside=True)}
        if len(entries) != 1:
            raise CannotExtract(
                "A sub flow begins at one node. Select nodes that the rest of the flow leads into at one place."
            )
        return next(node for node in self.nodes if node.node_id in entries)


@transaction.atomic
def extract_sub_flow(
    file: FlowFile, node_ids: Collection[str], name: str, workspace_id: int, author: User
) -> Extracted:
    cut = _Cut(seal(file, workspace_id), frozenset(node_ids))
    before = review(cut.file, workspace_id)
    statuses = {end["status"] for end in before.endings if end["declared"] and end["nodeId"] in cut.chosen}
    _check_routes(cut, statuses)
    _check_data(cut, before.cards)
    child = _child(cut, name, before.plan.settings.time_zone)
    for problem in review(child, workspace_id).problems:
        if problem.is_error or problem.code in {"ENDING_CUTS_BRANCH", "UNREACHABLE"}:
            raise CannotExtract(f"These nodes would not work on their own. {problem.message}")
    flow = create_flow(workspace_id, child).flow
    publish(flow, child, author)
    config = {"flowId": str(flow.pk), "outputOnly": True} if cut.exits else {"flowId": str(flow.pk)}
    call = _new_node("SUB_FLOW", config, cut.first, 0, 0)
    return Extracted(_parent(cut, call), call.node_id, flow)


def _check_routes(cut: _Cut, statuses: set[str]) -> None:
    types = {node.node_id: node.type for node in cut.nodes}
    if "START" in types.values():
        raise CannotExtract("Start has to stay in this flow. Leave it out of the selection.")
    if "failed_transient" in statuses:
        raise CannotExtract("After a Terminate in a sub flow, this flow could not be retried. Leave the Terminate out.")
    if not cut.exits and not statuses:
        raise CannotExtract("These nodes lead nowhere. Wire them on to the next node, or to a Stop, first.")
    terminals = {
        node_id for node_id, type_ in types.items() if type_ in kinds() and kinds()[type_].kind.shape == "terminal"
    }
    onward = Counter(
        (w.source, w.source_port) for w in cut.file.edges if w.source in types and w.target not in terminals
    )
    forks = max(onward.values(), default=0) > 1 and "JOIN" not in types.values()
    if cut.exits and (forks or "success" in statuses or len({wire.target for wire in cut.exits}) > 1):
        raise CannotExtract(
            "These nodes go on in more than one way, and a sub flow comes back in one. "
            "Select fewer, or select everything up to where their routes join or end."
        )


def _check_data(cut: _Cut, cards: dict[str, Value]) -> None:
    """A sub flow is given the payload and nothing else."""
    failure_inside = any(wire.source_port == ERROR for wire in cut.wires(start_inside=True, end_inside=True))
    for node in cut.file.nodes:
        inside = node.node_id in cut.chosen
        left_behind = {
            "input": True,
            "request": True,
            "loop": cards[node.node_id]["loop"] not in cut.chosen,
            "error": not failure_inside,
        }
        name = f"“{node.label or cards[node.node_id]['summary']}”"
        for root, *rest in _fields_in(node.config):
            if (inside and left_behind.get(str(root))) or (
                root == "nodes" and rest and (rest[0] in cut.chosen) != inside
            ):
                raise CannotExtract(
                    f"{name} uses a field from the other side of the selection, which it could no longer see. "
                    "Pass that field along in the data, or change the selection."
                )
        if (
            inside
            and node.type == "MEMORY"
            and isinstance(node.config, dict)
            and node.config.get("scope") not in ("session", "shared")
        ):
            raise CannotExtract(f"{name} uses this flow's own memory, which a sub flow cannot see. Leave it out.")


def _fields_in(config: Value) -> Iterator[tuple[str | int, ...]]:
    for text in texts_in(config):
        with suppress(BadFormula):  # That is reported as a problem of the node.
            yield from (use.path for use in fields_used(text))


def _new_node(type_: str, config: Value, beside: FileNode, columns: int, lanes: int) -> FileNode:
    at = beside.position and [beside.position[0] + columns * _COLUMN_WIDTH, beside.position[1] + lanes * _LANE_HEIGHT]
    return FileNode(node_id=f"{type_.lower()}_{token_hex(3)}", type=type_, config=config, position=at)


def _child(cut: _Cut, name: str, zone: str) -> FlowFile:
    start = _new_node("START", {}, cut.first, -1, 0)
    nodes = [start, *(node.model_copy(update={"pin": None}) for node in cut.nodes)]
    wires = [FileWire(source=start.node_id, target=cut.first.node_id), *cut.wires(start_inside=True, end_inside=True)]
    if cut.exits:
        rightmost = max(cut.nodes, key=lambda node: node.position or [])
        nodes.append(back := _new_node("COMPLETE", {}, rightmost, 1, 0))
        wires += [wire.model_copy(update={"target": back.node_id}) for wire in cut.exits]
    return FlowFile(name=name, settings={"timeZone": zone}, nodes=nodes, edges=wires)


def _parent(cut: _Cut, call: FileNode) -> FlowFile:
    """Each way in which the sub flow can end, other than by coming back, ends this flow in the same way."""
    nodes = [*(node for node in cut.file.nodes if node.node_id not in cut.chosen), call]
    wires = [
        wire.model_copy(update={"target": call.node_id}) if wire.target in cut.chosen else wire
        for wire in cut.file.edges
        if wire.source not in cut.chosen
    ]
    for lane, port in enumerate(("success", "failure", "cancelled")):
        if port == "success" and cut.exits:
            target = cut.exits[0].target
        else:
            config = {"status": port, "message": "{{ payload.message }}", "output": "{{ payload.output }}"}
            nodes.append(stop := _new_node("STOP", config, call, 1, lane))
            target = stop.node_id
        wires.append(FileWire(source=call.node_id, source_port=port, target=target))
    return cut.file.model_copy(update={"nodes": nodes, "edges": wires})
