"""Finding calculations with a field that is no number in the sample, such as a customer's name plus a price."""

from collections.abc import Iterator

from jinja2 import nodes

from editor.preview.examples import Examples, is_calculation
from editor.preview.fields import in_brief, type_of
from runtime.engine.errors import StepError
from runtime.engine.formulas.numbers import as_number
from runtime.engine.formulas.syntax import field_path, parse_template
from runtime.engine.plan import Plan, PlannedNode
from runtime.engine.planning import setting_holding
from runtime.engine.problems import Problem
from runtime.engine.values import Value, is_empty, shorten

_TYPES = {"boolean": "yes or no", "list": "a list", "object": "a group of fields", "date": "a date"}


def type_problems(plan: Plan, examples: Examples) -> list[Problem]:
    found = (
        problem
        for node in examples.incoming
        for template in node.templates
        if "{{" in template and template not in plan.secrets
        for problem in _problems_in(node, template, examples)
    )
    return list(dict.fromkeys(found))


def _problems_in(node: PlannedNode, template: str, examples: Examples) -> Iterator[Problem]:
    for sign, path in fields_calculated_with(template):
        if node.settings and _is_no_number(value := examples.at(node, path)):
            kind = _TYPES.get(type_of(value) or "", f"the text “{in_brief(value, 40)}”")
            joining = " To join text, use & in place of +." if sign == "+" and isinstance(value, str) else ""
            message = (
                f"{node.name} calculates with the field “{shorten(str(path[-1]), 60)}”, which is {kind} in the "
                f"sample. Pick a number, or make that field a number where it is set.{joining}"
            )
            setting = setting_holding(node.settings.model_dump(by_alias=True), template)
            yield Problem("NOT_A_NUMBER", node.node_id, message, setting=setting)


def fields_calculated_with(template: str) -> Iterator[tuple[str, tuple[str | int, ...]]]:
    """Each with the sign beside it."""
    for formula in (piece for piece in parse_template(template) if not isinstance(piece, str)):
        yield from ((sign, path) for sign, operand in _operands(formula) if (path := field_path(operand)))


def _operands(tree: nodes.Node) -> Iterator[tuple[str, nodes.Node]]:
    """Those under an `if` are left out, since it may be there to keep such values away."""
    for child in () if isinstance(tree, nodes.CondExpr) else tree.iter_child_nodes():
        if isinstance(tree, nodes.BinExpr) and is_calculation(tree):
            yield tree.operator, child
        yield from _operands(child)


def _is_no_number(value: Value) -> bool:
    try:
        as_number(value)
    except StepError:
        return not is_empty(value)
    return False
