"""Which records of a run came before a step on its way."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from runtime.engine import records
from runtime.engine.plan import Plan, PlannedNode
from runtime.engine.routes import is_break, loops_left_early
from runtime.engine.steps import Steps


class Ways:
    def __init__(self, plan: Plan, steps: Steps) -> None:
        self._plan, self._steps, self._nodes = plan, steps, list(plan.nodes.values())
        self._joined: dict[int, list[int]] = {}
        """For the record in which a Join sent, the steps in which it took the messages."""
        waiting: defaultdict[tuple[object, PlannedNode], list[int]] = defaultdict(list)
        for number in range(1, len(steps.records)) if plan.has_joins else ():
            if (node := self._node(number)).kind.joins and steps.records[number][0] < records.LATER:
                waiting[steps.passes[number], node].append(number)
            elif node.kind.joins:
                self._joined[number] = waiting.pop((steps.passes[number], node), [])

    def _node(self, record: int) -> PlannedNode:
        return self._nodes[int(self._steps.records[record][1])]

    def on_the_way_to(self, changes: list[int], has_result: Callable[[int], bool]) -> set[int]:
        """The records that those steps came after: through Joins, the passes of loops, and the run's own memory."""
        steps, keys_read = self._steps, set[str]()
        found, whole_loops = {steps.cause(number) for number in changes}, set[int]()
        results, loops_with_state = set[int](), set[int]()
        for number in range(len(steps.records) - 1 if found else 0, 0, -1):
            kind, node, within = steps.records[number][0], self._node(number), steps.passes[number]
            key = node.settings.run_memory_key() if node.settings and kind < records.OPEN else None
            is_read = key is not None and bool(keys_read) and (not key or not keys_read.isdisjoint({key, ""}))
            loops = [steps.cause(one.record) for one in within.outward()] if within else []
            if not loops_with_state.isdisjoint(loops) and has_result(number):
                results.add(number)
            if number in found or is_read or not whole_loops.isdisjoint(loops):
                found.update((number, steps.cause(number), *self._joined.get(number, ())))
                if key is not None and kind != records.SAME:  # By other results, an earlier pass might have changed it.
                    keys_read.add(key)
                    loops_with_state.update(loops)
                is_own_pass = kind == records.ITEM_PASS and node not in loops_left_early(self._plan)
                if node.is_loop and kind >= records.LATER and not is_own_pass:
                    whole_loops.add(steps.cause(number))
        return found | results

    def breaks_beside(self, changes: list[int]) -> list[int]:
        """Where passes run side by side, a Break that came later would let more of them begin."""
        steps = self._steps
        changed = {
            steps.cause(one.record) for number in changes if (last := steps.passes[number]) for one in last.outward()
        }
        parallel = {loop for loop in changed if (settings := self._node(loop).settings) and settings.overlaps_passes()}
        breaks = (number for number in steps.numbers if is_break(self._node(number))) if parallel else ()
        return [
            number for number in breaks if (within := steps.passes[number]) and steps.cause(within.record) in parallel
        ]

    def item_pass(self, number: int) -> int | None:
        """The record that began the innermost For Each pass around the step."""
        passes = within.outward() if (within := self._steps.passes[number]) else ()
        return next((one.record for one in passes if self._steps.records[one.record][0] == records.ITEM_PASS), None)

    def causes(self, record: int) -> Iterator[int]:
        while record:
            yield record
            record = self._steps.cause(record)
