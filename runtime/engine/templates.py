"""Compiling a node's settings into closures over a scope."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, TypeAlias, TypeVar

from jinja2 import nodes
from pydantic import AfterValidator, BeforeValidator

from runtime.engine.errors import BadFormula, StepError
from runtime.engine.formulas import operators
from runtime.engine.formulas.comparing import as_truth, paid_text
from runtime.engine.formulas.expressions import Expressions, list_of, object_of
from runtime.engine.formulas.fields import Formula
from runtime.engine.formulas.syntax import field_path, lone_formula, parse_template
from runtime.engine.functions import FUNCTIONS
from runtime.engine.scope import ROW_COST, Scope
from runtime.engine.values import Value, as_text, wrong_value

_Result = TypeVar("_Result")
_SHORTEST_KEY = 8


class Templates:
    """Handed to a node's `compile`. Every method raises BadFormula for a template that cannot be used."""

    def __init__(self, node_id: str = "", *, has_item: bool = False) -> None:
        self.node_id = node_id
        self.expressions = Expressions(has_item=has_item)
        self.last_source = ""
        self.sources: list[str] = []
        """Every template compiled, but for those in which a missing field is no error."""

    def pieces(self, source: str) -> list[str | Formula]:
        self.last_source = source
        self.sources.append(source)
        return [p if isinstance(p, str) else self.expressions.compile(p) for p in parse_template(source)]

    def text(self, setting: Value) -> Callable[[Scope], str]:
        if isinstance(setting, str):
            return operators.joined(self.pieces(setting))
        value = self.value(setting)
        return lambda scope: as_text(value(scope))

    def escaped(self, source: str, escape: Callable[[str], str]) -> Callable[[Scope], str]:
        """Text in which what formulas fill in goes through `escape`, and what was typed does not."""
        pieces = self.pieces(source)
        return lambda scope: "".join(
            piece if isinstance(piece, str) else escape(paid_text(scope, piece(scope))) for piece in pieces
        )

    def value(self, setting: Value) -> Formula:
        """Any JSON with templates in its texts. A text that is exactly one formula keeps the value's type."""
        if isinstance(setting, dict):
            return object_of((name, self.value(field)) for name, field in setting.items())
        if isinstance(setting, list):
            return list_of([self.value(member) for member in setting])
        if not isinstance(setting, str):
            return operators.constant(setting)
        self.last_source = setting
        formula = lone_formula(parse_template(setting))
        if formula is None:
            return self.text(setting)
        self.sources.append(setting)
        return self.expressions.compile(formula)

    def pairs(self, setting: dict[str, Value] | str) -> Callable[[Scope], dict[str, Value]]:
        """For a setting of the type `Pairs`."""
        formula = self.value(setting)
        if isinstance(setting, dict):
            return formula

        def from_data(scope: Scope) -> dict[str, Value]:
            fields = as_fields(formula(scope))
            scope.spend(ROW_COST * len(fields))
            return fields

        return from_data

    def choice(self, setting: str, choices: Collection[str]) -> Callable[[Scope], str]:
        text = self.text(setting)
        return lambda scope: found if (found := text(scope)) in choices else chosen(found, choices)

    def by_choice(
        self, setting: str, choices: Collection[str], compile_for: Callable[[str], Callable[[Scope], _Result]]
    ) -> Callable[[Scope], _Result]:
        """For a choice that decides what is compiled. Only a formula in its place costs anything in a run."""
        if not has_formula(setting):
            return compile_for(setting)
        choice, ways = self.choice(setting, choices), {name: compile_for(name) for name in choices}
        return lambda scope: ways[choice(scope)](scope)

    def by_toggle(
        self, setting: bool | str, compile_for: Callable[[bool], Callable[[Scope], _Result]]
    ) -> Callable[[Scope], _Result]:
        """Like `by_choice`, for a setting of the type `Toggle`."""
        if isinstance(setting, bool):
            return compile_for(setting)
        is_on, ways = self.toggle(setting), {way: compile_for(way) for way in (False, True)}
        return lambda scope: ways[is_on(scope)](scope)

    def toggle(self, setting: bool | str) -> Callable[[Scope], bool]:
        if isinstance(setting, bool):
            return lambda _: setting
        value = self.value(setting)
        return lambda scope: as_truth(value(scope))

    def optional_value(self, setting: Value) -> Formula:
        """Like `value`, but a missing field gives null."""
        count = len(self.sources)
        formula = operators.or_nothing(self.value(setting))
        del self.sources[count:]
        return formula


def has_formula(setting: Value) -> bool:
    if isinstance(setting, list):
        return any(map(has_formula, setting))
    return isinstance(setting, str) and "{{" in setting


def as_fields(value: Value) -> dict[str, Value]:
    if not isinstance(value, dict):
        raise wrong_value(value, "is not a group of fields")
    return value


def unless_formula(convert: Callable[[Value], object]) -> AfterValidator:
    """Make what `convert` would refuse in a run a problem in the editor, where the value is typed out."""

    def check(setting: Value) -> Value:
        if setting not in (None, ""):
            convert(setting)
        return setting

    return _settled(check)


def chosen(text: str, choices: Collection[str]) -> str:
    if found := next((choice for choice in choices if choice.lower() == text.strip().lower()), None):
        return found
    raise wrong_value(text, f"is not one of {', '.join(choices)}")


def one_of(choices: Collection[str]) -> AfterValidator:
    """A formula, or one of the choices, which is then spelt as they are."""
    return _settled(lambda text: chosen(text, choices))


def _settled(convert: Callable[[Value], object]) -> AfterValidator:
    def settle(setting: Value) -> Value:
        try:
            return setting if has_formula(setting) else convert(setting)
        except StepError as error:
            raise ValueError(f"{error.message}.") from None

    return AfterValidator(settle)


Toggle: TypeAlias = Annotated[bool | str, _settled(as_truth)]
"""On, off, or a formula that says which."""


def _is_filled(setting: Value) -> Value:
    if setting == "":
        raise ValueError("Fill it in.")
    return setting


Filled: TypeAlias = Annotated[Value, AfterValidator(_is_filled)]


def _rows_or_one_formula(setting: Value) -> Value:
    if isinstance(setting, dict) or setting == "":
        return setting or {}
    with suppress(BadFormula):  # Compiling it says what is wrong.
        if not (isinstance(setting, str) and lone_formula(parse_template(setting))):
            raise ValueError("Give each name a value, or pick one field that holds them all.")
    return setting


Pairs: TypeAlias = Annotated[dict[str, Value] | str, BeforeValidator(_rows_or_one_formula)]
"""Names that each have a template, or one formula that gives both the names and the values."""


def typed_pairs(setting: dict[str, Value] | str) -> dict[str, Value]:
    """Those that are known before a run."""
    return setting if isinstance(setting, dict) else {}


@dataclass(frozen=True)
class FieldUse:
    path: tuple[str | int, ...]
    optional: bool
    """A missing field is no error here, as under `default`."""


def fields_used(source: str) -> Iterator[FieldUse]:
    for piece in parse_template(source):
        if not isinstance(piece, str):
            yield from _fields_in(piece, optional=False)


def _fields_in(tree: nodes.Node, *, optional: bool) -> Iterator[FieldUse]:
    if path := field_path(tree):
        if path[0] not in FUNCTIONS and path[0] != "null":
            yield FieldUse(path, optional)
        return
    name = getattr(tree.node if isinstance(tree, nodes.Call) else tree, "name", "")
    forgiving = name in FUNCTIONS and FUNCTIONS[name].forgives_missing
    guarded = isinstance(tree, nodes.Test | nodes.CondExpr | nodes.And | nodes.Or) and tree.find(nodes.Test)
    for child in tree.iter_child_nodes():
        yield from _fields_in(child, optional=optional or forgiving or bool(guarded) or isinstance(tree, nodes.Test))


def secrets_in_formulas(source: str) -> list[str]:
    """The texts and numbers written in its formulas that are long enough for a key, as in `{{ 'sk-0123456789' }}`."""
    try:
        trees = [piece for piece in parse_template(source) if not isinstance(piece, str)]
    except BadFormula:
        return []
    return [text for tree in trees for text in _written_in(tree) if len(text) >= _SHORTEST_KEY]


def _written_in(tree: nodes.Node) -> Iterator[str]:
    if isinstance(tree, nodes.Const):
        yield as_text(tree.value)
    for child in tree.iter_child_nodes(exclude=("arg", "test")):  # A field's name and a condition are not sent.
        yield from _written_in(child)
