"""What the fields that arrive at each node look like, as far as Start's sample tells without running anything."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import TypeAlias

from jinja2 import nodes

from runtime.engine.effects import ERROR
from runtime.engine.errors import BadFormula
from runtime.engine.flowfile import FlowFile
from runtime.engine.formulas.syntax import field_path, lone_formula, parse_template
from runtime.engine.plan import Plan, PlannedNode, Port
from runtime.engine.templates import has_formula
from runtime.engine.values import Value
from runtime.nodes.start import BadInput, Start

Fields: TypeAlias = dict[str, Value]

_ANY_OTHER = frozenset({"\0"})
"""Stands for the fields that come in, to learn whether a node passes them on."""


class Examples:
    """A field is left out where routes that meet disagree about it, and after a node that makes it anew."""

    def __init__(self, plan: Plan, file: FlowFile) -> None:
        self.input = _start_sample(plan, file)
        self.incoming: dict[PlannedNode, Fields] = dict.fromkeys(plan.starts[:1], self.input)
        queue = deque(self.incoming)
        while queue:
            node = queue.popleft()
            for port in node.outlets:
                sent = self._sent(port) if port.wires else {}
                for target in (wire.target for wire in port.wires):
                    before = self.incoming.get(target)
                    agreed = sent if before is None else {n: v for n, v in before.items() if sent.get(n, ...) == v}
                    if before is None or len(agreed) < len(before):
                        self.incoming[target] = agreed
                        queue.append(target)

    def at(self, node: PlannedNode, path: Sequence[str | int]) -> Value:
        """None where it is not known."""
        value: Value = {"payload": self.incoming.get(node), "input": self.input}
        for key in path:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def _sent(self, port: Port) -> Fields:
        node, replaced = port.node, fields_replaced(port)
        if replaced == frozenset():
            return self.incoming[node]
        sent = {} if replaced is None else self.incoming[node] | dict.fromkeys(replaced)
        if node.settings and not node.kind.has_item:
            sent |= {
                name: self._value_of(node, templates[-1]) for name, templates in node.settings.fields_set().items()
            }
        return sent

    def _value_of(self, node: PlannedNode, template: Value) -> Value:
        if not has_formula(template):
            return None if isinstance(template, dict) else template
        with suppress(BadFormula):
            formula = lone_formula(parse_template(template)) if isinstance(template, str) else None
            if formula and (path := field_path(formula)):
                return self.at(node, path)
            return 1 if is_calculation(formula) else None
        return None


def fields_replaced(port: Port) -> frozenset[str] | None:
    """The fields that a node sets in what it passes on by this port. None if it sends other data, or may."""
    node = port.node
    if port.name == ERROR or node.kind.shape == "start":
        return frozenset()
    names = node.settings.provides(port.name, _ANY_OTHER) if node.settings else None
    return names - _ANY_OTHER if names and names >= _ANY_OTHER else None


def is_calculation(tree: nodes.Node | None) -> bool:
    return isinstance(tree, nodes.BinExpr) and not isinstance(tree, nodes.And | nodes.Or)


def _start_sample(plan: Plan, file: FlowFile) -> Fields:
    if not plan.starts or not isinstance(start := plan.starts[0].settings, Start):
        return {}
    pin = file.nodes[plan.starts[0].index].pin
    if pin and isinstance(pin.payload, dict):
        with suppress(BadInput):
            return dict(start.accept(pin.payload))
    return start.sample_input()
