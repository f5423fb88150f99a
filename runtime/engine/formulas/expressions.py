"""From a syntax tree to a closure. What is not listed here cannot be written."""

from collections.abc import Iterable

from jinja2 import nodes

from runtime.engine.errors import BadFormula, Missing
from runtime.engine.formulas import operators
from runtime.engine.formulas.comparing import paid_text
from runtime.engine.formulas.fields import NAMES, Formula, field_of, item_field, nearest, payload_field, read, sent_by
from runtime.engine.formulas.numbers import as_whole
from runtime.engine.functions import FUNCTIONS
from runtime.engine.scales import BULKY
from runtime.engine.scope import ROW_COST, Scope
from runtime.engine.values import MAX_JSON_BYTES, Value, as_list

EVERY_NODE = ""


def list_of(members: list[Formula]) -> Formula:
    return lambda scope: _held(scope, [member(scope) for member in members])


def _held(scope: Scope, members: list[Value]) -> list[Value]:
    for member in members:
        if type(member) in BULKY:
            scope.hold(member)
    return members


def object_of(fields: Iterable[tuple[str, Formula]]) -> Formula:
    listed = list(fields)
    if len(listed) == 1:
        return _object_of_one(*listed[0])

    def made(scope: Scope) -> dict[str, Value]:
        result = {}
        for name, formula in listed:
            result[name] = value = formula(scope)
            if type(value) in BULKY:
                scope.hold(value)
        return result

    return made


def _object_of_one(name: str, formula: Formula) -> Formula:
    """The commonest case, without a loop."""

    def made(scope: Scope) -> dict[str, Value]:
        if type(value := formula(scope)) in BULKY:
            scope.hold(value)
        return {name: value}

    return made


class Expressions:
    """Compiles the formulas of one node, and notes which other nodes they read."""

    def __init__(self, *, has_item: bool = False) -> None:
        self.has_item = has_item
        self.nodes_read: set[str] = set()
        self.reads_request = False

    def compile(self, tree: nodes.Node) -> Formula:
        match tree:
            case nodes.Const():
                return operators.constant(tree.value)
            case nodes.Name():
                return self._name(tree.name)
            case nodes.Getattr(attr=name) | nodes.Getitem(arg=nodes.Const(value=str() as name)):
                return self._field(tree.node, name)
            case nodes.Getitem(arg=nodes.Slice() as part):
                return self._slice(self.compile(tree.node), part)
            case nodes.Getitem():
                holder, key = self.compile(tree.node), self.compile(tree.arg)
                return lambda scope: read(holder(scope), key(scope))
            case nodes.List() | nodes.Tuple():
                return list_of([self.compile(member) for member in tree.items])
            case nodes.Dict():
                return self._object(tree.items)
            case nodes.Filter() | nodes.Call():
                return self._function(tree)
        return self._operator(tree)

    def _operator(self, tree: nodes.Node) -> Formula:
        match tree:
            case nodes.And() | nodes.Or():
                left, right = self.compile(tree.left), self.compile(tree.right)
                if isinstance(tree, nodes.And):
                    return lambda scope: left(scope) and right(scope)
                return lambda scope: left(scope) or right(scope)
            case nodes.Not():
                operand = self.compile(tree.node)
                return lambda scope: not operand(scope)
            case nodes.BinExpr():
                return operators.arithmetic(tree.operator, self.compile(tree.left), self.compile(tree.right))
            case nodes.UnaryExpr():
                return operators.arithmetic(tree.operator, operators.constant(0), self.compile(tree.node))
            case nodes.Concat():
                return operators.joined([self.compile(part) for part in tree.nodes])
            case nodes.Compare():
                rest = [(operators.TESTS[operand.op], self.compile(operand.expr)) for operand in tree.ops]
                return operators.comparison(self.compile(tree.expr), rest)
            case nodes.CondExpr():
                test, yes = self.compile(tree.test), self.compile(tree.expr1)
                no = self.compile(tree.expr2 or nodes.Const(None))
                return lambda scope: yes(scope) if test(scope) else no(scope)
            case nodes.Test(name="defined" | "none", args=[]):
                return _is(tree.name, self.compile(tree.node))
        raise BadFormula("A formula can hold fields, numbers, text in quotes, signs and functions, but not this.")

    def _name(self, name: str) -> Formula:
        if name == "null":
            return operators.constant(None)
        if name == "item" and not self.has_item:
            raise BadFormula("“item” is known only in steps that go through a list. In a loop, write loop.item.")
        if name not in NAMES:
            # A plural, such as "items", is more likely a field than a slip.
            if name.removesuffix("s") not in NAMES and (meant := nearest(name, NAMES, 0.8)):
                raise BadFormula(f"“{name}” is not known. Did you mean {meant}?")
            raise BadFormula(f"“{name}” is not known. For a field write payload.{name}, and for text use quotes.")
        if name == "nodes":
            self.nodes_read.add(EVERY_NODE)
        self.reads_request |= name == "request"
        return NAMES[name]

    def _field(self, holder: nodes.Node, name: str) -> Formula:
        if isinstance(holder, nodes.Name) and holder.name == "nodes":
            self.nodes_read.add(name)
            return sent_by(name)
        source = self.compile(holder)
        if source is NAMES["item"]:
            return item_field(name)
        return payload_field(name) if source is NAMES["payload"] else field_of(source, name)

    def _slice(self, source: Formula, part: nodes.Slice) -> Formula:
        if part.step:
            raise BadFormula("A part of a list or text is written [from:to], with no third number.")
        bounds = [self.compile(bound) if bound else None for bound in (part.start, part.stop)]

        def sliced(scope: Scope) -> Value:
            whole = source(scope)
            start, stop = (as_whole(at(scope), -MAX_JSON_BYTES, MAX_JSON_BYTES) if at else None for at in bounds)
            result = whole[start:stop] if isinstance(whole, str) else as_list(whole)[start:stop]
            scope.spend(len(result) * (1 if isinstance(result, str) else ROW_COST))
            return result

        return sliced

    def _object(self, pairs: list[nodes.Pair]) -> Formula:
        names = [self.compile(pair.key) for pair in pairs]
        values = list_of([self.compile(pair.value) for pair in pairs])
        return lambda scope: dict(zip([paid_text(scope, name(scope)) for name in names], values(scope), strict=True))

    def _function(self, tree: nodes.Filter | nodes.Call) -> Formula:
        if isinstance(tree, nodes.Filter) and tree.node:
            name, given = tree.name, [tree.node, *tree.args]
        elif isinstance(tree.node, nodes.Name):
            name, given = tree.node.name, tree.args
        else:
            raise BadFormula("A field cannot be called. Put a function after a bar, as in payload.name | upper.")
        if (function := FUNCTIONS.get(name)) is None:
            raise BadFormula(f"There is no function “{name}”. The nearest is “{nearest(name, FUNCTIONS)}”.")
        fallback = self._fallback if function.forgives_missing else self.compile
        arguments = [(fallback if at == 1 else self.compile)(argument) for at, argument in enumerate(given)]
        named = {str(k.key): (fallback if k.key == "fallback" else self.compile)(k.value) for k in tree.kwargs}
        if tree.dyn_args or tree.dyn_kwargs or not function.accepts(len(arguments), named):
            raise BadFormula(f"“{name}” is not given the right values. Use it like this: {function.example}")
        if function.forgives_missing:
            arguments[0] = operators.or_nothing(arguments[0])
        return function.bind(arguments, named)

    def _fallback(self, tree: nodes.Node) -> Formula:
        formula = self.compile(tree)
        return formula if isinstance(tree, nodes.Const) else operators.or_its_absence(formula)


def _is(test: str, operand: Formula) -> Formula:
    def defined(scope: Scope) -> bool:
        try:
            operand(scope)
        except Missing:
            return False
        return True

    return defined if test == "defined" else lambda scope: operand(scope) is None
