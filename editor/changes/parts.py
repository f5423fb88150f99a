"""A flow file as the parts that a run depends on. Where a node stands, its pin, and notes are none of them."""

from dataclasses import dataclass
from typing import NamedTuple

from runtime.engine.flowfile import FlowFile
from runtime.engine.values import Value, dump_json


@dataclass(frozen=True)
class Edition:
    """A version, the draft, or a draft that was set aside."""

    key: str
    file: FlowFile
    number: int
    """For a draft, that of the version it would have become."""


class Part(NamedTuple):
    """A node, a wire that leaves it, or with neither the flow's own settings."""

    node_id: str | None = None
    port: str | None = None
    target: str | None = None


def parts_of(file: FlowFile) -> dict[Part, Value]:
    nodes = {Part(node.node_id): node.model_dump(exclude={"position", "pin"}) for node in file.nodes}
    wires = {Part(wire.source, wire.source_port, wire.target): True for wire in file.edges}
    return {Part(): file.settings or {}} | nodes | wires


def differing_parts(before: FlowFile, after: FlowFile) -> list[Part]:
    """In the order of the later file, with what it lacks last."""
    old, new = parts_of(before), parts_of(after)
    return [part for part in new | old if not is_same(old.get(part), new.get(part))]


def is_same(one: Value, other: Value) -> bool:
    """As JSON, since Python holds that 1 == True."""
    return dump_json(one) == dump_json(other)


def is_equal(one: Value, other: Value) -> bool:
    """More lenient: the order of fields is no difference, and neither is 2.50 from 2.5. But 1 is still not true."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(is_equal(one[name], other[name]) for name in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(is_equal, one, other))
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)
