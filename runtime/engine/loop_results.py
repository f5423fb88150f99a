"""What the passes of a For Each send back. A limit on its size applies only where a later step reads it."""

from functools import lru_cache
from itertools import pairwise
from operator import itemgetter

from runtime.engine import records
from runtime.engine.errors import TooLarge
from runtime.engine.graph import DONE, Loops
from runtime.engine.plan import Plan, PlannedNode
from runtime.engine.records import Recorder
from runtime.engine.templates import fields_used
from runtime.engine.values import MAX_JSON_BYTES, Value, dump_json

_RESULTS = "results"
_MAX_UNREAD_BYTES = 4 << 20
_ADVICE = "end the loop with a Mapper that keeps only the fields that you need"


class _Dropped:
    """Stands for results that no step was expected to read. A step that does fails, since this is no JSON."""

    def __str__(self) -> str:
        raise TooLarge(f"the loop's results were over {_MAX_UNREAD_BYTES >> 20} MiB, and were not kept; {_ADVICE}")


_DROPPED = _Dropped()


def without_dropped(payload: Value) -> Value:
    return payload | {_RESULTS: None} if isinstance(payload, dict) and payload.get(_RESULTS) is _DROPPED else payload


class LoopResults:
    def __init__(self, plan: Plan, loop: PlannedNode) -> None:
        self._plan, self._loop = plan, loop
        self.collected: list[tuple[int, int, Value]] = []
        """For each message that came back: the number of its pass, its record and its payload."""
        self.size_bytes = 0
        self._weighed = 0
        self._is_dropped = False

    def weigh(self) -> bool:
        """Weigh what has come since the last time. False if it is too large for the step that reads it."""
        for _, _, payload in () if self._is_dropped else self.collected[self._weighed :]:
            try:
                self.size_bytes += len(dump_json(payload)) + 1
            except TooLarge:  # It holds an inner loop's dropped results.
                self.size_bytes += MAX_JSON_BYTES + 1
            if self.size_bytes > _MAX_UNREAD_BYTES:
                self._is_dropped = _reader(self._plan, self._loop) is None
                if self._is_dropped or self.size_bytes > MAX_JSON_BYTES:
                    break
        if self._is_dropped:
            self.collected, self.size_bytes = [], 0
        self._weighed = len(self.collected)
        return self.size_bytes <= MAX_JSON_BYTES

    def refusal(self) -> TooLarge:
        reader = _reader(self._plan, self._loop)
        assert reader
        self.collected, self.size_bytes = [], 0
        way_out = f", or give {reader.name} a result of its own" if reader.kind.shape == "ending" else ""
        return TooLarge(
            f"its passes have sent back over {MAX_JSON_BYTES >> 20} MiB, which is too much to hand to {reader.name}, "
            f"so no more were begun; {_ADVICE}{way_out}"
        )

    def finish(self, recorder: Recorder) -> tuple[Value, int, Value]:
        """The payload for `done`, and the kind and data of its record."""
        if self._is_dropped:
            shown = {
                _RESULTS: f"(Not kept: they were over {_MAX_UNREAD_BYTES >> 20} MiB, and no later step reads them.)"
            }
            return {_RESULTS: _DROPPED}, records.VALUE + records.LATER, recorder.keep(shown)
        collected = sorted(self.collected, key=itemgetter(0))
        results = [payload for _, _, payload in collected]
        recorder.scales.remember(results, max(self.size_bytes, 1) + 1)
        self.collected, self.size_bytes = [], 0
        return {_RESULTS: results}, records.RESULTS, [b - a for a, b in pairwise([0, *map(itemgetter(1), collected)])]


@lru_cache(maxsize=256)
def _reader(plan: Plan, loop: PlannedNode) -> PlannedNode | None:
    """A node that reads the loop's results, or gets them as a whole."""
    holders, outer_loops = [loop], Loops(plan).inside(loop)
    queue = [wire.target for wire in loop.ports[DONE].wires]
    for node in queue:
        if node.is_loop and _provides_results(node, DONE, frozenset()):  # A For Each sends on none of its payload.
            if reader := _reader(plan, node) if node in outer_loops else _takes_results(node) and node:
                return reader
            continue
        if _takes_results(node):
            return node
        for port in node.outlets:
            if node.is_loop or _provides_results(node, port.name, frozenset({_RESULTS})):
                holders.append(node)
                queue += (wire.target for wire in port.wires if wire.target not in queue)
    sources = [("nodes", holder.node_id, _RESULTS) for holder in holders]
    return next((node for node in plan.nodes.values() if any(_reads(node, source) for source in sources)), None)


def _provides_results(node: PlannedNode, port: str, incoming: frozenset[str]) -> bool:
    return _RESULTS in ((node.settings and node.settings.provides(port, incoming)) or ())


def _takes_results(node: PlannedNode) -> bool:
    if node.settings and (declared := node.settings.declared()) and declared.status != "success":
        return _reads(node, ("payload", _RESULTS), in_whole=False)  # Nobody waits for the result of a failure.
    sends_payload = node.kind.shape == "terminal" and not getattr(node.settings, "text", "")
    return sends_payload or node.kind.joins or _reads(node, ("payload", _RESULTS))


def _reads(node: PlannedNode, path: tuple[str, ...], *, in_whole: bool = True) -> bool:
    used = (use.path[: len(path)] for source in node.templates for use in fields_used(source))
    return any(start == (path[: len(start)] if in_whole else path) for start in used)
