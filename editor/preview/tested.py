"""What the last few tests of single steps gave, so that the nodes after them have real data to be built with."""

from collections import deque
from dataclasses import dataclass
from uuid import UUID

from runtime.engine.effects import Send
from runtime.engine.values import Value

MAX_KEPT = 16


@dataclass(frozen=True)
class Tested:
    """It holds only for these settings and this message."""

    flow_id: UUID
    node_id: str
    config: Value
    given: Value
    sent: Send


_latest: deque[Tested] = deque(maxlen=MAX_KEPT)


def remember(tested: Tested) -> None:
    _latest.appendleft(tested)


def still_holding(flow_id: UUID, nodes: list[Value]) -> list[Tested]:
    """The tests of these nodes as they are set now, latest first."""
    configs = {node["nodeId"]: node.get("config") or {} for node in nodes if not node.get("pin")}
    return [each for each in _latest.copy() if each.flow_id == flow_id and configs.get(each.node_id) == each.config]
