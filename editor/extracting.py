"""Turning some nodes of a flow into a sub flow. Where that would change what the flow does, it is refused."""

from collections.abc import Collection
from dataclasses import dataclass
from secrets import token_hex

from django.db import transaction

from accounts.models import User
from editor.drafts import create_flow
from editor.extract_checks import objection_to, objection_to_selection
from editor.extract_cut import Cut
from editor.extract_inputs import input_fields
from editor.placement import COLUMN_WIDTH, LANE_HEIGHT
from runtime.engine.flowfile import FileNode, FileWire, FlowFile
from runtime.engine.values import Value
from runtime.models import Flow
from runtime.review import review
from runtime.secrets import seal
from runtime.versions import publish

_LIMITS = ("timeoutSeconds", "maxNodeExecutions", "maxCost")


class CannotExtract(Exception):
    pass


@dataclass(frozen=True)
class Extracted:
    parent: FlowFile
    node_id: str
    flow: Flow


@transaction.atomic
def extract_sub_flow(
    file: FlowFile, node_ids: Collection[str], name: str, workspace_id: int, author: User
) -> Extracted:
    cut = _sound_cut(Cut(seal(file, workspace_id), node_ids, workspace_id))
    child = _child(cut, name)
    for problem in review(child, workspace_id).problems:
        if problem.is_error or problem.code == "UNREACHABLE":
            raise CannotExtract(f"These nodes would not work on their own. {problem.message}")
    flow = create_flow(workspace_id, child).flow
    publish(flow, child, author)
    config = {"flowId": str(flow.pk), "outputOnly": True} if cut.exits else {"flowId": str(flow.pk)}
    call = _new_node("SUB_FLOW", config, _first(cut), 0, 0)
    return Extracted(_parent(cut, call), call.node_id, flow)


def _sound_cut(selected: Cut) -> Cut:
    if objection := objection_to_selection(selected):
        raise CannotExtract(objection)
    objections = []
    for cut in selected.variants():
        if (objection := objection_to(cut)) is None:
            return cut
        objections.append(objection)
    raise CannotExtract(objections[0])


def _first(cut: Cut) -> FileNode:
    return cut.file.nodes[cut.entries[0].index]


def _new_node(type_: str, config: Value, beside: FileNode, columns: int, lanes: int) -> FileNode:
    at = beside.position and [beside.position[0] + columns * COLUMN_WIDTH, beside.position[1] + lanes * LANE_HEIGHT]
    return FileNode(node_id=f"{type_.lower()}_{token_hex(3)}", type=type_, config=config, position=at)


def _child(cut: Cut, name: str) -> FlowFile:
    chosen = [node.model_copy(update={"pin": None}) for node in cut.file.nodes if node.node_id in cut.chosen]
    fields = input_fields(cut)
    start = _new_node("START", {"fields": fields} if fields else {}, _first(cut), -1, 0)
    back = _new_node("COMPLETE", {}, max(chosen, key=lambda node: node.position or []), 1, 0)
    wires = {
        (wire.source, wire.source_port, wire.target if wire.target in cut.chosen else back.node_id): None
        for wire in cut.file.edges
        if wire.source in cut.chosen
    }
    edges = [FileWire(source=source, source_port=port, target=target) for source, port, target in wires]
    own = cut.file.settings if isinstance(cut.file.settings, dict) else {}
    return FlowFile(
        name=name,
        settings={"timeZone": cut.survey.plan.settings.time_zone} | {key: own[key] for key in _LIMITS if key in own},
        nodes=[start, *chosen, *([back] if cut.exits else [])],
        edges=[FileWire(source=start.node_id, target=cut.entries[0].node_id), *edges],
    )


def _parent(cut: Cut, call: FileNode) -> FlowFile:
    """Each way in which the sub flow can end, other than by coming back, ends this flow in the same way."""
    nodes = [*(node for node in cut.file.nodes if node.node_id not in cut.chosen), call]
    wires = [
        wire.model_copy(update={"target": call.node_id}) if wire.target in cut.chosen else wire
        for wire in cut.file.edges
        if wire.source not in cut.chosen
    ]

    def add(source: FileNode, port: str, type_: str, config: Value, lanes: int) -> FileNode:
        nodes.append(node := _new_node(type_, config, source, 1, lanes))
        wires.append(FileWire(source=source.node_id, source_port=port, target=node.node_id))
        return node

    def end(source: FileNode, port: str, status: str, lanes: int) -> None:
        config = {"status": status, "message": "{{ payload.message }}", "output": "{{ payload.output }}"}
        add(source, port, "RETURN" if cut.is_in_a_loop else "STOP", config, lanes)

    if cut.exits:
        way = next(iter(cut.exits.values()))
        wires += (FileWire(source=call.node_id, source_port="success", target=node.node_id) for node in way)
    elif cut.can_end_at_terminals and cut.is_in_a_loop:
        add(call, "success", "CONTINUE", {}, 0)
    else:
        end(call, "success", "success", 0)
    if may_be_retried := "failed_transient" in cut.statuses:
        rule = {"left": "{{ payload.status }}", "op": "=", "right": "failed_transient"}
        check = add(call, "failure", "IF", {"rules": [rule]}, 1)
        check.label = "Can it be retried?"
        add(check, "yes", "TERMINATE", {"reason": "{{ payload.message }}", "output": "{{ payload.output }}"}, 0)
        end(check, "no", "failure", 1)
    else:
        end(call, "failure", "failure", 1)
    end(call, "cancelled", "cancelled", 3 if may_be_retried else 2)
    return cut.file.model_copy(update={"nodes": nodes, "edges": wires})
