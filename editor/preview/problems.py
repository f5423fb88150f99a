"""Finding formulas that read a field which no earlier node provides. Where only a run could tell, nothing is said."""

from collections.abc import Iterator, Mapping
from typing import TypeAlias

from runtime.engine.effects import ERROR
from runtime.engine.formulas.fields import nearest
from runtime.engine.graph import Loops, Reach
from runtime.engine.plan import Plan, PlannedNode
from runtime.engine.planning import setting_holding
from runtime.engine.problems import Problem
from runtime.engine.templates import fields_used
from runtime.engine.values import shorten

Names: TypeAlias = frozenset[str] | None
"""The fields that a payload may have. None stands for any."""

MAX_ROUNDS = 8
MAX_GUESSES = 50


def field_problems(plan: Plan, removed_labels: Mapping[str, str] | None = None) -> list[Problem]:
    if len(plan.starts) != 1:
        return []
    known = _Known(plan, removed_labels or {})
    return list(dict.fromkeys(problem for node in known.incoming for problem in known.problems_of(node)))


def _either(one: Names, other: Names) -> Names:
    return None if one is None or other is None else one | other


def _provided(node: PlannedNode, port: str, incoming: Names) -> Names:
    return node.settings.provides(port, incoming) if node.settings else None


class _Known:
    """The fields that can arrive at each node that Start leads to."""

    def __init__(self, plan: Plan, removed_labels: Mapping[str, str]) -> None:
        self.plan, self.loops, self.removed_labels = plan, Loops(plan), removed_labels
        self.reach = Reach(plan, lambda _port, _wire: True)
        self.after_errors = 0
        for port in plan.ports:
            for wire in port.wires if port.name == ERROR else ():
                self.after_errors |= self.reach(wire.target)
        self.incoming: dict[PlannedNode, Names] = {plan.starts[0]: None}
        self._guesses = 0
        self._spread()

    def _spread(self) -> None:
        onward = Reach(self.plan, lambda _, wire: wire not in self.loops.ways_back)
        # A node reaches more nodes than any that follows it, so one round settles a flow without cycles.
        order = sorted(self.plan.nodes.values(), key=lambda node: -onward(node).bit_count())
        changed = set(self.incoming)
        for _ in range(MAX_ROUNDS):
            for node in order:
                if node in changed:
                    changed.remove(node)
                    changed.update(self._pass_on(node))
        for node in changed:
            unsettled = self.reach(node)
            self.incoming.update((other, None) for other in order if unsettled >> other.index & 1)

    def _pass_on(self, node: PlannedNode) -> Iterator[PlannedNode]:
        for port in node.outlets:
            sent = _provided(node, port.name, self.incoming[node]) if port.wires else None
            for target in (wire.target for wire in port.wires if wire not in self.loops.ways_back):
                names = _either(self.incoming[target], sent) if target in self.incoming else sent
                if target not in self.incoming or names != self.incoming[target]:
                    self.incoming[target] = names
                    yield target

    def problems_of(self, node: PlannedNode) -> Iterator[Problem]:
        for template in node.templates:
            if "{{" not in template or template in self.plan.secrets:
                continue
            for use in fields_used(template):
                if not use.optional and node.settings and (complaint := self._complaint(node, *use.path)):
                    setting = setting_holding(node.settings.model_dump(by_alias=True), template)
                    yield Problem("UNKNOWN_FIELD", node.node_id, f"{node.name} uses {complaint}", setting=setting)

    def _complaint(self, node: PlannedNode, root: str | int, *keys: str | int) -> str | None:
        if root == "payload":
            return self._missing(keys, self.incoming[node], "no earlier node provides")
        if root == "input":
            return self._missing(keys, self._sent_by(self.plan.starts[0]), "Start does not declare")
        if root == "loop" and self.loops.around[node] == {None}:
            return "a loop's item or pass number, but it is not inside a loop. Pick another field."
        if root == "error" and not self.after_errors >> node.index & 1:
            return "an error, but no “If it fails” route leads to it. Wire one here, or pick another field."
        if root == "nodes" and keys:
            source = self.plan.nodes.get(str(keys[0]))
            if source is None and (label := self.removed_labels.get(str(keys[0]))):
                return f"the result of “{label}”, which has been deleted. Undo that, or pick a field of another node."
            if source is None:
                name = shorten(str(keys[0]), 60)
                return (
                    f"the result of “{name}”, but the flow has no node with that id. Pick a field of an earlier node."
                )
            if source not in self.incoming or not self.reach(source) >> node.index & 1:
                return f"the result of {source.name}, which does not come before it. Pick a field of an earlier node."
            return self._missing(keys[1:], self._sent_by(source), f"{source.name} does not provide")
        return None

    def _sent_by(self, node: PlannedNode) -> Names:
        names: Names = frozenset()
        for port in node.outlets:
            if port.wires:
                names = _either(names, _provided(node, port.name, self.incoming[node]))
        return names

    def _missing(self, keys: tuple[str | int, ...], names: Names, why: str) -> str | None:
        if not keys or names is None or str(keys[0]) in names:
            return None
        self._guesses += 1  # Guessing is slow, and nobody reads more than the first few.
        guess = nearest(str(keys[0]), sorted(names)) if self._guesses <= MAX_GUESSES else None
        hint = f"The nearest is “{shorten(guess, 60)}”. " if guess else ""
        return (
            f"the field “{shorten(str(keys[0]), 60)}”, which {why}. {hint}Pick another field, or set this one earlier."
        )
