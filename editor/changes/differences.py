"""What changed between two files of a flow, and who changed it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from functools import cache

from pydantic import BaseModel

from editor.changes.credits import editors_of
from editor.changes.parts import Edition, Part, differing_parts, parts_of
from editor.changes.wording import Field, Setting, Wording
from runtime.connections.models import StoredConnection
from runtime.engine.flowfile import FileNode, FlowFile
from runtime.engine.forms import describe_form
from runtime.engine.formulas.words import Words
from runtime.engine.settings import FlowSettings, StepSettings
from runtime.engine.values import Value
from runtime.models import Flow
from runtime.nodes import kinds
from runtime.review import review
from runtime.tables.models import Table
from runtime.versions import without_pins


def compare(flow: Flow, before: Edition, after: Edition) -> dict[str, Value]:
    """The changes, and one file that has the nodes and wires of both, to draw them on."""
    both = _overlaid(before.file, after.file)
    cards = review(before.file, flow.workspace_id).cards | review(after.file, flow.workspace_id).cards
    telling = _Telling(before.file, after.file, names_in(flow.workspace_id), cards)
    parts = list(dict.fromkeys([*differing_parts(before.file, after.file), *telling.reordered]))
    parts.sort(key=lambda part: part.target is not None)
    editors = editors_of(flow, parts, (before.number, after.number))
    changes = [change | {"by": editors[part]} for part in parts if (change := telling.change(part))]
    return {"before": before.key, "after": after.key, "changes": changes, "file": both.as_data(), "cards": cards}


def _overlaid(before: FlowFile, after: FlowFile) -> FlowFile:
    kept = parts_of(after)
    nodes = [*after.nodes, *(node for node in before.nodes if Part(node.node_id) not in kept)]
    edges = [*after.edges, *(w for w in before.edges if Part(w.source, w.source_port, w.target) not in kept)]
    return without_pins(after.model_copy(update={"nodes": nodes, "edges": edges}))


def names_in(workspace_id: int) -> dict[str, str]:
    named = (model.objects.filter(workspace=workspace_id) for model in (StoredConnection, Table, Flow))
    return {str(key): name for rows in named for key, name in rows.values_list("pk", "name")}


@cache
def form_of(model: type[BaseModel] | None) -> list[Field]:
    return list(describe_form(model)) if model else []


def kind_title(node: FileNode) -> str:
    return kinds()[node.type].kind.title if node.type in kinds() else node.type


def _routes(file: FlowFile, shared: set[Part]) -> dict[tuple[str, str | None], list[str]]:
    routes = defaultdict(list)
    for part in parts_of(file):
        if part.node_id and part.target and part in shared:
            routes[part.node_id, part.port].append(part.target)
    return routes


class _Telling:
    def __init__(self, before: FlowFile, after: FlowFile, names: dict[str, str], cards: dict[str, Value]) -> None:
        self.before, self.after, self.cards = before, after, cards
        self.old_parts, self.new_parts = parts_of(before), parts_of(after)
        self.old, self.new = ({node.node_id: node for node in file.nodes} for file in (before, after))
        self.titles = {key: node.label or kind_title(node) for key, node in (self.old | self.new).items()}
        self.wording = Wording(Words(self.titles, names), names)
        # A port's branches run in the order of its wires.
        self.reordered: dict[Part, list[Setting]] = defaultdict(list)
        shared = self.old_parts.keys() & self.new_parts.keys()
        earlier = _routes(before, shared)
        for route, targets in _routes(after, shared).items():
            if targets != earlier[route]:
                was, now = (", ".join(self.titles[key] for key in order) for order in (earlier[route], targets))
                self.reordered[Part(route[0])].append(Setting("Order of its wires", was, now))

    def change(self, part: Part) -> dict[str, Value] | None:
        """None where only the spelling differs, as between a default and the same filled in."""
        kind = "added" if part not in self.old_parts else "removed" if part not in self.new_parts else "changed"
        told: dict[str, Value] = {"kind": kind, "nodeId": None, "wire": None, "title": "Flow settings"}
        settings: list[Setting] = []
        if part.node_id is None:
            settings += self.wording.compare(form_of(FlowSettings), self.old_parts[part], self.new_parts[part])
        elif part.target is None:
            told |= {"nodeId": part.node_id, "title": self.titles[part.node_id]}
            settings += self._settings(self.old.get(part.node_id), self.new.get(part.node_id))
            settings += self.reordered.get(part, ())
        else:
            ports = {port["name"]: port["label"] for port in self.cards[part.node_id]["ports"]}
            route = "" if part.port == "next" else f" ({ports.get(part.port, part.port)})"
            told["title"] = f"Wire from “{self.titles[part.node_id]}”{route} to “{self.titles[part.target]}”"
            told["wire"] = {"source": part.node_id, "sourcePort": part.port, "target": part.target}
        return told | {"settings": [asdict(each) for each in settings]} if settings or kind != "changed" else None

    def _settings(self, old: FileNode | None, new: FileNode | None) -> Iterator[Setting]:
        if old and new:
            if old.type != new.type:
                yield Setting("Kind of node", kind_title(old), kind_title(new))
            if (old.label or None) != (new.label or None):
                yield Setting("Name", old.label or kind_title(old), new.label or kind_title(new))
        latest = new or old
        assert latest
        was, now = (None if node is None else node.config or {} for node in (old, new))
        yield from self.wording.compare(form_of(kinds().get(latest.type)), was, now)
        was, now = (node and {"retry": node.retry, "timeoutSeconds": node.timeout_seconds} for node in (old, new))
        yield from self.wording.compare(form_of(StepSettings), was, now)
