"""Where cards stand on the canvas. The sizes are those of `static/src/canvas/geometry.ts`."""

from collections import defaultdict
from collections.abc import Collection
from typing import TypeAlias

from runtime.engine.effects import ERROR, NEXT
from runtime.engine.values import Value
from runtime.nodes import kinds

Nodes: TypeAlias = dict[str, Value]
"""As a file has them, by their ids."""

COLUMN_WIDTH, LANE_HEIGHT = 288, 128
_CARD_WIDTH, _HEAD_HEIGHT, _PORT_HEIGHT, _FOOT_HEIGHT = 208, 72, 24, 8


def _height(node: Value) -> int:
    model, config = kinds().get(node["type"]), node.get("config")
    ports = model.ports(config if isinstance(config, dict) else {}).keys() - {ERROR} if model else set()
    return _HEAD_HEIGHT + (len(ports) * _PORT_HEIGHT + _FOOT_HEIGHT if ports - {NEXT} else 0)


def overlap(one: Value, other: Value) -> bool:
    if not all(node and node.get("position") for node in (one, other)):
        return False
    upper, lower = sorted((one, other), key=lambda node: node["position"][1])
    (left, top), (x, y) = upper["position"], lower["position"]
    return bool(abs(x - left) < _CARD_WIDTH and y - top < _height(upper))


def put_in_a_row(nodes: Nodes, first: Collection[str], second: Collection[str], last: str) -> None:
    """Moves `second` to the right of `first`, and pushes on whatever stands as far right as `last`."""
    if not all(nodes[each].get("position") for each in (*first, *second, last)):
        return
    left_of = {node_id: node["position"][0] for node_id, node in nodes.items() if node.get("position")}
    shift = max(max(map(left_of.__getitem__, first)) + COLUMN_WIDTH - min(map(left_of.__getitem__, second)), 0)
    push = max(max(map(left_of.__getitem__, second)) + shift + COLUMN_WIDTH - left_of[last], 0)
    leads_back = left_of[last] < min(map(left_of.__getitem__, first))
    for node_id, x in left_of.items():
        is_pushed = x >= left_of[last] and node_id not in first and not leads_back
        by = shift if node_id in second else push if is_pushed else 0
        nodes[node_id] = nodes[node_id] | {"position": [x + by, nodes[node_id]["position"][1]]}


def unstack(nodes: Nodes, sides: Collection[Nodes]) -> None:
    """Moves later nodes down, off the earlier ones. Two that overlap on one of the `sides` were put so on purpose."""
    columns: dict[int, list[str]] = defaultdict(list)

    def covered_by(node_id: str, column: int) -> Value:
        for other in (*columns[column - 1], *columns[column], *columns[column + 1]):
            if overlap(nodes[node_id], nodes[other]) and not any(overlap(s.get(node_id), s.get(other)) for s in sides):
                return nodes[other]
        return None

    for node_id in [each for each, node in nodes.items() if node.get("position")]:
        x = nodes[node_id]["position"][0]
        while other := covered_by(node_id, column := int(x // _CARD_WIDTH)):
            below = other["position"][1] + _height(other) + LANE_HEIGHT - _HEAD_HEIGHT
            nodes[node_id] = nodes[node_id] | {"position": [x, below]}
        columns[column].append(node_id)
