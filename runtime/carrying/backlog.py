"""The runs that a worker has been offered and not yet claimed."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

MAX_RUNS_OF_A_FLOW = 500
MAX_BYTES_OF_A_FLOW = 64 * 1024 * 1024
_MAX_TICKETS = 500


class Backlog:
    def __init__(self) -> None:
        self._by_flow: defaultdict[str, list[str]] = defaultdict(list)
        self._ready: list[str] = []
        self._offered: dict[str, tuple[Any, ...]] = {}
        self._most_at_once: dict[str, int] = {}
        self._peak_bytes: dict[str, int] = {}

    def __bool__(self) -> bool:
        return bool(self._offered)

    def add(self, runs: Iterable[tuple[Any, ...]], is_in_memory: Callable[[str], bool] = lambda _: False) -> None:
        """In a long backlog only the ids are kept. A later offer of a run replaces its ticket, which may be stale."""
        for offered in runs:
            run_id, flow_id = ids = offered[:2]
            if run_id not in self._offered:
                # One that is in memory already needs no room, and others may be waiting for it to end.
                heapq.heappush(self._ready if is_in_memory(run_id) else self._by_flow[flow_id], run_id)
            self._offered[run_id] = offered if len(self._offered) < _MAX_TICKETS else ids

    def note_peak(self, flow_id: str, size_bytes: int) -> None:
        """The most data that a run held."""
        self._peak_bytes[flow_id] = size_bytes
        self.note_input(flow_id, 0)

    def note_input(self, flow_id: str, size_bytes: int) -> None:
        """A flow's latest run stands for its next ones, whose size is known only once they are under way."""
        size_bytes = max(size_bytes, self._peak_bytes.get(flow_id, 0))
        self._most_at_once[flow_id] = min(MAX_RUNS_OF_A_FLOW, MAX_BYTES_OF_A_FLOW // max(size_bytes, 1))

    def choose(self, room: int, carried: Mapping[str, int]) -> list[tuple[Any, ...]]:
        """Flows with the fewest runs here go first, and one with none always gets one, so none keeps out another.

        Within a flow the oldest run goes first. Otherwise one that wakes would queue behind every newcomer, and under
        load many runs would begin and none would end.
        """
        chosen, self._ready = self._ready, []
        for flow_id in sorted(self._by_flow, key=lambda flow_id: carried.get(flow_id, 0)):
            oldest_first, count = self._by_flow[flow_id], carried.get(flow_id, 0)
            share = max(min(room - len(chosen), self._most_at_once.get(flow_id, 1) - count), 0 if count else 1)
            chosen += [heapq.heappop(oldest_first) for _ in range(min(share, len(oldest_first)))]
            if not oldest_first:
                del self._by_flow[flow_id]
        return [self._offered.pop(run_id) for run_id in chosen]
