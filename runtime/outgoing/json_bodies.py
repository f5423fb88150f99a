"""From the setting “Data to send” to the JSON that is sent. JSON that is already text is not encoded again."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from jinja2 import nodes

from runtime.engine.errors import BadFormula
from runtime.engine.formulas.comparing import paid_text
from runtime.engine.formulas.syntax import lone_formula, parse_template
from runtime.engine.scales import checked_json
from runtime.engine.scope import Scope
from runtime.engine.templates import Templates
from runtime.engine.values import BadJson, Value, dump_json, parse_json

_OPENS_JSON = re.compile(r"\s*+[\[{]")
_SURELY_JSON = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"')
_ESCAPE = re.compile(r"\\.", re.DOTALL)


def compile_json(setting: Value, templates: Templates) -> Callable[[Scope], str]:
    if isinstance(setting, str) and _is_typed_json(setting):
        return _filled_in(setting, templates)
    value_of = templates.value(setting)
    if isinstance(setting, str) and _gives_json(lone_formula(parse_template(setting))):
        return value_of
    return lambda scope: _written(value_of(scope))


def _gives_json(formula: str | nodes.Expr | None) -> bool:
    function = formula.node if isinstance(formula, nodes.Call) else formula
    return isinstance(formula, nodes.Call | nodes.Filter) and getattr(function, "name", "") == "to_json"


def _written(value: Value) -> str:
    """Text that spells a list or a group of fields, as an earlier step may have made it, stands for that."""
    if isinstance(value, str) and _OPENS_JSON.match(value):
        with suppress(BadJson):
            value = parse_json(value.encode())
    return checked_json(value).decode()


def _quoting(source: str) -> Iterator[tuple[str | nodes.Expr, bool]]:
    """The template's pieces, each with whether it begins between quotes."""
    is_quoted = False
    for piece in parse_template(source):
        yield piece, is_quoted
        is_quoted ^= isinstance(piece, str) and _ESCAPE.sub("", piece).count('"') % 2 == 1


def _is_typed_json(source: str) -> bool:
    """As in `{"name": "{{ payload.name }}", "lines": {{ payload.lines }} }`."""
    outline = "".join(p if isinstance(p, str) else "" if is_quoted else "null" for p, is_quoted in _quoting(source))
    try:
        return isinstance(parse_json(outline.encode()), dict | list)
    except BadJson:
        if _SURELY_JSON.match(outline):
            raise BadFormula(
                "The data to send begins as JSON, but is not. Check its quotes, commas and brackets."
            ) from None
        return False


def _filled_in(source: str, templates: Templates) -> Callable[[Scope], str]:
    """Each value is escaped for its place, so that a quote in the data can neither break the JSON nor add to it."""
    pieces = list(zip(templates.pieces(source), _quoting(source), strict=True))

    def texts(scope: Scope) -> Iterator[str]:
        for piece, (tree, is_quoted) in pieces:
            if isinstance(piece, str):
                yield piece
            elif is_quoted:
                yield dump_json(paid_text(scope, piece(scope))).decode()[1:-1]
            else:
                yield paid_text(scope, piece(scope) if _gives_json(tree) else checked_json(piece(scope)).decode())

    return lambda scope: "".join(texts(scope))
