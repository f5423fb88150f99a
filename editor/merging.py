"""Joining two people's changes to one draft, setting by setting and row by row."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from editor.changes.parts import is_equal
from editor.merge_conflicts import Conflict, Path, Side
from editor.merge_routes import agree_on_route_names
from editor.merge_rows import MOST_ROWS, has_same_name, is_renamed, keyed_rows, merged_order
from editor.merge_wires import WireMerger
from editor.placement import put_in_a_row, unstack
from runtime.engine.flowfile import FlowFile, read_flow
from runtime.engine.values import Value

_ABSENT = object()
_PLACEMENT = ("position", "size")
_ID_FIELDS = {"nodes": "nodeId", "notes": "noteId"}


def merge(
    base: FlowFile, mine: FlowFile, theirs: FlowFile, keep: Mapping[str, Side]
) -> tuple[FlowFile, list[Conflict]]:
    """`keep` settles conflicts by their key. The file is only meaningful when none is left."""
    merger = _Merger(keep)
    _, ours, others = sides = [_keyed(file) for file in (base, mine, theirs)]
    agree_on_route_names(*sides)
    merged = merger.fields((), *(side | {"edges": None} for side in sides))
    nodes = dict(merged["nodes"])
    wiring = WireMerger(sides, nodes, lambda outlet, *targets: merger.settled(("edges", *outlet), *targets))
    wires = wiring.wires(order=others["edges"])
    for queued in wiring.queued:
        put_in_a_row(nodes, queued.theirs, queued.mine, queued.target)
    unstack(nodes, (ours["nodes"], others["nodes"]))
    parts = {"nodes": list(nodes.values()), "edges": wires, "notes": list(merged["notes"].values())}
    return read_flow(merged | parts), merger.conflicts


def _keyed(file: FlowFile) -> dict[str, Value]:
    data = file.as_data()
    for part, id_field in _ID_FIELDS.items():
        data[part] = {member[id_field]: member for member in data[part]}
    return data


def _only_moved(before: Value, after: Value) -> bool:
    anywhere = dict.fromkeys(_PLACEMENT)
    return isinstance(before, dict) and isinstance(after, dict) and is_equal(before | anywhere, after | anywhere)


def _are_rows(*sides: Value) -> bool:
    """A list that a side has left out counts as one without rows."""
    return all(side in (_ABSENT, None) or (isinstance(side, list) and len(side) <= MOST_ROWS) for side in sides)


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
        if isinstance(mine, list) and isinstance(theirs, list) and _are_rows(base, mine, theirs):
            return self._rows(path, base if isinstance(base, list) else [], mine, theirs)
        return self.settled(path, mine, theirs)

    def _rows(self, path: Path, base: list[Value], mine: list[Value], theirs: list[Value]) -> Value:
        sides = keyed_rows(base, mine, theirs)
        if (order := merged_order(*sides)) is None:
            return self.settled(path, mine, theirs)
        rows = [self._row((*path, key), *(side.get(key, _ABSENT) for side in sides)) for key in order]
        return [row for row in rows if row is not _ABSENT]

    def _row(self, path: Path, base: Value, mine: Value, theirs: Value) -> Value:
        """Halves of two different rows would make one that nobody wrote, such as “country is over 100”."""
        is_one_row = base is not _ABSENT and all(has_same_name(base, s) or is_renamed(base, s) for s in (mine, theirs))
        if is_one_row or is_equal(mine, base) or is_equal(theirs, base) or is_equal(mine, theirs):
            return self.value(path, base, mine, theirs)
        return self.settled(path, mine, theirs)

    def settled(self, path: Path, mine: Value, theirs: Value) -> Value:
        conflict = Conflict(path, None if mine is _ABSENT else mine, None if theirs is _ABSENT else theirs)
        if conflict.key not in self.keep:
            self.conflicts.append(conflict)
        return theirs if self.keep.get(conflict.key) == "theirs" else mine
