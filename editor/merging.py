"""Joining two people's changes to one draft, setting by setting."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from editor.changes.parts import is_equal
from runtime.engine.flowfile import FlowFile, read_flow
from runtime.engine.values import Value, dump_json

Side: TypeAlias = Literal["mine", "theirs"]
Path: TypeAlias = tuple[str, ...]

_ABSENT = object()
_PLACEMENT = ("position", "size")
_ID_FIELDS = {"nodes": "nodeId", "notes": "noteId"}


@dataclass(frozen=True)
class Conflict:
    """Both changed the same thing in different ways. A side that removed it has None."""

    path: Path
    mine: Value
    theirs: Value

    @property
    def key(self) -> str:
        return dump_json(self.path).decode()


def merge(
    base: FlowFile, mine: FlowFile, theirs: FlowFile, keep: Mapping[str, Side]
) -> tuple[FlowFile, list[Conflict]]:
    """`keep` settles conflicts by their key. The file is only meaningful when none is left."""
    merger = _Merger(keep)
    sides = [_keyed(file) for file in (base, mine, theirs)]
    merged = merger.fields((), *sides)
    nodes = merged["nodes"]
    wires = {key: wire for key, wire in merged["edges"].items() if {wire["source"], wire["target"]} <= nodes.keys()}
    # Whoever removed a node removed its wires too. If the node is kept after all, so are they.
    _, ours, others = sides
    for keeper, remover in ((ours, others), (others, ours)):
        for key, wire in keeper["edges"].items():
            ends = {wire["source"], wire["target"]}
            if ends <= nodes.keys() and not ends <= remover["nodes"].keys():
                wires[key] = wire
    parts = {"nodes": nodes, "edges": wires, "notes": merged["notes"]}
    return read_flow(merged | {name: list(part.values()) for name, part in parts.items()}), merger.conflicts


def _keyed(file: FlowFile) -> dict[str, Value]:
    data = file.as_data()
    for part, id_field in _ID_FIELDS.items():
        data[part] = {member[id_field]: member for member in data[part]}
    data["edges"] = {dump_json(wire).decode(): wire for wire in data["edges"]}
    return data


def _only_moved(before: Value, after: Value) -> bool:
    anywhere = dict.fromkeys(_PLACEMENT)
    return isinstance(before, dict) and isinstance(after, dict) and is_equal(before | anywhere, after | anywhere)


@dataclass
class _Merger:
    keep: Mapping[str, Side]
    conflicts: list[Conflict] = field(default_factory=list)

    def fields(self, path: Path, base: Value, mine: Value, theirs: Value) -> dict[str, Value]:
        merged = {
            name: self.value((*path, name), *(side.get(name, _ABSENT) for side in (base, mine, theirs)))
            for name in theirs | mine
        }
        return {name: value for name, value in merged.items() if value is not _ABSENT}

    def value(self, path: Path, base: Value, mine: Value, theirs: Value) -> Value:
        if is_equal(mine, base) or is_equal(mine, theirs):
            return theirs
        if is_equal(theirs, base):
            return mine
        if isinstance(mine, dict) and isinstance(theirs, dict) and path[2:] != ("pin",):
            return self.fields(path, base if isinstance(base, dict) else {}, mine, theirs)
        # Where something sits on the canvas is never worth asking about.
        if path[0] in _ID_FIELDS and len(path) == 3 and path[2] in _PLACEMENT:
            return mine
        if path[0] in _ID_FIELDS and len(path) == 2 and (_only_moved(base, mine) or _only_moved(base, theirs)):
            return _ABSENT
        conflict = Conflict(path, *(None if side is _ABSENT else side for side in (mine, theirs)))
        if conflict.key not in self.keep:
            self.conflicts.append(conflict)
        return theirs if self.keep.get(conflict.key) == "theirs" else mine
