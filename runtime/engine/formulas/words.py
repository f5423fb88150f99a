"""A template in words, for the cards on the canvas: `{{ payload.qty * payload.price }}` is "qty × price"."""

import re
from collections.abc import Mapping
from decimal import Decimal

from jinja2 import nodes

from runtime.engine.formulas.syntax import field_path, lone_formula, parse_template
from runtime.engine.functions import FUNCTIONS
from runtime.engine.values import Value, as_text

_SIGNS = {"*": "×", "/": "÷", "-": "−", "//": "÷", "**": "to the power", "eq": "is", "ne": "is not", "gt": "is over"}
_SIGNS |= {"gteq": "is at least", "lt": "is under", "lteq": "is at most", "in": "is in", "notin": "is not in"}
_WHOLE: dict[tuple[str | int, ...], str] = {
    ("payload",): "the incoming data",
    ("input",): "the run's input",
    ("item",): "the item",
    ("loop", "item"): "the loop's item",
    ("loop", "index"): "the pass number",
}


def field_label(name: str) -> str:
    """Both `unit_price` and `unitPrice` read as "unit price"."""
    return re.sub(r"(?<=[a-z])[A-Z](?=[a-z]|$)", lambda capital: f" {capital[0].lower()}", name).replace("_", " ")


class Words:
    def __init__(self, labels: Mapping[str, str], flow_names: Mapping[str, str]) -> None:
        self._labels = labels
        self._flow_names = flow_names

    def flow(self, flow_id: str) -> str:
        return f"“{self._flow_names[flow_id]}”" if flow_id in self._flow_names else "another flow"

    def __call__(self, setting: Value) -> str:
        if not isinstance(setting, str):
            return "several values" if isinstance(setting, dict | list) else as_text(setting) or "nothing"
        pieces = parse_template(setting)
        if formula := lone_formula(pieces):
            return self._say(formula)
        return "".join(piece if isinstance(piece, str) else f"[{self._say(piece)}]" for piece in pieces)

    def _say(self, tree: nodes.Node) -> str:
        if path := field_path(tree):
            return self._field(path)
        match tree:
            case nodes.Const():
                return f"“{tree.value}”" if isinstance(tree.value, str) else as_text(tree.value) or "nothing"
            case nodes.BinExpr():
                return f"{self._part(tree.left)} {_SIGNS.get(tree.operator, tree.operator)} {self._part(tree.right)}"
            case nodes.UnaryExpr():
                return f"{'not ' if tree.operator == 'not' else tree.operator}{self._part(tree.node)}"
            case nodes.Compare():
                return self._part(tree.expr) + "".join(f" {_SIGNS[o.op]} {self._part(o.expr)}" for o in tree.ops)
            case nodes.Concat():
                return " & ".join(map(self._part, tree.nodes))
            case nodes.CondExpr():
                otherwise = f", otherwise {self._part(tree.expr2)}" if tree.expr2 else ""
                return f"{self._part(tree.expr1)} if {self._say(tree.test)}{otherwise}"
            case nodes.Filter(node=nodes.Node() as operand) if tree.name in FUNCTIONS:
                return f"{self._part(operand)} ({FUNCTIONS[tree.name].title.lower()}{self._amount(tree.args)})"
            case nodes.Call(node=nodes.Name(name=name)) if name in FUNCTIONS:
                title = FUNCTIONS[name].title.lower()
                return f"{self._part(tree.args[0])} ({title})" if tree.args else title
        return "a formula"

    def _amount(self, arguments: list[nodes.Expr]) -> str:
        """A lone number is worth its room on a card; patterns and names are not."""
        match arguments:
            case [nodes.Const(value=int() | Decimal()) | nodes.Neg(node=nodes.Const()) as number]:
                return f": {self._say(number)}"
        return ""

    def _part(self, tree: nodes.Node) -> str:
        return f"({self._say(tree)})" if isinstance(tree, nodes.BinExpr | nodes.CondExpr) else self._say(tree)

    def _field(self, path: tuple[str | int, ...]) -> str:
        if path in _WHOLE:
            return _WHOLE[path]
        root, *names = (f"item {part + 1}" if isinstance(part, int) else part for part in path)
        if root == "nodes" and names:
            label = self._labels.get(names[0], "a deleted node")
            return f"{' › '.join(map(field_label, names[1:]))} from {label}" if names[1:] else f"the result of {label}"
        names = [field_label(name) for name in names]
        if root == "loop":
            names = names[1:]
        return ("" if root in {"payload", "item", "input", "loop"} else f"{root} ") + " › ".join(names)
